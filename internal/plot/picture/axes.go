package picture

import (
	"fmt"
	"image"
	"math"
	"slices"

	"gonum.org/v1/plot/text"

	"rtm.example/rtm/grid"
)

// A Ruler is the scale along one side of a plot. Its Length is positive.
type Ruler struct {
	Label         string
	First, Length float64
}

// GridRuler measures an axis of a grid: in map coordinates if the grid lies along the map's axes, else from its first sample.
func GridRuler(g grid.Grid, axis int) Ruler {
	first, mapped := g.First(axis)
	name := [...]string{"x", "y", "Depth"}[axis]
	r := Ruler{name + " (m)", first, max(g.Extent()[axis], g.Spacing[axis])}
	switch {
	case mapped:
	case g.Dims == 2:
		r.Label = "Distance along the line (m)"
	default:
		r.Label = "Distance along " + name + " (m)"
	}
	return r
}

// Including returns the shortest ruler that covers r and the value.
func (r Ruler) Including(v float64) Ruler {
	first := min(r.First, v)
	return Ruler{r.Label, first, max(r.First+r.Length, v) - first}
}

// Padded returns r with that much more at each end.
func (r Ruler) Padded(by float64) Ruler { return Ruler{r.Label, r.First - by, r.Length + 2*by} }

// ticks returns the multiples of a round step (1, 2 or 5 times a power of ten) that lie on the ruler,
// no closer than gap pixels when it is drawn that many pixels long.
func (r Ruler) ticks(pixels int, gap float64) []float64 {
	least := r.Length * gap / float64(pixels)
	decade := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * decade
	for _, m := range []float64{5, 2, 1} {
		if m*decade >= least {
			step = m * decade
		}
	}
	const rounding = 1e-3                          // of a step
	if !(math.Abs(r.First)+r.Length < 1e12*step) { // too short for its digits to tell ticks apart, or not finite
		return nil
	}
	var ticks []float64
	for k := int(math.Ceil(r.First/step - rounding)); float64(k) <= (r.First+r.Length)/step+rounding; k++ {
		ticks = append(ticks, float64(k)*step)
	}
	return ticks
}

// ticksAcross returns the ticks of a horizontal ruler. On a narrow plot they close up, as far as their
// numbers allow, since one tick alone gives no scale.
func (r Ruler) ticksAcross(pixels int, style text.Style) []float64 {
	const usual, between = 80, 8 // pixels
	ticks := r.ticks(pixels, usual)
	for gap := float64(usual); len(ticks) < 2 && gap > between; gap-- {
		closer := r.ticks(pixels, gap)
		if len(closer) > 1 && slices.ContainsFunc(closer, func(v float64) bool { return style.Width(number(v)).Points()+between > gap }) {
			break
		}
		ticks = closer
	}
	return ticks
}

// Axes are the heading and the scales of a plot.
type Axes struct {
	Heading      string
	Across, Down Ruler
	Upward       bool // the vertical scale grows up the page, as y does on a map
}

// GridAxes returns the axes of a plane of g.
func GridAxes(heading string, g grid.Grid, across, down int) Axes {
	return Axes{heading, GridRuler(g, across), GridRuler(g, down), down == grid.Y}
}

// aspect returns the plot's width over its height: the true one, unless that would make a sliver.
func (a Axes) aspect() float64 { return min(max(a.Across.Length/a.Down.Length, 0.6), 4) }

// pixel returns where on the page a point lies, if the plot fills r.
func (a Axes) pixel(r image.Rectangle, p XY) (x, y float64) {
	down := (p.Y - a.Down.First) / a.Down.Length
	if a.Upward {
		down = 1 - down
	}
	return float64(r.Min.X) + (p.X-a.Across.First)/a.Across.Length*float64(r.Dx()-1), float64(r.Min.Y) + down*float64(r.Dy()-1)
}

// annotate draws the frame, heading and scales around r.
func (a Axes) annotate(pg page, r image.Rectangle) {
	const tick = 6
	left, right, top, bottom := float64(r.Min.X), float64(r.Max.X), float64(r.Min.Y), float64(r.Max.Y)
	pg.frame(r)
	pg.write(a.Heading, pg.style(labelSize, text.XLeft, text.YBottom), left, top-8)
	under := pg.style(tickSize, text.XCenter, text.YTop)
	for _, v := range a.Across.ticksAcross(r.Dx(), under) {
		x, _ := a.pixel(r, XY{X: v})
		pg.line(x, bottom, x, bottom+tick)
		pg.write(number(v), under, x, bottom+tick+2)
	}
	pg.write(a.Across.Label, pg.style(labelSize, text.XCenter, text.YTop), (left+right)/2, bottom+32)

	style, widest := pg.style(tickSize, text.XRight, text.YCenter), 0.0
	for _, v := range a.Down.ticks(r.Dy(), min(45, float64(r.Dy())/6)) {
		_, y := a.pixel(r, XY{Y: v})
		pg.line(left-1-tick, y, left-1, y)
		pg.write(number(v), style, left-tick-5, y-2)
		widest = max(widest, style.Width(number(v)).Points())
	}
	pg.writeUpward(a.Down.Label, left-widest-20, (top+bottom)/2)
}

func number(v float64) string { return fmt.Sprintf("%.10g", v) }
