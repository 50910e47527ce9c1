package signal

import "math"

// Ormsby returns the zero-phase wavelet whose amplitude spectrum is a trapezoid with the corner
// frequencies f. Only the middle two corners may be equal. The wavelet has the value 1 at time 0.
//
// Its tails decay only as 1/t², so they are tapered off once the wavelet is long enough to resolve
// the steeper side of the trapezoid.
func Ormsby(f [4]float64) Wavelet {
	const maxPeriods = 50
	halfLength := min(1.5/min(f[1]-f[0], f[3]-f[2]), maxPeriods/f[3])
	interval := 1 / (8 * f[3])
	n := int(halfLength / interval)
	a := Axis{Start: -float64(n) * interval, Interval: interval, Count: 2*n + 1}
	samples := make([]float32, a.Count)
	for i := range samples {
		t := float64(i-n) * interval
		v := trapezoidLowPass(f[2], f[3], t) - trapezoidLowPass(f[0], f[1], t)
		samples[i] = float32(v * Ramp(halfLength-math.Abs(t), 0, halfLength/2))
	}
	w := Sampled(a, samples)
	w.Delay = 0
	w.MaxFrequency = f[3]
	w.Amplitude = 1
	return w
}

// trapezoidLowPass returns, at time t, the pulse whose spectrum is 1 up to the frequency pass and
// falls linearly to 0 at the frequency stop. That is the difference of two triangular spectra.
func trapezoidLowPass(pass, stop, t float64) float64 {
	triangle := func(f float64) float64 {
		if t == 0 {
			return f * f
		}
		return math.Pow(math.Sin(math.Pi*f*t)/(math.Pi*t), 2)
	}
	return (triangle(stop) - triangle(pass)) / (stop - pass)
}
