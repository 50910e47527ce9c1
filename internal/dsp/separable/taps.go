// Package separable filters volumes one axis at a time, as streams of x planes.
//
// Every sum runs in an order fixed by global indices, so a cell's value is
// bit-identical whatever box it is asked in.
package separable

import (
	"gonum.org/v1/gonum/blas/blas32"
)

// Taps give one output sample as Σ Weights[k] · input[First+k].
type Taps struct {
	First   int
	Weights []float32
}

// End returns the index after the last input sample used.
func (t Taps) End() int { return t.First + len(t.Weights) }

// Copy returns the taps that copy input sample i.
func Copy(i int) Taps { return Taps{i, []float32{1}} }

// Normalised returns the taps of a kernel that gives weight(j) to each sample lo <= j <= hi, scaled to sum to 1.
// inside maps j to the existing sample that stands for it.
func Normalised(lo, hi int, weight func(j int) float64, inside func(j int) int) Taps {
	first, last, sum := inside(lo), inside(lo), 0.0
	for j := lo; j <= hi; j++ {
		first, last, sum = min(first, inside(j)), max(last, inside(j)), sum+weight(j)
	}
	t := Taps{first, make([]float32, last-first+1)}
	for j := lo; j <= hi; j++ {
		t.Weights[inside(j)-first] += float32(weight(j) / sum)
	}
	return t
}

// An Axis gives the taps of each output index.
type Axis func(i int) Taps

// A table holds the taps of a range of output indices, and the input range [lo, hi) that they use.
type table struct {
	taps   []Taps
	lo, hi int
	picks  []int // where all the taps are copies, their offsets from lo
}

func (a Axis) table(from, to int) table {
	t := table{taps: make([]Taps, to-from), lo: a(from).First}
	t.hi = t.lo
	copies := true
	for i := range t.taps {
		p := a(from + i)
		t.taps[i], t.lo, t.hi = p, min(t.lo, p.First), max(t.hi, p.End())
		copies = copies && len(p.Weights) == 1 && p.Weights[0] == 1
	}
	if copies {
		for _, p := range t.taps {
			t.picks = append(t.picks, p.First-t.lo)
		}
	}
	return t
}

// along filters one row; src starts at input index t.lo.
func (t table) along(dst, src []float32) {
	if t.picks != nil {
		for i, j := range t.picks {
			dst[i] = src[j]
		}
		return
	}
	for i, p := range t.taps {
		in, sum := src[p.First-t.lo:][:len(p.Weights)], float32(0)
		for k, w := range p.Weights {
			sum += w * in[k]
		}
		dst[i] = sum
	}
}

// across sets dst to the weighted sum of whole rows or planes; input(k) goes with Weights[k].
func (t Taps) across(dst []float32, input func(k int) []float32) {
	if len(t.Weights) == 1 && t.Weights[0] == 1 {
		copy(dst, input(0))
		return
	}
	clear(dst)
	for k, w := range t.Weights {
		Add(dst, w, input(k))
	}
}

// Add adds w·src[i] to each dst[i].
func Add(dst []float32, w float32, src []float32) {
	blas32.Implementation().Saxpy(len(dst), w, src, 1, dst, 1)
}
