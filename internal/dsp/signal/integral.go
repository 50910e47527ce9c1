package signal

import (
	"math"
	"math/cmplx"
	"slices"
)

// A DoubleIntegral is the zero-phase filter (f₀/f)², which is two time integrals apart from its sign and
// scale. f₀ is a wavelet's dominant frequency. The zero value changes nothing.
type DoubleIntegral struct {
	// The filter is Scale·(Reference/f)², and falls to zero below the frequency LowCut.
	Scale, Reference, LowCut float64
}

// NewDoubleIntegral returns the filter for the traces of a wavelet, in a model of 2 or 3 dimensions.
//
// Its low cut lies where the wavelet's spectrum first reaches a tenth of its peak. Below that the traces
// hold little but the cut edges of mutes, which the integral would amplify. Its scale, which is about 1.02,
// keeps ∫ S·R dt / ∫ S² dt true. It makes up for the low cut, and for the energy that time dispersion
// adds to S.
func NewDoubleIntegral(w Wavelet, dispersion Dispersion, dims int) DoubleIntegral {
	const leastLowCut = 0.05 // of the dominant frequency
	w = w.withSamples()
	fft, amplitudes := w.spectrum()
	frequency := func(k int) float64 { return fft.Freq(k) / w.Axis.Interval }
	threshold := slices.Max(amplitudes) / 10
	first := slices.IndexFunc(amplitudes, func(a float64) bool { return a >= threshold })
	d := DoubleIntegral{Reference: w.Frequency, LowCut: max(frequency(first), leastLowCut*w.Frequency)}

	var energy, passed float64
	for k := 1; k < len(amplitudes) && frequency(k) < w.MaxFrequency; k++ {
		f := frequency(k)
		_, jacobian := dispersion.TrueFrequency(dispersion.SteppedFrequency(f))
		if !(jacobian > 0) {
			break // The time step cannot carry this frequency.
		}
		power := amplitudes[k] * amplitudes[k] * math.Pow(f, float64(dims-3)) // A line source's power falls as 1/f.
		energy += power / jacobian
		passed += power * d.highPass(f)
	}
	d.Scale = energy / passed
	return d
}

func (d DoubleIntegral) highPass(f float64) float64 { return 1 / (1 + math.Pow(d.LowCut/f, 6)) }

func (d DoubleIntegral) gain(f float64) float64 {
	switch {
	case d == DoubleIntegral{}:
		return 1
	case f == 0:
		return 0
	}
	return d.Scale * d.Reference * d.Reference / (f * f) * d.highPass(f)
}

// Confine makes a filtered series on the axis a zero before the time start and after the time end. It
// subtracts smooth curves between them, so that the series and its slope reach zero there.
//
// The integral of a trace does not die away where the trace does. A backward propagation that began with
// it would begin with a step, and image that as an event. And what spreads into the top mute would meet the
// direct wave, and draw a line along the receivers.
func (d DoubleIntegral) Confine(series []float32, a Axis, start, end float64) {
	const fadePeriods = 10
	if start >= end {
		clear(series)
		return
	}
	fade := min(fadePeriods/d.Reference, end-start)
	bringToRest(series, a, end, -fade)
	if start > a.Time(TapRadius) {
		bringToRest(series, a, start, fade)
	}
}

// bringToRest subtracts the tangent of a series at the time edge, faded out over the signed duration fade.
// It zeroes the series on the other side of that time.
func bringToRest(series []float32, a Axis, edge, fade float64) {
	position := (edge - a.Start) / a.Interval
	first, weights := Sinc(position)
	var value, slope float64
	for k, derivative := range Derivative(position - float64(first)) {
		value += float64(weights[k]) * float64(series[first+k])
		slope += float64(derivative) * float64(series[first+k]) / a.Interval
	}
	// The fade is half a cosine, whose phase turns by the same angle from each sample to the next.
	turn := cmplx.Rect(1, math.Pi*a.Interval/fade)
	phase := cmplx.Rect(1, math.Pi*(a.Start-edge)/fade)
	perFade := 1 / fade
	for k := range series {
		t := a.Time(k) - edge
		if t*perFade < 0 {
			series[k] = 0
		} else if t*perFade < 1 {
			series[k] -= float32((value + slope*t) * (0.5 + 0.5*real(phase)))
		}
		phase *= turn
	}
}
