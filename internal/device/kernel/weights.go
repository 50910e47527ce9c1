package kernel

import "math"

// Weights are those of the centred differences along one axis, on a grid of unit spacing. Weight k − 1
// belongs to the kth pair of cells from the centre.
type Weights struct{ Second, First [MaxRadius]float64 }

// TaylorWeights returns the weights of an even order up to 2·MaxRadius. With the radius r, weight k of the
// first difference is
//
//	(−1)^(k+1) r!² / (k (r − k)! (r + k)!)
//
// and that of the second difference is 2/k times as much.
func TaylorWeights(order int) (w Weights) {
	radius, product := order/2, -1.0
	for k := 1; k <= radius; k++ {
		product *= -float64(radius-k+1) / float64(radius+k)
		w.First[k-1] = product / float64(k)
		w.Second[k-1] = 2 * product / float64(k*k)
	}
	return w
}

// SecondResponse returns the factor by which minus the second difference multiplies a wave that advances
// θ radians per cell. The exact derivative gives θ².
func (w *Weights) SecondResponse(theta float64) (response float64) {
	for k, weight := range w.Second {
		response += 2 * weight * (1 - math.Cos(float64(k+1)*theta))
	}
	return response
}

// FirstResponse is like SecondResponse, for the magnitude of the first difference. The exact one is θ.
func (w *Weights) FirstResponse(theta float64) (response float64) {
	for k, weight := range w.First {
		response += 2 * weight * math.Sin(float64(k+1)*theta)
	}
	return response
}

// PointsPerWavelength returns the fewest grid points per wavelength at which the numerical
// dispersion of an order's Taylor weights slows a wave by at most 1%.
func PointsPerWavelength(order int) float64 {
	const step = 0.05
	w := TaylorWeights(order)
	for n := 2.0; ; n += step {
		if theta := 2 * math.Pi / n; math.Sqrt(w.SecondResponse(theta)) >= 0.99*theta {
			return n
		}
	}
}
