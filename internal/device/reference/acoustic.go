package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// acousticStep is AcousticStep, or DensityStep if the operation has a buoyancy:
// next = 2·now − next + (c/b)·L now.
func acousticStep(s *kernel.Stencil, f *fields, i grid.Index) {
	var force float64
	for _, axis := range grid.Axes(s.Dims) {
		force += pairForces(s, f, &f[kernel.StepNow], axis, i)
	}
	f[kernel.StepNext].set(i, leapfrog(f, &f[kernel.StepNext], &f[kernel.StepNow], i, force))
}

// pairForces returns the part of L u that lies along an axis, which is Σⱼ wᵢⱼ·sᵢ·sⱼ·(uⱼ − uᵢ).
func pairForces(s *kernel.Stencil, f *fields, u *array, axis int, i grid.Index) (sum float64) {
	for k := -s.Radius; k <= s.Radius; k++ {
		if k == 0 {
			continue
		}
		weight := profile(f, kernel.ProfileCentre+k, i[grid.Z])
		if axis != grid.Z {
			weight = profile(f, kernel.ProfileOwn, i[grid.Z]) * float64(s.Second[axis][max(k, -k)-1])
		}
		j := moved(i, axis, k)
		sum += weight * rootBuoyancy(f, i) * rootBuoyancy(f, j) * (u.at(j) - u.at(i))
	}
	return sum
}

// profile returns entry i of a row of kernel.StepProfiles.
func profile(f *fields, row, i int) float64 { return f[kernel.StepProfiles].at(grid.Index{row, 0, i}) }

// rootBuoyancy returns s = √b, which is 1 for an operation without it.
func rootBuoyancy(f *fields, i grid.Index) float64 {
	if f[kernel.StepRootBuoyancy].words == nil {
		return 1
	}
	return f[kernel.StepRootBuoyancy].at(i)
}

// leapfrog returns the next time level at cell i, given the spatial term of the wave equation.
func leapfrog(f *fields, next, now *array, i grid.Index, force float64) float64 {
	own, s := profile(f, kernel.ProfileOwn, i[grid.Z]), rootBuoyancy(f, i)
	return own*(2*now.at(i)-next.at(i)) + f[kernel.StepCoefficient].at(i)*force/(s*s)
}
