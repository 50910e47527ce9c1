package bench

import (
	"fmt"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/pick"
	"rtm.example/rtm/internal/device/tune"
	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/result"
)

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

// openJob checks a workload and opens its device, which the caller must close. It stores the device
// and the number of threads that it chose in w.
func openJob(w *result.Workload) (benchJob, error) {
	if err := checkWorkload(*w); err != nil {
		return benchJob{}, engine.Refusal(err)
	}
	threads, err := chooseThreads(w.Threads)
	if err != nil {
		return benchJob{}, engine.Refusal(err)
	}
	w.Threads = threads
	choice, err := pick.GPU(w.Device, 0)
	if err != nil {
		return benchJob{}, engine.Refusal(fmt.Errorf("-device %s: %w", w.Device, err))
	}
	d := choice.Device(threads)
	w.Version = result.Version
	w.Device = d.Info().Kind
	w.DeviceName = d.Info().Name
	shape := grid.FromAxes(w.Shape)
	return newBenchJob(d, threads, Scheme(shape, w.Order, w.Physics), shape), nil
}

func checkWorkload(w result.Workload) error {
	const maxCells = 1 << 19 // This is the limit along each axis.
	switch {
	case !slices.Contains([]string{"iso", "density", "tti"}, w.Physics):
		return fmt.Errorf(`-physics %s is not known; use "iso", "density" or "tti"`, w.Physics)
	case len(w.Shape) < 2 || len(w.Shape) > 3 || slices.Min(w.Shape) < 1 || slices.Max(w.Shape) > maxCells:
		return fmt.Errorf("-shape %v must be two or three counts from 1 to %d, such as 512,512,512",
			w.Shape, maxCells)
	case !slices.Contains([]int{4, 8, 12, 16}, w.Order):
		return fmt.Errorf("-order %d must be 4, 8, 12 or 16", w.Order)
	case w.Threads < 0 || w.Threads > bounded.MaxThreads:
		return fmt.Errorf("-threads must be from 1 to %d, and is %d", bounded.MaxThreads, w.Threads)
	}
	return nil
}

// chooseThreads returns the number of threads for a value of -threads, where 0 means every core. It
// refuses a number that the limits of the process do not allow.
func chooseThreads(asked int) (int, error) {
	cores := host.Cores()
	available := min(host.Threads(cores, [][]int{cores}), bounded.MaxThreads)
	threads, err := host.FitThreads(asked, available, 1)
	if err != nil {
		return 0, fmt.Errorf("-threads %w", err)
	}
	if limit := host.Addresses(); limit.Room(threads) == 0 {
		return 0, fmt.Errorf("%s leaves no room for the stacks of %d threads; raise it, or lower -threads",
			limit.Origin, threads)
	}
	return threads, nil
}
