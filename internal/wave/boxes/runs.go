package boxes

import (
	"slices"

	"rtm.example/rtm/grid"
)

// A run is the flagged bricks (x, y, z) with top ≤ z < end.
type run struct{ x, y, top, end int32 }

// runs is a run-length encoding of flags. With it, the work at a node grows with the surface of the
// flagged region, and not with its volume.
type runs []run

// runs encodes the flags.
func (f Flags) runs() runs {
	var all runs
	n := f.Box.Size()[grid.Z]
	rest := f.Set
	for first := range f.Box.Rows() {
		all = all.appendRow(first, rest[:n])
		rest = rest[n:]
	}
	return all
}

// appendRow appends the runs of the row of flags that goes down from the brick first.
func (all runs) appendRow(first grid.Index, row []bool) runs {
	for end := 0; ; {
		gap := slices.Index(row[end:], true)
		if gap < 0 {
			return all
		}
		top := end + gap
		end = len(row)
		if length := slices.Index(row[top:], false); length >= 0 {
			end = top + length
		}
		all = append(all, run{
			x: int32(first[grid.X]), y: int32(first[grid.Y]),
			top: int32(first[grid.Z] + top), end: int32(first[grid.Z] + end),
		})
	}
}

// split divides the runs between the lower and the upper half of a cut. It reuses their memory.
func (all runs) split(lower, upper grid.Box) [2]runs {
	if lower.Max[grid.Z] <= upper.Min[grid.Z] {
		return all.splitAtDepth(int32(lower.Max[grid.Z]))
	}
	// A cut across x or y leaves each run whole, so it is enough to move the lower half's to the front.
	endX, endY := int32(lower.Max[grid.X]), int32(lower.Max[grid.Y])
	n := 0
	for i, r := range all {
		if r.x < endX && r.y < endY {
			all[i], all[n] = all[n], r
			n++
		}
	}
	return [2]runs{all[:n:n], all[n:]}
}

// splitAtDepth returns the parts of the runs above z, and those from z down.
func (all runs) splitAtDepth(z int32) [2]runs {
	above := all[:0]
	below := make(runs, 0, len(all))
	for _, r := range all {
		if r.top < z {
			above = append(above, run{r.x, r.y, r.top, min(r.end, z)})
		}
		if r.end > z {
			below = append(below, run{r.x, r.y, max(r.top, z), r.end})
		}
	}
	return [2]runs{above, below}
}
