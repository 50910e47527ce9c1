package scattering

import "rtm.example/rtm/internal/device/kernel"

// difference sets d to the first difference of c along an axis, in the row from word at:
// centred on it if shift is 0, and half a cell beyond it if 1.
func (o *operator) difference(d []float32, at, axis int, weights [kernel.MaxRadius]float32, shift int) {
	clear(d)
	for k := 1; k <= radius; k++ {
		before, after := o.c.Data[at+(shift-k)*o.stride[axis]:][:len(d)], o.c.Data[at+k*o.stride[axis]:][:len(d)]
		for z := range d {
			d[z] += weights[k-1] * (after[z] - before[z])
		}
	}
}

// transpose adds to out half the transpose of that difference, which is −½ times a divergence.
func (o *operator) transpose(flux []float32, at, axis int, weights [kernel.MaxRadius]float32, shift int) {
	for k := 1; k <= radius; k++ {
		before, after := o.out.Data[at+(shift-k)*o.stride[axis]:][:len(flux)], o.out.Data[at+k*o.stride[axis]:][:len(flux)]
		w := weights[k-1] / 2
		for z, f := range flux {
			before[z] -= w * f
			after[z] += w * f
		}
	}
}
