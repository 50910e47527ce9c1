package crosscheck

// headerChecks lists the checks of the trace headers that concern where and when traces are recorded.
// Like those of sampleChecks, they need no model, so `rtm inspect` can make them on one file.
func headerChecks() []check {
	return []check{
		intervalInMilliseconds,
		frequencyOutsideRecord,
		scalarNotPowerOfTen,
		delayScaledInRevision0,

		sourceDepthTwice,
		receiverDepthTwice,
		sourceBelowSeaFloor,
		elevationMissingOnLand,
		fixedSourceDepthOnLand,
		fixedReceiverDepthOnLand,
		holesTooDeep,
		sourceDeeperThanWater,
		sourceDepthMissing,
		receiverDepthMissing,
	}
}

// sampleChecks lists the checks that concern the recorded samples, which modelling does not use.
func sampleChecks() []check {
	return []check{
		staticsApplied,
		staticsPending,
		lagTimes,
		muteOverSignal,

		polarityOverridden,
		vibratorPhase,
		uncorrelatedSweep,
		amplitudeRecovery,
		unequalTransduction,
		unequalScales,
		wildShot,
	}
}

// gridChecks lists the checks of the model against the keys. They are made before the shots are indexed,
// since what they find would leave every trace outside the model.
func gridChecks() []check {
	return []check{
		spacingInKilometres,
	}
}

// waveletChecks lists the checks of the source wavelet against the traces.
func waveletChecks() []check {
	return []check{
		waveletOutsideRecord,
	}
}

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
