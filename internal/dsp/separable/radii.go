package separable

// These are the half-widths of the filters of package imaging. They are defined here because a split
// shot sizes its halo by them, and the plan its memory.
const (
	// LaplacianRadius counts cells on each side of the Laplacian's stencil.
	LaplacianRadius = 3
	// ResamplingRadius counts samples of the coarser grid on each side of the resampling sinc.
	ResamplingRadius = 6
)
