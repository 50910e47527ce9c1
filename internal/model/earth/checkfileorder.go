package earth

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// If the shape of a volume or the order of its axes is wrong, samples that are read as neighbours are
// not neighbours in the earth. The checks in this file find that from the jumps in the values.

// checkFileOrder refuses any parameter whose samples are stored in another order than they are read in.
func checkFileOrder(l layout) error {
	n := l.Grid.Shape
	if axis, found := l.middle.fastestAxis(); found {
		fault := fmt.Sprintf("looks transposed: its values start over every %d samples, "+
			"which is its length along %s", n[axis], axisName(axis))
		return l.orderError(fault, l.depthSlowest(axis))
	}
	return checkLineLength(l)
}

// depthSlowest returns the order of the axes in a file whose slowest is depth, given its fastest.
func (l layout) depthSlowest(fastest int) []int {
	if l.Grid.Dims == 2 {
		return []int{grid.Z, grid.X}
	}
	return []int{grid.Z, grid.X + grid.Y - fastest, fastest}
}

// checkColumnLength refuses velocities whose columns have another length than the shape says.
func checkColumnLength(l layout) error {
	n, found := l.first.otherColumnLength()
	if !found {
		return nil
	}
	fault := fmt.Sprintf("is read with %d samples in depth, but its velocities start over every %d",
		l.Grid.Shape[grid.Z], n)
	return l.faultError(fault, "Correct its shape: in model.shape and in the file, depth is the last and fastest axis")
}

// An excerpt is a run of consecutive whole columns of a volume.
type excerpt struct {
	grid.Block
	volumeShape grid.Index
}

// roughness returns the mean absolute difference between each of the excerpt's first n samples and
// the one that lies lag samples later.
func (e excerpt) roughness(lag, n int) float64 {
	var sum float64
	for i, v := range e.Data[lag:][:n] {
		sum += math.Abs(float64(v - e.Data[i]))
	}
	return sum / float64(n)
}

// meanSteps returns the mean absolute difference between neighbouring columns, and between neighbours
// in one column. Both are 0 if the excerpt is too short to tell.
func (e excerpt) meanSteps() (lateral, vertical float64) {
	const minColumns = 4
	ny, nz := e.volumeShape[grid.Y], e.volumeShape[grid.Z]
	if len(e.Data) < minColumns*nz {
		return 0, 0
	}
	var count float64
	for i := nz; i < len(e.Data); i++ {
		startsLine := ny > 1 && i/nz%ny == 0
		if i%nz == 0 || startsLine {
			continue
		}
		lateral += math.Abs(float64(e.Data[i] - e.Data[i-nz]))
		vertical += math.Abs(float64(e.Data[i] - e.Data[i-1]))
		count++
	}
	return lateral / count, vertical / count
}

// meanJump returns the mean absolute step into the samples whose offset in the volume is a multiple
// of period. If except is not 0, it leaves out the offsets that are multiples of that too.
func (e excerpt) meanJump(period, except int) float64 {
	start := grid.Block{Box: grid.Box{Max: e.volumeShape}}.Offset(e.Box.Min)
	var sum, count float64
	for i := period - start%period; i < len(e.Data); i += period {
		if except == 0 || (start+i)%except != 0 {
			sum += math.Abs(float64(e.Data[i] - e.Data[i-1]))
			count++
		}
	}
	return sum / count
}

// fastestAxis returns the horizontal axis that is really the fastest in the file, if the excerpt
// shows one. The values then jump where the rows along that axis end, and not where the columns are
// thought to end.
func (e excerpt) fastestAxis() (axis int, found bool) {
	const minContrast = 3
	lateral, vertical := e.meanSteps()
	if !(lateral > 2*vertical) {
		return 0, false
	}
	nz := e.volumeShape[grid.Z]
	for axis, n := range e.volumeShape[:grid.Z] {
		if nz%n != 0 && e.meanJump(n, 0) > minContrast*max(e.meanJump(nz, n), e.meanJump(1, 0)) {
			return axis, true
		}
	}
	return 0, false
}

// hasXAndYSwapped reports whether the volume is far smoother from one line to the next when its
// counts along x and y are exchanged. The excerpt must span a few x planes to show that.
func (e excerpt) hasXAndYSwapped() bool {
	const minContrast = 3
	nx, ny, nz := e.volumeShape[grid.X], e.volumeShape[grid.Y], e.volumeShape[grid.Z]
	longestLag := max(nx, ny) * nz
	n := len(e.Data) - longestLag
	if ny == 1 || n < longestLag {
		return false
	}
	// Shorter lines lower the roughness of a correct model too, in proportion to their length.
	expected := e.roughness(ny*nz, n) * min(1, float64(nx)/float64(ny))
	return minContrast*e.roughness(nx*nz, n) < expected
}

// otherColumnLength returns the true number of samples in depth, if the first excerpt of a velocity
// volume shows that its shape is wrong.
func (e excerpt) otherColumnLength() (n int, found bool) {
	const minColumns = 8
	nz := e.volumeShape[grid.Z]
	cells := grid.Box{Max: e.volumeShape}.Cells()
	for n := 2; n <= len(e.Data)/minColumns; n++ {
		if cells%n == 0 && n%nz != 0 && e.dropsEvery(n) {
			return n, true
		}
		if n == nz && e.dropsEvery(n) {
			break
		}
	}
	return 0, false
}

// dropsEvery reports whether the values drop by a tenth or more after every n samples, nine times in
// ten. Velocity does so where the deep end of one column meets the top of the next.
func (e excerpt) dropsEvery(n int) bool {
	const drop = 0.9
	misses := 0
	for i := n; i < len(e.Data); i += n {
		if !(e.Data[i] <= drop*e.Data[i-1]) {
			misses++
		}
	}
	return 10*misses*n < len(e.Data)
}
