package bench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/reference"
	"rtm.example/rtm/internal/device/tune"
	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/energy"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/result"
)

// Tune searches the tunings of t's workload for the least time or energy, caches the winner, and fills in the rest of t.
func Tune(ctx context.Context, t result.Tune, tell func(result.Candidate)) (result.Tune, error) {
	if t.For != "time" && t.For != "energy" {
		return t, engine.Refusal(fmt.Errorf(`-for %s is not known; use "time" or "energy"`, t.For))
	}
	job, err := open(&t.Workload)
	if err != nil {
		return t, err
	}
	defer job.Device.Close()
	if t.Cache, err = job.Path(); err == nil {
		err = atomicfile.Check(t.Cache)
	}
	if err != nil {
		return t, engine.Refusal(fmt.Errorf("the winner could not be stored: %w; set XDG_CACHE_HOME to a folder that runs will also see", err))
	}
	gauge := stopwatch()
	if t.For == "energy" {
		meter := meterOf(job.Device)
		defer meter.Close()
		if why := meter.Lap().Unknown; why != "" {
			return t, engine.Refusal(fmt.Errorf("-for energy needs a reading of it: %s; or use -for time", why))
		}
		gauge = joules(meter)
	}
	best, err := search(ctx, job, gauge, func(trial tune.Trial) {
		t.Candidates = append(t.Candidates, candidate(trial))
		tell(candidate(trial))
	})
	if err != nil {
		return t, err
	}
	t.Winner = candidate(best)
	return t, job.Store(best.Tuning)
}

func candidate(t tune.Trial) result.Candidate {
	c := result.Candidate{Tuning: t.Tuning.String(), Cost: t.Cost}
	if t.Rejection != nil {
		c.Rejected = t.Rejection.Error()
	}
	return c
}

// A gauge gives the cost since its last lap, which must be at least so long ago.
type gauge struct {
	lap      func() (float64, error)
	shortest time.Duration
}

func stopwatch() gauge {
	last := time.Now()
	return gauge{func() (float64, error) {
		before := last
		last = time.Now()
		return last.Sub(before).Seconds(), nil
	}, 150 * time.Millisecond}
}

func meterOf(d device.Device) *energy.Meter {
	if info := d.Info(); info.Kind != "cpu" {
		return energy.GPU(info.UUID)
	}
	return energy.Processors()
}

func joules(m interface{ Lap() energy.Reading }) gauge {
	return gauge{func() (float64, error) {
		r := m.Lap()
		if r.Unknown != "" {
			return 0, fmt.Errorf("the energy is unknown: %s", r.Unknown)
		}
		return r.Joules, nil
	}, 2 * time.Second}
}

// search measures steps with absorbing layers, on about the job's cells.
func search(ctx context.Context, job benchJob, g gauge, tell func(tune.Trial)) (best tune.Trial, err error) {
	check, err := checker(ctx, job)
	if err != nil {
		return best, err
	}
	job.Device.Tune(device.Tuning{Separate: true}) // so that the medium is made ready for either way
	err = onNoise(ctx, job.Device, job.Threads, layered(job.Scheme, job.Shape), func(p *wave.Propagator) error {
		step := func() error { return p.Step(ctx, 0, nil) }
		seconds, err := Time(p.Runtime, 3, step)
		if err != nil {
			return err
		}
		steps := int(math.Ceil(g.shortest.Seconds() / seconds))
		best, err = job.Search(check, func() (float64, error) {
			p.Confine(nil)                     // The next step is then compiled with the new tuning.
			warm := repeat(p.Runtime, 1, step) // the layers' kernels are compiled at their first use
			_, err := g.lap()
			err = cmp.Or(warm, err, repeat(p.Runtime, steps, step))
			cost, failure := g.lap()
			return cost, cmp.Or(err, failure)
		}, tell)
		return err
	})
	return best, err
}

// layered returns the system whose domain, layers included, is about that shape.
func layered(c physics.Scheme, shape grid.Index) physics.System {
	rock := grid.Box{Max: shape}
	domain, _ := c.Pad(rock)
	for a, n := range domain.Size() {
		rock.Max[a] = max(2*shape[a]-n, 1)
	}
	return c.System(rock)
}

// checker returns what compares two steps of the device, on an odd shape of several tiles, with the reference's.
func checker(ctx context.Context, job benchJob) (func() error, error) {
	const tolerance = 1e-5 // of the largest value; the reference sums in float64
	shape := grid.Index{21, 35, 139}
	if job.Scheme.Grid.Dims == 2 {
		shape = grid.Index{70, 1, 1100}
	}
	c := job.Scheme
	c.Grid.Shape = shape
	steps := func(d device.Device) (values grid.Block, err error) {
		err = onNoise(ctx, d, job.Threads, c.Unpadded(), func(p *wave.Propagator) (err error) {
			if err = p.Advance(ctx, 0, 2, nil); err == nil {
				values, err = device.Fetch(p.Runtime.Stream, p.Now(), p.Own)
			}
			return err
		})
		return values, err
	}
	want, err := steps(reference.Device{})
	return func() error {
		got, err := steps(job.Device)
		var worst, largest float64
		for i, v := range got.Data {
			worst, largest = max(worst, math.Abs(float64(v-want.Data[i]))), max(largest, math.Abs(float64(want.Data[i])))
		}
		if err == nil && !(worst <= tolerance*largest) {
			return fmt.Errorf("its wavefield differs from the reference's by %.2g of the largest value", worst/largest)
		}
		return err
	}, err
}
