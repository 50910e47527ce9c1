package specular

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/dsp/separable"
)

// This file measures the dip of the stacked image around each node.

// A tensor is a structure tensor: the sum of ∇I·∇Iᵀ over some cells of an image I.
type tensor struct{ xx, yy, zz, xy, xz, yz float64 }

func (j *tensor) add(other *tensor) {
	j.xx, j.yy, j.zz = j.xx+other.xx, j.yy+other.yy, j.zz+other.zz
	j.xy, j.xz, j.yz = j.xy+other.xy, j.xz+other.xz, j.yz+other.yz
}

// normalise scales the gradients' whole energy to 1, unless it is zero.
func (j *tensor) normalise() {
	trace := j.xx + j.yy + j.zz + math.SmallestNonzeroFloat64
	*j = tensor{j.xx / trace, j.yy / trace, j.zz / trace, j.xy / trace, j.xz / trace, j.yz / trace}
}

// energyAlong returns the energy of the gradients' components along a unit vector.
func (j *tensor) energyAlong(n r3.Vec) float64 {
	return n.X*n.X*j.xx + n.Y*n.Y*j.yy + n.Z*n.Z*j.zz + 2*(n.X*n.Y*j.xy+n.X*n.Z*j.xz+n.Y*n.Z*j.yz)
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
	y, z := node[grid.Y], node[grid.Z]
	for i := range f.layers {
		tensors, lo, hi := f.layers[i].tensors, &f.layers[i].intervals.Min, &f.layers[i].intervals.Max
		for j := max(y-1, lo[grid.Y]); j < min(y+1, hi[grid.Y]); j++ {
			for k := max(z-1, lo[grid.Z]); k < min(z+1, hi[grid.Z]); k++ {
				sum.add(&tensors[(j-lo[grid.Y])*(hi[grid.Z]-lo[grid.Z])+k-lo[grid.Z]])
			}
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
	perMetre := r3.Vec{X: 1 / spacing[grid.X], Y: 1 / spacing[grid.Y], Z: 1 / spacing[grid.Z]}
	var above r3.Vec // This holds the differences along x and y, and the sum, of the four samples above.
	for z := range columns[0][0] {
		a, b := float64(columns[0][0][z]), float64(columns[0][1][z])
		c, d := float64(columns[1][0][z]), float64(columns[1][1][z])
		here := r3.Vec{X: c + d - a - b, Y: b + d - a - c, Z: a + b + c + d}
		if z > 0 {
			gx, gy, gz := (here.X+above.X)*perMetre.X, (here.Y+above.Y)*perMetre.Y, (here.Z-above.Z)*perMetre.Z
			j := &tensors[(z-1)/nodeStep]
			j.xx, j.yy, j.zz = j.xx+gx*gx, j.yy+gy*gy, j.zz+gz*gz
			j.xy, j.xz, j.yz = j.xy+gx*gy, j.xz+gx*gz, j.yz+gy*gz
		}
		above = here
	}
}
