// Package bench times the propagator's own step, with no layers and no sources.
package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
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

	part := wave.Whole(System(grid.FromAxes(b.Shape), b.Order, b.Physics == "tti"))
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
	_, next := p.Levels(0)
	b.CeilingGPts, err = rate(func() error {
		p.Run(device.Op{Kind: kernel.Triad, On: part.Own, Fields: device.Fields{next, p.Now(), p.Gain()}})
		return ctx.Err()
	})
	b.CeilingGPts *= triadWords / leastWords(part.System)
	return b, err
}

func check(b result.Bench) error {
	switch {
	case b.Physics != "iso" && b.Physics != "tti":
		return fmt.Errorf(`-physics %s is not known; use "iso" or "tti"`, b.Physics)
	case len(b.Shape) < 2 || len(b.Shape) > 3 || slices.Min(b.Shape) < 1 || slices.Max(b.Shape) > 1<<19:
		return fmt.Errorf("-shape %v must be two or three counts from 1 to %d, such as 512,512,512", b.Shape, 1<<19)
	case !slices.Contains([]int{4, 8, 12, 16}, b.Order):
		return fmt.Errorf("-order %d must be 4, 8, 12 or 16", b.Order)
	case b.Steps < 1 || b.Threads < 0:
		return errors.New("-steps and -threads must be at least 1")
	}
	return nil
}

const triadWords = 4 // moved for each cell

// leastWords returns the words per cell that a step must move: it reads
// each level and each coefficient, and writes each wavefield's next level.
func leastWords(s physics.System) float64 {
	words := len(s.Waves)
	for _, f := range s.Fields {
		if f.Role == physics.Wave || f.Role == physics.Coefficient {
			words++
		}
	}
	return float64(words)
}

const slowest, fastest, mostEpsilon = 1500, 4500, 0.25

// System returns the equations on a grid of that shape, with no absorbing layers.
func System(shape grid.Index, order int, anisotropic bool) physics.System {
	c := physics.Scheme{Grid: grid.Grid{Dims: 3, Shape: shape, Spacing: grid.Point{10, 10, 10}}, Order: order, Fastest: fastest, Anisotropic: anisotropic}
	if shape[grid.Y] == 1 {
		c.Grid.Dims = 2
	}
	c.Step = 0.85 * c.StableStep() / math.Sqrt(1+2*mostEpsilon)
	return c.Bare()
}

// Noise returns a random wavefield in random rock.
func Noise(m *wave.Medium) (*wave.Propagator, error) {
	r := rand.New(rand.NewPCG(1, 1))
	uniform := func(v []float32, n int, lo, hi float32) []float32 {
		for v = v[:0]; len(v) < n; {
			v = append(v, lo+(hi-lo)*r.Float32())
		}
		return v
	}
	err := m.Load(func(rock *physics.Rock) error {
		n := rock.Box.Cells()
		if rock.VP = uniform(rock.VP, n, slowest, fastest); m.System.Anisotropic {
			rock.Epsilon, rock.Delta = uniform(rock.Epsilon, n, 0.1, mostEpsilon), uniform(rock.Delta, n, 0, 0.1)
			rock.Axis[grid.X], rock.Axis[grid.Y], rock.Axis[grid.Z] = uniform(rock.Axis[grid.X], n, -0.5, 0.5), uniform(rock.Axis[grid.Y], n, -0.5, 0.5), rock.Axis[grid.Z][:0]
			for i, x := range rock.Axis[grid.X] {
				y := rock.Axis[grid.Y][i]
				rock.Axis[grid.Z] = append(rock.Axis[grid.Z], float32(math.Sqrt(float64(1-x*x-y*y))))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	p, err := m.Propagator()
	if err != nil {
		return nil, err
	}
	return p, device.Fill(m.Rig.Stream, p.Now(), m.Own, func(b grid.Block) error {
		uniform(b.Data, len(b.Data), -1, 1)
		return nil
	})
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
