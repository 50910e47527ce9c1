package picture

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// Text sizes, in pixels.
const titleSize, labelSize, tickSize, legendSize = 24, 18, 15, 14

// A page is a white canvas measured in pixels, right and down from its top left corner.
type page struct {
	canvas draw.Canvas
	pixels *image.RGBA // the canvas's own
	plain  text.Plain
}

func newPage(size image.Point) page {
	const dpi = 72 // a point is a pixel
	c := vgimg.NewWith(vgimg.UseWH(vg.Length(size.X), vg.Length(size.Y)), vgimg.UseDPI(dpi))
	return page{draw.New(c), c.Image().(*image.RGBA), text.Plain{Fonts: font.NewCache(liberation.Collection())}}
}

func encode(w io.Writer, img image.Image) error {
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return encoder.Encode(w, img)
}

// grey maps −1 to white and +1 to black.
func grey(v float32) color.RGBA {
	level := uint8(128 - 127.5*min(max(v, -1), 1))
	return color.RGBA{level, level, level, 255}
}

func ink() color.Color { return color.Gray{Y: 32} }

func (pg page) point(x, y float64) vg.Point {
	return vg.Point{X: vg.Length(x), Y: pg.canvas.Max.Y - vg.Length(y)}
}

// line draws a crisp line through the centres of the pixels nearest its ends.
func (pg page) line(x0, y0, x1, y1 float64) {
	centre := func(x, y float64) vg.Point { return pg.point(math.Round(x)+0.5, math.Round(y)+0.5) }
	pg.canvas.StrokeLines(draw.LineStyle{Color: ink(), Width: 1}, []vg.Point{centre(x0, y0), centre(x1, y1)})
}

// frame draws a line just outside r.
func (pg page) frame(r image.Rectangle) {
	left, right, top, bottom := float64(r.Min.X-1), float64(r.Max.X), float64(r.Min.Y-1), float64(r.Max.Y)
	pg.line(left, top, right, top)
	pg.line(right, top, right, bottom)
	pg.line(right, bottom, left, bottom)
	pg.line(left, bottom, left, top)
}

func (pg page) style(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
	return text.Style{Color: ink(), Font: sans, XAlign: x, YAlign: y, Handler: pg.plain}
}

func (pg page) write(s string, style text.Style, x, y float64) {
	pg.canvas.FillText(style, pg.point(math.Round(x), math.Round(y)), s)
}

// writeUpward writes a label that reads from the bottom up, to the left of x and centred on y.
func (pg page) writeUpward(s string, x, y float64) {
	style := pg.style(labelSize, text.XCenter, text.YBottom)
	style.Rotation = math.Pi / 2
	pg.write(s, style, x, y)
}
