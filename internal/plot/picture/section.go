package picture

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
)

// A section is one plane of an image, decimated to about the size at which it is drawn.
type section struct {
	cells        grid.Box // of the image
	across, down decimation
	grid         grid.Grid // of kept: x runs across and z down, whichever axes of the image those are
	kept         grid.Block
}

// newSection keeps at most about width × height samples of a box that is flat along its third axis.
func newSection(g grid.Grid, cells grid.Box, across, down, width, height int) *section {
	s := &section{cells: cells, across: decimate(across, g.Shape[across], width), down: decimate(down, g.Shape[down], height)}
	s.grid = grid.Grid{
		Dims:    2,
		Shape:   grid.Index{s.across.kept, 1, s.down.kept},
		Spacing: grid.Point{g.Spacing[across] * float64(s.across.step), 1, g.Spacing[down] * float64(s.down.step)},
	}
	s.kept = grid.NewBlock(s.grid.Box())
	return s
}

// add spreads each of b's finite values in the section over the kept samples around it.
func (s *section) add(b grid.Block) {
	for i := range b.Box.Intersect(s.cells).All() {
		v := b.At(i)
		if v == 0 || !finite(v) {
			continue
		}
		for _, x := range s.across.shares[i[s.across.axis]] {
			for _, z := range s.down.shares[i[s.down.axis]] {
				s.kept.Data[x.sample*s.down.kept+z.sample] += v * x.weight * z.weight
			}
		}
	}
}

func finite(v float32) bool { return math.Abs(float64(v)) <= math.MaxFloat32 }

// A decimation keeps every step-th sample of an axis, after a triangular filter against aliasing.
type decimation struct {
	axis, step, kept int
	shares           [][]share // for each sample of the image
}

// A share is the weight of an image sample in a kept sample.
type share struct {
	sample int
	weight float32
}

func decimate(axis, n, most int) decimation {
	step := (n + most - 1) / most
	d := decimation{axis, step, (n+step-2)/step + 1, make([][]share, n)}
	total := make([]float32, d.kept)
	for i := range d.shares {
		for _, s := range []share{{i / step, float32(step - i%step)}, {i/step + 1, float32(i % step)}} {
			if s.weight > 0 {
				d.shares[i] = append(d.shares[i], s)
				total[s.sample] += s.weight
			}
		}
	}
	for _, shares := range d.shares {
		for k, s := range shares {
			shares[k].weight /= total[s.sample]
		}
	}
	return d
}

// clipPercentile is the percentage of the lit samples that the grey scale spans.
const clipPercentile = 98

func (q *QuickLook) clip() float32 {
	var sections [][]float32
	for _, p := range q.panels {
		sections = append(sections, p.section.kept.Data)
	}
	return clip(sections...)
}

// clip returns the amplitude drawn as black, or 0 if every sample is zero.
// Samples under a thousandth of it count as unlit, and do not lower it.
func clip(sections ...[]float32) float32 {
	var lit []float32
	for _, values := range sections {
		const samples = 50_000
		stride, seen := len(values)/samples+1, 0
		for _, v := range values {
			if v == 0 || !finite(v) {
				continue
			}
			if seen%stride == 0 {
				lit = append(lit, max(v, -v))
			}
			seen++
		}
	}
	if len(lit) == 0 {
		return 0
	}
	slices.Sort(lit)
	percentile := func() float32 { return lit[(len(lit)-1)*clipPercentile/100] }
	faint, _ := slices.BinarySearch(lit, percentile()/1000)
	lit = lit[faint:]
	return percentile()
}
