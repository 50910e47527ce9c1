// Package directwave finds the direct wave in the near traces of some shots. It tells when the
// source's wavelet peaks, which no header says, and whether the source is a point or a line.
package directwave

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/internal/signal"
)

// A Trace is one that was recorded near its source.
type Trace struct {
	Axis       signal.Axis
	Samples    []float32
	Distance   float64 // from the source, m
	TravelTime float64 // of the first arrival through the model, s
}

// An Arrival is what the direct wave shows.
type Arrival struct {
	Peak       float64 // the time on the traces' axis at which the source's wavelet peaks, s
	TravelTime float64 // the mean of those of the traces that show it, s

	FromLineSource bool // it fades as in 2D modelling; every real source is a point
	SourceIsClear  bool // both its fading and its phase say so
}

// An aligned trace has been moved earlier by its travel time, and correlated with the wavelet.
// Its values are the analytic signal, so their magnitude is the envelope and does not depend on the wavelet's phase.
type aligned struct {
	Trace
	gather  int
	values  []complex128
	loudest float64
}

// Find returns the earliest event that all the traces hold at one time after their travel times, or nil if there is none.
// Reflections do not line up so, since their moveout is hyperbolic.
func Find(gathers [][]Trace, w signal.Wavelet) *Arrival {
	const fewestTraces = 5
	const earliest, latest, perPeriod = 6, 30, 16 // in periods: the range of peak times that is searched, and its sampling
	period := 1 / w.Frequency
	from, to := min(w.Delay, 0)-earliest*period, max(w.Delay, 0)+latest*period
	lags := signal.Axis{Start: from, Interval: period / perPeriod, Count: int(min((to-from)/period*perPeriod, 1<<16))}
	traces := align(gathers, w, lags)

	var times []float64
	for _, t := range traces {
		times = append(times, t.TravelTime)
	}
	if len(traces) < fewestTraces || slices.Max(times)-slices.Min(times) < period {
		return nil // so short a spread cannot tell one moveout from another
	}
	envelope, semblance := stack(traces)
	lag, found := earliestEvent(envelope, semblance)
	if !found {
		return nil
	}
	before, at, after := envelope[lag-1], envelope[lag], envelope[lag+1]
	between := (after - before) / (2 * (2*at - before - after)) // the top of the parabola through the three
	a := &Arrival{Peak: lags.Time(lag) + between*lags.Interval, TravelTime: floats.Sum(times) / float64(len(times))}
	a.FromLineSource, a.SourceIsClear = sourceKind(traces, lag)
	return a
}

// align returns the traces that are not silent, on an axis of times after their travel times.
func align(gathers [][]Trace, w signal.Wavelet, lags signal.Axis) (all []aligned) {
	n := 2 * lags.Count // so that the correlation does not wrap around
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
	band := signal.Band{Limit: min(w.Top, 0.25/lags.Interval)}
	for gather, traces := range gathers {
		for _, t := range traces {
			moved := lags
			moved.Start += t.TravelTime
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

// stack returns the envelope of the mean of the traces, each scaled to 1, and their semblance, which is 1 where all are equal.
func stack(traces []aligned) (envelope, semblance []float64) {
	n := float64(len(traces))
	for lag := range traces[0].values {
		var sum complex128
		var energy float64
		for _, t := range traces {
			v := t.values[lag] / complex(t.loudest, 0)
			sum, energy = sum+v, energy+real(v)*real(v)+imag(v)*imag(v)
		}
		mean := cmplx.Abs(sum) / n
		envelope, semblance = append(envelope, mean), append(semblance, mean*mean/(energy/n))
	}
	return envelope, semblance
}

// earliestEvent returns the first peak of the envelope on which the traces agree, and which is no side lobe of a later one.
func earliestEvent(envelope, semblance []float64) (lag int, found bool) {
	const (
		agreement = 0.6
		faintest  = 0.01 // of each trace's loudest event; its ghost nearly cancels a streamer's direct wave
		sideLobe  = 0.3
	)
	var peaks []int
	strongest := 0.0
	for i := 1; i < len(envelope)-1; i++ {
		if e := envelope[i]; e > envelope[i-1] && e >= envelope[i+1] && e > faintest && semblance[i] > agreement {
			peaks, strongest = append(peaks, i), max(strongest, e)
		}
	}
	for _, i := range peaks {
		if envelope[i] > sideLobe*strongest {
			return i, true
		}
	}
	return 0, false
}
