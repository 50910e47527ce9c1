package picture

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/gathers"
)

// A GatherLook collects a few gathers, spread along x through the middle of y, and draws a row of them for each of a few sectors.
type GatherLook struct {
	Figure
	set            gathers.Set
	grid           grid.Grid
	lines, sectors []int
}

// NewGatherLook returns a blank picture of a set of gathers on the image grid g.
func NewGatherLook(s gathers.Set, g grid.Grid, title string) *GatherLook {
	const mostLines, mostSectors = 7, 6
	l := &GatherLook{Figure: Figure{Title: title}, set: s, grid: g, lines: spread(s.Lines[grid.X].Count, mostLines), sectors: spread(s.Azimuths, mostSectors)}
	if y := s.Lines[grid.Y]; g.Dims == 3 {
		l.Title += fmt.Sprintf(", at y = %.0f m", GridRuler(g, grid.Y).First+y.Position(y.Count/2))
	}
	for range l.sectors {
		l.Rows = append(l.Rows, Row{Height: max(tallestRow/len(l.sectors), 260)})
	}
	return l
}

// spread returns at most that many of n indices, each in the middle of an equal share.
func spread(n, most int) (indices []int) {
	for i := range min(n, most) {
		indices = append(indices, (2*i+1)*n/(2*min(n, most)))
	}
	return indices
}

// Add takes in the gather of a line. Lines must come in order.
func (l *GatherLook) Add(line grid.Index, gather []float32) {
	s, depths := l.set, l.grid.Shape[grid.Z]
	if line[grid.Y] != s.Lines[grid.Y].Count/2 || !slices.Contains(l.lines, line[grid.X]) {
		return
	}
	across := Ruler{map[string]string{gathers.Angle: "Angle (°)", gathers.Offset: "Offset (m)"}[s.Kind], s.First - s.Step/2, float64(s.Bins) * s.Step}
	down := GridRuler(l.grid, grid.Z)
	for row, sector := range l.sectors {
		heading := fmt.Sprintf("x = %.0f m", GridRuler(l.grid, grid.X).First+s.Lines[grid.X].Position(line[grid.X]))
		if s.Azimuths > 1 {
			heading += fmt.Sprintf(", %.0f°", s.Azimuth(sector))
		}
		traces := slices.Clone(gather[sector*s.Bins*depths:][:s.Bins*depths])
		l.Rows[row].Plots = append(l.Rows[row].Plots, Plot{Axes: Axes{Heading: heading, Across: across, Down: down}, Raster: Raster{At: func(p XY) float32 {
			trace := traces[min(max(int((p.X-across.First)/s.Step), 0), s.Bins-1)*depths:][:depths]
			z, below := math.Modf(max(p.Y-down.First, 0) / l.grid.Spacing[grid.Z])
			return trace[min(int(z), depths-1)]*float32(1-below) + trace[min(int(z)+1, depths-1)]*float32(below)
		}}})
	}
}
