package picture

import "rtm.example/rtm/grid"

// A section is one plane of an image, decimated to about the size at which it is drawn.
type section struct {
	// cells is the plane, in the indices of the image.
	cells        grid.Box
	across, down decimation
	// kept holds the decimated samples, which lie on grid. Its x runs across the page and its z down
	// it, whichever axes of the image those are.
	kept grid.Block
	grid grid.Grid
}

// newSection returns a blank section of a plane of g, which keeps at most about width × height
// samples along the axes across and down.
func newSection(g grid.Grid, plane grid.Box, across, down, width, height int) *section {
	s := &section{
		cells:  plane,
		across: newDecimation(across, g.Shape[across], width),
		down:   newDecimation(down, g.Shape[down], height),
	}
	dx := g.Spacing[across] * float64(s.across.step)
	dz := g.Spacing[down] * float64(s.down.step)
	s.grid = grid.Grid{Dims: 2, Shape: grid.Index{s.across.kept, 1, s.down.kept}, Spacing: grid.Point{dx, 1, dz}}
	s.kept = grid.NewBlock(s.grid.Box())
	return s
}

// add adds each finite value of b that lies in the section to the kept samples around it.
func (s *section) add(b grid.Block) {
	for i := range b.Box.Intersect(s.cells).All() {
		v := b.At(i)
		if v == 0 || !finite(v) {
			continue
		}
		for _, x := range s.across.taps[i[s.across.axis]] {
			for _, z := range s.down.taps[i[s.down.axis]] {
				s.kept.Data[x.sample*s.down.kept+z.sample] += v * x.weight * z.weight
			}
		}
	}
}

// A decimation keeps every step-th sample along an axis of an image, after a triangular anti-alias
// filter.
type decimation struct {
	axis, step int
	// kept is the number of samples that are left.
	kept int
	// taps lists, for each sample of the image, the one or two kept samples that it adds to.
	taps [][]tap
}

// A tap is the weight that a sample of the image has in a kept sample.
type tap struct {
	sample int
	weight float32
}

// newDecimation reduces an axis of n samples to about limit of them, or fewer.
func newDecimation(axis, n, limit int) decimation {
	step := (n + limit - 1) / limit
	d := decimation{axis: axis, step: step, kept: (n+step-2)/step + 1, taps: make([][]tap, n)}
	totals := make([]float32, d.kept)
	for i := range d.taps {
		before := tap{sample: i / step, weight: float32(step - i%step)}
		after := tap{sample: i/step + 1, weight: float32(i % step)}
		for _, t := range []tap{before, after} {
			if t.weight > 0 {
				d.taps[i] = append(d.taps[i], t)
				totals[t.sample] += t.weight
			}
		}
	}
	for _, taps := range d.taps {
		for k, t := range taps {
			taps[k].weight /= totals[t.sample]
		}
	}
	return d
}
