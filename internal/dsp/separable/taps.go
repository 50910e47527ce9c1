// Package separable applies separable filters to volumes: one 1D filter along each axis in turn.
// Resampling, Gaussian smoothing and the padding of edges are all filters of this kind. A volume
// is streamed as planes of constant x, so it may be larger than memory.
//
// Every sum runs in an order that global indices fix, so the value of a cell is bit-identical
// whatever box it is asked for in.
package separable

import "gonum.org/v1/gonum/blas/blas32"

// Taps are the coefficients of a 1D filter for one output sample, which is
// Σ Weights[k] · input[First+k].
type Taps struct {
	First   int
	Weights []float32
	// Slopes, unless it is empty, adds Σ Slopes[k] · slope[First+1+k], with the input's limited slope
	// at each sample but the first and the last. See [Reconstruction].
	Slopes []float32
}

// End returns the index after the last input sample that the taps use.
func (t Taps) End() int { return t.First + len(t.Weights) }

// Copy returns the taps that copy input sample i.
func Copy(i int) Taps { return Taps{First: i, Weights: []float32{1}} }

func (t Taps) isCopy() bool { return len(t.Weights) == 1 && t.Weights[0] == 1 }

// Normalised returns the taps that give weight(j) to each sample j from lo to hi inclusive, scaled
// so that they sum to 1. The function inside is the boundary condition: it maps j, which may lie
// beyond the ends of the axis, to the existing sample that stands for it.
func Normalised(lo, hi int, weight func(j int) float64, inside func(j int) int) Taps {
	first, last := inside(lo), inside(lo)
	var sum float64
	for j := lo; j <= hi; j++ {
		first = min(first, inside(j))
		last = max(last, inside(j))
		sum += weight(j)
	}
	t := Taps{First: first, Weights: make([]float32, last-first+1)}
	for j := lo; j <= hi; j++ {
		t.Weights[inside(j)-first] += float32(weight(j) / sum)
	}
	return t
}

// combine sets dst to the weighted sum of whole rows or planes, where input(k) goes with Weights[k].
func (t Taps) combine(dst []float32, input func(k int) []float32) {
	if t.isCopy() {
		copy(dst, input(0))
		return
	}
	clear(dst)
	for k, w := range t.Weights {
		blas32.Implementation().Saxpy(len(dst), w, input(k), 1, dst, 1)
	}
}

// addSlopes adds the slopes' terms to whole rows or planes, where slope(k) goes with Slopes[k].
func (t Taps) addSlopes(dst []float32, slope func(k int) []float32) {
	for k, w := range t.Slopes {
		blas32.Implementation().Saxpy(len(dst), w, slope(k), 1, dst, 1)
	}
}

// An Axis is a 1D filter. It returns the taps of output sample i.
type Axis func(i int) Taps

// A table holds the taps of a range of output samples, so that they are computed only once.
type table struct {
	taps []Taps
	// The taps use the input samples from lo up to but not including hi.
	lo, hi int
	// If all the taps are copies, copied holds the offset from lo of each one's input. Otherwise it
	// is nil.
	copied []int
	// sloped says that some of the taps use slopes.
	sloped bool
}

// table returns the taps of the output samples from start up to but not including end.
func (a Axis) table(start, end int) table {
	first := a(start).First
	t := table{taps: make([]Taps, end-start), lo: first, hi: first}
	allCopies := true
	for i := range t.taps {
		taps := a(start + i)
		t.taps[i] = taps
		t.lo = min(t.lo, taps.First)
		t.hi = max(t.hi, taps.End())
		t.sloped = t.sloped || len(taps.Slopes) > 0
		allCopies = allCopies && taps.isCopy()
	}
	if allCopies {
		for _, taps := range t.taps {
			t.copied = append(t.copied, taps.First-t.lo)
		}
	}
	return t
}

// filterRow filters one row of samples. The row src starts at input sample t.lo.
func (t table) filterRow(dst, src []float32) {
	if t.copied != nil {
		for i, j := range t.copied {
			dst[i] = src[j]
		}
		return
	}
	for i, taps := range t.taps {
		in := src[taps.First-t.lo:][:len(taps.Weights)]
		var sum float32
		for k, w := range taps.Weights {
			sum += w * in[k]
		}
		dst[i] = sum
	}
}

// addRowSlopes adds the slopes' terms to one row. The row slopes starts at input sample t.lo+1.
func (t table) addRowSlopes(dst, slopes []float32) {
	for i, taps := range t.taps {
		if len(taps.Slopes) == 0 {
			continue
		}
		in := slopes[taps.First-t.lo:][:len(taps.Slopes)]
		sum := dst[i]
		for k, w := range taps.Slopes {
			sum += w * in[k]
		}
		dst[i] = sum
	}
}
