package earth

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
)

func nameOf(d volume.Description) string { return d.Source.Name() }

func axisName(axis int) string { return "xyz"[axis : axis+1] }

// formatRange describes the range of a volume's values, in its own units.
func formatRange(s summary) string {
	if s.min == s.max {
		return fmt.Sprintf("the value %g", s.min)
	}
	return fmt.Sprintf("values from %.6g to %.6g", s.min, s.max)
}

// formatNulls says how many cells of g are null, and which is the first.
func formatNulls(g grid.Grid, s summary) string {
	return fmt.Sprintf("%s of its %s cells; the first is %g at %s", humanize.Comma(int64(s.nulls)),
		humanize.Comma(int64(g.Box().Cells())), s.firstNull, formatCell(g, s.firstNullCell))
}

// formatCell names a cell by its index and its position on the map.
func formatCell(g grid.Grid, i grid.Index) string {
	var indices, coordinates []string
	p := g.Frame.Map(g.Position(i))
	for a := range p {
		hasAxis := a != grid.Y || g.Dims == 3
		if hasAxis {
			indices = append(indices, fmt.Sprint(i[a]))
		}
		if hasAxis || p[a] != 0 {
			coordinates = append(coordinates, axisName(a)+" = "+humanize.FtoaWithDigits(p[a], 2)+" m")
		}
	}
	return fmt.Sprintf("cell [%s] (%s)", strings.Join(indices, ", "), strings.Join(coordinates, ", "))
}
