// Package wavetest sets up small propagations for tests.
package wavetest

import (
	"errors"
	"math"
	"sync"
	"testing"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/kernel"
	"rtm.example/rtm/internal/physics"
	"rtm.example/rtm/internal/signal"
	"rtm.example/rtm/internal/wave"
)

// A Model is a scheme with a velocity at each position.
type Model struct {
	physics.Scheme
	Speed func(grid.Point) float64
}

// New returns a model of that many cells, in 2D if there is one in y. Its time step is 0.85 of the stable one.
func New(shape grid.Index, spacing grid.Point, order int, frequency, fastest float64, speed func(grid.Point) float64) Model {
	g := grid.Grid{Dims: 3, Shape: shape, Spacing: spacing}
	if shape[grid.Y] == 1 {
		g.Dims, g.Spacing[grid.Y] = 2, 1
	}
	if speed == nil {
		speed = func(grid.Point) float64 { return fastest }
	}
	step := 0.85 * kernel.NewStencil(g.Dims, order, g.Spacing).StableStep(fastest)
	return Model{physics.Scheme{Grid: g, Order: order, Step: step, Fastest: fastest, Frequency: frequency}, speed}
}

// Rough is a velocity between 1500 and 3000 m/s that varies along every axis, with jumps.
func Rough(p grid.Point) float64 {
	return 2250 + 400*math.Sin(p[0]/47+p[1]/31) + math.Copysign(350, math.Sin(p[2]/29+p[0]/83))
}

// System returns the acoustic system with absorbing layers around the whole grid.
func (m Model) System() physics.System {
	return physics.Acoustic(m.Scheme, m.Grid.Box().Grow(m.Layer()), m.Grid.Box())
}

// Velocity fills a block. The edge values continue through the layers.
func (m Model) Velocity(b grid.Block) error {
	for i := range b.Box.All() {
		inside := i
		for a := range i {
			inside[a] = min(max(i[a], 0), m.Grid.Shape[a]-1)
		}
		b.Data[b.Offset(i)] = float32(m.Speed(m.Grid.Position(inside)))
	}
	return nil
}

// Ricker returns the model's wavelet at the points, peaking at time 0, on a clock that runs to a time.
func (m Model) Ricker(until float64, points ...grid.Point) wave.Signals {
	w := signal.Ricker{Frequency: m.Frequency}
	clock := wave.Clock{Start: w.Start(), Step: m.Step, Last: int((until - w.Start()) / m.Step)}
	return wave.Wavelet(w, clock, points...)
}

// Rig returns a rig that is closed with the test.
func Rig(t testing.TB, d device.Device) *wave.Rig {
	r, err := wave.NewRig(d, 1<<18)
	Must(t, err)
	t.Cleanup(func() { Must(t, r.Close()) })
	return r
}

// Start begins a shot and returns a wavefield at rest. The caller ends the shot if it has neighbours.
func Start(t testing.TB, r *wave.Rig, part wave.Part, velocity func(grid.Block) error) *wave.Propagator {
	m := r.Begin(t.Context(), part)
	Must(t, m.Load(velocity))
	p, err := m.Propagator()
	Must(t, err)
	return p
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// Misfit returns |got − want| / |want|.
func Misfit(got, want []float32) float64 {
	var difference, size float64
	for i, w := range want {
		d := float64(got[i]) - float64(w)
		difference, size = difference+d*d, size+float64(w)*float64(w)
	}
	return math.Sqrt(difference / size)
}

// Group runs a shot split by the cuts, each rank on a goroutine and a device of
// its own, and returns each rank's error.
func Group(t testing.TB, open func() device.Device, s physics.System, cuts decomp.Cuts, shoot func(*wave.Medium) error) []error {
	parts, err := wave.Split(s, cuts)
	Must(t, err)
	errs := make([]error, len(parts))
	var ranks sync.WaitGroup
	for i, c := range comm.Local(len(parts)) {
		r := Rig(t, open())
		r.Group = c
		ranks.Go(func() {
			m := r.Begin(t.Context(), parts[i])
			errs[i] = errors.Join(shoot(m), m.End())
		})
	}
	ranks.Wait()
	return errs
}
