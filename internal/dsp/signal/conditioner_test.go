package signal

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

func noise(n int) []float32 {
	random, v := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range v {
		v[i] = float32(random.NormFloat64())
	}
	return v
}

func rows(n, length int) (all [][]float32) {
	return slices.Collect(slices.Chunk(make([]float32, n*length), length))
}

func TestAConditionerIsOneFilterForEachTraceOnAnyThreads(t *testing.T) {
	c := Conditioning{Mute: Mute{{0, 0.1}, {1000, 0.6}}, Reversed: true, ShotTime: 0.05, Power: 2, MaxTime: 0.7}
	band, to, samples := Band{Limit: 40, NegativeDerivative: true}, Axis{-0.1, 0.005, 200}, noise(300)
	record := func(i int) Record { // on more axes than a thread keeps, the last beyond MaxTime
		return Record{Axis: Axis{0.1 * float64(i%9), 0.004, 200}, Samples: samples[i:][:200], Offset: 25 * float64(i), Weight: float64(i + 1)}
	}
	for _, threads := range []int{1, 3} {
		got := rows(40, to.Count)
		NewConditioner(c, band, Dispersion{}, to, threads).Apply(got, record)
		for i, trace := range got {
			r, want := record(i), make([]float32, to.Count)
			r.Axis.Count = int(math.Round((0.7-r.Axis.Start)/0.004)) + 1
			if r.Axis.Count > 0 {
				NewInjection(band, Dispersion{}, r.Axis, to).Apply(want, r.Samples[:r.Axis.Count], func(t float64) float64 {
					return -r.Weight * Ramp(t-c.Mute.At(r.Offset), 0, 0.04) * math.Pow(max(t-0.05, 0), 2) * Ramp(0.7-t, 0, 0.04)
				})
			}
			if !slices.EqualFunc(trace, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3*r.Weight }) {
				t.Fatalf("on %d threads, trace %d differs", threads, i)
			}
		}
	}
}

func TestEdgeTapersFollowATurnedSpread(t *testing.T) {
	for _, lines := range []int{1, 2, 41} { // 25 m apart: a cable, two streamers and a square patch
		for degrees := 0.0; degrees < 180; degrees += 7.3 {
			sin, cos := math.Sincos(degrees * math.Pi / 180)
			var at [][2]float64
			var want []float64
			for i := range 41 * lines {
				x, y := 25*float64(i%41), 25*float64(i/41)
				weight := Ramp(min(x, 1000-x), 0, 200)
				if lines == 41 {
					weight *= Ramp(min(y, 1000-y), 0, 200)
				}
				at, want = append(at, [2]float64{3000 + x*cos - y*sin, x*sin + y*cos}), append(want, weight)
			}
			if !slices.EqualFunc(EdgeWeights(at, 200), want, func(a, b float64) bool { return math.Abs(a-b) < 0.01 }) {
				t.Errorf("%d lines at %.1f° are tapered wrongly", lines, degrees)
			}
		}
	}
}

// BenchmarkConditioner conditions traces of 6 s for a run up to 30 Hz, in the batches that the device takes, on GOMAXPROCS threads.
func BenchmarkConditioner(b *testing.B) {
	for name, v := range map[string]struct {
		interval float64
		corners  []float64
	}{
		"2ms": {0.002, nil}, "2ms band-passed": {0.002, []float64{3, 6, 25, 30}},
		"4ms": {0.004, nil}, "4ms band-passed": {0.004, []float64{3, 6, 25, 30}},
	} {
		b.Run(name, func(b *testing.B) {
			from, to := Axis{0, v.interval, int(6/v.interval) + 1}, Axis{-0.14, 0.008, 776}
			c := Conditioning{Mute: Mute{{0, 0.3}, {6000, 4}}, Power: 1}
			band := Band{Limit: 30, Corners: v.corners, NegativeDerivative: true}
			conditioner := NewConditioner(c, band, Dispersion{Step: 0.001}, to, runtime.GOMAXPROCS(0))
			samples, out := noise(256*from.Count), rows(256, to.Count)
			for b.Loop() {
				conditioner.Apply(out, func(i int) Record {
					return Record{Axis: from, Samples: samples[i*from.Count:][:from.Count], Offset: 20 * float64(i), Weight: 1}
				})
			}
			b.ReportMetric(float64(b.N*len(out))/b.Elapsed().Seconds(), "traces/s")
		})
	}
}
