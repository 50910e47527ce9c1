package directwave

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"rtm.example/rtm/internal/dsp/signal"
)

// An aligned trace has been moved earlier by its straight travel time, and correlated with the wavelet.
// Its values are the analytic signal, so their magnitude is the envelope and does not depend on the wavelet's phase.
type aligned struct {
	Trace
	gather  int
	values  []complex128
	loudest float64
}

// align returns the traces that are not silent, on an axis of times after their travel times.
func align(gathers [][]Trace, w signal.Wavelet, lags signal.Axis) (all []aligned) {
	n := 1 << bits.Len(uint(lags.Count+lags.Count/4)) // a fast length, with room for the wavelet to reach beyond the ends
	fft, series := fourier.NewCmplxFFT(n), make([]float32, lags.Count)
	spectrum := func() []complex128 {
		c := make([]complex128, n)
		for i, v := range series {
			c[i] = complex(float64(v), 0)
		}
		return fft.Coefficients(c, c)
	}
	middle := lags.Count / 2
	w.Fill(series, signal.Axis{Start: w.Delay - float64(middle)*lags.Interval, Interval: lags.Interval, Count: lags.Count}, signal.Dispersion{})
	wavelet := spectrum()
	band := signal.Band{Limit: min(w.MaxFrequency, 0.25/lags.Interval)}
	for gather, traces := range gathers {
		for _, t := range traces {
			moved := lags
			moved.Start += t.Straight
			signal.NewInjection(band, signal.Dispersion{}, t.Axis, moved).Apply(series, t.Samples, func(float64) float64 { return 1 })
			c := spectrum()
			for k := range n / 2 {
				c[k] *= cmplx.Conj(wavelet[k])
			}
			clear(c[n/2:]) // the negative frequencies
			c = fft.Sequence(c, c)
			a := aligned{Trace: t, gather: gather, values: slices.Concat(c[n-middle:], c[:lags.Count-middle])}
			for _, v := range a.values {
				a.loudest = max(a.loudest, cmplx.Abs(v))
			}
			if a.loudest > 0 && !math.IsInf(a.loudest, 0) {
				all = append(all, a)
			}
		}
	}
	return all
}

// index returns the sample of the aligned values that is nearest to a time.
func (s search) index(t float64) int {
	return min(max(int(math.Round((t-s.lags.Start)/s.lags.Interval)), 0), s.lags.Count-1)
}

// top returns the time of the top of the parabola through the values before, at and after a sample.
func (s search) top(lag int, before, at, after float64) float64 {
	return s.lags.Time(lag) + s.lags.Interval*(after-before)/(2*(2*at-before-after))
}

// firstPeak returns the time of the first peak of a trace's envelope that reaches a share of its loudest. It is infinite if there is none.
func (s search) firstPeak(t aligned, share float64) float64 {
	for i := 1; i < len(t.values)-1; i++ {
		before, at, after := cmplx.Abs(t.values[i-1]), cmplx.Abs(t.values[i]), cmplx.Abs(t.values[i+1])
		if at >= share*t.loudest && at > before && at >= after {
			return s.top(i, before, at, after)
		}
	}
	return math.Inf(1)
}

// alongFirstArrival returns the traces aligned on their first arrivals instead.
func (s search) alongFirstArrival(traces []aligned) (moved []aligned) {
	for _, t := range traces {
		early := min(int(math.Round((t.Straight-t.First)/s.lags.Interval)), len(t.values))
		t.values, t.Straight = slices.Concat(make([]complex128, early), t.values[:len(t.values)-early]), t.First
		moved = append(moved, t)
	}
	return moved
}
