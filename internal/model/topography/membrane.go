package topography

import "slices"

// membrane fills the unknown values of an nx by ny map, of which at least one is known, by solving Laplace's equation
// between the known ones. It relaxes from the solution on a grid half as fine, so a few dozen sweeps span any gap.
// That grid has a quarter of the cells, and can afford twice the sweeps.
func membrane(known []float32, nx, ny, sweeps int) []float32 {
	const overshoot = 1.6
	z := slices.Clone(known)
	if !slices.Contains(known, unknown()) {
		return z
	}
	mx, my := (nx+1)/2, (ny+1)/2
	parent := func(k int) int { return k/ny/2*my + k%ny/2 }
	coarse, counts := make([]float32, mx*my), make([]float32, mx*my)
	for k, v := range known {
		if v != unknown() {
			coarse[parent(k)] += v
			counts[parent(k)]++
		}
	}
	for k, n := range counts {
		if coarse[k] /= n; n == 0 {
			coarse[k] = unknown()
		}
	}
	coarse = membrane(coarse, mx, my, 2*sweeps)
	for k, v := range known {
		if v == unknown() {
			z[k] = coarse[parent(k)]
		}
	}
	for range sweeps {
		for x := range nx {
			west, east := z[max(x-1, 0)*ny:], z[min(x+1, nx-1)*ny:]
			for y, row := 0, z[x*ny:]; y < ny; y++ {
				if known[x*ny+y] == unknown() {
					row[y] += overshoot * ((west[y]+east[y]+row[max(y-1, 0)]+row[min(y+1, ny-1)])/4 - row[y])
				}
			}
		}
	}
	return z
}
