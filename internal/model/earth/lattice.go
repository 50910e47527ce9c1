package earth

import (
	"context"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/sys/watch"
)

// A lattice is a volume's values at a few evenly spaced places on each axis, the first and the last included.
// It shows the large trends of a model of any size. Holes are NaN.
type lattice struct{ grid.Block }

// readLattice samples a volume. Values that are not finite and above floor are holes.
func readLattice(ctx context.Context, v *volume.Volume, g grid.Grid, floor float32, scale float64) (lattice, error) {
	const most = 17
	var n grid.Index
	for a := range n {
		n[a] = min(most, g.Shape[a])
	}
	index := func(axis, k int) int {
		return int(math.Round(float64(k) * float64(g.Shape[axis]-1) / float64(max(n[axis]-1, 1))))
	}
	l := lattice{grid.NewBlock(grid.Box{Max: n})}
	column := make([]float32, g.Shape[grid.Z])
	for i := range l.Box.Rows() {
		if err := ctx.Err(); err != nil {
			return lattice{}, err
		}
		x, y := index(grid.X, i[grid.X]), index(grid.Y, i[grid.Y])
		box := g.Box().Slab(grid.X, x, x+1).Slab(grid.Y, y, y+1)
		if err := v.Read(grid.Block{Box: box, Data: column}); err != nil {
			return lattice{}, err
		}
		watch.From(ctx).Advance(0, 4*len(column))
		row := l.Row(i, n[grid.Z])
		for k := range row {
			value := column[index(grid.Z, k)]
			if row[k] = scaled(value, scale); !(value > floor && value <= math.MaxFloat32) {
				row[k] = float32(math.NaN())
			}
		}
	}
	return l, nil
}

// A direction is one way along an axis of a lattice.
type direction struct {
	axis     int
	backward bool
}

func down() direction { return direction{axis: grid.Z} }
func up() direction   { return direction{axis: grid.Z, backward: true} }

// plane returns the values of the k-th plane that is met in a direction.
func (l lattice) plane(d direction, k int) []float64 {
	if d.backward {
		k = l.Box.Max[d.axis] - 1 - k
	}
	var values []float64
	for i := range l.Box.Slab(d.axis, k, k+1).All() {
		values = append(values, float64(l.At(i)))
	}
	return values
}

// leading returns how many planes, from the first in a direction, have all their values from lo to hi.
func (l lattice) leading(d direction, lo, hi float64) int {
	outside := func(v float64) bool { return !(lo <= v && v <= hi) }
	n := 0
	for n < l.Box.Max[d.axis] && !slices.ContainsFunc(l.plane(d, n), outside) {
		n++
	}
	return n
}

// A trend is how positive values change in a direction.
type trend struct {
	first, last  float64 // the means of the first and the last plane
	rises, falls float64 // the mean number of steps in a line at which the values rise, and fall
	risen        float64 // the mean sum of the rises in a line
	change       float64 // the mean absolute change at a step
}

// growth returns the logarithm of the factor by which the values grow.
func (t trend) growth() float64 { return math.Log(t.last / t.first) }

// steady reports whether the values rise in several steps and seldom fall, as they do with depth in compacting rock.
func (t trend) steady() bool { return t.rises >= 2 && t.rises > 2*t.falls }

func (l lattice) trend(d direction) trend {
	const least = 1.001 // the ratio of two values that differ
	n := l.Box.Max[d.axis]
	t := trend{first: mean(l.plane(d, 0)), last: mean(l.plane(d, n-1))}
	var changes []float64
	for k := 1; k < n; k++ {
		before, after := l.plane(d, k-1), l.plane(d, k)
		share := 1 / float64(len(after))
		for i, v := range after {
			changes = append(changes, math.Abs(v-before[i]))
			if v > least*before[i] {
				t.rises += share
				t.risen += share * (v - before[i])
			} else if before[i] > least*v {
				t.falls += share
			}
		}
	}
	t.change = mean(changes)
	return t
}

// mean returns the mean of the values that are not NaN.
func mean(values []float64) float64 {
	var sum, count float64
	for _, v := range values {
		if !math.IsNaN(v) {
			sum, count = sum+v, count+1
		}
	}
	return sum / count
}
