package earth

import (
	"math"

	"rtm.example/rtm/grid"
)

// A run is consecutive whole columns of a volume. If the volume's shape or the order of its axes is wrong,
// neighbours in a run are not neighbours in the earth.
type run struct {
	grid.Block
	shape grid.Index // of the volume
}

// roughness returns the mean absolute difference between the first cells of the run and those that lie lag later.
func (r run) roughness(lag, cells int) float64 {
	var sum float64
	for i, v := range r.Data[lag:][:cells] {
		sum += math.Abs(float64(v - r.Data[i]))
	}
	return sum / float64(cells)
}

// changes returns the mean absolute difference between neighbouring columns, and between neighbours in a column.
func (r run) changes() (sideways, downward float64) {
	const fewestColumns = 4
	nz, ny := r.shape[grid.Z], r.shape[grid.Y]
	if len(r.Data) < fewestColumns*nz {
		return 0, 0
	}
	cells := 0.0
	for i := nz; i < len(r.Data); i++ {
		startsLine := ny > 1 && i/nz%ny == 0
		if i%nz == 0 || startsLine {
			continue
		}
		sideways += math.Abs(float64(r.Data[i] - r.Data[i-nz]))
		downward += math.Abs(float64(r.Data[i] - r.Data[i-1]))
		cells++
	}
	return sideways / cells, downward / cells
}

// jump returns the mean absolute step into the samples whose place in the volume is a multiple of n,
// but not of except. An except of 0 excepts none.
func (r run) jump(n, except int) float64 {
	first := grid.Block{Box: grid.Box{Max: r.shape}}.Offset(r.Box.Min)
	var sum, count float64
	for i := n - first%n; i < len(r.Data); i += n {
		if except == 0 || (first+i)%except != 0 {
			sum += math.Abs(float64(r.Data[i] - r.Data[i-1]))
			count++
		}
	}
	return sum / count
}

// fastestAxis returns the horizontal axis along which the file really runs fastest, if the run shows one.
// The values then jump where the rows along that axis end, and not where the columns are taken to end.
func (r run) fastestAxis() (axis int, found bool) {
	const marked = 3
	if sideways, downward := r.changes(); !(sideways > 2*downward) {
		return 0, false
	}
	nz := r.shape[grid.Z]
	for axis, n := range r.shape[:grid.Z] {
		if nz%n != 0 && r.jump(n, 0) > marked*max(r.jump(nz, n), r.jump(1, 0)) {
			return axis, true
		}
	}
	return 0, false
}

// linesSwapped reports whether a run that spans a few x planes shows that the volume's x and y counts are exchanged.
func (r run) linesSwapped() bool {
	nx, ny, nz := r.shape[grid.X], r.shape[grid.Y], r.shape[grid.Z]
	cells := len(r.Data) - max(nx, ny)*nz
	if ny == 1 || cells < max(nx, ny)*nz {
		return false
	}
	// Shorter lines lower the roughness of a sound model too, in proportion.
	return 3*r.roughness(nx*nz, cells) < r.roughness(ny*nz, cells)*min(1, float64(nx)/float64(ny))
}

// columnLength returns the true number of samples in depth, if the first run of a volume of velocities or densities
// shows that its own is wrong, or else 0. The values drop where one column ends, deep, and the next begins.
func (r run) columnLength() int {
	const fewestColumns, drop = 8, 0.9
	restarts := func(n int) bool {
		misses := 0
		for i := n; i < len(r.Data); i += n {
			if !(r.Data[i] <= drop*r.Data[i-1]) {
				misses++
			}
		}
		return 10*misses*n < len(r.Data)
	}
	nz, cells := r.shape[grid.Z], grid.Box{Max: r.shape}.Cells()
	for n := 2; n <= len(r.Data)/fewestColumns; n++ {
		if cells%n == 0 && n%nz != 0 && restarts(n) {
			return n
		}
		if n == nz && restarts(n) {
			break
		}
	}
	return 0
}
