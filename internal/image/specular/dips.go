package specular

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/dsp/separable"
)

// This file measures the dip of the stacked image around each node.

// A tensor is a structure tensor: the sum of ∇I·∇Iᵀ over some cells of an image I.
type tensor [3]grid.Point

// alignment returns the fraction of the gradients' energy that lies along a unit vector.
func (j *tensor) alignment(n grid.Point) float64 {
	along := 0.0
	for a := range n {
		along += n[a] * j[a].Dot(n)
	}
	return along / (j[0][0] + j[1][1] + j[2][2] + math.SmallestNonzeroFloat64)
}

func (j *tensor) add(other *tensor) {
	for a := range j {
		for b := range j[a] {
			j[a][b] += other[a][b]
		}
	}
}

// A dipFinder gives the tensor of the cells between each node and its neighbours. It is quickest when it is
// asked for one x after another.
type dipFinder struct {
	table Table
	image imaging.Source
	// layers holds the latest two layers of intervals, at the parity of their x.
	layers [2]intervalLayer
	buffer separable.Buffer
}

// An intervalLayer holds a tensor for each of some intervals with one x. The interval (i, j, k) is the cells from
// the node with that index to the next on each axis.
type intervalLayer struct {
	intervals grid.Box
	tensors   []tensor
}

// load makes tensorAt ready for a box of nodes with one x.
func (f *dipFinder) load(nodes grid.Box) error {
	for x := nodes.Min[grid.X] - 1; x <= nodes.Min[grid.X]; x++ {
		intervals := nodes.Grow(grid.Index{0, 1, 1}).Slab(grid.X, x, x+1).Intersect(f.table.nodes())
		if layer := &f.layers[x&1]; layer.intervals != intervals {
			layer.intervals = intervals
			if err := f.measure(layer); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *dipFinder) tensorAt(node grid.Index) (sum tensor) {
	around := grid.Box{Min: node, Max: node}.Grow(grid.Index{1, 1, 1})
	for _, layer := range f.layers {
		for interval := range around.Intersect(layer.intervals).All() {
			sum.add(&layer.tensors[grid.Block{Box: layer.intervals}.Offset(interval)])
		}
	}
	return sum
}

// measure takes the gradient in the middle of each cube of neighbouring cells, in every other column.
func (f *dipFinder) measure(layer *intervalLayer) error {
	layer.tensors = make([]tensor, layer.intervals.Cells())
	if layer.intervals.Empty() {
		return nil
	}
	g := f.table.image
	var cells grid.Box
	for a := range g.Shape {
		cells = cells.Slab(a, f.table.sample(a, layer.intervals.Min[a]), f.table.sample(a, layer.intervals.Max[a])+1)
	}
	image := f.buffer.Block(cells)
	if err := f.image(image); err != nil {
		return err
	}
	n, across := cells.Size()[grid.Z], g.Dims-2 // In 2D a cube is flat along y.
	for x := cells.Min[grid.X]; x+1 < cells.Max[grid.X]; x += 2 {
		for y := cells.Min[grid.Y]; y+across < cells.Max[grid.Y]; y += 2 {
			top := grid.Index{x, y, cells.Min[grid.Z]}
			row := func(dx, dy int) []float32 { return image.Row(grid.Index{x + dx, y + dy, top[grid.Z]}, n) }
			first := grid.Index{layer.intervals.Min[grid.X], min(y/nodeStep, layer.intervals.Max[grid.Y]-1), layer.intervals.Min[grid.Z]}
			addGradients(layer.tensors[grid.Block{Box: layer.intervals}.Offset(first):], g.Spacing,
				[2][2][]float32{{row(0, 0), row(0, across)}, {row(1, 0), row(1, across)}})
		}
	}
	return nil
}

// addGradients adds the gradients between four neighbouring columns, indexed by x and y, to the tensors of their
// intervals of depth.
func addGradients(tensors []tensor, spacing grid.Point, columns [2][2][]float32) {
	var above grid.Point // This holds the differences along x and y, and the sum, of the four samples above.
	for z := range columns[0][0] {
		a, b := float64(columns[0][0][z]), float64(columns[0][1][z])
		c, d := float64(columns[1][0][z]), float64(columns[1][1][z])
		here := grid.Point{c + d - a - b, b + d - a - c, a + b + c + d}
		if z > 0 {
			gradient := grid.Point{
				(here[grid.X] + above[grid.X]) / spacing[grid.X],
				(here[grid.Y] + above[grid.Y]) / spacing[grid.Y],
				(here[grid.Z] - above[grid.Z]) / spacing[grid.Z],
			}
			j := &tensors[(z-1)/nodeStep]
			for a, v := range gradient {
				j[a] = grid.Point{j[a][0] + v*gradient[0], j[a][1] + v*gradient[1], j[a][2] + v*gradient[2]}
			}
		}
		above = here
	}
}
