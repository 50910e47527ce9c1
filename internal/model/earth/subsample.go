package earth

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/sys/watch"
)

// A subsample holds a volume's values at a few evenly spaced places on each axis, including the first
// and the last. It shows the large trends of a model of any size. Null values are NaN in it.
type subsample struct{ grid.Block }

// readSubsample subsamples a volume on g and scales it. Values at or below floor are null.
func readSubsample(
	ctx context.Context, v *volume.Volume, g grid.Grid, floor float32, scale float64,
) (subsample, error) {
	const maxPlanes = 17
	var n grid.Index
	for a := range n {
		n[a] = min(maxPlanes, g.Shape[a])
	}
	indexInVolume := func(axis, k int) int {
		return int(math.Round(float64(k) * float64(g.Shape[axis]-1) / float64(max(n[axis]-1, 1))))
	}
	s := subsample{grid.NewBlock(grid.Box{Max: n})}
	column := make([]float32, g.Shape[grid.Z])
	for i := range s.Box.Rows() {
		if err := ctx.Err(); err != nil {
			return subsample{}, err
		}
		x, y := indexInVolume(grid.X, i[grid.X]), indexInVolume(grid.Y, i[grid.Y])
		box := g.Box().Slab(grid.X, x, x+1).Slab(grid.Y, y, y+1)
		if err := v.Read(grid.Block{Box: box, Data: column}); err != nil {
			return subsample{}, err
		}
		watch.From(ctx).Advance(0, 4*len(column))
		row := s.Row(i, n[grid.Z])
		for k := range row {
			value := column[indexInVolume(grid.Z, k)]
			if isNull(value, floor) {
				row[k] = float32(math.NaN())
			} else {
				row[k] = scaled(value, scale)
			}
		}
	}
	return s, nil
}

// A direction is one of the two ways along an axis.
type direction struct {
	axis     int
	backward bool
}

func down() direction { return direction{axis: grid.Z} }
func up() direction   { return direction{axis: grid.Z, backward: true} }

// planes returns the number of planes along an axis.
func (s subsample) planes(axis int) int { return s.Box.Max[axis] }

// plane returns the values in plane k, counting from 0 in a direction.
func (s subsample) plane(d direction, k int) []float64 {
	if d.backward {
		k = s.planes(d.axis) - 1 - k
	}
	var values []float64
	for i := range s.Box.Slab(d.axis, k, k+1).All() {
		values = append(values, float64(s.At(i)))
	}
	return values
}

// planeMean returns the mean of the values in plane k that are not null.
func (s subsample) planeMean(d direction, k int) float64 { return meanWithoutNaN(s.plane(d, k)) }

// meanWithoutNaN returns the mean of the values that are not NaN, or NaN if there are none.
func meanWithoutNaN(values []float64) float64 {
	return stat.Mean(slices.DeleteFunc(slices.Clone(values), math.IsNaN), nil)
}

// leadingPlanes returns how many planes, from the first in a direction, have all their values between
// lo and hi. Looking down for the velocity of water, that is the thickness of the water layer.
func (s subsample) leadingPlanes(d direction, lo, hi float64) int {
	outside := func(v float64) bool { return !(lo <= v && v <= hi) }
	n := 0
	for n < s.planes(d.axis) && !slices.ContainsFunc(s.plane(d, n), outside) {
		n++
	}
	return n
}

// A trend says how positive values change in one direction. Its figures are means over all the lines
// of a subsample that run that way.
type trend struct {
	// first and last are the values at the two ends.
	first, last float64
	// rises and falls count the steps from plane to plane at which the value rises, and falls.
	rises, falls float64
	// totalRise is the sum of the rises.
	totalRise float64
	// change is the absolute change in one step.
	change float64
}

// growth returns the natural logarithm of the factor by which the values grow from end to end.
func (t trend) growth() float64 { return math.Log(t.last / t.first) }

// risesSteadily reports whether the values rise in several steps and seldom fall, as velocity does
// with depth in compacting sediments.
func (t trend) risesSteadily() bool { return t.rises >= 2 && t.rises > 2*t.falls }

func (s subsample) trend(d direction) trend {
	const minRatio = 1.001 // Two values that are closer than this count as equal.
	n := s.planes(d.axis)
	t := trend{first: s.planeMean(d, 0), last: s.planeMean(d, n-1)}
	var changes []float64
	for k := 1; k < n; k++ {
		before, after := s.plane(d, k-1), s.plane(d, k)
		weight := 1 / float64(len(after))
		for i, v := range after {
			changes = append(changes, math.Abs(v-before[i]))
			switch {
			case v > minRatio*before[i]:
				t.rises += weight
				t.totalRise += weight * (v - before[i])
			case before[i] > minRatio*v:
				t.falls += weight
			}
		}
	}
	t.change = meanWithoutNaN(changes)
	return t
}
