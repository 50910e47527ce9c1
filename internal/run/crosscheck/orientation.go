package crosscheck

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
)

// An orientation is a wrong way in which a file may hold a volume: with some axes reversed, and perhaps
// with x and y exchanged. The zero value is the right way.
type orientation struct {
	reversed  [3]bool
	exchanged bool
}

// wrongOrientations lists the orientations that change only some axes, from the simplest.
func wrongOrientations(axes []int) []orientation {
	var all []orientation
	exchanges := 1
	if slices.Contains(axes, grid.Y) {
		exchanges = 2
	}
	choices := exchanges << len(axes) // Each axis has a bit, and the exchange has the highest.
	for changes := 1; changes <= len(axes)+1; changes++ {
		for choice := range choices {
			if bits.OnesCount(uint(choice)) != changes {
				continue
			}
			o := orientation{exchanged: choice>>len(axes) == 1}
			for k, a := range axes {
				o.reversed[a] = choice>>k&1 == 1
			}
			all = append(all, o)
		}
	}
	return all
}

// asRead returns the local position at which a file on g, in this orientation, has the value that
// belongs at p.
func (o orientation) asRead(g grid.Grid, p grid.Point) grid.Point {
	from := [...]int{grid.X, grid.Y, grid.Z} // the axis as it is read, for each true one
	if o.exchanged {
		from[grid.X], from[grid.Y] = grid.Y, grid.X
	}
	var read grid.Point
	for _, a := range grid.Axes(g.Dims) {
		index := p[a] / g.Spacing[a]
		if o.reversed[a] {
			index = float64(g.Shape[from[a]]-1) - index
		}
		read[from[a]] = index * g.Spacing[from[a]]
	}
	return read
}

// String completes "with …", as in "x and y exchanged, and x reversed".
func (o orientation) String() string {
	var changes []string
	if o.exchanged {
		changes = append(changes, "x and y exchanged")
	}
	for a, name := range [...]string{"x", "y", "z"} {
		if o.reversed[a] {
			changes = append(changes, name+" reversed")
		}
	}
	return strings.Join(changes, ", and ")
}

// cure says how to read a file that has this orientation, as in `set model.axes.vp = "-x,z"`.
func (o orientation) cure(d volume.Description) string {
	if o.exchanged && d.Source.HasHeaders() {
		return "export it again, with each trace under its own line numbers and coordinates"
	}
	storage := d.Storage
	if o.exchanged {
		storage = storage.Exchanged(grid.X, grid.Y)
	}
	for a, reversed := range o.reversed {
		if reversed {
			storage = storage.Reversed(a)
		}
	}
	return fmt.Sprintf("set %s = %q", d.Source.AxesKey(), storage)
}

// horizontalAxes returns x, and y too for a 3D grid.
func horizontalAxes(g grid.Grid) []int { return grid.Axes(g.Dims)[:g.Dims-1] }
