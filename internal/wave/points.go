package wave

import (
	"cmp"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/wave/physics"
)

// A spot is a point spread over the cells around it.
type spot struct {
	box     grid.Box
	weights [3]signal.Taps // from the box's first cell
}

func locate(c physics.Scheme, p grid.Point) spot {
	g := c.Grid
	s := spot{box: device.Row(1), weights: [3]signal.Taps{grid.Y: {1}}}
	for _, a := range grid.Axes(g.Dims) {
		first, w := signal.Sinc(p[a] / g.Spacing[a])
		s.box, s.weights[a] = s.box.Slab(a, first, first+kernel.Taps), w
		if on := slices.Index(w[:], 1); on >= 0 && w[0] == 0 {
			s.box, s.weights[a] = s.box.Slab(a, first+on, first+on+1), signal.Taps{1}
		}
	}
	if top := s.box.Min[grid.Z]; c.FreeSurface && top <= 0 {
		// The point's mirror image, of opposite sign, stands in for its weights above the surface.
		var folded signal.Taps
		for k, w := range s.weights[grid.Z] {
			if z := top + k; z > 0 {
				folded[z-1] += w
			} else if z < 0 {
				folded[-z-1] -= w
			}
		}
		s.box, s.weights[grid.Z] = s.box.Slab(grid.Z, 1, max(s.box.Max[grid.Z], 1-top)), folded
	}
	return s
}

// Reach returns the cells that points between low and high may touch.
func Reach(g grid.Grid, low, high grid.Point) grid.Box {
	b := device.Row(1)
	for _, a := range grid.Axes(g.Dims) {
		first, _ := signal.Sinc(low[a] / g.Spacing[a])
		last, _ := signal.Sinc(high[a] / g.Spacing[a])
		b = b.Slab(a, first, last+kernel.Taps)
	}
	return b
}

// touching returns the spots of the points that touch b, and those points' numbers.
func touching(c physics.Scheme, points []grid.Point, b grid.Box) (spots []spot, numbers []int) {
	for i, p := range points {
		if s := locate(c, p); !s.box.Intersect(b).Empty() {
			spots, numbers = append(spots, s), append(numbers, i)
		}
	}
	return spots, numbers
}

func integer(n int) float32 { return math.Float32frombits(uint32(int32(n))) }

// depthTable returns kernel.Inject's vertical weights, times scale.
func depthTable(spots []spot, scale float64) []float32 {
	table := make([]float32, (2*len(spots)+1)*kernel.Taps)
	for i, s := range spots {
		for k, w := range s.weights[grid.Z] {
			table[(2*i+1)*kernel.Taps+k] = float32(float64(w) * scale)
		}
	}
	return table
}

// stripTables returns kernel.Inject's tables for the cells of the spots that lie in b.
// Each cell adds up its points in their order, whatever the box.
func stripTables(spots []spot, b grid.Box) (firsts, strips, entries []float32) {
	planes := make([][]int32, max(b.Size()[grid.X], 0))
	for i, s := range spots {
		in := s.box.Intersect(b)
		for x := in.Min[grid.X]; x < in.Max[grid.X]; x++ {
			planes[x-b.Min[grid.X]] = append(planes[x-b.Min[grid.X]], int32(i))
		}
	}
	rows := make([][]int32, max(b.Size()[grid.Y], 0))
	for i, plane := range planes {
		for _, point := range plane {
			in := spots[point].box.Intersect(b)
			for y := in.Min[grid.Y]; y < in.Max[grid.Y]; y++ {
				rows[y-b.Min[grid.Y]] = append(rows[y-b.Min[grid.Y]], point)
			}
		}
		for j, row := range rows {
			at := grid.Index{b.Min[grid.X] + i, b.Min[grid.Y] + j, b.Min[grid.Z]}
			firsts = append(firsts, integer(len(strips)/kernel.StripWords))
			strips, entries = rowTables(strips, entries, spots, row, at, b.Max[grid.Z])
			rows[j] = row[:0]
		}
	}
	return append(firsts, integer(len(strips)/kernel.StripWords)), append(strips, 0, integer(len(entries)/2)), entries
}

// rowTables covers with strips what the points touch of the row from the cell at down to end.
func rowTables(strips, entries []float32, spots []spot, points []int32, at grid.Index, end int) ([]float32, []float32) {
	top := func(point int32) int { return spots[point].box.Min[grid.Z] }
	for len(points) > 0 && at[grid.Z] < end {
		z := max(at[grid.Z], top(slices.MinFunc(points, func(a, b int32) int { return cmp.Compare(top(a), top(b)) })))
		at[grid.Z] = min(z+kernel.Taps, end)
		strips = append(strips, integer(z), integer(len(entries)/2))
		for _, point := range points {
			if s := &spots[point]; top(point) < at[grid.Z] {
				w := s.weights[grid.X][at[grid.X]-s.box.Min[grid.X]] * s.weights[grid.Y][at[grid.Y]-s.box.Min[grid.Y]]
				entries = append(entries, integer((2*int(point)+1)*kernel.Taps+z-top(point)), w)
			}
		}
		points = slices.DeleteFunc(points, func(point int32) bool { return spots[point].box.Max[grid.Z] <= at[grid.Z] })
	}
	return strips, entries
}

// Cells returns the cells that each of the points touches.
func Cells(c physics.Scheme, points ...grid.Point) (boxes []grid.Box) {
	for _, p := range points {
		boxes = append(boxes, Reach(c.Grid, p, p))
	}
	return boxes
}

// probeTable returns kernel.Sample's table for the cells of the spots that lie in b.
func probeTable(spots []spot, b grid.Box) []float32 {
	table := make([]float32, len(spots)*kernel.ProbeWords)
	for i, s := range spots {
		probe, in := table[i*kernel.ProbeWords:], s.box.Intersect(b)
		for a := range in.Min {
			probe[a], probe[3+a] = integer(in.Min[a]), integer(in.Size()[a])
			copy(probe[6+a*kernel.Taps:], s.weights[a][in.Min[a]-s.box.Min[a]:])
		}
	}
	return table
}

// PointWords returns an upper bound on the device memory of an emitter or a
// recorder of that many points, each with that many samples.
func (p Part) PointWords(points, samples int) int {
	const tables = 8
	rows := points * kernel.Taps
	if p.System.Grid.Dims == 3 {
		rows *= kernel.Taps
	}
	columns := p.Own.Slab(grid.Z, 0, 1).Cells()
	strips := min(2*rows, 2*columns+rows/kernel.Taps)
	if points == 1 {
		columns = rows
	}
	perPoint := max(2*kernel.Taps, kernel.ProbeWords) + samples + 1
	return (points+min(points, lane))*perPoint + 3*rows + columns + strips*kernel.StripWords + tables*device.Footprint(1)
}
