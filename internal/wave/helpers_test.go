package wave_test

import (
	"math"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/wavetest"
)

// record returns the traces at the receivers, at every level, of a source at one point.
func record(t *testing.T, d device.Device, m wavetest.Model, s wave.Sources, receivers ...grid.Point) [][]float32 {
	t.Helper()
	return recordIn(t, d, m, m.Properties, s, receivers...)
}

func recordIn(t *testing.T, d device.Device, m wavetest.Model, earth physics.Earth, s wave.Sources, receivers ...grid.Point) [][]float32 {
	t.Helper()
	p := wavetest.Start(t, wavetest.NewRuntime(t, d), wave.Whole(m.System()), earth)
	e, err := p.NewInjector(s)
	wavetest.Must(t, err)
	traces := make([][]float32, len(receivers))
	wavetest.Must(t, p.Record(t.Context(), e, receivers, 1, s.Clock.Last+1, func(i int, series []float32) {
		traces[i] = append([]float32(nil), series...)
	}))
	return traces
}

// exact2D returns the pressure at distance r from a line source:
// the wavelet convolved with H(t − r/v) / (2π √(t² − r²/v²)), here with t = (r/v)·cosh u.
func exact2D(w signal.Ricker, v, r, t float64) (p float64) {
	const du = 0.002
	for u := du / 2; t-r/v*math.Cosh(u) > w.Start(); u += du {
		p += w.At(t-r/v*math.Cosh(u)) * du / (2 * math.Pi)
	}
	return p
}

// exact returns the trace in a uniform medium of 2000 m/s.
func exact(c physics.Scheme, clock wave.Clock, from, to grid.Point) []float32 {
	const v = 2000
	w, r := signal.Ricker{Frequency: c.Frequency}, math.Sqrt(square(from[0]-to[0])+square(from[1]-to[1])+square(from[2]-to[2]))
	trace := make([]float32, clock.Last+1)
	for n := range trace {
		t := clock.Start + float64(n)*clock.Step
		if c.Grid.Dims == 2 {
			trace[n] = float32(exact2D(w, v, r, t))
		} else {
			trace[n] = float32(w.At(t-r/v) / (4 * math.Pi * r))
		}
	}
	return trace
}

func square(x float64) float64 { return x * x }
