package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// acousticStep is the constant-density step: next = 2·now − next + (v·dt)²·∇²now.
func acousticStep(s *kernel.Stencil, f *fields, i grid.Index) {
	var laplacian float64
	for _, axis := range grid.Axes(s.Dims) {
		laplacian += secondDifference(s, &f[kernel.StepNow], axis, i)
	}
	leapfrog(f, i, laplacian)
}

// leapfrog takes the second-order time step at cell i, given the spatial term of the wave equation.
func leapfrog(f *fields, i grid.Index, laplacian float64) {
	next, now, coefficient := &f[kernel.StepNext], &f[kernel.StepNow], &f[kernel.StepCoefficient]
	next.set(i, 2*now.at(i)-next.at(i)+coefficient.at(i)*laplacian)
}
