package picture

import (
	"image"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/dsp/separable"
)

// A panel is a section with its heading and scales.
type panel struct {
	Axes
	section *section
}

// paint fills r with the section, resampled to its pixels.
func (p panel) paint(pg page, r image.Rectangle, clip float32) error {
	pixels := grid.Grid{
		Dims:    2,
		Shape:   grid.Index{r.Dx(), 1, r.Dy()},
		Spacing: grid.Point{p.Across.Length / float64(r.Dx()-1), 1, p.Down.Length / float64(r.Dy()-1)},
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
			if p.Upward {
				y = r.Max.Y - 1 - i[grid.Z]
			}
			pg.pixels.SetRGBA(r.Min.X+i[grid.X], y, grey(b.At(i)))
		}
	}
	return nil
}
