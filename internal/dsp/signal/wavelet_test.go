package signal

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"
)

// amplitude returns the magnitude of a wavelet's Fourier transform.
func amplitude(w Wavelet, f float64) float64 {
	var sum complex128
	for i, v := range w.Samples {
		sum += cmplx.Rect(float64(v)*w.Axis.Interval, -2*math.Pi*f*w.Axis.Time(i))
	}
	return cmplx.Abs(sum)
}

func sampled(a Axis, f func(t float64) float64) Wavelet {
	samples := make([]float32, a.Count)
	for i := range samples {
		samples[i] = float32(f(a.Time(i)))
	}
	return Sampled(a, samples)
}

func TestAnOrmsbyHasItsTrapezoidAndPeaksAtOne(t *testing.T) {
	w := Ormsby([4]float64{4, 8, 40, 50})
	for f, want := range map[float64]float64{1: 0, 6: 0.5, 12: 1, 30: 1, 47.5: 0.25, 56: 0} {
		if got := amplitude(w, f) / amplitude(w, 20); math.Abs(got-want) > 0.02 {
			t.Errorf("%.3f at %g Hz, want %g", got, f, want)
		}
	}
	backward := slices.Clone(w.Samples)
	slices.Reverse(backward)
	if !slices.Equal(backward, w.Samples) || w.Samples[w.Axis.Count/2] != 1 || math.Abs(w.Axis.Time(w.Axis.Count/2)) > 1e-12 {
		t.Error("it is not even, with a peak of 1 at time 0")
	}
}

// A damped sine from time 0 has poles and no zeros, so it is minimum-phase; reversed in time it has the same spectrum.
func TestTheAmplitudeSpectrumOfARickerIsItsFormula(t *testing.T) {
	r := Ricker{Frequency: 12, Delay: 0.3}
	tripled := sampled(Axis{0, 0.002, 300}, func(t float64) float64 { return 3 * r.At(t) })
	for size, w := range map[float64]Wavelet{1: r.Wavelet(), 3: tripled} {
		spectrum, peak := w.AmplitudeSpectrum(), size*2/math.SqrtPi/r.Frequency/math.E
		for _, f := range []float64{0, 3.3, 12, 20.7, 31, 1e4} {
			squared := f * f / (r.Frequency * r.Frequency)
			if got, want := spectrum(f), peak*squared*math.Exp(1-squared); !(math.Abs(got-want) < 2e-3*peak) {
				t.Errorf("with a peak of %g: %g at %g Hz, want %g", size, got, f, want)
			}
		}
	}
}

func TestAWaveletHasEndedAfterItsDuration(t *testing.T) {
	r := Ricker{Frequency: 12, Delay: 0.3}
	withEcho := func(t float64) float64 { return r.At(t) - 0.2*r.At(t-0.25) }
	for name, c := range map[string]struct {
		Wavelet
		at func(float64) float64
	}{
		"a Ricker":              {r.Wavelet(), r.At},
		"a Ricker with an echo": {sampled(Axis{0, 0.002, 600}, withEcho), withEcho},
	} {
		end := c.Start() + c.Duration()
		if atEnd, earlier := math.Abs(c.at(end)), math.Abs(c.at(end-0.4/r.Frequency)); atEnd > 1e-4 || earlier < 1e-3 {
			t.Errorf("%s ends at %.3f s, where it is %.2g, and 0.4 periods earlier it is %.2g", name, end, atEnd, earlier)
		}
	}
}

func TestMinimumPhaseTurnsAReversedDampedSineAround(t *testing.T) {
	damped := func(t float64) float64 { return math.Exp(-40*t) * math.Sin(2*math.Pi*20*t) }
	got := sampled(Axis{0, 0.004, 100}, func(t float64) float64 { return damped(0.4 - t) }).MinimumPhase()
	want := sampled(Axis{0, 0.004, 100}, damped)
	for i, v := range want.Samples {
		if math.Abs(float64(got.Samples[i]-v)) > 0.01 {
			t.Fatalf("sample %d is %g, want %g", i, got.Samples[i], v)
		}
	}
}

func TestMinimumPhaseKeepsTheSpectrumOfABandLimitedWavelet(t *testing.T) {
	ricker := sampled(Axis{-0.2, 0.002, 200}, Ricker{Frequency: 20}.At)
	ormsby := Ormsby([4]float64{4, 8, 40, 50})
	for want, got := range map[*Wavelet]Wavelet{&ricker: Ricker{Frequency: 20}.Wavelet().MinimumPhase(), &ormsby: ormsby.MinimumPhase()} {
		for f := 2.0; f < 70; f += 4 {
			if g, w := amplitude(got, f)/amplitude(got, 20), amplitude(*want, f)/amplitude(*want, 20); math.Abs(g-w) > 0.01 {
				t.Errorf("%.3f at %g Hz, want %.3f", g, f, w)
			}
		}
		if got.Axis.Start < 0 || got.Delay > 0.08 {
			t.Errorf("it starts at %g s and peaks at %g s", got.Axis.Start, got.Delay)
		}
	}
}

func TestASampledRickerIsMeasuredAndSteppedAsTheFormulaIs(t *testing.T) {
	r := Ricker{Frequency: 12, Delay: 0.3017}
	w := sampled(Axis{0, 0.004, 500}, func(t float64) float64 { return -7 * r.At(t) })
	if math.Abs(w.Delay-r.Delay) > 1e-4 || math.Abs(w.MaxFrequency-30) > 0.2 || math.Abs(w.Frequency-12) > 1 || w.Start() < r.Start()-0.005 {
		t.Errorf("it starts at %g s and peaks at %g s, at %g Hz and up to %g Hz", w.Start(), w.Delay, w.Frequency, w.MaxFrequency)
	}
	d, a := Dispersion{Step: 0.003, Origin: r.Delay}, Axis{0.1, 0.003, 2000}
	got := make([]float32, a.Count)
	w.Fill(got, a, d)
	for i, v := range got {
		if want := -7 * r.Dispersed(d, a.Time(i)); math.Abs(float64(v)*w.Amplitude-want) > 0.02 {
			t.Fatalf("%g at %g s, want %g", float64(v)*w.Amplitude, a.Time(i), want)
		}
	}
}

func TestBelowKeepsOnlyTheLowBandAtItsTime(t *testing.T) {
	low := Ricker{Frequency: 8, Delay: 0.2}
	w := sampled(Axis{0, 0.001, 400}, func(t float64) float64 {
		return low.At(t) + math.Exp(-2500*(t-0.25)*(t-0.25))*math.Sin(2*math.Pi*150*t)
	}).LowPassed(40)
	for i, v := range w.Samples {
		if want := low.At(w.Axis.Time(i)); math.Abs(float64(v)*w.Amplitude-want) > 0.005 {
			t.Fatalf("%g at %g s, want %g", float64(v)*w.Amplitude, w.Axis.Time(i), want)
		}
	}
}
