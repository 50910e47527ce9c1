package crosscheck

// modelChecks lists the checks of the model against the survey and against its other parameters. A
// check comes before those that would see only its effect.
func modelChecks() []check {
	return []check{
		depthStepOutOfScale,
		lineAtAnAngle,
		horizonsAgainstStations,
		sourcesAboveGround,
		spacingInFeet,
		outlineExchanged,
		structureMatchesVelocity,
	}
}
