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
