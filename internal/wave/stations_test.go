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
		stations := p.Stations(points, nil)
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

// Summed over the cells, a station's weights times a smooth function give that function's value and
// gradient at the station.
func TestADipoleInjectsTheGradientOfAPointSource(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, open devicetest.Opener) {
		runtime := wavetest.NewRuntime(t, open(t))
		m := wavetest.Each(grid.Index{14, 13, 15}, 8, 90)["acoustic"]
		p := wavetest.Start(t, runtime, wave.Whole(m.System()), m.Properties)
		ones := func(l device.Layout) device.Field {
			f := runtime.Arena.Field(l)
			wavetest.Must(t, device.Fill(runtime.Stream, f, f.Box, func(b grid.Block) error {
				for i := range b.Data {
					b.Data[i] = 1
				}
				return nil
			}))
			return f
		}
		cells := device.Padded(p.Own, grid.Index{})
		injected, coefficient, amplitude := ones(cells), ones(cells), ones(device.Dense(device.Row(1)))

		k, h := grid.Point{0.03, -0.05, 0.06}, m.Grid.Spacing
		phase := func(x grid.Point) float64 { return k[0]*x[0] + k[1]*x[1] + k[2]*x[2] }
		for _, station := range []grid.Point{{53, 58, 47}, m.Grid.Position(grid.Index{5, 6, 7})} {
			radiation := wave.Radiation{Monopole: 0.5, Dipole: grid.Point{20, -7, 12}}
			p.Zero(injected)
			p.Run(p.Stations([]grid.Point{station}, []wave.Radiation{radiation}).AddTranspose(injected, coefficient, amplitude))
			weights, err := device.Fetch(runtime.Stream, injected, p.Own)
			wavetest.Must(t, err)
			got := 0.0
			for cell := range p.Own.All() {
				got += float64(weights.At(cell)) * math.Sin(phase(m.Grid.Position(cell))) * h[0] * h[1] * h[2]
			}
			want := radiation.Monopole*math.Sin(phase(station)) + phase(radiation.Dipole)*math.Cos(phase(station))
			if !(math.Abs(got-want) < 2e-3) {
				t.Errorf("at %v the weights give %.4f, want %.4f", station, got, want)
			}
		}
	})
}
