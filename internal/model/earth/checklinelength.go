package earth

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/sys/ranges"
)

// A cube is stored as lines of columns, and its values jump where one line ends and the next begins. If
// x and y are exchanged in the file, the jumps come after as many columns as the other axis has.

// checkLineLength refuses a cube whose lines have the length of its other horizontal axis.
func checkLineLength(l layout) error {
	if l.Grid.Dims == 2 {
		return nil
	}
	v, err := volume.Open(l.Description)
	if err != nil {
		return err
	}
	defer v.Close()
	c := columnSequence{volume: v, grid: l.Grid, slow: l.Storage.Axes[0], fast: l.Storage.Axes[1]}
	exchanged := c.hasLinesOfOtherAxis() || c.fast == grid.Y && l.first.hasXAndYSwapped()
	if c.err != nil || !exchanged {
		return c.err
	}
	fault := fmt.Sprintf("is read with lines of %d samples along %s, but is far smoother with lines of %d",
		l.Grid.Shape[c.fast], axisName(c.fast), l.Grid.Shape[c.slow])
	if volume.FormatOf(l.Source.Path) != volume.FormatRaw {
		return l.faultError(fault, "Export it again, with its lengths along x and y exchanged")
	}
	return l.orderError(fault, []int{grid.Y, grid.X, grid.Z})
}

// A columnSequence reads the columns of a cube by their place in the file. It keeps the first error.
type columnSequence struct {
	volume *volume.Volume
	grid   grid.Grid
	// slow and fast are the horizontal axes, in the order in which the file is read.
	slow, fast int
	err        error
}

func (c *columnSequence) column(k int) []float64 {
	var i grid.Index
	i[c.slow], i[c.fast] = k/c.grid.Shape[c.fast], k%c.grid.Shape[c.fast]
	b := grid.NewBlock(lineThrough(c.grid, i, grid.Z))
	if c.err == nil {
		c.err = c.volume.Read(b)
	}
	values := make([]float64, len(b.Data))
	for z, v := range b.Data {
		values[z] = float64(v)
	}
	return values
}

// lineEnds describes a sample of the places at which lines of some length would end.
type lineEnds struct {
	// jumps is the share of them at which the columns differ far more than just before and just after.
	jumps float64
	// roughness is the mean difference between the columns at the starts of adjacent lines.
	roughness float64
}

// ends samples the ends of lines of a length, leaving out those at which lines of the length except end.
func (c *columnSequence) ends(length, except int) (e lineEnds) {
	const fewest, most, minContrast = 3, 12, 3
	var starts []int
	for k := length; k+1 < c.grid.Shape[grid.X]*c.grid.Shape[grid.Y]; k += length {
		if k%except != 0 {
			starts = append(starts, k)
		}
	}
	if len(starts) < fewest {
		return e
	}
	sampled := ranges.Sample(len(starts), most)
	weight := 1 / float64(len(sampled))
	for _, i := range sampled {
		k := starts[i]
		last, first := c.column(k-1), c.column(k)
		beside := max(floats.Distance(c.column(k-2), last, 1), floats.Distance(first, c.column(k+1), 1))
		if floats.Distance(last, first, 1) > minContrast*beside {
			e.jumps += weight
		}
		e.roughness += weight * floats.Distance(c.column(k-length), first, 1)
	}
	return e
}

// hasLinesOfOtherAxis reports whether the values jump at the ends of lines as long as the slow axis, and
// not where the lines are read to end.
func (c *columnSequence) hasLinesOfOtherAxis() bool {
	const nearlyAll, few, slack = 0.8, 0.25, 2
	length, otherLength := c.grid.Shape[c.fast], c.grid.Shape[c.slow]
	if length == otherLength {
		return false
	}
	never := length * otherLength
	other := c.ends(otherLength, never)
	if other.jumps < nearlyAll {
		return false
	}
	// A checkerboard may jump at those places too, but is then far rougher from one such line to the next.
	own := c.ends(length, otherLength)
	expected := own.roughness * max(1, float64(otherLength)/float64(length))
	return own.jumps < few && other.roughness < slack*expected
}
