// Package bench times the propagator's own step, on random fields, and tunes it.
package bench

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/result"
)

// Run fills in the rates of the benchmark that b describes. Threads may be 0, for all cores.
func Run(ctx context.Context, b result.Bench) (result.Bench, error) {
	const mostSteps = 1_000_000
	if b.Steps < 1 || b.Steps > mostSteps {
		return b, engine.Refusal(fmt.Errorf("-steps must be from 1 to %d, and is %d", mostSteps, b.Steps))
	}
	job, err := open(&b.Workload)
	if err != nil {
		return b, err
	}
	defer job.Device.Close()
	if t, found := job.ApplyCached(); found {
		b.Tuning = t.String()
	}
	err = onNoise(ctx, job.Device, job.Threads, job.Scheme.Unpadded(), func(p *wave.Propagator) (err error) {
		rate := func(step func() error) (float64, error) {
			seconds, err := Time(p.Runtime, b.Steps, step)
			return 1e-9 * float64(p.Own.Cells()) / seconds, err
		}
		if b.GPts, err = rate(func() error { return p.Step(ctx, 0, nil) }); err != nil {
			return err
		}
		_, next := p.Levels(0)
		b.CeilingGPts, err = rate(func() error {
			p.Run(device.Op{Kind: kernel.Triad, On: p.Own, Fields: device.Fields{next, p.Now(), p.UpdateCoefficient()}})
			return ctx.Err()
		})
		b.CeilingGPts *= triadWords / leastWords(p.System)
		return err
	})
	return b, err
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

// Scheme returns the equations, "iso", "density" or "tti", on a grid of that shape.
func Scheme(shape grid.Index, order int, equations string) physics.Scheme {
	c := physics.Scheme{
		Grid: grid.Grid{Dims: 3, Shape: shape, Spacing: grid.Point{10, 10, 10}}, Order: order, Fastest: fastest, Frequency: 25,
		Density: equations == "density", Anisotropic: equations == "tti",
	}
	if shape[grid.Y] == 1 {
		c.Grid.Dims = 2
	}
	c.Step = 0.85 * c.StableStep() / math.Sqrt(1+2*mostEpsilon)
	return c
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
	err := m.Load(func(rock *physics.Properties) error {
		n := rock.Box.Cells()
		if rock.VP = uniform(rock.VP, n, slowest, fastest); m.System.Density {
			rock.Density = uniform(rock.Density, n, 2000, 2100)
		}
		if m.System.Anisotropic {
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
	p, err := m.NewPropagator()
	if err != nil {
		return nil, err
	}
	return p, device.Fill(m.Runtime.Stream, p.Now(), m.Own, func(b grid.Block) error {
		uniform(b.Data, len(b.Data), -1, 1)
		return nil
	})
}

// Time returns the seconds per step over that many steps, after two that warm up.
func Time(rig *wave.Runtime, steps int, step func() error) (float64, error) {
	if err := repeat(rig, 2, step); err != nil {
		return 0, err
	}
	start := time.Now()
	err := repeat(rig, steps, step)
	return time.Since(start).Seconds() / float64(steps), err
}

// repeat takes that many steps, and waits for the device.
func repeat(rig *wave.Runtime, steps int, step func() error) error {
	for range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return rig.Stream.Wait()
}
