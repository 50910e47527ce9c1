package earth

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/volume"
)

// checkLayout warns of a model whose axes seem to be in the wrong order. It relies on one fact:
// the earth gets faster with depth, far more than sideways. Formats that label their axes are trusted.
func checkLayout(d volume.Description, s summary) []string {
	if s.min == s.max || d.Source.Labelled() {
		return nil
	}
	g := d.Grid
	warn := func(format string, args ...any) []string {
		return []string{name(d) + " " + fmt.Sprintf(format, args...) +
			". Check model.shape and the order in the file: depth is the last and fastest axis, and points down"}
	}
	if n := rowLength(s.head, g); n != 0 {
		return warn("is read with %d samples in depth, but its velocities start over every %d", g.Shape[grid.Z], n)
	}
	mean := func(axis, side int) float64 {
		return s.faces[axis][side] * s.scale * float64(g.Shape[axis]) / float64(g.Box().Cells())
	}
	growth := func(axis int) float64 {
		if g.Shape[axis] == 1 {
			return 0
		}
		return math.Log(mean(axis, 1) / mean(axis, 0))
	}
	const marked = 0.2 // a growth of 22%
	for axis, label := range []string{"x", "y"} {
		if growth(axis) > max(marked, 2*math.Abs(growth(grid.Z))) {
			return warn("looks transposed: on average it grows from %.0f to %.0f m/s along %s, and changes far less with depth",
				mean(axis, 0), mean(axis, 1), label)
		}
	}
	if growth(grid.Z) < -marked {
		return warn("looks upside down: it averages %.0f m/s at the top and %.0f m/s at the bottom", mean(grid.Z, 0), mean(grid.Z, 1))
	}
	if g.Dims == 3 && linesSwapped(s.head, g.Shape) {
		return warn("is read with lines of %d samples along y, but is far smoother with lines of %d", g.Shape[grid.Y], g.Shape[grid.X])
	}
	return nil
}

// checkLayering warns of a density or a Thomsen parameter that changes far more sideways than
// with depth, as layers do when a file's axes are in the wrong order. Unlike velocity, it need not grow.
func checkLayering(d volume.Description, s summary) []string {
	g := d.Grid
	nz, across := g.Shape[grid.Z], g.Spacing[g.Dims-2]
	if d.Source.Labelled() || len(s.head) < 4*nz {
		return nil
	}
	var sideways, down float64
	for i := nz; i < len(s.head); i++ {
		if i%nz > 0 && (g.Dims == 2 || i/nz%g.Shape[grid.Y] > 0) {
			sideways, down = sideways+math.Abs(float64(s.head[i]-s.head[i-nz])), down+math.Abs(float64(s.head[i]-s.head[i-1]))
		}
	}
	const marked = 2
	if !(sideways > marked*down*max(1, across/g.Spacing[grid.Z])) {
		return nil
	}
	return []string{name(d) + " looks transposed: it changes far more sideways than with depth. " +
		"Check the order in the file: depth is the last and fastest axis, as in model.vp"}
}

// linesSwapped reports whether the first values of a model, if they span a few x planes,
// show that its x and y counts are exchanged: neighbours along x are then not neighbours in the earth.
func linesSwapped(values []float32, n grid.Index) bool {
	nx, ny, nz := n[grid.X], n[grid.Y], n[grid.Z]
	cells := len(values) - max(nx, ny)*nz
	if cells < max(nx, ny)*nz {
		return false
	}
	roughness := func(rows int) (sum float64) {
		for i, v := range values[rows*nz:][:cells] {
			sum += math.Abs(float64(v - values[i]))
		}
		return sum
	}
	// Shorter lines lower the roughness of a sound model too, in proportion.
	return 3*roughness(nx) < roughness(ny)*min(1, float64(nx)/float64(ny))
}

// rowLength returns the true number of samples in depth, if the first values of a model show that g's is wrong, or else 0.
// In file order the velocity drops where one row ends, deep, and the next begins at the surface.
func rowLength(values []float32, g grid.Grid) int {
	const fewestRows, drop = 8, 0.9
	restarts := func(n int) bool {
		misses := 0
		for i := n; i < len(values); i += n {
			if values[i] > drop*values[i-1] {
				misses++
			}
		}
		return 10*misses*n < len(values)
	}
	for n := 2; n <= len(values)/fewestRows; n++ {
		if g.Box().Cells()%n == 0 && n%g.Shape[grid.Z] != 0 && restarts(n) {
			return n
		}
		if n == g.Shape[grid.Z] && restarts(n) {
			break
		}
	}
	return 0
}
