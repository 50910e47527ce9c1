package signal

import (
	"math"
	"math/rand/v2"
	"testing"
)

// randomNoise returns noise with an RMS of 1 and a flat spectrum between two frequencies.
func randomNoise(seed uint64, lo, hi float64) func(t float64) float64 {
	const tones = 24
	random := rand.New(rand.NewPCG(seed, 1))
	var frequency, phase [tones]float64
	for i := range tones {
		frequency[i], phase[i] = lo+(hi-lo)*random.Float64(), 2*math.Pi*random.Float64()
	}
	return func(t float64) (v float64) {
		for i := range tones {
			v += math.Sin(2*math.Pi*frequency[i]*t+phase[i]) * math.Sqrt(2.0/tones)
		}
		return v
	}
}

// conditioned samples a trace on the axis a, and conditions it onto that axis.
func conditioned(c Conditioning, b Band, muted []Window, a Axis, trace func(t float64) float64) []float32 {
	r := Record{Axis: a, Samples: make([]float32, a.Count), Weight: 1, Muted: muted}
	for i := range r.Samples {
		r.Samples[i] = float32(trace(a.Time(i)))
	}
	out := rows(1, a.Count)
	NewConditioner(c, b, Dispersion{}, a, 1).Apply(out, func(int) Record { return r })
	return out[0]
}

func largestDifference(a, b []float32) (largest float64) {
	for i := range a {
		largest = max(largest, math.Abs(float64(a[i]-b[i])))
	}
	return largest
}

// reflections has events of height 1, 0.5 and 0.3.
func reflections(t float64) float64 {
	return Ricker{15, 0.6}.At(t) - 0.5*Ricker{15, 1.1}.At(t) + 0.3*Ricker{15, 1.7}.At(t)
}

// firstArrivals returns the automatic mute of a refraction at 0.2 s and a direct wave at 0.85 s.
func firstArrivals() []Window { return []Window{{-math.MaxFloat32, 0.26, 0.067}, {0.79, 0.91, 0.067}} }

// The noise is 30 times as strong as the strongest reflection, and runs through both ends of the record.
func TestNoiseOutsideTheBandPassLeavesNoEventAlongAnyCut(t *testing.T) {
	a := Axis{0, 0.004, 500}
	for _, corners := range [][]float64{{4, 8, 30, 36}, {3, 6, 12, 16}} {
		low, high := corners[0], corners[3]
		band := Band{Limit: high, Corners: corners}
		for name, c := range map[string]struct {
			Conditioning
			muted        []Window
			direct, most float64
		}{
			"both ends":      {Conditioning{}, nil, 0, 0.075},
			"top mute":       {Conditioning{Mute: Mute{{0, 0.4}}, EndTaper: 0.067}, nil, 0, 0.022},
			"automatic mute": {Conditioning{EndTaper: 0.067}, firstArrivals(), 0, 0.025},
			"direct wave":    {Conditioning{EndTaper: 0.067}, firstArrivals(), 10, 0.1},
			"gain and cut":   {Conditioning{Power: 0.5, MaxTime: 1.5}, nil, 0, 0.016},
		} {
			clean := func(t float64) float64 { return reflections(t) + c.direct*Ricker{15, 0.85}.At(t) }
			want := conditioned(c.Conditioning, band, c.muted, a, clean)
			for noiseName, noise := range map[string]func(float64) float64{
				"a bias":       func(float64) float64 { return 1 },
				"steady swell": randomNoise(1, 0.9*low, 0.9*low),
				"random swell": randomNoise(2, 0.1*low, 0.8*low),
				"hum":          randomNoise(3, 1.2*high, 1.2*high),
				"hiss":         randomNoise(3, 1.2*high, 2*high),
			} {
				noisy := func(t float64) float64 { return clean(t) + 30*noise(t) }
				got := conditioned(c.Conditioning, band, c.muted, a, noisy)
				if left := largestDifference(got, want); !(left < c.most) {
					t.Errorf("%v, %s: %s leaves %.3f", corners, name, noiseName, left)
				}
			}
		}
	}
}

func TestTheBandPassDoesNotSpreadAFirstArrivalBeyondItsMute(t *testing.T) {
	a, band := Axis{0, 0.002, 1000}, Band{Limit: 16, Corners: []float64{3, 6, 12, 16}}
	want := conditioned(Conditioning{}, band, firstArrivals(), a, reflections)
	got := conditioned(Conditioning{}, band, firstArrivals(), a, func(t float64) float64 {
		return reflections(t) + 30*Ricker{15, 0.2}.At(t) + 30*Ricker{15, 0.85}.At(t)
	})
	if left := largestDifference(got, want); !(left < 0.02) {
		t.Errorf("arrivals of height 30 leave %.3f", left)
	}
}

func TestTheBandPassIsAppliedOnceAndTheLowPassAfterTheMute(t *testing.T) {
	a, band := Axis{0, 0.002, 2000}, Band{Limit: 40, Corners: []float64{4, 8, 20, 30}}
	spike := func(t float64) float64 { return 1 - Ramp(math.Abs(t-2), 0, a.Interval) }
	spectrum := func(c Conditioning, f float64) float64 {
		return amplitude(Wavelet{Axis: a, Samples: conditioned(c, band, nil, a, spike)}, f) / a.Interval
	}
	for f, want := range map[float64]float64{3: 0, 6: 0.5, 15: 1, 25: 0.5, 32: 0} {
		if got := spectrum(Conditioning{}, f); math.Abs(got-want) > 0.005 {
			t.Errorf("the gain is %.3f at %g Hz, want %g", got, f, want)
		}
	}
	if above := spectrum(Conditioning{Mute: Mute{{0, 1.98}}}, 41); above > 0.002 {
		t.Errorf("a mute through the spike leaves %.4f above the band", above)
	}
}

func TestTheBandPassTakesAnyTrace(t *testing.T) {
	band := Band{Limit: 40, Corners: []float64{0, 0, 30, 30}}
	everything := []Window{{-math.MaxFloat32, 9, 0.1}}
	for _, count := range []int{1, 2, 7, 300} {
		for _, muted := range [][]Window{nil, firstArrivals(), everything} {
			for _, level := range []float64{0, 1} {
				got := conditioned(Conditioning{}, band, muted, Axis{0, 0.004, count}, func(float64) float64 { return level })
				if peak := maxMagnitude(got); !(peak <= 1.2*float32(level)) {
					t.Errorf("%d samples of %g, muted in %v, reach %g", count, level, muted, peak)
				}
			}
		}
	}
}
