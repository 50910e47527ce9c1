package topography

import "slices"

// fillByLaplace returns an nx by ny map, stored with y fastest, with its unknown values filled in.
// At least one value must be known.
//
// It solves Laplace's equation between the known values, which gives the shape of a stretched
// membrane. Successive over-relaxation starts from the solution on a grid half as fine, so a few
// dozen sweeps span any gap. That grid has a quarter of the cells, and can afford twice the sweeps.
func fillByLaplace(known []float32, nx, ny, sweeps int) []float32 {
	z := slices.Clone(known)
	if !slices.Contains(known, unknown()) {
		return z
	}
	coarseNX, coarseNY := (nx+1)/2, (ny+1)/2
	parent := func(k int) int { return k/ny/2*coarseNY + k%ny/2 }
	coarse := coarsen(known, coarseNX*coarseNY, parent)
	coarse = fillByLaplace(coarse, coarseNX, coarseNY, 2*sweeps)
	for k, v := range known {
		if v == unknown() {
			z[k] = coarse[parent(k)]
		}
	}
	for range sweeps {
		relax(z, known, nx, ny)
	}
	return z
}

// coarsen returns n coarse cells, each the mean of the known values whose parent it is.
func coarsen(known []float32, n int, parent func(k int) int) []float32 {
	coarse, counts := make([]float32, n), make([]float32, n)
	for k, v := range known {
		if v != unknown() {
			coarse[parent(k)] += v
			counts[parent(k)]++
		}
	}
	for k, count := range counts {
		if count == 0 {
			coarse[k] = unknown()
		} else {
			coarse[k] /= count
		}
	}
	return coarse
}

// relax makes one sweep over z, and moves each value that is not known toward the mean of its four
// neighbours. The slope across the edges of the map is zero.
func relax(z, known []float32, nx, ny int) {
	const overRelaxation = 1.6
	for x := range nx {
		before, row, after := z[max(x-1, 0)*ny:], z[x*ny:], z[min(x+1, nx-1)*ny:]
		for y := range ny {
			if known[x*ny+y] == unknown() {
				mean := (before[y] + after[y] + row[max(y-1, 0)] + row[min(y+1, ny-1)]) / 4
				row[y] += overRelaxation * (mean - row[y])
			}
		}
	}
}
