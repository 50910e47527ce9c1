package gathers

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/internal/sys/ranges"
)

// A QuickLook is a picture of a few gathers, spread along x through the middle of y. It has one row
// of plots for each of a few azimuth sectors.
type QuickLook struct {
	picture.Figure
	set  Set
	grid grid.Grid
	// lines and sectors list the lines along x and the azimuth sectors that are drawn.
	lines, sectors []int
}

// NewQuickLook returns a blank picture of a set of gathers on the image grid g.
func NewQuickLook(s Set, g grid.Grid, title string) *QuickLook {
	const (
		maxLines, maxSectors = 7, 6
		minRowHeight         = 260 // pixels
	)
	q := &QuickLook{
		Figure:  picture.Figure{Title: title},
		set:     s,
		grid:    g,
		lines:   ranges.Sample(s.Lines[grid.X].Count, maxLines),
		sectors: ranges.Sample(s.Azimuths, maxSectors),
	}
	if g.Dims == 3 {
		q.Title += fmt.Sprintf(", at y = %.0f m", q.position(grid.Y, s.Lines[grid.Y].Count/2))
	}
	height := max(picture.MaxRowHeight/len(q.sectors), minRowHeight)
	for range q.sectors {
		q.Rows = append(q.Rows, picture.Row{Height: height})
	}
	return q
}

// position returns the coordinate of line i along an axis, in metres, as the plots label it.
func (q *QuickLook) position(axis, i int) float64 {
	return picture.GridRuler(q.grid, axis).First + q.set.Lines[axis].Position(i)
}

// Add copies the gather of a line if it is one of those drawn. Lines must come in order.
func (q *QuickLook) Add(line grid.Index, gather []float32) {
	s := q.set
	if line[grid.Y] != s.Lines[grid.Y].Count/2 || !slices.Contains(q.lines, line[grid.X]) {
		return
	}
	samples := s.Bins * q.grid.Shape[grid.Z]
	for row, sector := range q.sectors {
		heading := fmt.Sprintf("x = %.0f m", q.position(grid.X, line[grid.X]))
		if s.Azimuths > 1 {
			heading += fmt.Sprintf(", %.0f°", s.Azimuth(sector))
		}
		traces := slices.Clone(gather[sector*samples:][:samples])
		q.Rows[row].Plots = append(q.Rows[row].Plots, q.plot(heading, traces))
	}
}

// plot draws the traces of one sector side by side, interpolated linearly in depth.
func (q *QuickLook) plot(heading string, traces []float32) picture.Plot {
	s, depths := q.set, q.grid.Shape[grid.Z]
	across := picture.Ruler{Label: "Offset (m)", First: s.First - s.Step/2, Length: float64(s.Bins) * s.Step}
	if s.Kind == Angle {
		across.Label = "Angle (°)"
	}
	down := picture.GridRuler(q.grid, grid.Z)
	amplitude := func(p picture.XY) float32 {
		bin := min(max(int((p.X-across.First)/s.Step), 0), s.Bins-1)
		trace := traces[bin*depths:][:depths]
		z, fraction := math.Modf(max(p.Y-down.First, 0) / q.grid.Spacing[grid.Z])
		above, below := trace[min(int(z), depths-1)], trace[min(int(z)+1, depths-1)]
		return above*float32(1-fraction) + below*float32(fraction)
	}
	return picture.Plot{
		Axes:   picture.Axes{Heading: heading, Across: across, Down: down},
		Raster: picture.Raster{At: amplitude},
	}
}
