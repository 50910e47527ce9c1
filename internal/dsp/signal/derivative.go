package signal

// Derivative returns the weights that give the first derivative, per sample, at the position x. The
// position counts from the first of TapCount samples, and should lie between the middle two.
//
// The weights differentiate the polynomial through those samples. So they are exact for long waves,
// and err by under 0.5% down to seven samples per period.
func Derivative(x float64) (w Taps) {
	for k := range w {
		// This applies the product rule to the Lagrange polynomial Π (x − j)/(k − j), over j ≠ k.
		value, slope := 1.0, 0.0
		for j := range w {
			if j != k {
				slope = (slope*(x-float64(j)) + value) / float64(k-j)
				value *= (x - float64(j)) / float64(k-j)
			}
		}
		w[k] = float32(slope)
	}
	return w
}
