package earth

import (
	"errors"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/model/volume"
)

// A field is an open property. One that is absent is zero everywhere.
type field struct {
	Property
	inverted bool           // it is resampled in 1/value
	volume   *volume.Volume // nil unless it varies
	smoother *smoother      // nil unless it is smoothed too

	grid   grid.Grid // that filter leads to
	filter *separable.Filter
	copies bool // the filter passes the values as they are
}

func (f *field) open() (err error) {
	if f.varies() {
		f.volume, err = volume.Open(f.Volume)
	}
	return err
}

// smooth makes an open field read through s.
func (f *field) smooth(s Smoothing) (err error) {
	if f.varies() && s.Sigma != (grid.Point{}) {
		f.smoother, err = s.open(f.Volume, f.volume, f.inverted)
	}
	return err
}

func (f *field) close() error {
	if f.volume == nil {
		return nil
	}
	if f.smoother != nil {
		return errors.Join(f.smoother.rock.Close(), f.volume.Close())
	}
	return f.volume.Close()
}

// read fills a block of the property's own grid with scaled values.
func (f *field) read(b grid.Block) error {
	if !f.varies() {
		fill(b.Data, float32(f.Min))
		return nil
	}
	read := f.volume.Read
	if f.smoother != nil {
		read = f.smoother.read
	}
	err := read(b)
	if f.Scale != 1 {
		for i, v := range b.Data {
			b.Data[i] = scaled(v, f.Scale)
		}
	}
	return err
}

// resample fills a block of g with values that stay within the property's range.
func (f *field) resample(g grid.Grid, b grid.Block) error {
	if !f.varies() {
		return f.read(b)
	}
	if g != f.grid {
		f.aim(g)
	}
	if err := f.filter.Read(b); err != nil || f.copies {
		return err
	}
	f.invert(b.Data)
	lo, hi := float32(f.Min), float32(f.Max)
	for i, v := range b.Data {
		if v < lo {
			b.Data[i] = lo
		} else if v > hi {
			b.Data[i] = hi
		}
	}
	return nil
}

// aim makes the filter from the property's grid to g.
func (f *field) aim(g grid.Grid) {
	axes, copies := resampling(f.Volume.Grid, g)
	f.grid, f.copies = g, copies
	f.filter = separable.New(axes, func(b grid.Block) error {
		err := f.read(b)
		f.invert(b.Data)
		return err
	})
}

// invert goes between the values and what the filter passes, either way.
func (f *field) invert(values []float32) {
	if f.inverted && !f.copies {
		invert(values)
	}
}

func invert(values []float32) {
	for i, v := range values {
		values[i] = 1 / v
	}
}

func fill(values []float32, v float32) {
	for i := range values {
		values[i] = v
	}
}
