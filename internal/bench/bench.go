// Package bench times the propagator's own step, with no layers and no sources.
package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/pick"
	"rtm.example/rtm/internal/engine"
	"rtm.example/rtm/internal/host"
	"rtm.example/rtm/internal/kernel"
	"rtm.example/rtm/internal/physics"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/rtm/result"
)

// Run fills in the rates of the benchmark that b describes. Threads may be 0, for all cores.
func Run(ctx context.Context, b result.Bench) (result.Bench, error) {
	if err := check(b); err != nil {
		return b, engine.Refusal(err)
	}
	choice, err := pick.GPU(b.Device, 0)
	if err != nil {
		return b, engine.Refusal(fmt.Errorf("-device %s: %w", b.Device, err))
	}
	if b.Threads == 0 {
		b.Threads = host.Threads(host.Cores(), [][]int{host.Cores()})
	}
	d := choice.Device(b.Threads)
	defer d.Close()
	b.Version, b.Device, b.DeviceName = result.Version, d.Info().Kind, d.Info().Name

	part := wave.Whole(System(grid.FromAxes(b.Shape), b.Order))
	words, room := part.MediumWords()+part.StateWords(), d.Info().Free
	if room == 0 {
		room, _ = host.Memory()
	}
	if 4*words > room {
		return b, engine.Refusal(fmt.Errorf("-shape %v needs %s of memory, and there is %s; use a smaller one", b.Shape, humanize.IBytes(uint64(4*words)), humanize.IBytes(uint64(room))))
	}
	rig, err := wave.NewRig(d, words)
	if err != nil {
		return b, err
	}
	defer rig.Close()
	p, err := Noise(rig.Begin(ctx, part))
	if err != nil {
		return b, err
	}
	rate := func(step func() error) (float64, error) {
		seconds, err := Time(rig, b.Steps, step)
		return 1e-9 * float64(part.Own.Cells()) / seconds, err
	}
	if b.GPts, err = rate(func() error { return p.Step(ctx, 0, nil) }); err != nil {
		return b, err
	}
	b.CeilingGPts, err = rate(func() error {
		p.Run(device.Op{Kind: kernel.Triad, On: part.Own, Fields: [6]device.Field{p.Next(), p.Now(), p.Gain()}})
		return ctx.Err()
	})
	return b, err
}

func check(b result.Bench) error {
	switch {
	case b.Physics != "iso":
		return fmt.Errorf(`-physics %s is not known; use "iso"`, b.Physics)
	case len(b.Shape) < 2 || len(b.Shape) > 3 || slices.Min(b.Shape) < 1 || slices.Max(b.Shape) > 1<<19:
		return fmt.Errorf("-shape %v must be two or three counts from 1 to %d, such as 512,512,512", b.Shape, 1<<19)
	case !slices.Contains([]int{4, 8, 12, 16}, b.Order):
		return fmt.Errorf("-order %d must be 4, 8, 12 or 16", b.Order)
	case b.Steps < 1 || b.Threads < 0:
		return errors.New("-steps and -threads must be at least 1")
	}
	return nil
}

const slowest, fastest = 1500, 4500 // m/s

// System returns the acoustic system on a grid of that shape, with no absorbing layers.
func System(shape grid.Index, order int) physics.System {
	g := grid.Grid{Dims: 3, Shape: shape, Spacing: grid.Point{10, 10, 10}}
	if shape[grid.Y] == 1 {
		g.Dims = 2
	}
	step := 0.85 * kernel.NewStencil(g.Dims, order, g.Spacing).StableStep(fastest)
	return physics.Acoustic(physics.Scheme{Grid: g, Order: order, Step: step, Fastest: fastest}, g.Box(), g.Box())
}

// Noise returns a random wavefield in a random medium.
func Noise(m *wave.Medium) (*wave.Propagator, error) {
	r := rand.New(rand.NewPCG(1, 1))
	uniform := func(lo, hi float32) func(grid.Block) error {
		return func(b grid.Block) error {
			for i := range b.Data {
				b.Data[i] = lo + (hi-lo)*r.Float32()
			}
			return nil
		}
	}
	if err := m.Load(uniform(slowest, fastest)); err != nil {
		return nil, err
	}
	p, err := m.Propagator()
	if err != nil {
		return nil, err
	}
	return p, device.Fill(m.Rig.Stream, p.Now(), m.Own, uniform(-1, 1))
}

// Time returns the seconds per step over that many steps, after two that warm up.
func Time(rig *wave.Rig, steps int, step func() error) (float64, error) {
	run := func(n int) error {
		for range n {
			if err := step(); err != nil {
				return err
			}
		}
		return rig.Stream.Wait()
	}
	if err := run(2); err != nil {
		return 0, err
	}
	start := time.Now()
	err := run(steps)
	return time.Since(start).Seconds() / float64(steps), err
}
