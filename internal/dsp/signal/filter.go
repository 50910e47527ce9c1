package signal

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

// A Filter does three things to a trace in one pass through the frequency domain. It applies a
// [Band], warps the spectrum to add or remove time dispersion (see [Dispersion]), and resamples
// the trace to another time axis. It is not safe for concurrent use.
type Filter struct {
	// From is the time axis of the input traces.
	From Axis

	forward, inverse *fourier.FFT
	bins             []outputBin
	resampler        Resampler

	// The buffers follow, in the order in which a trace passes through them.
	input  []float64
	padded []float64
	// inSpectrum has TapRadius extra values at each end, for the interpolator.
	inSpectrum  []complex128
	outSpectrum []complex128
	filtered    []float64
	filtered32  []float32
}

// An outputBin is one frequency of the output spectrum. Its value is gain times the input
// spectrum, interpolated with taps that start at the frequency index first.
type outputBin struct {
	first int
	taps  Taps
	gain  complex128
}

// A spectralMap returns, for a frequency of the output, the frequency of the input that it takes
// its value from, and the gain by which that is multiplied.
type spectralMap func(out float64) (in float64, gain complex128)

// NewInjection returns the filter that adds time dispersion to recorded traces, so that they can be
// injected into a time-stepped wavefield and correlated with another. Its gain includes the
// Jacobian df/dg of the warp, which keeps that correlation a sum over true frequencies.
func NewInjection(b Band, d Dispersion, from, to Axis) *Filter {
	return newFilter(b.Limit, d, from, to, func(stepped float64) (float64, complex128) {
		f, jacobian := d.TrueFrequency(stepped)
		return f, b.Response(f) * complex(jacobian, 0)
	})
}

// NewRecording returns the filter that removes time dispersion from modelled traces.
func NewRecording(b Band, d Dispersion, from, to Axis) *Filter {
	if d.Step > 0 {
		b.Limit = min(b.Limit, 0.9/(math.Pi*d.Step))
	}
	return newFilter(b.Limit, d, from, to, func(f float64) (float64, complex128) {
		return d.SteppedFrequency(f), b.Response(f)
	})
}

// ringingPeriods is how long a low-pass rings, in periods of its highest frequency.
const ringingPeriods = 10

// newFilter returns a filter that passes no frequency above limit.
//
// The trace is centred on time 0 of a period that is at least twice as long, which oversamples its
// spectrum enough for [Sinc] to interpolate it. The inverse transform has four samples in the
// shortest period, so that Sinc can interpolate the result too.
func newFilter(limit float64, d Dispersion, from, to Axis, mapping spectralMap) *Filter {
	centre := from.Time(from.Count / 2)
	length := float64(from.Count) * from.Interval
	// Ringing and dispersion lengthen the trace by growth at each end, which must not wrap around.
	_, jacobian := d.TrueFrequency(limit)
	growth := min(ringingPeriods/limit, 4*length) + (1-jacobian)*(math.Abs(centre-d.Origin)+length/2)
	n := fftLength(int((length+max(length, 2*growth))/from.Interval) + TapCount)
	period := float64(n) * from.Interval
	nyquist := 0.5 / from.Interval
	m := fftLength(int(4.2*min(limit, nyquist)*period) + 1)
	start := centre - period/2

	f := &Filter{
		From:        from,
		forward:     fourier.NewFFT(n),
		inverse:     fourier.NewFFT(m),
		resampler:   NewResampler(Axis{Start: start, Interval: period / float64(m), Count: m}, to),
		input:       make([]float64, from.Count),
		padded:      make([]float64, n),
		inSpectrum:  make([]complex128, TapRadius+n/2+1+TapRadius),
		outSpectrum: make([]complex128, m/2+1),
		filtered:    make([]float64, m),
		filtered32:  make([]float32, m),
	}
	for k := range m / 2 {
		out := float64(k) / period
		in, gain := mapping(out)
		if !(in < nyquist) || min(in, out) >= limit {
			break
		}
		// The warp is about the time d.Origin, but the transforms count from centre and from start.
		phase := 2 * math.Pi * (out*(start-d.Origin) - in*(centre-d.Origin))
		bin := outputBin{gain: gain * cmplx.Rect(1/float64(n), phase)}
		bin.first, bin.taps = Sinc(in * period)
		f.bins = append(f.bins, bin)
	}
	return f
}

// fftLength returns a length for which the FFT is fast: a multiple of 8 with no prime factor
// above 5.
func fftLength(atLeast int) int {
	best := math.MaxInt
	for _, n := range [...]int{8, 8 * 3, 8 * 5, 8 * 9, 8 * 15, 8 * 25} {
		for n < atLeast {
			n *= 2
		}
		best = min(best, n)
	}
	return best
}

// Apply multiplies each sample of trace by the weight at its time, filters the result, and writes
// it to to. The two slices may be the same.
func (f *Filter) Apply(to, trace []float32, weight func(t float64) float64) {
	for i, v := range trace {
		f.input[i] = float64(v) * weight(f.From.Time(i))
	}
	f.run(to)
}

// unweighted is the weight for [Filter.Apply] that changes nothing.
func unweighted(float64) float64 { return 1 }

// run filters the trace in f.input, and writes it to to.
func (f *Filter) run(to []float32) {
	f.transformInput()
	for k := range f.bins {
		bin := &f.bins[k]
		var re, im float64
		for j, v := range f.inSpectrum[TapRadius+bin.first:][:TapCount] {
			re += float64(bin.taps[j]) * real(v)
			im += float64(bin.taps[j]) * imag(v)
		}
		f.outSpectrum[k] = complex(re, im) * bin.gain
	}
	for i, v := range f.inverse.Sequence(f.filtered, f.outSpectrum) {
		f.filtered32[i] = float32(v)
	}
	f.resampler.Apply(to, f.filtered32)
}

// transformInput sets f.inSpectrum to the spectrum of f.input, with the middle sample at time 0.
// It continues that below 0 Hz and above the Nyquist frequency by conjugate symmetry.
func (f *Filter) transformInput() {
	n, middle := len(f.padded), f.From.Count/2
	copy(f.padded, f.input[middle:])
	copy(f.padded[n-middle:], f.input[:middle])
	zero, nyquist := TapRadius, TapRadius+n/2
	f.forward.Coefficients(f.inSpectrum[zero:nyquist+1], f.padded)
	for k := 1; k <= TapRadius; k++ {
		f.inSpectrum[zero-k] = cmplx.Conj(f.inSpectrum[zero+k])
		f.inSpectrum[nyquist+k] = cmplx.Conj(f.inSpectrum[nyquist-k])
	}
}
