package picture

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An XY is a point of a plot, in the units of its rulers.
type XY struct{ X, Y float64 }

// A Colour holds red, green and blue as 0xRRGGBB.
type Colour uint32

// These are the colours of marks.
const (
	Black   Colour = 0x202020
	Red     Colour = 0xd7191c
	Navy    Colour = 0x10308f
	Green   Colour = 0x00a651
	Magenta Colour = 0xd000d0
)

func (c Colour) rgba() color.RGBA {
	return color.RGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 255}
}

// A Shape says how the points of [Marks] are drawn.
type Shape int

// The first four shapes draw a symbol at each point, and the others join the points.
const (
	Dots Shape = iota
	Discs
	Triangles
	Rings
	// Line is a solid line through all the points.
	Line
	// Dashes is a dashed line through all the points.
	Dashes
	// Segments joins the first point to the second, the third to the fourth, and so on.
	Segments
)

// Marks are a series of points that are drawn alike. Whatever lies off the plot is left out.
type Marks struct {
	// Name is the entry in the legend. Marks without a name have none.
	Name   string
	Shape  Shape
	Colour Colour
	Points []XY
}

// draw draws the marks on a plot that fills r.
func (m Marks) draw(pg page, a Axes, r image.Rectangle) {
	points := make([]vg.Point, len(m.Points))
	for i, p := range m.Points {
		points[i] = pg.point(a.pixel(r, p))
	}
	clipped := pg.canvas
	clipped.Rectangle = vg.Rectangle{
		Min: pg.point(float64(r.Min.X-1), float64(r.Max.Y)),
		Max: pg.point(float64(r.Max.X), float64(r.Min.Y-1)),
	}
	m.stroke(clipped, points)
}

// stroke draws points of the canvas in the shape and the colour of m.
func (m Marks) stroke(c draw.Canvas, points []vg.Point) {
	pen := draw.LineStyle{Color: m.Colour.rgba(), Width: 1.5}
	switch m.Shape {
	case Line:
		c.StrokeLines(pen, c.ClipLinesXY(points)...)
	case Dashes:
		pen.Dashes = []vg.Length{7, 4}
		c.StrokeLines(pen, c.ClipLinesXY(points)...)
	case Segments:
		for i := 1; i < len(points); i += 2 {
			c.StrokeLines(pen, c.ClipLinesXY(points[i-1:i+1])...)
		}
	default:
		m.drawSymbols(c, points)
	}
}

// drawSymbols draws at most one symbol on each pixel, since a survey has far more stations than a
// plot has pixels.
func (m Marks) drawSymbols(c draw.Canvas, points []vg.Point) {
	glyph := [...]draw.GlyphStyle{
		Dots:      {Radius: 1.3, Shape: draw.BoxGlyph{}},
		Discs:     {Radius: 2.5, Shape: draw.CircleGlyph{}},
		Triangles: {Radius: 5, Shape: draw.PyramidGlyph{}},
		Rings:     {Radius: 9, Shape: ring{}},
	}[m.Shape]
	glyph.Color = m.Colour.rgba()
	drawn := map[[2]float64]bool{}
	for _, p := range points {
		pixel := [2]float64{math.Round(p.X.Points()), math.Round(p.Y.Points())}
		if !drawn[pixel] {
			drawn[pixel] = true
			c.DrawGlyph(glyph, p)
		}
	}
}

// A ring is a circle with a heavier line than gonum's.
type ring struct{}

func (ring) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	var circle vg.Path
	circle.Arc(at, style.Radius, 0, 2*math.Pi)
	c.SetLineStyle(draw.LineStyle{Color: style.Color, Width: 2})
	c.Stroke(circle)
}

// drawLegend names each series of marks once, on one line from x and centred on y. It returns the x
// at which that line ends.
func drawLegend(pg page, marks []Marks, x, y float64) float64 {
	style := pg.style(tickSize, text.XLeft, text.YCenter)
	named := map[string]bool{}
	for _, m := range marks {
		if m.Name == "" || named[m.Name] || len(m.Points) == 0 {
			continue
		}
		named[m.Name] = true
		sample := []vg.Point{pg.point(x+12, y)}
		if m.Shape >= Line {
			sample = []vg.Point{pg.point(x, y), pg.point(x+20, y)}
		}
		m.stroke(pg.canvas, sample)
		pg.write(m.Name, style, x+26, y-2)
		x += style.Width(m.Name).Points() + 44
	}
	return x
}
