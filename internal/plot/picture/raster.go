package picture

import (
	"cmp"
	"fmt"
	"image"
	"image/color"

	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/text"
)

// A Raster gives a value to each point of a plot, which is drawn as a colour.
type Raster struct {
	// At returns the value at a point, or NaN where nothing is to be drawn.
	At func(XY) float32
	// Label names the quantity, which is drawn in colours from Low to High. Without a label the
	// values are amplitudes, which are drawn in greys with positive dark and clipped at a percentile.
	Label     string
	Low, High float64
}

// A colourMap turns the values of a raster into colours. Its label is "" for a grey scale.
type colourMap struct {
	label     string
	low, high float64
	colour    func(v float32) color.Color
}

// paint fills r with the raster, and returns the colour map that it used.
func (a Raster) paint(pg page, axes Axes, r image.Rectangle) colourMap {
	values := a.sample(axes, r.Dx(), r.Dy())
	colours := a.colourMap(values)
	for i, v := range values {
		if finite(v) {
			pg.pixels.Set(r.Min.X+i/r.Dy(), r.Min.Y+i%r.Dy(), colours.colour(v))
		}
	}
	return colours
}

// sample returns the value of each pixel, column after column. It is the mean of a few values down
// the pixel, so that long traces do not alias.
func (a Raster) sample(axes Axes, width, height int) []float32 {
	const perPixel = 3
	values := make([]float32, width*height)
	for x := range width {
		across := axes.Across.First + axes.Across.Length*float64(x)/float64(width-1)
		for y := range height {
			for k := range perPixel {
				down := (float64(y) + (float64(k)+0.5)/perPixel) / float64(height)
				if axes.Upward {
					down = 1 - down
				}
				values[x*height+y] += a.At(XY{across, axes.Down.First + axes.Down.Length*down}) / perPixel
			}
		}
	}
	return values
}

// colourMap returns the raster's colours. The values set the clip level of a grey scale.
func (a Raster) colourMap(values []float32) colourMap {
	if a.Label == "" {
		clip := cmp.Or(clipLevel(values), 1)
		return colourMap{colour: func(v float32) color.Color { return grey(v / clip) }}
	}
	const levels = 256
	ramp := moreland.SmoothBlueTan() // This is light enough throughout for marks to stand out on it.
	ramp.SetMax(1)
	palette := ramp.Palette(levels).Colors()
	colour := func(v float32) color.Color {
		if a.High <= a.Low {
			return palette[0]
		}
		fraction := min(max((float64(v)-a.Low)/(a.High-a.Low), 0), 1)
		return palette[int(fraction*(levels-1))]
	}
	return colourMap{label: a.Label, low: a.Low, high: a.High, colour: colour}
}

// drawBar draws a colour bar with its label and range, on one line from x and centred on y.
func (s colourMap) drawBar(pg page, x float64, y int) {
	const width, height = 160, 14
	style := pg.style(tickSize, text.XLeft, text.YCenter)
	lead := fmt.Sprintf("%s  %.5g", s.label, s.low)
	pg.write(lead, style, x, float64(y-2))
	left := int(x+style.Width(lead).Points()) + 8
	bar := image.Rect(left, y-height/2, left+width, y+height/2)
	for i := range width {
		c := s.colour(float32(s.low + (s.high-s.low)*float64(i)/(width-1)))
		for y := bar.Min.Y; y < bar.Max.Y; y++ {
			pg.pixels.Set(left+i, y, c)
		}
	}
	pg.frame(bar)
	pg.write(fmt.Sprintf("%.5g", s.high), style, float64(bar.Max.X+8), float64(y-2))
}
