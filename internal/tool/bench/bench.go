// Package bench measures the speed of the propagator's time step, and searches for the kernel
// settings that make it fastest. It implements rtm bench and rtm tune.
//
// Both run the same step as a migration does, but on a random wavefield in a random medium, so they
// need no input files.
package bench

import (
	"context"
	"fmt"
	"time"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/result"
)

// Run runs the benchmark that b describes, and returns b with the measured rates filled in.
// If b.Threads is 0, it uses every core.
func Run(ctx context.Context, b result.Bench) (result.Bench, error) {
	const maxSteps = 1_000_000
	if b.Steps < 1 || b.Steps > maxSteps {
		return b, engine.Refusal(fmt.Errorf("-steps must be from 1 to %d, and is %d", maxSteps, b.Steps))
	}
	job, err := openJob(&b.Workload)
	if err != nil {
		return b, err
	}
	defer job.Device.Close()
	if tuning, found := job.ApplyCached(); found {
		b.Tuning = tuning.String()
	}
	err = withNoise(ctx, job.Device, job.Threads, job.Scheme.Unpadded(), func(p *wave.Propagator) (err error) {
		b.GPts, err = rate(p, b.Steps, func() error { return p.Step(ctx, 0, nil) })
		if err != nil {
			return err
		}
		b.CeilingGPts, err = bandwidthCeiling(ctx, p, b.Steps)
		return err
	})
	return b, err
}

// rate returns how many billion of p's cells the step updates per second.
func rate(p *wave.Propagator, steps int, step func() error) (float64, error) {
	seconds, err := Time(p.Runtime, steps, step)
	return 1e-9 * float64(p.Own[0].Cells()) / seconds, err
}

// bandwidthCeiling returns the rate that p's step would reach if memory bandwidth were its only
// limit. It measures the bandwidth with a triad, as the STREAM benchmark does.
func bandwidthCeiling(ctx context.Context, p *wave.Propagator, steps int) (float64, error) {
	const triadWords = 4 // The triad reads three words for each cell, and writes one.
	_, next := p.Levels(0, 0)
	triadRate, err := rate(p, steps, func() error {
		fields := device.Fields{next, p.Now(0), p.UpdateCoefficients()[0]}
		p.Run(device.Op{Kind: kernel.Triad, On: p.Own[0], Fields: fields})
		return ctx.Err()
	})
	return triadRate * (triadWords / minWordsPerCell(p.System)), err
}

// minWordsPerCell returns how many 32-bit words a step must move for each cell. It reads each time
// level and each coefficient, and writes the next level of each wavefield.
func minWordsPerCell(s physics.System) float64 {
	words := s.Wavefields()
	for _, field := range s.StepIn(s.WholeZone(0)).Arguments {
		if role := s.Fields[field].Role; role == physics.Wave || role == physics.Coefficient {
			words++
		}
	}
	return float64(words)
}

// Time returns the mean seconds that a step takes, over that many steps. Two untimed steps come
// first, to warm the caches and compile the kernels.
func Time(runtime *wave.Runtime, steps int, step func() error) (float64, error) {
	if err := repeat(runtime, 2, step); err != nil {
		return 0, err
	}
	start := time.Now()
	err := repeat(runtime, steps, step)
	return time.Since(start).Seconds() / float64(steps), err
}

// repeat takes that many steps, and waits for the device to finish them.
func repeat(runtime *wave.Runtime, steps int, step func() error) error {
	for range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return runtime.Stream.Wait()
}
