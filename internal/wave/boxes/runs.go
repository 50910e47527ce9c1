package boxes

import (
	"slices"

	"rtm.example/rtm/grid"
)

// A run is the flagged blocks (x, y, z) with top <= z < end.
type run struct{ x, y, top, end int32 }

// runs hold flags so that the work at a node grows with the surface of the flagged region, not its volume.
type runs []run

func (f Flags) runs() (all runs) {
	set, n := f.Set, f.Box.Size()[grid.Z]
	for i := range f.Box.Rows() {
		row := set[:n]
		set = set[n:]
		for z := 0; ; {
			gap := slices.Index(row[z:], true)
			if gap < 0 {
				break
			}
			top := z + gap
			z = n
			if length := slices.Index(row[top:], false); length >= 0 {
				z = top + length
			}
			all = append(all, run{int32(i[grid.X]), int32(i[grid.Y]), int32(i[grid.Z] + top), int32(i[grid.Z] + z)})
		}
	}
	return all
}

// split shares the runs between the halves of a cut, reusing their memory.
func (all runs) split(lo, hi grid.Box) [2]runs {
	if at := int32(lo.Max[grid.Z]); lo.Max[grid.Z] <= hi.Min[grid.Z] {
		above, below := all[:0], make(runs, 0, len(all))
		for _, r := range all {
			if r.top < at {
				above = append(above, run{r.x, r.y, r.top, min(r.end, at)})
			}
			if r.end > at {
				below = append(below, run{r.x, r.y, max(r.top, at), r.end})
			}
		}
		return [2]runs{above, below}
	}
	n, x, y := 0, int32(lo.Max[grid.X]), int32(lo.Max[grid.Y])
	for i, r := range all {
		if r.x < x && r.y < y {
			all[i], all[n] = all[n], r
			n++
		}
	}
	return [2]runs{all[:n:n], all[n:]}
}
