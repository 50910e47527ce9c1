package specular

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/spatial/r3"

	"rtm.example/rtm/grid"
)

// A Table is the layout of the recorded illumination, a volume that the shots add up like an image. It is
// smooth, so it is kept only at nodes: every nodeStep-th sample of the image grid on each axis, and the last.
//
// A node has several values, called channels. They lie side by side along the volume's y, so its cell
// (i, j·channels + c, k) is channel c of the node (i, j, k).
type Table struct {
	image grid.Grid
	// normals holds the unit normals of the dipping reflectors that have a channel.
	normals []r3.Vec
}

const nodeStep = 6

// These are the channels of a node.
const (
	// The first three come from rays alone, and cover each shot's whole aperture even where a window is
	// imaged. They are the illumination, its part that is recorded, and its part where the estimate is reliable.
	rayIllumination = iota
	rayRecorded
	rayReliable
	// illumination is that of the source wavefield.
	illumination
	// levelRecorded is its part that a level reflector sends into the traces, times cos²θ. The same follows for
	// each dipping reflector.
	levelRecorded
	firstDipping
)

// dipStep is the angle between the dips that have a channel, in radians. In 3D each has eight azimuths.
const dipStep = 15 * math.Pi / 180

// NewTable returns the layout for an image on that grid.
func NewTable(image grid.Grid) Table {
	t := Table{image: image}
	azimuths := map[int]int{2: 2, 3: 8}[image.Dims]
	for dip := dipStep; dip < math.Pi/2-dipStep/2; dip += dipStep {
		for k := range azimuths {
			y, x := math.Sincos(2 * math.Pi * float64(k) / float64(azimuths))
			t.normals = append(t.normals, r3.Vec{X: x * math.Sin(dip), Y: y * math.Sin(dip), Z: math.Cos(dip)})
		}
	}
	return t
}

func (t Table) channels() int { return firstDipping + len(t.normals) }

// nodes returns all the nodes.
func (t Table) nodes() (b grid.Box) {
	for a, n := range t.image.Shape {
		b.Max[a] = (n+nodeStep-2)/nodeStep + 1
	}
	return b
}

// Shape returns the size of the volume.
func (t Table) Shape() grid.Index { return t.cellsOf(t.nodes()).Max }

// cellsOf returns the cells of the volume that hold a box of nodes.
func (t Table) cellsOf(nodes grid.Box) grid.Box {
	return nodes.Slab(grid.Y, nodes.Min[grid.Y]*t.channels(), nodes.Max[grid.Y]*t.channels())
}

// nodeValues are the channels of one node, in the memory of a block of the volume.
type nodeValues struct {
	data   []float32
	stride int
}

// valuesAt returns the channels of a node that a block of the volume holds.
func (t Table) valuesAt(b grid.Block, node grid.Index) nodeValues {
	node[grid.Y] *= t.channels()
	return nodeValues{b.Data[b.Offset(node):], b.Box.Max[grid.Z] - b.Box.Min[grid.Z]}
}

func (v nodeValues) get(channel int) float64 { return float64(v.data[channel*v.stride]) }

func (v nodeValues) set(channel int, value float64) { v.data[channel*v.stride] = float32(value) }

// ratio returns one channel over another, or 0 if that is not above zero.
func (v nodeValues) ratio(part, whole int) float64 {
	if v.get(whole) <= 0 {
		return 0
	}
	return v.get(part) / v.get(whole)
}

// sample returns the index in the image of a node, along one axis.
func (t Table) sample(axis, node int) int { return min(node*nodeStep, t.image.Shape[axis]-1) }

// cell returns the index of the cell of a mesh that is nearest to a node, along one axis.
func (t Table) cell(mesh grid.Grid, axis, node int) int {
	position := float64(t.sample(axis, node)) * t.image.Spacing[axis]
	return min(int(math.Round(position/mesh.Spacing[axis])), mesh.Shape[axis]-1)
}

// nodesIn returns the nodes whose nearest cells lie in a box of a mesh.
func (t Table) nodesIn(mesh grid.Grid, cells grid.Box) grid.Box {
	for a, count := range t.nodes().Max {
		firstFrom := func(cell int) int {
			return sort.Search(count, func(node int) bool { return t.cell(mesh, a, node) >= cell })
		}
		cells = cells.Slab(a, firstFrom(cells.Min[a]), firstFrom(cells.Max[a]))
	}
	return cells.Intersect(cells) // This makes an empty box the zero box.
}

// Size returns a bound on the size of the part of the volume that a box of a mesh adds to.
func (t Table) Size(mesh grid.Grid, cells grid.Box) (n grid.Index) {
	for a, count := range t.nodes().Max {
		n[a] = min(int(float64(cells.Size()[a])*mesh.Spacing[a]/t.image.Spacing[a]/nodeStep)+2, count)
	}
	return t.cellsOf(grid.Box{Max: n}).Max
}
