package crosscheck

import "context"

// staticsApplied doubts traces that have been shifted. The total static may be a shift to a datum,
// which is wrong for stations at their true elevations, or a residual static, which is right.
func staticsApplied(_ context.Context, in Inputs) error {
	applied := in.Headers.AppliedStatic
	if applied.Largest() == 0 || in.Config.Data.Statics != "none" {
		return nil
	}
	return doubt("statics of %.4g to %.4g ms have been applied to the traces (bytes 103-104), but rtm migrates from "+
		`the stations' true elevations. If they shift the traces to a datum, set data.statics = "undo"; `+
		`if they are residual statics, confirm that with data.statics = "headers"`, 1e3*applied.Low, 1e3*applied.High)
}

func staticsPending(_ context.Context, in Inputs) error {
	pending := in.Headers.PendingStatic
	if pending.Largest() == 0 || in.Config.Data.Statics != "none" {
		return nil
	}
	return doubt("the source and receiver statics of %.4g to %.4g ms (bytes 99-102) have not been applied. "+
		`If they are residual statics, set data.statics = "headers"; if they are elevation statics, which `+
		`rtm does not need, confirm that with data.statics = "undo"`, 1e3*pending.Low, 1e3*pending.High)
}

// lagTimes doubts traces whose first sample is not at their recording delay, if the lag times are right.
func lagTimes(_ context.Context, in Inputs) error {
	lag := in.Headers.UnexplainedLag
	if !lag.Any {
		return nil
	}
	return doubt("the lag times in bytes 105-108 put the shot %.4g to %.4g ms after the first sample, and are not "+
		"applied, since processing often leaves them stale. If the traces still hold that lag, add it to source.delay; "+
		`data.headers = { lag_a = "none", lag_b = "none" } ends this warning`, 1e3*lag.Low, 1e3*lag.High)
}

func muteOverSignal(_ context.Context, in Inputs) error {
	if !in.Headers.MutesSignal {
		return nil
	}
	return doubt("the traces hold signal between their mute times (bytes 111-114), which is now set to zero; " +
		`if those times are stale, set data.headers.mute_end = "none"`)
}
