package directwave

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"rtm.example/rtm/internal/dsp/signal"
)

// An alignedTrace has been shifted earlier by its straight travel time, and cross-correlated with the
// wavelet.
type alignedTrace struct {
	Trace
	// gather is the index of the trace's gather.
	gather int
	// values is the analytic signal of the correlation, on the axis search.lags. Its magnitude is the
	// envelope, which does not depend on the wavelet's phase.
	values []complex128
	// maxEnvelope is the largest of those magnitudes.
	maxEnvelope float64
}

// align returns the aligned traces of some gathers, leaving out those that are zero or not finite.
func align(gathers [][]Trace, w signal.Wavelet, lags signal.Axis) []alignedTrace {
	filter := newMatchedFilter(w, lags)
	band := signal.Band{Limit: min(w.MaxFrequency, 0.25/lags.Interval)}
	unitGain := func(float64) float64 { return 1 }
	resampled := make([]float32, lags.Count)
	var aligned []alignedTrace
	for gather, traces := range gathers {
		for _, t := range traces {
			shifted := lags
			shifted.Start += t.Straight
			signal.NewInjection(band, signal.Dispersion{}, t.Axis, shifted).Apply(resampled, t.Samples, unitGain)
			a := alignedTrace{Trace: t, gather: gather, values: filter.apply(resampled)}
			for _, v := range a.values {
				a.maxEnvelope = max(a.maxEnvelope, cmplx.Abs(v))
			}
			if a.maxEnvelope > 0 && !math.IsInf(a.maxEnvelope, 0) {
				aligned = append(aligned, a)
			}
		}
	}
	return aligned
}

// A matchedFilter cross-correlates traces with the wavelet, in the frequency domain.
type matchedFilter struct {
	fft *fourier.CmplxFFT
	// wavelet is the spectrum of the wavelet with its peak at the sample peakSample.
	wavelet    []complex128
	peakSample int
}

func newMatchedFilter(w signal.Wavelet, lags signal.Axis) matchedFilter {
	// The length is a power of two, with room for the wavelet to reach beyond the ends of the traces.
	n := 1 << bits.Len(uint(lags.Count+lags.Count/4))
	f := matchedFilter{fft: fourier.NewCmplxFFT(n), peakSample: lags.Count / 2}
	centred := lags
	centred.Start = w.Delay - float64(f.peakSample)*lags.Interval
	samples := make([]float32, lags.Count)
	w.Fill(samples, centred, signal.Dispersion{})
	f.wavelet = f.spectrum(samples)
	return f
}

func (f matchedFilter) spectrum(samples []float32) []complex128 {
	c := make([]complex128, f.fft.Len())
	for i, v := range samples {
		c[i] = complex(float64(v), 0)
	}
	return f.fft.Coefficients(c, c)
}

// apply returns the analytic signal of a trace's correlation with the wavelet, on the trace's axis.
func (f matchedFilter) apply(samples []float32) []complex128 {
	c := f.spectrum(samples)
	n := len(c)
	for k := range n / 2 {
		c[k] *= cmplx.Conj(f.wavelet[k])
	}
	clear(c[n/2:]) // Dropping the negative frequencies makes the signal analytic.
	c = f.fft.Sequence(c, c)
	// The correlation is circular, and is early by peakSample.
	return slices.Concat(c[n-f.peakSample:], c[:len(samples)-f.peakSample])
}

// alignOnFirstArrival returns some traces aligned on their first arrivals instead of the straight ray.
func (s search) alignOnFirstArrival(traces []alignedTrace) []alignedTrace {
	var realigned []alignedTrace
	for _, t := range traces {
		shift := min(int(math.Round((t.Straight-t.First)/s.lags.Interval)), len(t.values))
		t.values = slices.Concat(make([]complex128, shift), t.values[:len(t.values)-shift])
		t.Straight = t.First
		realigned = append(realigned, t)
	}
	return realigned
}

// nearestLag returns the sample of the aligned traces that is nearest to a time.
func (s search) nearestLag(t float64) int {
	lag := int(math.Round((t - s.lags.Start) / s.lags.Interval))
	return min(max(lag, 0), s.lags.Count-1)
}

// interpolatePeak returns the time of the maximum of the parabola through the values before, at and
// after the sample lag.
func (s search) interpolatePeak(lag int, before, at, after float64) float64 {
	return s.lags.Time(lag) + s.lags.Interval*(after-before)/(2*(2*at-before-after))
}

// firstPeak returns the time of the first peak of a trace's envelope that reaches a fraction of its
// maximum. It returns +Inf if there is none.
func (s search) firstPeak(t alignedTrace, fraction float64) float64 {
	for i := 1; i < len(t.values)-1; i++ {
		before, at, after := cmplx.Abs(t.values[i-1]), cmplx.Abs(t.values[i]), cmplx.Abs(t.values[i+1])
		if at >= fraction*t.maxEnvelope && at > before && at >= after {
			return s.interpolatePeak(i, before, at, after)
		}
	}
	return math.Inf(1)
}
