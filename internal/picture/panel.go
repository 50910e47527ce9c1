package picture

import (
	"fmt"
	"image"

	"gonum.org/v1/plot/text"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/separable"
)

// A panel is a section with its heading and scales.
type panel struct {
	heading      string
	across, down ruler
	section      *section
}

// aspect returns the panel's width over its height: the true one, unless that would make a sliver.
func (p panel) aspect() float64 { return min(max(p.across.length/p.down.length, 0.6), 4) }

// upward reports whether the vertical scale grows up the page, as y does on a map.
func (p panel) upward() bool { return p.down.axis == grid.Y }

// paint fills r with the section, resampled to its pixels.
func (p panel) paint(pg page, r image.Rectangle, clip float32) error {
	pixels := grid.Grid{
		Dims:    2,
		Shape:   grid.Index{r.Dx(), 1, r.Dy()},
		Spacing: grid.Point{p.across.length / float64(r.Dx()-1), 1, p.down.length / float64(r.Dy()-1)},
	}
	// Limiting the spikes first keeps them from ringing through the interpolation.
	limited := func(b grid.Block) error {
		b.Copy(p.section.kept)
		for i, v := range b.Data {
			if v != 0 {
				b.Data[i] = min(max(v/clip, -2), 2)
			}
		}
		return nil
	}
	read := imaging.Resample(p.section.grid, pixels, limited)
	var buffer separable.Buffer
	for slab := range separable.Slabs(pixels.Box()) {
		b := buffer.Block(slab)
		if err := read(b); err != nil {
			return err
		}
		for i := range slab.All() {
			y := r.Min.Y + i[grid.Z]
			if p.upward() {
				y = r.Max.Y - 1 - i[grid.Z]
			}
			pg.pixels.SetRGBA(r.Min.X+i[grid.X], y, grey(b.At(i)))
		}
	}
	return nil
}

// annotate draws the frame, heading and scales around r.
func (p panel) annotate(pg page, r image.Rectangle) {
	const tick = 6
	left, right, top, bottom := float64(r.Min.X), float64(r.Max.X), float64(r.Min.Y), float64(r.Max.Y)
	pg.frame(r)
	pg.write(p.heading, pg.style(labelSize, text.XLeft, text.YBottom), left, top-8)
	for _, v := range p.across.ticks(r.Dx(), 80) {
		x := left + (v-p.across.first)/p.across.length*(right-left-1)
		pg.line(x, bottom, x, bottom+tick)
		pg.write(metres(v), pg.style(tickSize, text.XCenter, text.YTop), x, bottom+tick+2)
	}
	pg.write(p.across.label, pg.style(labelSize, text.XCenter, text.YTop), (left+right)/2, bottom+32)

	style, widest := pg.style(tickSize, text.XRight, text.YCenter), 0.0
	for _, v := range p.down.ticks(r.Dy(), 45) {
		y := top + (v-p.down.first)/p.down.length*(bottom-top-1)
		if p.upward() {
			y = top + bottom - 1 - y
		}
		pg.line(left-1-tick, y, left-1, y)
		pg.write(metres(v), style, left-tick-5, y-2)
		widest = max(widest, style.Width(metres(v)).Points())
	}
	pg.writeUpward(p.down.label, left-widest-20, (top+bottom)/2)
}

func metres(v float64) string { return fmt.Sprintf("%.10g", v) }
