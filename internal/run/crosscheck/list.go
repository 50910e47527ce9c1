package crosscheck

// traceChecks lists the checks of the trace headers against each other and against the keys. They need
// no model, so `rtm inspect` can make them on one file.
func traceChecks() []check {
	return []check{
		intervalInMilliseconds,
		frequencyOutsideRecord,
		scalarNotPowerOfTen,

		sourceDepthTwice,
		receiverDepthTwice,
		sourceBelowSeaFloor,
		fixedSourceDepthOnLand,
		fixedReceiverDepthOnLand,
		holesTooDeep,
		sourceDeeperThanWater,
		sourceWaterDepthAlone,
		receiverWaterDepthAlone,

		staticsApplied,
		staticsPending,
		lagTimes,
		muteOverSignal,

		polarityOverridden,
		vibratorPhase,
		uncorrelatedSweep,
		amplitudeRecovery,
		unequalScales,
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
