package scattering

import (
	"gonum.org/v1/gonum/blas/blas32"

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

// staggeredWeights returns the Taylor weights of the derivative half a cell forward, for a spacing in metres.
func staggeredWeights(h float64) (w [kernel.MaxRadius]float32) {
	for k, weight := range [radius]float64{1225. / 1024, -245. / 3072, 49. / 5120, -5. / 7168} {
		w[k] = float32(weight / h)
	}
	return w
}

// apply sets row to the derivative of c, along the row of c that begins at the offset start.
func (d *derivative) apply(row []float32, c grid.Block, start int) {
	pair := func(k int) (before, after []float32) {
		return c.Data[start+(d.stagger-k)*d.stride:][:len(row)], c.Data[start+k*d.stride:][:len(row)]
	}
	before1, after1 := pair(1)
	before2, after2 := pair(2)
	before3, after3 := pair(3)
	before4, after4 := pair(radius)
	w1, w2, w3, w4 := d.weights[0], d.weights[1], d.weights[2], d.weights[3]
	for z := range row {
		row[z] = w1*(after1[z]-before1[z]) + w2*(after2[z]-before2[z]) +
			w3*(after3[z]-before3[z]) + w4*(after4[z]-before4[z])
	}
}

// addHalfTranspose adds to out half the transpose of the derivative, applied to one row of a flux.
// Summed over the axes, that is −½ times the divergence of the flux.
func (d *derivative) addHalfTranspose(out grid.Block, flux []float32, start int) {
	for k := 1; k <= radius; k++ {
		w := d.weights[k-1] / 2
		blas32.Implementation().Saxpy(len(flux), -w, flux, 1, out.Data[start+(d.stagger-k)*d.stride:], 1)
		blas32.Implementation().Saxpy(len(flux), w, flux, 1, out.Data[start+k*d.stride:], 1)
	}
}
