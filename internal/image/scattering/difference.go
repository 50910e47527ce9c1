package scattering

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// A derivative is a finite-difference first derivative along one axis of a block.
type derivative struct {
	weights [kernel.MaxRadius]float32
	// stride is the distance in memory between neighbours along the axis.
	stride int
	// stagger is 0 for the derivative at a cell, and 1 for the derivative half a cell beyond it.
	stagger int
}

// apply sets row to the derivative of c, along the row of c that begins at the offset start.
func (d *derivative) apply(row []float32, c grid.Block, start int) {
	clear(row)
	for k := 1; k <= radius; k++ {
		before := c.Data[start+(d.stagger-k)*d.stride:][:len(row)]
		after := c.Data[start+k*d.stride:][:len(row)]
		w := d.weights[k-1]
		for z := range row {
			row[z] += w * (after[z] - before[z])
		}
	}
}

// addHalfTranspose adds to out half the transpose of the derivative, applied to one row of a flux.
// Summed over the axes, that is −½ times the divergence of the flux.
func (d *derivative) addHalfTranspose(out grid.Block, flux []float32, start int) {
	for k := 1; k <= radius; k++ {
		before := out.Data[start+(d.stagger-k)*d.stride:][:len(flux)]
		after := out.Data[start+k*d.stride:][:len(flux)]
		w := d.weights[k-1] / 2
		for z, f := range flux {
			before[z] -= w * f
			after[z] += w * f
		}
	}
}
