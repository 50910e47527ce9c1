package crosscheck

import (
	"context"
	"fmt"
)

// waveletOutsideRecord refuses a wavelet file whose dominant frequency is above the Nyquist frequency of
// the traces, or whose dominant period is longer than they are. Its sample interval is then in another unit.
func waveletOutsideRecord(_ context.Context, in Inputs) error {
	c, whole := in.Config, in.Signature.Whole
	duration, interval := in.Headers.Duration.High, in.Headers.Interval.Low
	if whole.Name == "" || duration == 0 {
		return nil
	}
	fault := fmt.Sprintf("source.wavelet (%s) has a sample interval of %.4g s, which gives it a dominant frequency "+
		"of %.4g Hz", c.Source.Wavelet, whole.Axis.Interval, whole.Frequency)
	const cure = "Give its true interval in source.interval, in seconds"
	if whole.Frequency*duration < 1 {
		return fmt.Errorf("%s. That period, %.4g s, is longer than the traces, which last %.4g s. %s",
			fault, 1/whole.Frequency, duration, cure)
	}
	// A finely sampled spike is a fair wavelet once a key limits its band. The Signature's own frequency
	// allows for every such key but data.bandpass.
	const widestSpike = 20 // times the Nyquist frequency
	nyquist := 0.5 / interval
	if f := in.Signature.Frequency; f <= nyquist || len(c.Data.Bandpass) > 0 && f <= widestSpike*nyquist {
		return nil
	}
	example := ""
	if whole.Frequency/1000 <= nyquist && whole.Frequency/1000*duration >= 1 {
		example = fmt.Sprintf("; if the file gives milliseconds for microseconds, set source.interval = %.4g",
			1000*whole.Axis.Interval)
	}
	return fmt.Errorf("%s. That is above the Nyquist frequency of the traces, %.4g Hz. %s%s",
		fault, nyquist, cure, example)
}
