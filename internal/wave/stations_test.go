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
		// fill returns the values that it puts in a field.
		fill := func(f device.Field) (all []float32) {
			wavetest.Must(t, device.Fill(runtime.Stream, f, f.Box, func(b grid.Block) error {
				for i := range b.Data {
					b.Data[i] = random.Float32()
				}
				all = append(all, b.Data...)
				return nil
			}))
			return all
		}
		dotWith := func(values []float32, f device.Field) (sum float64) {
			b, err := device.Fetch(runtime.Stream, f, f.Box)
			wavetest.Must(t, err)
			for i, v := range values {
				sum += float64(v) * float64(b.Data[i])
			}
			return sum
		}

		// The stations overlap, and lie on a cell, between cells, and just below the free surface.
		const speed = 3000
		m := wavetest.New(grid.Index{14, 13, 15}, grid.Point{10, 11, 9}, 8, 90, speed, nil)
		m.FreeSurface = true
		points := []grid.Point{{50, 55, 45}, {53, 58, 47}, {71, 22, 3}, {4, 101, 20}, {50, 61, 9}}
		p := wavetest.Start(t, runtime, wave.Whole(m.System()), m.Properties)
		stations := p.Stations(points, nil)
		row := device.Dense(device.Row(len(points)))
		amplitudes, sampled := runtime.Arena.Field(row), runtime.Arena.Field(row)
		pressureValues, amplitudeValues := fill(p.Now(0)), fill(amplitudes)
		for _, op := range stations.AddTranspose(stations.Apply(nil, sampled, p), p, amplitudes) {
			p.Run(op)
		}

		_, injected := p.Levels(0, 0)
		h := m.Grid.Spacing
		left := dotWith(amplitudeValues, sampled)
		right := dotWith(pressureValues, injected) * h[0] * h[1] * h[2] / square(speed*m.Step)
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
		const speed = 3000
		m := wavetest.New(grid.Index{14, 13, 15}, grid.Point{10, 11, 9}, 8, 90, speed, nil)
		p := wavetest.Start(t, runtime, wave.Whole(m.System()), m.Properties)
		amplitude := runtime.Arena.Field(device.Dense(device.Row(1)))
		runtime.Stream.Write(amplitude.Span(), []float32{1})
		_, injected := p.Levels(0, 0)

		k, h := grid.Point{0.03, -0.05, 0.06}, m.Grid.Spacing
		phase := func(x grid.Point) float64 { return k[0]*x[0] + k[1]*x[1] + k[2]*x[2] }
		for _, station := range []grid.Point{{53, 58, 47}, m.Grid.Position(grid.Index{5, 6, 7})} {
			radiation := wave.Radiation{Monopole: 0.5, Dipole: grid.Point{20, -7, 12}}
			p.Zero(injected)
			p.Run(p.Stations([]grid.Point{station}, []wave.Radiation{radiation}).AddTranspose(nil, p, amplitude)[0])
			weights, err := device.Fetch(runtime.Stream, injected, p.Own[0])
			wavetest.Must(t, err)
			got := 0.0
			for cell := range p.Own[0].All() {
				got += float64(weights.At(cell)) * math.Sin(phase(m.Grid.Position(cell))) * h[0] * h[1] * h[2] / square(speed*m.Step)
			}
			want := radiation.Monopole*math.Sin(phase(station)) + phase(radiation.Dipole)*math.Cos(phase(station))
			if !(math.Abs(got-want) < 2e-3) {
				t.Errorf("at %v the weights give %.4f, want %.4f", station, got, want)
			}
		}
	})
}
