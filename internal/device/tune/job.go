// Package tune searches for the fastest tuning of a device, and caches the result between runs.
package tune

import (
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

// A Job describes the work that a tuning is for.
type Job struct {
	Device device.Tunable
	// Threads is the number of threads, if the device is a CPU.
	Threads int
	// Dims is 2 or 3, and Order is the order of the finite differences in space.
	Dims, Order int
	// Density and Anisotropic say which wave equation is solved, and so which kernels run.
	Density, Anisotropic bool
	// Shape is the number of one rank's cells along each axis.
	Shape grid.Index
}

// cacheKey returns the text that identifies the job's cache file. It leaves out the shape, since
// one file holds the best tunings of all shapes.
func (j Job) cacheKey() string {
	physics := "isotropic"
	switch {
	case j.Anisotropic:
		physics = "anisotropic"
	case j.Density:
		physics = "density"
	}
	info := j.Device.Info()
	if info.Kind == "cpu" {
		info.Name += fmt.Sprintf(", %d threads", j.Threads)
	}
	return fmt.Sprintf("%s, %s, %s, %dD, order %d", info.Kind, info.Name, physics, j.Dims, j.Order)
}

// knobs returns the device's choices that matter to the job. They do not depend on the grid spacing.
func (j Job) knobs() []device.Knob {
	stencil := kernel.NewStencil(j.Dims, j.Order, grid.Point{1, 1, 1})
	return j.Device.Knobs(stencil, !j.Density && !j.Anisotropic)
}
