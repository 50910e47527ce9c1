package crosscheck

// modelChecks lists the checks of the model against the survey and against its other parameters.
func modelChecks() []check {
	return []check{
		sourcesAboveGround,
		lineAtAnAngle,
	}
}
