package crosscheck

import "context"

// staticsApplied doubts traces that have been shifted. The total static may be a shift to a datum,
// which is wrong for stations at their true elevations, or a residual static, which is right.
func staticsApplied(_ context.Context, in Inputs) error {
	applied := in.Headers.AppliedStatic
	if applied.Largest() == 0 || in.Config.Data.Statics != "none" {
		return nil
	}
	return doubt("statics of %s ms have been applied to the traces (bytes 103-104), but rtm migrates from "+
		`the stations' true elevations. If they shift the traces to a datum, set data.statics = "undo"; `+
		`if they are residual statics, set data.statics = "keep"`, formatRange(applied, 1e3))
}

func staticsPending(_ context.Context, in Inputs) error {
	pending := in.Headers.PendingStatic
	if pending.Largest() == 0 || in.Config.Data.Statics != "none" {
		return nil
	}
	return doubt("the source and receiver statics of %s ms (bytes 99-102) have not been applied. "+
		`If they are residual statics, set data.statics = "headers"; if they are elevation statics, which `+
		`rtm does not need, set data.statics = "keep"`, formatRange(pending, 1e3))
}

// lagTimes doubts traces whose first sample is not at their recording delay, if the lag times are right.
func lagTimes(_ context.Context, in Inputs) error {
	lag := in.Headers.UnexplainedLag
	if !lag.Any {
		return nil
	}
	return doubt("the lag times in bytes 105-108 put the shot %s ms after the first sample, and are not "+
		"applied, since processing often leaves them stale. If the traces still hold that lag, add it to source.delay; "+
		`data.headers = { lag_a = "none", lag_b = "none" } ends this warning`, formatRange(lag, 1e3))
}

func delayScaledInRevision0(_ context.Context, in Inputs) error {
	if !in.Headers.DoubtfulDelay.Any {
		return nil
	}
	return doubt("bytes 215-216 scale the recording delay to %s ms, although a file of revision 0 may keep anything "+
		`there; set data.headers.time_scalar to "none" if that is wrong, or to 215 to confirm it`,
		formatRange(in.Headers.DoubtfulDelay, 1e3))
}

func muteOverSignal(_ context.Context, in Inputs) error {
	if !in.Headers.MutesSignal {
		return nil
	}
	return doubt("the traces hold signal between their mute times (bytes 111-114), which is now set to zero; " +
		`if those times are stale, set data.headers.mute_end = "none"`)
}
