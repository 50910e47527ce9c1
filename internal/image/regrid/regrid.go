// Package regrid interpolates what a shot has summed on its mesh to the uniform grid of the image.
//
// Each block of a mesh samples the product of two wavefields as well as the image grid does where the model is slowest.
// So nothing is aliased, and a windowed sinc finds the values between the cells. Along z it runs over the rows of all the
// blocks, in which the depth is a smooth function of the row.
package regrid

import (
	"math"

	"gonum.org/v1/gonum/blas/blas32"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/wave/physics"
)

// A Kernel is the half-width of an interpolator, in cells of the mesh.
type Kernel int

const (
	// Linear suits what is smooth and must stay positive, such as the illumination.
	Linear Kernel = 1
	// Sinc suits images. It is long, because the backscatter filter strengthens whatever ripple it leaves.
	Sinc Kernel = 8
)

// sincWindow is the β of the sinc's Kaiser window.
const sincWindow = 8

// A Regridding interpolates from the cells of a mesh that lie under an aperture. It continues the values beyond those
// by point reflection, which keeps the value and the slope.
type Regridding struct {
	layout *physics.Layout
	// aperture holds each block's indices that enclose the aperture. Along z they run on through the other blocks.
	aperture []grid.Box
	kernel   Kernel
}

// New returns the regridding for an aperture, which is a box of the layout's grid.
func New(l *physics.Layout, aperture grid.Box, k Kernel) Regridding {
	r := Regridding{layout: l, kernel: k}
	for i := range l.Blocks {
		r.aperture = append(r.aperture, l.Blocks[i].Around(l.Grid, aperture))
	}
	return r
}

// locate returns the index of a block, with its fraction, at which a sample of the image lies along an axis.
func (r Regridding) locate(block, axis, sample int) float64 {
	const rounding = 1e-6
	index, _ := r.layout.Blocks[block].Locate(axis, float64(sample)*r.layout.Grid.Spacing[axis])
	if whole := math.Round(index); math.Abs(index-whole) < rounding {
		return whole
	}
	return index
}

// radius returns how many cells of a block the taps along an axis reach. It is 0 where those are the image's cells.
func (r Regridding) radius(block, axis int) int {
	b := &r.layout.Blocks[block]
	if b.Grid.Spacing[axis] == r.layout.Grid.Spacing[axis] && (axis != grid.Z || b.Depths.IsUniform()) {
		return 0
	}
	return int(r.kernel)
}

// Needed returns the cells of a block from which some cells of the image are interpolated.
func (r Regridding) Needed(block int, image grid.Box) (cells grid.Box) {
	if image.Empty() {
		return cells
	}
	for a := range image.Min {
		first, last := math.Floor(r.locate(block, a, image.Min[a])), math.Floor(r.locate(block, a, image.Max[a]-1))
		radius := r.radius(block, a)
		cells = cells.Slab(a, int(first)-max(radius-1, 0), int(last)+radius+1)
	}
	return cells.Intersect(r.aperture[block]).Intersect(r.layout.Blocks[block].Stepped)
}

// Reached returns the cells of the image that some cells of a block contribute to.
func (r Regridding) Reached(block int, cells grid.Box) grid.Box {
	if cells.Empty() {
		return cells
	}
	reach := grid.Index{r.radius(block, grid.X), r.radius(block, grid.Y), r.radius(block, grid.Z)}
	return r.layout.Blocks[block].Enclosing(r.layout.Grid, cells.Grow(reach))
}

// Taps returns those of a block's indices for one sample of the image along an axis.
func (r Regridding) Taps(block, axis, sample int) separable.Taps {
	lo, hi := r.aperture[block].Min[axis], r.aperture[block].Max[axis]-1
	index := min(max(r.locate(block, axis, sample), float64(lo)), float64(hi))
	before, radius := int(math.Floor(index)), int(r.kernel)
	if index == float64(before) {
		return separable.Copy(before)
	}
	first := before - radius + 1
	weights := []float64{float64(before+1) - index, index - float64(before)}
	if r.kernel != Linear {
		weights = signal.KaiserSinc(index-float64(first), radius, sincWindow)
	}

	t := separable.Taps{First: max(first, lo)}
	t.Weights = make([]float32, min(before+radius, hi)-t.First+1)
	inside := func(i int) int { return min(max(i, t.First), t.End()-1) }
	for k, w := range weights {
		// The value at edge + d is 2·f(edge) − f(edge − d).
		edge := inside(first + k)
		t.Weights[edge-t.First] += float32(2 * w)
		t.Weights[inside(2*edge-first-k)-t.First] -= float32(w)
	}
	return t
}

// Axes returns the filters from a block to the image grid.
func (r Regridding) Axes(block int) (axes [3]separable.Axis) {
	for a := range axes {
		axes[a] = func(sample int) separable.Taps { return r.Taps(block, a, sample) }
	}
	return axes
}

// A Reader interpolates the values of all the blocks. It is quickest for slabs of ascending x.
type Reader struct {
	filters []*separable.Filter
	// depths holds the rows of the image that each filter contributes to.
	depths []grid.Box
	term   separable.Buffer
}

// NewReader returns a reader of each block's values, through the filters that axes gives for that block. The cells
// that the values lack count as zero.
func (r Regridding) NewReader(values []grid.Block, axes func(block int) [3]separable.Axis) *Reader {
	reader := &Reader{}
	for block, held := range values {
		if held.Box.Empty() {
			continue
		}
		filters := axes(block)
		for a, filter := range filters {
			filters[a] = func(i int) separable.Taps { return within(filter(i), held.Box.Min[a], held.Box.Max[a]) }
		}
		reader.filters = append(reader.filters, separable.New(filters, func(b grid.Block) error {
			b.Copy(held)
			return nil
		}))
		reader.depths = append(reader.depths, r.Reached(block, held.Box))
	}
	return reader
}

// within returns the taps that read the samples from lo up to hi, and leaves out the others.
func within(t separable.Taps, lo, hi int) separable.Taps {
	first, end := max(t.First, lo), min(t.End(), hi)
	if first >= end {
		return separable.Taps{First: min(first, hi-1), Weights: []float32{0}}
	}
	return separable.Taps{First: first, Weights: t.Weights[first-t.First : end-t.First]}
}

// Read overwrites b with the interpolated values.
func (r *Reader) Read(b grid.Block) {
	clear(b.Data)
	for i, filter := range r.filters {
		box := b.Box.Intersect(b.Box.Slab(grid.Z, r.depths[i].Min[grid.Z], r.depths[i].Max[grid.Z]))
		term, n := r.term.Block(box), box.Size()[grid.Z]
		_ = filter.Read(term) // Its source never fails.
		for top := range box.Rows() {
			blas32.Implementation().Saxpy(n, 1, term.Row(top, n), 1, b.Row(top, n), 1)
		}
	}
}
