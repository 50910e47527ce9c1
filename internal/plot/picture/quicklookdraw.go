package picture

import (
	"fmt"
	"image"
	"math"
	"strings"

	"gonum.org/v1/plot/text"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/dsp/separable"
)

// These are the sizes on a quick look, in pixels.
const (
	topMargin, bottomMargin    = 108, 75
	minPageWidth, maxPageWidth = 900, 1800
	maxPanelHeight             = 800
)

func (q *QuickLook) draw() (image.Image, error) {
	rects, size := layout(q.panels)
	pg := newPage(size)
	clip := q.clip()
	for i, p := range q.panels {
		if err := p.paint(pg, rects[i], clip); err != nil {
			return nil, err
		}
		p.annotate(pg, rects[i])
	}
	bar := image.Rect(size.X-rightMargin-250, 24, size.X-rightMargin-30, 38)
	drawGreyBar(pg, bar, clip)
	pg.writeTitle(q.title, float64(bar.Min.X-leftMargin-50))
	pg.write(q.subtitle+q.exaggerationNote(), pg.style(tickSize, text.XLeft, text.YTop), leftMargin, 45)
	return redChannel(pg.pixels), nil
}

// layout places the panels in one centred row, and returns their rectangles and the page's size.
func layout(panels []panel) ([]image.Rectangle, image.Point) {
	aspects := make([]float64, len(panels))
	var sum float64
	for i, p := range panels {
		aspects[i] = p.aspect()
		sum += aspects[i]
	}
	margins := len(panels)*leftMargin + rightMargin
	height := min(maxPanelHeight, int(float64(maxPageWidth-margins)/sum))
	indent := max(0, minPageWidth-margins-int(sum*float64(height))) / 2
	rects := sideBySide(aspects, image.Pt(indent, topMargin), height)
	return rects, rects[len(rects)-1].Max.Add(image.Pt(rightMargin+indent, bottomMargin))
}

// clip returns the amplitude that is drawn as black, which is the same in all the panels.
func (q *QuickLook) clip() float32 {
	var sections [][]float32
	for _, p := range q.panels {
		sections = append(sections, p.section.kept.Data)
	}
	return clipLevel(sections...)
}

// exaggerationNote gives the vertical exaggeration of each panel, or "" if all are true to scale.
func (q *QuickLook) exaggerationNote() string {
	var factors []string
	stretched := false
	for _, p := range q.panels {
		factor := p.Across.Length / p.Down.Length / p.aspect()
		factors = append(factors, fmt.Sprintf("%.3g", factor))
		stretched = stretched || math.Abs(factor-1) > 0.02
	}
	if !stretched {
		return ""
	}
	return "; vertical exaggeration " + strings.Join(factors, ", ")
}

// paint fills r with the section, resampled to its pixels. The amplitude clip is drawn as black.
func (p panel) paint(pg page, r image.Rectangle, clip float32) error {
	pixels := grid.Grid{
		Dims:    2,
		Shape:   grid.Index{r.Dx(), 1, r.Dy()},
		Spacing: grid.Point{p.Across.Length / float64(r.Dx()-1), 1, p.Down.Length / float64(r.Dy()-1)},
	}
	// Clipping the spikes first keeps them from ringing through the sinc interpolation.
	clipped := func(b grid.Block) error {
		b.Copy(p.section.kept)
		for i, v := range b.Data {
			if v != 0 {
				b.Data[i] = min(max(v/clip, -2), 2)
			}
		}
		return nil
	}
	read := imaging.Resample(p.section.grid, pixels, clipped)
	var buffer separable.Buffer
	for slab := range separable.Slabs(pixels.Box()) {
		b := buffer.Block(slab)
		if err := read(b); err != nil {
			return err
		}
		p.paintSlab(pg, r, b)
	}
	return nil
}

// paintSlab draws some columns of pixels. It goes across each row in turn, as the page lies in memory.
func (p panel) paintSlab(pg page, r image.Rectangle, b grid.Block) {
	columns, rows := b.Box.Size()[grid.X], r.Dy()
	for z := range rows {
		y := r.Min.Y + z
		if p.Upward {
			y = r.Max.Y - 1 - z
		}
		row := pg.pixels.Pix[pg.pixels.PixOffset(r.Min.X+b.Box.Min[grid.X], y):][:4*columns]
		for x := range columns {
			c := grey(b.Data[x*rows+z])
			*(*[4]uint8)(row[4*x:]) = [4]uint8{c.R, c.G, c.B, c.A}
		}
	}
}

// redChannel returns a picture that holds only greys with one byte for each pixel. That takes a third
// of the time to encode.
func redChannel(pixels *image.RGBA) *image.Gray {
	levels := image.NewGray(pixels.Rect)
	for i := range levels.Pix {
		levels.Pix[i] = pixels.Pix[4*i]
	}
	return levels
}

// drawGreyBar draws the grey scale in r, and labels its ends with their amplitudes.
func drawGreyBar(pg page, r image.Rectangle, clip float32) {
	style := pg.style(legendSize, text.XCenter, text.YTop)
	left, right, below := float64(r.Min.X), float64(r.Max.X), float64(r.Max.Y+6)
	if clip == 0 {
		pg.write("Every sample shown is zero", style, (left+right)/2, below)
		return
	}
	for x := r.Min.X; x < r.Max.X; x++ {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			pg.pixels.SetRGBA(x, y, grey(2*float32(x-r.Min.X)/float32(r.Dx()-1)-1))
		}
	}
	pg.frame(r)
	pg.write(fmt.Sprintf("−%.2g", clip), style, left, below)
	pg.write("positive is dark", style, (left+right)/2, below)
	pg.write(fmt.Sprintf("+%.2g", clip), style, right, below)
}
