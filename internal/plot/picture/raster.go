package picture

import (
	"fmt"
	"image"
	"image/color"

	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/text"
)

// A Raster is a value at each point of a plot.
type Raster struct {
	At func(XY) float32 // NaN where there is nothing to draw
	// Label names what the colours from Low to High stand for. Without one the values
	// are amplitudes, drawn in greys with positive dark, and clipped at a percentile.
	Label     string
	Low, High float64
}

// A scale turns values into colours.
type scale struct {
	label     string
	low, high float64
	colour    func(v float32) color.Color
}

// paint fills r. A pixel is the mean of a few values down it, so that long traces do not alias.
func (a Raster) paint(pg page, axes Axes, r image.Rectangle) scale {
	const taps = 3
	values := make([]float32, r.Dx()*r.Dy())
	for x := range r.Dx() {
		across := axes.Across.First + axes.Across.Length*float64(x)/float64(r.Dx()-1)
		for y := range r.Dy() {
			for k := range taps {
				down := (float64(y) + (float64(k)+0.5)/taps) / float64(r.Dy())
				if axes.Upward {
					down = 1 - down
				}
				values[x*r.Dy()+y] += a.At(XY{across, axes.Down.First + axes.Down.Length*down}) / taps
			}
		}
	}
	s := a.scale(values)
	for i, v := range values {
		if finite(v) {
			pg.pixels.Set(r.Min.X+i/r.Dy(), r.Min.Y+i%r.Dy(), s.colour(v))
		}
	}
	return s
}

func (a Raster) scale(values []float32) scale {
	if a.Label == "" {
		black := clip(values)
		if black == 0 {
			black = 1
		}
		return scale{colour: func(v float32) color.Color { return grey(v / black) }}
	}
	const levels = 256
	ramp := moreland.SmoothBlueTan() // light enough throughout for marks to stand out on it
	ramp.SetMax(1)
	colours := ramp.Palette(levels).Colors()
	return scale{a.Label, a.Low, a.High, func(v float32) color.Color {
		if a.High <= a.Low {
			return colours[0]
		}
		return colours[int(min(max((float64(v)-a.Low)/(a.High-a.Low), 0), 1)*(levels-1))]
	}}
}

// drawBar draws the scale on one line, from x and centred on y.
func (s scale) drawBar(pg page, x float64, y int) {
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
