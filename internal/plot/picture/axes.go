package picture

import (
	"image"

	"gonum.org/v1/plot/text"

	"rtm.example/rtm/grid"
)

// Axes are the heading and the two scales of a plot.
type Axes struct {
	Heading      string
	Across, Down Ruler
	// Upward makes the vertical scale grow up the page, as y does on a map.
	Upward bool
}

// gridAxes returns the axes of a plane of g.
func gridAxes(heading string, g grid.Grid, across, down int) Axes {
	return Axes{Heading: heading, Across: GridRuler(g, across), Down: GridRuler(g, down), Upward: down == grid.Y}
}

// aspect returns the plot's width over its height. That is the true ratio, unless the plot would
// then be too thin to read.
func (a Axes) aspect() float64 { return min(max(a.Across.Length/a.Down.Length, 0.6), 4) }

// pixel returns where on the page a point lies, if the plot fills r.
func (a Axes) pixel(r image.Rectangle, p XY) (x, y float64) {
	across := (p.X - a.Across.First) / a.Across.Length
	down := (p.Y - a.Down.First) / a.Down.Length
	if a.Upward {
		down = 1 - down
	}
	return float64(r.Min.X) + across*float64(r.Dx()-1), float64(r.Min.Y) + down*float64(r.Dy()-1)
}

// tickLength is in pixels.
const tickLength = 6

// annotate draws the frame, the heading and the scales around r.
func (a Axes) annotate(pg page, r image.Rectangle) {
	pg.frame(r)
	pg.write(a.Heading, pg.style(labelSize, text.XLeft, text.YBottom), float64(r.Min.X), float64(r.Min.Y-8))
	a.drawHorizontalScale(pg, r)
	a.drawVerticalScale(pg, r)
}

func (a Axes) drawHorizontalScale(pg page, r image.Rectangle) {
	middle, bottom := float64(r.Min.X+r.Max.X)/2, float64(r.Max.Y)
	style := pg.style(tickSize, text.XCenter, text.YTop)
	for _, v := range a.Across.horizontalTicks(r.Dx(), style) {
		x, _ := a.pixel(r, XY{X: v})
		pg.line(x, bottom, x, bottom+tickLength)
		pg.write(tickLabel(v), style, x, bottom+tickLength+2)
	}
	pg.write(a.Across.Label, pg.style(labelSize, text.XCenter, text.YTop), middle, bottom+32)
}

func (a Axes) drawVerticalScale(pg page, r image.Rectangle) {
	left, middle := float64(r.Min.X), float64(r.Min.Y+r.Max.Y)/2
	style := pg.style(tickSize, text.XRight, text.YCenter)
	var widestLabel float64
	for _, v := range a.Down.ticks(r.Dy(), min(45, float64(r.Dy())/6)) {
		_, y := a.pixel(r, XY{Y: v})
		pg.line(left-1-tickLength, y, left-1, y)
		pg.write(tickLabel(v), style, left-tickLength-5, y-2)
		widestLabel = max(widestLabel, style.Width(tickLabel(v)).Points())
	}
	pg.writeUpward(a.Down.Label, left-widestLabel-20, middle)
}
