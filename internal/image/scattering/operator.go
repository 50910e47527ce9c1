package scattering

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/physics"
)

// An operator accumulates −½ ∇·(bA∇C) in out, one row of the flux bA∇C at a time.
type operator struct {
	dims int
	// centred and staggered are the first derivatives along each axis.
	centred, staggered [3]derivative
	// c, out and density cover the same box. The last stays empty if the density is constant.
	c, out, density grid.Block
	// interior holds the cells at which the flux can be computed.
	interior grid.Box
	// stiffness holds b(1+2ε) on the present x plane of the medium, and stiffnessBefore on the plane before.
	stiffness, stiffnessBefore []float32
	// flux and alongAxis are scratch rows.
	flux, alongAxis []float32
}

func newOperator(g grid.Grid, c grid.Block) *operator {
	n := c.Box.Size()
	o := &operator{
		dims:      g.Dims,
		c:         c,
		out:       grid.NewBlock(c.Box),
		interior:  c.Box.Grow(onEachAxis(g.Dims, -radius)),
		flux:      make([]float32, n[grid.Z]-2*radius),
		alongAxis: make([]float32, n[grid.Z]-2*radius),
	}
	stencil := kernel.NewStencil(g.Dims, 2*radius, g.Spacing)
	for a, stride := range [3]int{n[grid.Y] * n[grid.Z], n[grid.Z], 1} {
		o.centred[a] = derivative{weights: stencil.First[a], stride: stride}
		o.staggered[a] = derivative{weights: staggeredWeights(g.Spacing[a]), stride: stride, stagger: 1}
	}
	return o
}

// addSlab adds the terms of the next slab of the interior. The medium covers it, and one more cell on each
// side along y and z.
func (o *operator) addSlab(slab grid.Box, medium *physics.Properties) {
	if medium.Density != nil {
		if o.density.Data == nil {
			o.density = grid.NewBlock(o.c.Box)
		}
		o.density.Copy(grid.Block{Box: medium.Box, Data: medium.Density})
	}
	cells, planeCells := grid.Block{Box: medium.Box}, medium.Box.Slab(grid.X, 0, 1).Cells()
	for x := slab.Min[grid.X]; x < slab.Max[grid.X]; x++ {
		first := (x - slab.Min[grid.X]) * planeCells
		o.advanceStiffness(medium, first, first+planeCells)
		for top := range slab.Slab(grid.X, x, x+1).Rows() {
			start, cell := o.c.Offset(top), cells.Offset(top)
			here := o.stiffness[cell-first:]
			if x > o.interior.Min[grid.X] {
				o.addIsotropicTerm(grid.X, start-o.staggered[grid.X].stride, o.stiffnessBefore[cell-first:], here)
			}
			if o.dims == 3 {
				o.addIsotropicTerm(grid.Y, start, here, here[medium.Box.Size()[grid.Z]:])
			}
			o.addIsotropicTerm(grid.Z, start, here, here[1:])
			if medium.Epsilon != nil {
				o.addAxialTerm(start, medium, cell)
			}
		}
	}
}

// advanceStiffness moves on to the x plane that a range of the medium's cells makes.
func (o *operator) advanceStiffness(medium *physics.Properties, from, to int) {
	stiffness := o.stiffnessBefore[:0]
	for i := from; i < to; i++ {
		value := float32(1)
		if medium.Epsilon != nil {
			value += 2 * medium.Epsilon[i]
		}
		if medium.Density != nil {
			value /= medium.Density[i]
		}
		stiffness = append(stiffness, value)
	}
	o.stiffnessBefore, o.stiffness = o.stiffness, stiffness
}

// addIsotropicTerm adds the part whose flux is one component of b(1+2ε)∇C. That lies half a cell beyond the row
// which begins at the offset start, between the stiffnesses here and there.
func (o *operator) addIsotropicTerm(axis, start int, here, there []float32) {
	flux := o.flux
	o.staggered[axis].apply(flux, o.c, start)
	here, there = here[:len(flux)], there[:len(flux)]
	for z := range flux {
		flux[z] *= (here[z] + there[z]) / 2
	}
	o.staggered[axis].addHalfTranspose(o.out, flux, start)
}

// addAxialTerm adds the part whose flux is −2εb n (n·∇C), for the row that begins at the offset start, and at
// that cell of the medium.
func (o *operator) addAxialTerm(start int, medium *physics.Properties, cell int) {
	flux, alongAxis := o.flux, o.alongAxis[:len(o.flux)]
	row := func(property []float32) []float32 { return property[cell:][:len(flux)] }
	clear(alongAxis)
	for _, a := range grid.Axes(o.dims) {
		o.centred[a].apply(flux, o.c, start)
		for z, n := range row(medium.Axis[a]) {
			alongAxis[z] += n * flux[z]
		}
	}
	for z, epsilon := range row(medium.Epsilon) {
		alongAxis[z] *= -2 * epsilon
	}
	if medium.Density != nil {
		for z, rho := range row(medium.Density) {
			alongAxis[z] /= rho
		}
	}
	for _, a := range grid.Axes(o.dims) {
		for z, n := range row(medium.Axis[a]) {
			flux[z] = n * alongAxis[z]
		}
		o.centred[a].addHalfTranspose(o.out, flux, start)
	}
}
