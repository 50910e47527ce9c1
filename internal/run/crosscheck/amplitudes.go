package crosscheck

import (
	"context"
	"fmt"
	"strings"
)

// polarityOverridden doubts a data.polarity that some binary headers contradict.
func polarityOverridden(_ context.Context, in Inputs) error {
	h, polarity := in.Headers, in.Config.Data.Polarity
	switch {
	case polarity == "normal" && h.Reversed > 0:
		return doubt(`data.polarity = "normal" overrides bytes 3257-3258, which say that the polarity of %d of `+
			`%d traces is reversed; if they are right, remove the key`, h.Reversed, h.Traces)
	case polarity == "reversed" && 0 < h.Reversed && h.Reversed < h.Traces:
		return doubt(`data.polarity = "reversed" negates all %d traces, but bytes 3257-3258 say that the `+
			`polarity of only %d is reversed; if they are right, remove the key`, h.Traces, h.Reversed)
	}
	return nil
}

func vibratorPhase(_ context.Context, in Inputs) error {
	lag := in.Headers.Recording.VibratorLag
	if lag == 0 {
		return nil
	}
	return doubt("the vibratory polarity code (bytes 3259-3260) says that the signal lags the pilot by about %d°. "+
		"Unless processing has removed that lag, the image's phase is rotated by it; "+
		"give the true wavelet in source.wavelet", lag)
}

func uncorrelatedSweep(_ context.Context, in Inputs) error {
	if !in.Headers.Recording.Uncorrelated {
		return nil
	}
	return doubt("the headers give a vibrator sweep, and say that the traces have not been correlated with it " +
		"(bytes 3249-3250 or 125-126); if that is still so, correlate them first")
}

func amplitudeRecovery(_ context.Context, in Inputs) error {
	gain := "a correction for spherical divergence"
	switch r := in.Headers.Recording; {
	case r.AGC:
		gain = "automatic gain control"
	case !r.DivergenceCorrected:
		return nil
	}
	return doubt("the traces have had %s (bytes 3253-3254), so the image's amplitudes are not "+
		"reflection coefficients; remove that gain first, if they are to be", gain)
}

// unequalTransduction doubts constants that differ between traces, as a contractor's own numbers in those
// bytes would.
func unequalTransduction(_ context.Context, in Inputs) error {
	constants := in.Headers.Transduction
	if _, confirmed := in.Config.Data.Headers["transduction"]; confirmed || constants.Span() == 0 {
		return nil
	}
	return doubt("the traces are multiplied by their transduction constants of %s (bytes 205-212); set "+
		`data.headers.transduction to "none" if those bytes hold something else, or to 205 to confirm them`,
		formatRange(constants, 1))
}

// unequalScales doubts the fields that may give the traces different scales, and are not applied.
func unequalScales(_ context.Context, in Inputs) error {
	h := in.Headers
	var fields, keys []string
	addIf := func(varies bool, key, format string, low, high any) {
		if varies {
			fields = append(fields, fmt.Sprintf(format, low, high))
			keys = append(keys, key+` = "none"`)
		}
	}
	addIf(h.Gain.Span() > 0, "instrument_gain",
		"instrument gain (bytes 121-122, %d to %d dB)", h.Gain.Low, h.Gain.High)
	addIf(h.FloatWeighting.Span() > 0, "weighting",
		"weighting factor (bytes 169-170, %d to %d, on floats)", h.FloatWeighting.Low, h.FloatWeighting.High)
	addIf(h.ValueUnit.Span() > 0, "value_unit",
		"unit of measurement (bytes 203-204, codes %d to %d)", h.ValueUnit.Low, h.ValueUnit.High)
	addIf(h.DoubtfulTransduction.Span() > 0 || h.DoubtfulTransduction.Low < 0, "transduction",
		"transduction constant (bytes 205-210, %.6g to %.6g, with no unit)", h.DoubtfulTransduction.Low, h.DoubtfulTransduction.High)
	if fields == nil {
		return nil
	}
	return doubt("the traces may differ in scale, by their %s. rtm does not correct for that, since "+
		"processing has usually done so; if it has not, rescale the traces first. data.headers = { %s } ends this warning",
		strings.Join(fields, " and "), strings.Join(keys, ", "))
}
