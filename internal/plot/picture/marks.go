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

// A Colour is 0xRRGGBB.
type Colour uint32

// The colours of marks.
const (
	Black   Colour = 0x202020
	Red     Colour = 0xd7191c
	Navy    Colour = 0x10308f
	Green   Colour = 0x00a651
	Magenta Colour = 0xd000d0
)

func (c Colour) rgba() color.RGBA { return color.RGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 255} }

// A Shape is how the points of [Marks] are drawn.
type Shape int

// The shapes.
const (
	Dots Shape = iota
	Discs
	Triangles
	Rings
	Line     // through all the points
	Dashes   // the same, dashed
	Segments // from the first point to the second, the third to the fourth, and so on
)

// Marks are points drawn alike. What lies off the plot is left out.
type Marks struct {
	Name   string // in the key
	Shape  Shape
	Colour Colour
	Points []XY
}

func (m Marks) draw(pg page, a Axes, r image.Rectangle) {
	points := make([]vg.Point, len(m.Points))
	for i, p := range m.Points {
		points[i] = pg.point(a.pixel(r, p))
	}
	within := pg.canvas
	within.Rectangle = vg.Rectangle{Min: pg.point(float64(r.Min.X-1), float64(r.Max.Y)), Max: pg.point(float64(r.Max.X), float64(r.Min.Y-1))}
	m.stroke(within, points)
}

func (m Marks) stroke(c draw.Canvas, points []vg.Point) {
	pen := draw.LineStyle{Color: m.Colour.rgba(), Width: 1.5}
	switch m.Shape {
	case Dashes:
		pen.Dashes = []vg.Length{7, 4}
		fallthrough
	case Line:
		c.StrokeLines(pen, c.ClipLinesXY(points)...)
	case Segments:
		for i := 1; i < len(points); i += 2 {
			c.StrokeLines(pen, c.ClipLinesXY(points[i-1:i+1])...)
		}
	default:
		glyph := [...]draw.GlyphStyle{
			Dots: {Radius: 1.3, Shape: draw.BoxGlyph{}}, Discs: {Radius: 2.5, Shape: draw.CircleGlyph{}},
			Triangles: {Radius: 5, Shape: draw.PyramidGlyph{}}, Rings: {Radius: 9, Shape: ring{}},
		}[m.Shape]
		glyph.Color = pen.Color
		drawn := map[[2]float64]bool{} // a survey has far more stations than the plot has pixels
		for _, p := range points {
			if pixel := [2]float64{math.Round(p.X.Points()), math.Round(p.Y.Points())}; !drawn[pixel] {
				drawn[pixel] = true
				c.DrawGlyph(glyph, p)
			}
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

// drawKey names each kind of mark once, on a line from x and centred on y, and returns where the line ends.
func drawKey(pg page, marks []Marks, x, y float64) float64 {
	style, named := pg.style(tickSize, text.XLeft, text.YCenter), map[string]bool{"": true}
	for _, m := range marks {
		if named[m.Name] || len(m.Points) == 0 {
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
