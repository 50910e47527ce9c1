package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/pick"
	"rtm.example/rtm/internal/device/tune"
	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/result"
)

// open checks a workload, opens its device, and fills in what that settles.
func open(w *result.Workload) (benchJob, error) {
	if err := check(*w); err != nil {
		return benchJob{}, engine.Refusal(err)
	}
	threads, err := host.FitThreads(w.Threads, min(host.Threads(host.Cores(), [][]int{host.Cores()}), bounded.MaxThreads), 1)
	if err != nil {
		return benchJob{}, engine.Refusal(fmt.Errorf("-threads %w", err))
	}
	if limit := host.Addresses(); limit.Room(threads) == 0 {
		return benchJob{}, engine.Refusal(fmt.Errorf("%s leaves no room for the stacks of %d threads; raise it, or lower -threads",
			limit.Origin, threads))
	}
	w.Threads = threads
	choice, err := pick.GPU(w.Device, 0)
	if err != nil {
		return benchJob{}, engine.Refusal(fmt.Errorf("-device %s: %w", w.Device, err))
	}
	d, shape := choice.Device(w.Threads), grid.FromAxes(w.Shape)
	w.Version, w.Device, w.DeviceName = result.Version, d.Info().Kind, d.Info().Name
	return newBenchJob(d, w.Threads, Scheme(shape, w.Order, w.Physics), shape), nil
}

// A benchJob is a job for the tuner, with the scheme that is run to measure it.
type benchJob struct {
	tune.Job
	Scheme physics.Scheme
}

func newBenchJob(d device.Tunable, threads int, c physics.Scheme, shape grid.Index) benchJob {
	job := tune.Job{
		Device: d, Threads: threads, Shape: shape,
		Dims: c.Grid.Dims, Order: c.Order, Density: c.Density, Anisotropic: c.Anisotropic,
	}
	return benchJob{job, c}
}

func check(w result.Workload) error {
	switch {
	case !slices.Contains([]string{"iso", "density", "tti"}, w.Physics):
		return fmt.Errorf(`-physics %s is not known; use "iso", "density" or "tti"`, w.Physics)
	case len(w.Shape) < 2 || len(w.Shape) > 3 || slices.Min(w.Shape) < 1 || slices.Max(w.Shape) > 1<<19:
		return fmt.Errorf("-shape %v must be two or three counts from 1 to %d, such as 512,512,512", w.Shape, 1<<19)
	case !slices.Contains([]int{4, 8, 12, 16}, w.Order):
		return fmt.Errorf("-order %d must be 4, 8, 12 or 16", w.Order)
	case w.Threads < 0 || w.Threads > bounded.MaxThreads:
		return fmt.Errorf("-threads must be from 1 to %d, and is %d", bounded.MaxThreads, w.Threads)
	}
	return nil
}

// onNoise passes to use a random wavefield of a system, on a rig of its own.
func onNoise(ctx context.Context, d device.Device, threads int, s physics.System, use func(*wave.Propagator) error) error {
	part := wave.Whole(s)
	words, room := part.MediumWords()+part.StateWords(), d.Info().Free
	if room == 0 {
		room, _ = host.Memory()
		room = min(room, host.Addresses().Room(threads))
	}
	if words > room/4 { // the bytes of the largest shapes overflow an int
		return engine.Refusal(fmt.Errorf("-shape %v needs %s of memory, and there is %s; use a smaller one",
			grid.PerAxis(s.Grid.Dims, s.Grid.Shape), humanize.IBytes(4*uint64(words)), humanize.IBytes(uint64(room))))
	}
	rig, err := wave.NewRuntime(d, words)
	if err != nil {
		return err
	}
	p, err := Noise(rig.Begin(ctx, part))
	if err == nil {
		err = use(p)
	}
	return errors.Join(err, rig.Close())
}
