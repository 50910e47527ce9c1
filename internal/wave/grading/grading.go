// Package grading designs the mesh of a shot: the fewest cells, and the longest time step, with which its waves keep
// their accuracy.
//
// A cell may be as large as the shortest wavelength at its depth allows. The rows follow that smoothly (rows.go). Along
// x and y the cells can change only from block to block, and each seam has its cost, so the design tries where seams
// pay. The finite differences are fitted to the wavelet (weights.go).
package grading

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/mesh"
	"rtm.example/rtm/internal/wave/physics"
)

// Rules are what all the meshes of a run keep to.
type Rules struct {
	// Horizontal and Vertical are the largest size of a cell over the slowest speed in it, in seconds.
	Horizontal, Vertical float64
	Weights              [3]kernel.Weights
	// SpeedAbove is a speed in m/s that the medium may have above the model, beyond that of its top.
	SpeedAbove float64
	// LongestStep limits the time step, in seconds.
	LongestStep float64
}

const (
	// sameSpacing is the factor up to which the top of a mesh keeps the spacing of the scheme's grid. The image
	// then needs no interpolation there.
	sameSpacing = 1.05
	// A block's cells are between leastRatio and greatestRatio times as wide as those above.
	leastRatio, greatestRatio = 1.1, 2.5
	mostBlocks                = 6
	// rowsAboveSeam is how many rows above a block must already allow its spacing. The waves of slower rock above
	// have died away by then, if they are too short for it.
	rowsAboveSeam = 4
	// leastGain is the factor by which one more block must lower the work.
	leastGain = 1.03
	// shareOfBound is the time step over the stability bound.
	shareOfBound = 0.98
)

// A designer compares the meshes that share one depth axis.
type designer struct {
	Rules
	scheme  physics.Scheme
	cells   grid.Box
	profile Profile
	// base is the mesh of one block, and bottomRow the first row below the model.
	base      mesh.Mesh
	bottomRow int
	bound     *physics.MeshBound
}

// Design returns the scheme with the mesh and the time step that take the least work, for some cells of its grid under
// which the model has that profile. It also returns the stability bound on that mesh, in seconds.
func (r Rules) Design(c physics.Scheme, cells grid.Box, profile Profile) (designed physics.Scheme, bound float64) {
	d := designer{Rules: r, scheme: c, cells: cells, profile: profile, base: mesh.Mesh{Weights: r.Weights}}
	top := mesh.Block{Spacing: [2]float64{grid.Y: 1}}
	for _, a := range c.HorizontalAxes() {
		top.Spacing[a] = d.topSpacing(a, r.Horizontal)
	}
	heights := profile.heights(d.topSpacing(grid.Z, r.Vertical), r.Vertical, c.Grid.Extent()[grid.Z])
	d.bottomRow = len(heights)
	for len(heights) > 1 && heights[len(heights)-1] == heights[len(heights)-2] {
		heights = heights[:len(heights)-1]
	}
	d.base.Blocks, d.base.Depths = []mesh.Block{top}, mesh.NewDepths(heights)
	d.base.Limits = profile.limits(d.base.Depths, d.bottomRow)
	d.base.Limits[0].VP = max(d.base.Limits[0].VP, r.SpeedAbove)
	d.bound = c.NewMeshBound(&d.base)
	if profile.DeepestStation > 0 {
		d.LongestStep = min(d.LongestStep, d.stepAtStations())
	}

	designed, _ = d.schemeWith(d.chooseSeams())
	return designed, d.bound.StableStep(designed.Mesh.Blocks)
}

// stepAtStations returns the longest step for the cells that the traces are injected into. Nearer to their limit, these
// would resonate at the scale of the grid with what little the traces hold above the band, and put noise in the image.
func (d *designer) stepAtStations() float64 {
	const shareOfLimit = 0.85
	c, top := d.scheme, d.base.Blocks[0].Spacing
	c.Grid.Spacing = grid.Point{top[grid.X], top[grid.Y], d.base.Depths.Height(0)}
	_, velocity := d.profile.VP(0, d.profile.DeepestStation)
	_, epsilon := d.profile.Epsilon(0, d.profile.DeepestStation)
	c.Fastest = velocity * math.Sqrt(1+2*max(epsilon, 0))
	return shareOfLimit * c.StableStep()
}

// topSpacing returns the spacing of the top cells along an axis, which may be perSpeed times the slowest speed.
func (d *designer) topSpacing(axis int, perSpeed float64) float64 {
	allowed, ofGrid := perSpeed*d.profile.slowestBelow(0), d.scheme.Grid.Spacing[axis]
	if allowed < sameSpacing*ofGrid {
		return ofGrid
	}
	return allowed
}

// chooseSeams returns the seams that take the least work, as schemeWith counts them. It tries each number of them,
// because two more seams may pay where one does not: the block with the shortest stable step sets that of all.
func (d *designer) chooseSeams() (chosen []int) {
	var fewer []int
	leastWork, penalty := d.work(nil), 1.0
	for range mostBlocks - 1 {
		seams, work := d.withOneMoreSeam(fewer)
		if seams == nil {
			break
		}
		fewer, penalty = seams, penalty*leastGain
		if work*penalty < leastWork {
			chosen, leastWork = seams, work*penalty
		}
	}
	return chosen
}

// withOneMoreSeam adds the best seam to some others, and then lets all of them move. It returns nil if none is allowed.
func (d *designer) withOneMoreSeam(others []int) (best []int, leastWork float64) {
	leastWork = math.Inf(1)
	try := func(candidate []int) (better bool) {
		work := d.work(candidate)
		if better = work > 0 && work < leastWork; better {
			best, leastWork = candidate, work
		}
		return better
	}
	for seam := 1; seam <= d.bottomRow/kernel.Block+mostBlocks; seam++ {
		i, _ := slices.BinarySearch(others, seam)
		try(slices.Insert(slices.Clone(others), i, seam))
	}
	for moved := true; moved; {
		moved = false
		for first := range best {
			for last := first; last < len(best); last++ {
				for _, by := range [...]int{-1, +1} {
					candidate := slices.Clone(best)
					for i := first; i <= last; i++ {
						candidate[i] += by
					}
					moved = try(candidate) || moved
				}
			}
		}
	}
	return best, leastWork
}

// work returns the work of a second of propagation with those seams, or 0 if they are not allowed.
func (d *designer) work(seams []int) float64 {
	c, allowed := d.schemeWith(seams)
	if !allowed {
		return 0
	}
	return WorkPerSecond(c, d.cells)
}

// WorkPerSecond returns the work of propagating for one second over some cells of a scheme's grid.
func WorkPerSecond(c physics.Scheme, cells grid.Box) float64 {
	layout := c.LayOut(cells)
	return layout.Work() / c.Step
}

// schemeWith returns the scheme with some seams, and reports whether they are allowed. A seam is given as the number
// of whole vectors that the blocks above it compute from row 0 down, ghost rows included.
func (d *designer) schemeWith(seams []int) (c physics.Scheme, allowed bool) {
	c, m := d.scheme, d.base
	m.Blocks = slices.Clone(m.Blocks)
	ghostRows := c.Reach()
	for i, vectors := range seams {
		above := m.Blocks[i]
		block := mesh.Block{FirstRow: vectors*kernel.Block - (i+1)*ghostRows, Spacing: above.Spacing}
		// The rows that the seams above and below a block take part in must not meet, nor reach the CPML.
		if block.FirstRow < above.FirstRow+max(kernel.Block, 2*ghostRows) || block.FirstRow+kernel.Block+ghostRows > d.bottomRow {
			return c, false
		}
		widest := d.Horizontal * d.profile.slowestBelow(m.Depths.Depth(block.FirstRow-rowsAboveSeam))
		for _, a := range c.HorizontalAxes() {
			if widest < leastRatio*above.Spacing[a] {
				return c, false
			}
			block.Spacing[a] = min(widest, greatestRatio*above.Spacing[a])
		}
		m.Blocks = append(m.Blocks, block)
	}
	c.Mesh, c.Step = &m, min(shareOfBound*d.bound.StableStep(m.Blocks), d.LongestStep)
	return c, true
}
