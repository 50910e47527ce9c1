package signal

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

// A Filter applies a band to traces on one time axis, carries them between true and
// stepped time, and resamples them to another axis. It is not safe for concurrent use.
type Filter struct {
	From                     Axis
	forward, inverse         *fourier.FFT
	lines                    []line
	in, out                  []complex128
	weighted, padded, smooth []float64
	series                   []float32
	resampler                Resampler
}

// A line is one frequency of the output: a weighted sum of neighbouring ones of the input.
type line struct {
	first int
	taps  Taps
	gain  complex128
}

// NewInjection returns the filter that prepares true traces to be sent into a stepped wavefield and
// correlated with another. The slope keeps that correlation a sum over true frequencies.
func NewInjection(b Band, d Dispersion, from, to Axis) *Filter {
	return newFilter(b.Limit, d, from, to, func(stepped float64) (float64, complex128) {
		f, slope := d.TrueFrequency(stepped)
		return f, b.Response(f) * complex(slope, 0)
	})
}

// NewRecording returns the filter that turns what a stepped wavefield did into true traces.
func NewRecording(b Band, d Dispersion, from, to Axis) *Filter {
	if d.Step > 0 {
		b.Limit = min(b.Limit, 0.9/(math.Pi*d.Step))
	}
	return newFilter(b.Limit, d, from, to, func(f float64) (float64, complex128) { return d.SteppedFrequency(f), b.Response(f) })
}

// ringing is how long a low-pass rings, in periods of its limit.
const ringing = 10

// newFilter prepares the transforms. source gives the input's frequency and the gain for each output frequency.
//
// The trace is centred on time 0 of a period at least twice as long, so that Sinc can interpolate its
// spectrum. The inverse transform has four samples in the shortest period, so that it can interpolate the result.
func newFilter(limit float64, d Dispersion, from, to Axis, source func(float64) (float64, complex128)) *Filter {
	centre, length := from.Time(from.Count/2), float64(from.Count)*from.Interval
	_, slope := d.TrueFrequency(limit)
	spread := min(ringing/limit, 4*length) + (1-slope)*(math.Abs(centre-d.Origin)+length/2)
	n := fastLength(int((length+max(length, 2*spread))/from.Interval) + TapCount)
	period, nyquist := float64(n)*from.Interval, 0.5/from.Interval
	m := fastLength(int(4.2*min(limit, nyquist)*period) + 1)
	start := centre - period/2
	f := &Filter{
		From: from, forward: fourier.NewFFT(n), inverse: fourier.NewFFT(m),
		in: make([]complex128, TapRadius+n/2+1+TapRadius), out: make([]complex128, m/2+1),
		weighted: make([]float64, from.Count), padded: make([]float64, n), smooth: make([]float64, m), series: make([]float32, m),
		resampler: NewResampler(Axis{start, period / float64(m), m}, to),
	}
	for k := range m / 2 {
		out := float64(k) / period
		in, gain := source(out)
		if !(in < nyquist) || min(in, out) >= limit {
			break
		}
		l := line{gain: gain * cmplx.Rect(1/float64(n), 2*math.Pi*(out*(start-d.Origin)-in*(centre-d.Origin)))}
		l.first, l.taps = Sinc(in * period)
		f.lines = append(f.lines, l)
	}
	return f
}

// fastLength returns the shortest length for a transform that is a multiple of 8 with no factor above 5.
func fastLength(atLeast int) int {
	best := math.MaxInt
	for _, n := range [...]int{8, 8 * 3, 8 * 5, 8 * 9, 8 * 15, 8 * 25} {
		for n < atLeast {
			n *= 2
		}
		best = min(best, n)
	}
	return best
}

// Apply fills to with the filtered trace, each sample of which is first multiplied by the weight at its time.
func (f *Filter) Apply(to, trace []float32, weight func(t float64) float64) {
	for i, v := range trace {
		f.weighted[i] = float64(v) * weight(f.From.Time(i))
	}
	f.run(to)
}

// run fills to with f.weighted, filtered.
func (f *Filter) run(to []float32) {
	n, early := len(f.padded), f.From.Count/2
	copy(f.padded, f.weighted[early:])
	copy(f.padded[n-early:], f.weighted[:early])
	f.forward.Coefficients(f.in[TapRadius:][:n/2+1], f.padded)
	for k := 1; k <= TapRadius; k++ {
		f.in[TapRadius-k], f.in[TapRadius+n/2+k] = cmplx.Conj(f.in[TapRadius+k]), cmplx.Conj(f.in[TapRadius+n/2-k])
	}
	for k := range f.lines {
		l := &f.lines[k]
		var re, im float64
		for j, v := range f.in[TapRadius+l.first:][:TapCount] {
			re, im = re+float64(l.taps[j])*real(v), im+float64(l.taps[j])*imag(v)
		}
		f.out[k] = complex(re, im) * l.gain
	}
	for i, v := range f.inverse.Sequence(f.smooth, f.out) {
		f.series[i] = float32(v)
	}
	f.resampler.Apply(to, f.series)
}
