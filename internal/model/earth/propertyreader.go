package earth

import (
	"errors"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/model/volume"
)

// A propertyReader reads one parameter of a model, on its own grid or on another. A parameter that is
// absent reads as zero.
type propertyReader struct {
	Property
	// reciprocal says that the values are averaged as 1/value, which for velocity is slowness.
	reciprocal bool
	// volume is nil for a constant, and smoother is nil unless the parameter is smoothed.
	volume   *volume.Volume
	smoother *smoother

	// filter resamples to the grid target. If onlyCopies is set, it changes no value.
	filter     *separable.Filter
	target     target
	onlyCopies bool
}

func (r *propertyReader) open() error {
	if !r.varies() {
		return nil
	}
	var err error
	r.volume, err = volume.Open(r.Volume)
	return err
}

// enableSmoothing makes an open reader smooth its values.
func (r *propertyReader) enableSmoothing(s Smoothing) error {
	if !r.varies() || s.Sigma == (grid.Point{}) {
		return nil
	}
	var err error
	r.smoother, err = newSmoother(s, r.Volume, r.volume, r.reciprocal)
	return err
}

func (r *propertyReader) close() error {
	var err error
	if r.smoother != nil {
		err = r.smoother.close()
	}
	if r.volume != nil {
		err = errors.Join(err, r.volume.Close())
	}
	return err
}

// read fills a block of the parameter's own grid with its scaled values.
func (r *propertyReader) read(b grid.Block) error {
	if !r.varies() {
		fill(b.Data, float32(r.Min))
		return nil
	}
	read := r.volume.Read
	if r.smoother != nil {
		read = r.smoother.read
	}
	if err := read(b); err != nil {
		return err
	}
	if r.Scale != 1 {
		for i, v := range b.Data {
			b.Data[i] = scaled(v, r.Scale)
		}
	}
	return nil
}

// resample fills a block of g. Rounding cannot take its values outside the parameter's range.
func (r *propertyReader) resample(g grid.Grid, b grid.Block) error {
	return r.resampleTo(target{Grid: g}, b)
}

// resampleTo is like resample, for a grid whose depths may be graded.
func (r *propertyReader) resampleTo(g target, b grid.Block) error {
	if !r.varies() {
		return r.read(b)
	}
	if g != r.target {
		r.setTarget(g)
	}
	if err := r.filter.Read(b); err != nil {
		return err
	}
	if r.onlyCopies {
		return nil
	}
	if r.reciprocal {
		invert(b.Data)
	}
	clamp(b.Data, r.Min, r.Max)
	return nil
}

// setTarget makes the filter from the parameter's own grid to g.
func (r *propertyReader) setTarget(g target) {
	axes, onlyCopies := resampling(r.Volume.Grid, g, linearAverage)
	read := r.read
	if r.reciprocal && !onlyCopies {
		read = reciprocalOf(read)
	}
	r.filter = separable.New(axes, read)
	r.target = g
	r.onlyCopies = onlyCopies
}

// reciprocalOf wraps a function that reads a volume, so that it gives 1/value.
func reciprocalOf(read func(grid.Block) error) func(grid.Block) error {
	return func(b grid.Block) error {
		if err := read(b); err != nil {
			return err
		}
		invert(b.Data)
		return nil
	}
}

func invert(values []float32) {
	for i, v := range values {
		values[i] = 1 / v
	}
}

func clamp(values []float32, least, greatest float64) {
	lo, hi := float32(least), float32(greatest)
	for i, v := range values {
		if v < lo {
			values[i] = lo
		} else if v > hi {
			values[i] = hi
		}
	}
}

func fill(values []float32, v float32) {
	for i := range values {
		values[i] = v
	}
}
