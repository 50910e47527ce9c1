package signal

import (
	"math"
)

// Taps are the weights of consecutive samples.
type Taps = [TapCount]float32

// TapCount is the number of samples that the interpolator reads. The kernels use the same number.
const TapCount = 8

// TapRadius is how many samples an interpolator takes from each side.
const TapRadius = TapCount / 2

// Sinc returns the weights that interpolate at position x, in samples, and the
// first sample that they apply to. It is the Kaiser-windowed sinc of Hicks (2002,
// Geophysics 67), which errs by about 0.1% down to four samples per period.
// On a sample, only that sample's weight is not zero.
func Sinc(x float64) (first int, w Taps) {
	const (
		shape = 6.31 // Hicks's table 1, half-width 4
		exact = 1e-6
	)
	first = int(math.Floor(x+exact)) - TapRadius + 1
	if math.Abs(x-math.Round(x)) <= exact {
		w[int(math.Round(x))-first] = 1
		return first, w
	}
	sine, peak := math.Sin(math.Pi*(x-float64(first))), bessel(shape)
	for k := range w {
		d := x - float64(first+k)
		w[k] = float32(sine / (math.Pi * d) * bessel(shape*math.Sqrt(1-d*d/(TapRadius*TapRadius))) / peak)
		sine = -sine
	}
	return first, w
}

// PolyphaseTaps returns the taps at each of n equal steps from one sample toward the
// next. They start Half−1 samples before it.
func PolyphaseTaps(n int) []Taps {
	taps := make([]Taps, n)
	for i := range taps {
		_, taps[i] = Sinc(float64(i) / float64(n))
	}
	return taps
}

// bessel returns the modified Bessel function I₀(x).
func bessel(x float64) float64 {
	sum, term := 1.0, 1.0
	for k := 1.0; term > 1e-9; k++ {
		term *= x * x / (4 * k * k)
		sum += term
	}
	return sum
}

// An Axis is Count regular sample times, in seconds.
type Axis struct {
	Start, Interval float64
	Count           int
}

// Time returns the time of sample i.
func (a Axis) Time(i int) float64 { return a.Start + float64(i)*a.Interval }

// A Resampler moves well-sampled series from one time axis to another.
type Resampler struct {
	first []int
	taps  []Taps
}

// NewResampler returns the interpolation from one axis to the other.
func NewResampler(from, to Axis) Resampler {
	r := Resampler{make([]int, to.Count), make([]Taps, to.Count)}
	for i := range to.Count {
		r.first[i], r.taps[i] = Sinc((to.Time(i) - from.Start) / from.Interval)
	}
	return r
}

// Apply fills to. Beyond its ends, from counts as zero.
func (r Resampler) Apply(to, from []float32) {
	for i, first := range r.first {
		if first >= 0 && first+TapCount <= len(from) {
			w, v := &r.taps[i], (*Taps)(from[first:])
			to[i] = (w[0]*v[0] + w[1]*v[1] + (w[2]*v[2] + w[3]*v[3])) + (w[4]*v[4] + w[5]*v[5] + (w[6]*v[6] + w[7]*v[7]))
			continue
		}
		var sum float32
		for k := max(0, -first); k < min(TapCount, len(from)-first); k++ {
			sum += r.taps[i][k] * from[first+k]
		}
		to[i] = sum
	}
}
