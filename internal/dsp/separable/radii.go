package separable

import "math"

// These are the half-widths of the filters of package imaging. They are defined here because a split
// shot sizes its halo by them, and the plan its memory.
const (
	// LaplacianRadius counts cells on each side of the Laplacian's stencil.
	LaplacianRadius = 3
	// ResamplingRadius counts samples of the coarser grid on each side of the resampling sinc.
	ResamplingRadius = 6
	// RefiningRadius does the same for the longer sinc that interpolates the written image to a finer grid.
	RefiningRadius = 16
)

// ResamplingReach returns how many samples on each side are read to resample the written image to a
// spacing that is ratio times as large.
func ResamplingReach(ratio float64) int {
	switch {
	case ratio < 1:
		return RefiningRadius
	case ratio > 1:
		return int(math.Ceil(ResamplingRadius * ratio))
	}
	return 0
}
