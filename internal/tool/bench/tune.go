package bench

import (
	"context"
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/reference"
	"rtm.example/rtm/internal/device/tune"
	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/result"
)

// Tune finds the kernel settings with which t's workload takes the least time or energy, and stores
// them in the user's cache for later runs. It calls report with each candidate that it has tried,
// and returns t with the results filled in.
func Tune(ctx context.Context, t result.Tune, report func(result.Candidate)) (result.Tune, error) {
	if t.For != "time" && t.For != "energy" {
		return t, engine.Refusal(fmt.Errorf(`-for %s is not known; use "time" or "energy"`, t.For))
	}
	job, err := openJob(&t.Workload)
	if err != nil {
		return t, err
	}
	defer job.Device.Close()
	t.Cache, err = writableCachePath(job)
	if err != nil {
		return t, engine.Refusal(fmt.Errorf("the winner could not be stored: %w; "+
			"set XDG_CACHE_HOME to a folder that runs will also see", err))
	}
	g := timeGauge()
	if t.For == "energy" {
		meter := openMeter(job.Device)
		defer meter.Close()
		if reason := meter.Lap().Unknown; reason != "" {
			return t, engine.Refusal(fmt.Errorf("-for energy needs a reading of it: %s; or use -for time", reason))
		}
		g = energyGauge(meter)
	}
	best, err := search(ctx, job, g, func(trial tune.Trial) {
		c := candidateOf(trial)
		t.Candidates = append(t.Candidates, c)
		report(c)
	})
	if err != nil {
		return t, err
	}
	t.Winner = candidateOf(best)
	return t, job.Store(best.Tuning)
}

// writableCachePath returns the file that will hold the job's tuning, or the reason why it cannot
// be written. Checking that first saves a search whose result would be lost.
func writableCachePath(job benchJob) (string, error) {
	path, err := job.Path()
	if err != nil {
		return "", err
	}
	return path, atomicfile.Check(path)
}

func candidateOf(t tune.Trial) result.Candidate {
	c := result.Candidate{Tuning: t.Tuning.String(), Cost: t.Cost}
	if t.Rejection != nil {
		c.Rejected = t.Rejection.Error()
	}
	return c
}

// search tries the device's tunings and returns the cheapest one that computes correctly. It measures
// steps that include the absorbing boundaries, as a migration's do.
func search(ctx context.Context, job benchJob, g gauge, report func(tune.Trial)) (best tune.Trial, err error) {
	verify, err := newVerifier(ctx, job)
	if err != nil {
		return best, err
	}
	system := paddedSystem(job.Scheme, job.Shape)
	err = withNoise(ctx, job.Device, job.Threads, system, func(p *wave.Propagator) error {
		step := func() error { return p.Step(ctx, 0, nil) }
		seconds, err := Time(p.Runtime, 3, step)
		if err != nil {
			return err
		}
		steps := int(math.Ceil(g.shortest.Seconds() / seconds))
		cost := func() (float64, error) {
			// Confine makes the next step compile with the new tuning. That step is not measured.
			p.Confine(nil)
			if err := repeat(p.Runtime, 1, step); err != nil {
				return 0, err
			}
			return g.measure(func() error { return repeat(p.Runtime, steps, step) })
		}
		best, err = job.Search(verify, cost, report)
		return err
	})
	return best, err
}

// paddedSystem returns the system whose domain has about that shape once the absorbing boundaries
// are included.
func paddedSystem(c physics.Scheme, shape grid.Index) physics.System {
	model := grid.Box{Max: shape}
	for axis, n := range c.LayOut(model).Blocks[0].Domain.Size() {
		padding := n - shape[axis]
		model.Max[axis] = max(shape[axis]-padding, 1)
	}
	return c.System(model)
}

// newVerifier returns a function that checks the device, as it is tuned at the time of the call. That
// function takes two time steps, and compares the wavefield with the reference device's.
func newVerifier(ctx context.Context, job benchJob) (verify func() error, err error) {
	// The shapes span several tiles, and are not multiples of any tile's size.
	c := job.Scheme
	c.Grid.Shape = grid.Index{21, 35, 139}
	if c.Grid.Dims == 2 {
		c.Grid.Shape = grid.Index{70, 1, 1100}
	}
	want, err := twoSteps(ctx, reference.Device{}, job.Threads, c)
	if err != nil {
		return nil, err
	}
	return func() error {
		got, err := twoSteps(ctx, job.Device, job.Threads, c)
		if err != nil {
			return err
		}
		return compareWavefields(got.Data, want.Data)
	}, nil
}

// twoSteps returns the pressure two time steps after the random wavefield of [Noise].
func twoSteps(ctx context.Context, d device.Device, threads int, c physics.Scheme) (pressure grid.Block, err error) {
	err = withNoise(ctx, d, threads, c.Unpadded(), func(p *wave.Propagator) (err error) {
		if err := p.Advance(ctx, 0, 2, nil); err != nil {
			return err
		}
		pressure, err = device.Fetch(p.Runtime.Stream, p.Now(0), p.Own[0])
		return err
	})
	return pressure, err
}

func compareWavefields(got, want []float32) error {
	// The tolerance is relative to the largest value. It is not 0 because the reference sums in float64.
	const tolerance = 1e-5
	var difference, largest float64
	for i, v := range got {
		difference = max(difference, math.Abs(float64(v-want[i])))
		largest = max(largest, math.Abs(float64(want[i])))
	}
	if !(difference <= tolerance*largest) { // The negation also catches NaN.
		return fmt.Errorf("its wavefield differs from the reference's by %.2g of the largest value",
			difference/largest)
	}
	return nil
}
