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

// These margins are in pixels. Each plot has the left one, for its scale, and the page has the right.
const leftMargin, rightMargin = 105, 40

// A page is a white canvas. Positions on it are in pixels, rightward and down from its top left
// corner.
type page struct {
	canvas draw.Canvas
	// pixels is the image on which the canvas draws. Rasters are painted on it directly.
	pixels *image.RGBA
	plain  text.Plain
}

func newPage(size image.Point) page {
	const dpi = 72 // This makes gonum's unit, the point, one pixel.
	c := vgimg.NewWith(vgimg.UseWH(vg.Length(size.X), vg.Length(size.Y)), vgimg.UseDPI(dpi))
	return page{
		canvas: draw.New(c),
		pixels: c.Image().(*image.RGBA),
		plain:  text.Plain{Fonts: font.NewCache(liberation.Collection())},
	}
}

func encodePNG(w io.Writer, img image.Image) error {
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return encoder.Encode(w, img)
}

// foreground returns the colour of text, frames and ticks.
func foreground() color.Color { return color.Gray{Y: 32} }

// point converts a position on the page to gonum's coordinates, in which y grows upward.
func (pg page) point(x, y float64) vg.Point {
	return vg.Point{X: vg.Length(x), Y: pg.canvas.Max.Y - vg.Length(y)}
}

// line draws a thin line. It runs through the centres of the pixels nearest to its ends, so that it
// is not blurred.
func (pg page) line(x0, y0, x1, y1 float64) {
	centre := func(x, y float64) vg.Point { return pg.point(math.Round(x)+0.5, math.Round(y)+0.5) }
	pen := draw.LineStyle{Color: foreground(), Width: 1}
	pg.canvas.StrokeLines(pen, []vg.Point{centre(x0, y0), centre(x1, y1)})
}

// frame draws a line just outside r.
func (pg page) frame(r image.Rectangle) {
	left, right := float64(r.Min.X-1), float64(r.Max.X)
	top, bottom := float64(r.Min.Y-1), float64(r.Max.Y)
	pg.line(left, top, right, top)
	pg.line(right, top, right, bottom)
	pg.line(right, bottom, left, bottom)
	pg.line(left, bottom, left, top)
}
