// Package separable applies separable filters to volumes: one 1D filter along each axis in turn.
// Resampling, Gaussian smoothing and the padding of edges are all filters of this kind. A volume
// is streamed as planes of constant x, so it may be larger than memory.
//
// Every sum runs in an order that global indices fix, so the value of a cell is bit-identical
// whatever box it is asked for in.
package separable

import (
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
)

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
	// identity says that each output sample is a copy of the input sample with its index.
	identity bool
	// sloped says that some of the taps use slopes.
	sloped bool
}

// table returns the taps of the output samples from start up to but not including end.
func (a Axis) table(start, end int) table {
	first := a(start).First
	t := table{taps: make([]Taps, end-start), lo: first, hi: first, identity: true}
	allCopies := true
	for i := range t.taps {
		taps := a(start + i)
		t.taps[i] = taps
		t.lo = min(t.lo, taps.First)
		t.hi = max(t.hi, taps.End())
		t.sloped = t.sloped || len(taps.Slopes) > 0
		allCopies = allCopies && taps.isCopy()
		t.identity = t.identity && taps.isCopy() && taps.First == start+i
	}
	if allCopies {
		for _, taps := range t.taps {
			t.copied = append(t.copied, taps.First-t.lo)
		}
	}
	return t
}

// filterRows filters the rows of src into those of dst. A row of src starts at input sample t.lo.
func (t *table) filterRows(dst, src []float32) {
	if t.copied == nil {
		clear(dst)
		t.addTerms(dst, src, false)
		return
	}
	for row := range slices.Chunk(dst, len(t.taps)) {
		for i, j := range t.copied {
			row[i] = src[j]
		}
		src = src[t.hi-t.lo:]
	}
}

// addTerms adds to the rows of dst the terms of the weights, or those of the slopes. For the slopes, a row of
// src starts at input sample t.lo+1. It takes four rows at once, so that the processor can overlap their sums.
func (t *table) addTerms(dst, src []float32, ofSlopes bool) {
	outputs, inputs := len(t.taps), t.hi-t.lo
	rows := len(dst) / outputs
	for row := 0; row < rows; row += 4 {
		// The last row stands in for any that are missing.
		r1, r2, r3 := min(row+1, rows-1), min(row+2, rows-1), min(row+3, rows-1)
		out0, out1 := dst[row*outputs:][:outputs], dst[r1*outputs:][:outputs]
		out2, out3 := dst[r2*outputs:][:outputs], dst[r3*outputs:][:outputs]
		in0, in1 := src[row*inputs:][:inputs], src[r1*inputs:][:inputs]
		in2, in3 := src[r2*inputs:][:inputs], src[r3*inputs:][:inputs]
		for i := range t.taps {
			weights, first := t.taps[i].Weights, t.taps[i].First-t.lo
			if ofSlopes {
				weights = t.taps[i].Slopes
			}
			s0, s1, s2, s3 := out0[i], out1[i], out2[i], out3[i]
			for k, w := range weights {
				s0, s1, s2, s3 = s0+w*in0[first+k], s1+w*in1[first+k], s2+w*in2[first+k], s3+w*in3[first+k]
			}
			out0[i], out1[i], out2[i], out3[i] = s0, s1, s2, s3
		}
	}
}
