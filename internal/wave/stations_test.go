package wave_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/devicetest"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/wavetest"
)

func TestInjectionIsTheTransposeOfSampling(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, open devicetest.Opener) {
		runtime := wavetest.NewRuntime(t, open(t))
		random := rand.New(rand.NewPCG(3, 4))
		// filled returns a field with the given layout, and the values that it holds.
		filled := func(l device.Layout, value func() float32) (device.Field, []float32) {
			f := runtime.Arena.Field(l)
			var all []float32
			wavetest.Must(t, device.Fill(runtime.Stream, f, f.Box, func(b grid.Block) error {
				for i := range b.Data {
					b.Data[i] = value()
				}
				all = append(all, b.Data...)
				return nil
			}))
			return f, all
		}
		dotWith := func(values []float32, f device.Field) (sum float64) {
			b, err := device.Fetch(runtime.Stream, f, f.Box)
			wavetest.Must(t, err)
			for i, v := range values {
				sum += float64(v) * float64(b.Data[i])
			}
			return sum
		}
		zero, one := func() float32 { return 0 }, func() float32 { return 1 }

		// The stations overlap, and lie on a cell, between cells, and just below the free surface.
		m := wavetest.Each(grid.Index{14, 13, 15}, 8, 90)["acoustic under a free surface"]
		points := []grid.Point{{50, 55, 45}, {53, 58, 47}, {71, 22, 3}, {4, 101, 20}, {50, 61, 9}}
		p := wavetest.Start(t, runtime, wave.Whole(m.System()), m.Properties)
		stations := p.Stations(points)
		cells, row := device.Padded(p.Own, grid.Index{}), device.Dense(device.Row(len(points)))
		field, fieldValues := filled(cells, random.Float32)
		amplitudes, amplitudeValues := filled(row, random.Float32)
		sampled, _ := filled(row, zero)
		injected, _ := filled(cells, zero)
		ones, _ := filled(cells, one)
		p.Run(stations.Apply(sampled, field))
		p.Run(stations.AddTranspose(injected, ones, amplitudes))

		h := m.Grid.Spacing
		left, right := dotWith(amplitudeValues, sampled), dotWith(fieldValues, injected)*h[0]*h[1]*h[2]
		if mismatch := math.Abs(left/right - 1); !(mismatch < 3e-7) {
			t.Errorf("⟨Px, y⟩ = %g and ⟨x, Pᵀy⟩ = %g differ by %.2g", left, right, mismatch)
		}
	})
}
