package signal

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Taps are the weights that the sinc interpolator gives to consecutive samples.
type Taps = [TapCount]float32

// TapCount is the number of samples that the interpolator reads. The kernels use the same number.
const TapCount = 8

// TapRadius is the number of samples that the interpolator reads on each side of a position.
const TapRadius = TapCount / 2

// Sinc returns the weights that interpolate at the position x, in samples, and the index of the
// first sample that they apply to. If x falls on a sample, only that sample has a weight.
//
// The interpolator is the Kaiser-windowed sinc of Hicks (2002, Geophysics 67). A sample at the
// distance d has the weight
//
//	sinc(d) · I₀(β·√(1 − (d/TapRadius)²)) / I₀(β)
//
// Its error is about 0.1% down to four samples per period.
func Sinc(x float64) (first int, w Taps) {
	const (
		beta     = 6.31 // This is from table 1 of Hicks, for a half-width of 4.
		onSample = 1e-6 // A position this close to a sample counts as on it.
	)
	first = int(math.Floor(x+onSample)) - TapRadius + 1
	if math.Abs(x-math.Round(x)) <= onSample {
		w[int(math.Round(x))-first] = 1
		return first, w
	}
	sine := math.Sin(math.Pi * (x - float64(first)))
	peak := besselI0(beta)
	for k := range w {
		d := x - float64(first+k)
		window := besselI0(beta * math.Sqrt(1-d*d/(TapRadius*TapRadius)))
		w[k] = float32(sine / (math.Pi * d) * window / peak)
		sine = -sine
	}
	return first, w
}

// KaiserSinc returns the weights of 2·radius samples that interpolate at the position x, which counts from the
// first of them. They are those of [Sinc] for any radius and β, and are scaled so that a constant keeps its value.
func KaiserSinc(x float64, radius int, beta float64) []float64 {
	weights := make([]float64, 2*radius)
	for k := range weights {
		d := x - float64(k)
		weights[k] = besselI0(beta * math.Sqrt(max(1-d*d/float64(radius*radius), 0)))
		if d != 0 {
			weights[k] *= math.Sin(math.Pi*d) / (math.Pi * d)
		}
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}

// PolyphaseTaps returns the taps that upsample by a factor n. Entry i interpolates at i/n of the way
// from one sample to the next, and its taps start TapRadius−1 samples before the former.
func PolyphaseTaps(n int) []Taps {
	taps := make([]Taps, n)
	for i := range taps {
		_, taps[i] = Sinc(float64(i) / float64(n))
	}
	return taps
}

// besselI0 returns the modified Bessel function I₀(x), from its power series.
func besselI0(x float64) float64 {
	sum, term := 1.0, 1.0
	for k := 1.0; term > 1e-9; k++ {
		term *= x * x / (4 * k * k)
		sum += term
	}
	return sum
}
