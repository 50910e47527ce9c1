package earth

import (
	"math"
	"sync"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/separable"
	"rtm.example/rtm/internal/volume"
)

// A Reader gives windows of a model. It keeps the last few planes that it read,
// so concurrent calls take turns: open one for each thread that should run freely.
type Reader struct {
	model  Model
	volume *volume.Volume

	mu     sync.Mutex
	grid   grid.Grid // that filter leads to
	filter *separable.Filter
	copies bool // the filter passes velocity, not slowness
}

// Open opens the model's volume.
func (m Model) Open() (*Reader, error) {
	v, err := volume.Open(m.Volume)
	if err != nil {
		return nil, err
	}
	return &Reader{model: m, volume: v}, nil
}

// Close closes the volume.
func (r *Reader) Close() error { return r.volume.Close() }

// Velocity overwrites b with the velocity in m/s on g, which shares the model's frame and first sample.
// Outside g's box the edge values continue.
//
// With the model's own spacing the values are copied. Otherwise they are resampled in slowness, which
// keeps travel times, and stay within the model's range. A cell's value does not depend on b's box.
func (r *Reader) Velocity(g grid.Grid, b grid.Block) error {
	lo, hi := float32(r.model.Min), float32(r.model.Max)
	if lo == hi {
		for i := range b.Data {
			b.Data[i] = lo
		}
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if g != r.grid {
		r.aim(g)
	}
	if err := r.filter.Read(b); err != nil || r.copies {
		return err
	}
	for i, slowness := range b.Data {
		switch v := 1 / slowness; {
		case v < lo:
			b.Data[i] = lo
		case v > hi:
			b.Data[i] = hi
		default:
			b.Data[i] = v
		}
	}
	return nil
}

// aim makes the filter from the model's grid to g.
func (r *Reader) aim(g grid.Grid) {
	from := r.model.Volume.Grid
	r.grid, r.copies = g, true
	var axes [3]separable.Axis
	for a, n := range from.Shape {
		const drift = 1e-3 // of a cell, over the whole axis: spacings fitted to headers are not exact
		step := g.Spacing[a] / from.Spacing[a]
		if math.Abs(step-1)*float64(n-1) < drift {
			step = 1
		}
		r.copies = r.copies && step == 1
		axes[a] = func(i int) separable.Taps { return taps(clamp(i, g.Shape[a]), step, n) }
	}
	r.filter = separable.New(axes, r.read)
}

// read fills a block of the model's grid with the filter's input.
func (r *Reader) read(b grid.Block) error {
	if err := r.volume.Read(b); err != nil {
		return err
	}
	if scale := r.model.Scale; scale != 1 {
		for i, v := range b.Data {
			b.Data[i] = metresPerSecond(v, scale)
		}
	}
	if !r.copies {
		for i, v := range b.Data {
			b.Data[i] = 1 / v
		}
	}
	return nil
}

// taps samples an axis of n samples at i·step. It interpolates linearly and, when coarsening,
// averages that interpolant over the coarse cell, so a thin layer keeps its delay wherever it lies.
// No weight is negative.
func taps(i int, step float64, n int) separable.Taps {
	if step == 1 {
		return separable.Pick(clamp(i, n))
	}
	centre, half := float64(i)*step, 0.0
	weight := func(j int) float64 { return 1 - math.Abs(centre-float64(j)) }
	if step > 1 {
		half = step / 2
		weight = func(j int) float64 { return hatArea(centre+half-float64(j)) - hatArea(centre-half-float64(j)) }
	}
	return separable.Fold(int(math.Floor(centre-half)), int(math.Ceil(centre+half)), weight, func(j int) int { return clamp(j, n) })
}

// hatArea returns the integral of max(0, 1 − |t|) from 0 to u.
func hatArea(u float64) float64 {
	u = min(max(u, -1), 1)
	return u - u*math.Abs(u)/2
}

func clamp(i, n int) int { return min(max(i, 0), n-1) }
