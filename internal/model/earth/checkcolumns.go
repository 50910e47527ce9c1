package earth

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
)

// A trace that was lost or overwritten in the export of a model leaves a column that is unlike both its
// neighbours from top to bottom. Geology, but for a vertical dyke, does not.

// An oddColumn is the column of a volume that stands out most from the two beside it in the file.
type oddColumn struct {
	top grid.Index
	// contrast sums how far its values lie outside the range of those two.
	contrast float32
}

// findOddColumn compares the columns of a chunk at a few depths.
func findOddColumn(b grid.Block) (odd oddColumn) {
	const depths = 8
	n := b.Box.Size()
	nz := n[grid.Z]
	for k := 1; k < n[grid.X]*n[grid.Y]-1; k++ {
		var contrast float32
		for z := 0; z < nz; z += max(1, nz/depths) {
			before, own, after := b.Data[(k-1)*nz+z], b.Data[k*nz+z], b.Data[(k+1)*nz+z]
			contrast += max(0, own-max(before, after), min(before, after)-own)
		}
		if contrast > odd.contrast {
			odd = oddColumn{grid.Index{b.Box.Min[grid.X] + k/n[grid.Y], b.Box.Min[grid.Y] + k%n[grid.Y]}, contrast}
		}
	}
	return odd
}

// checkWildColumns examines the odd column of a velocity or a density, and those with its extreme values.
// It refuses a wild one that cuts through water, in which the parameter has that range. It warns of any other.
func checkWildColumns(d volume.Description, s summary, water [2]float64) (warnings []string, err error) {
	if s.min == s.max {
		return nil, nil
	}
	v, err := volume.Open(d)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	for _, i := range [...]grid.Index{s.oddColumn.top, s.maxCell, s.minCell} {
		i[grid.Z] = 0
		for axis := range d.Grid.Dims - 1 {
			own, beside, err := wildColumn(v, d.Grid, i, axis)
			if err != nil {
				return nil, err
			}
			if own == nil {
				continue
			}
			fault := fmt.Sprintf("%s holds %s in the column under %s, and %s in those beside it",
				nameOf(d), formatColumn(own), formatCell(d.Grid, i), formatColumn(beside))
			if top := float64(beside[0]) * s.scale; water[0] <= top && top <= water[1] {
				return nil, fmt.Errorf("%s. It differs in the water too, so it is a bad trace; "+
					"fill it from its neighbours", fault)
			}
			return []string{fault + ". Unless it is meant as a dyke, fill it from its neighbours"}, nil
		}
	}
	return nil, nil
}

func formatColumn(column []float32) string {
	return formatRange(summary{min: slices.Min(column), max: slices.Max(column)})
}

// wildColumn returns the column through a cell and a sound one beside it, if it is one of up to three
// along an axis that are unlike the columns on both sides. Otherwise it returns nil.
func wildColumn(v *volume.Volume, g grid.Grid, i grid.Index, axis int) (own, beside []float32, err error) {
	const widest = 3
	first, end := max(0, i[axis]-widest-1), min(g.Shape[axis], i[axis]+widest+2)
	b := grid.NewBlock(lineThrough(g, i, grid.Z).Slab(axis, first, end))
	if err := v.Read(b); err != nil {
		return nil, nil, err
	}
	columns := slices.Collect(slices.Chunk(b.Data, g.Shape[grid.Z]))
	own = columns[i[axis]-first]
	before, after := i[axis]-first-1, i[axis]-first+1
	for before >= 0 && !areUnlike(own, columns[before]) {
		before--
	}
	for after < len(columns) && !areUnlike(own, columns[after]) {
		after++
	}
	if after-before-1 > widest {
		return nil, nil, nil
	}
	// At an edge of the model, the two columns on the one side stand for both sides. A fault near the
	// edge looks the same, so only a column of one value beside varying ones counts.
	atEdge := before < 0 || after == len(columns)
	if before < 0 {
		before = after + 1
	} else if after == len(columns) {
		after = before - 1
	}
	if min(before, after) < 0 || max(before, after) >= len(columns) {
		return nil, nil, nil
	}
	if atEdge && (!isUniform(own) || isUniform(columns[before])) {
		return nil, nil, nil
	}
	const minContrast = 5
	if meanLogRatio(own, columns[before]) < minContrast*meanLogRatio(columns[before], columns[after]) {
		return nil, nil, nil
	}
	return own, columns[before], nil
}

func isUniform(column []float32) bool { return slices.Min(column) == slices.Max(column) }

// isClose reports whether two positive values are within 5% of each other.
func isClose(a, b float32) bool { return max(a, b) < 1.05*min(a, b) }

// areUnlike reports whether two columns differ at the top and at four depths in five, and by 15% on average.
func areUnlike(a, b []float32) bool {
	const minLogRatio = 0.15
	agreeing := 0
	for z := range a {
		if isClose(a[z], b[z]) {
			agreeing++
		}
	}
	return !isClose(a[0], b[0]) && 5*agreeing <= len(a) && meanLogRatio(a, b) > minLogRatio
}

func meanLogRatio(a, b []float32) float64 {
	var sum float64
	for z := range a {
		sum += math.Abs(math.Log(float64(a[z] / b[z])))
	}
	return sum / float64(len(a))
}
