package crosscheck

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/earth"
)

// Density and anisotropy follow the same layers as the velocity, or are computed from it. This file finds
// a parameter that follows them far better in another orientation than in its own.

// structureMatchesVelocity refuses a density, ε or δ that is reversed or transposed relative to the
// velocity, unless model.axes states how it is stored.
func structureMatchesVelocity(_ context.Context, in Inputs) error {
	m := in.Earth
	parameters := slices.DeleteFunc([]earth.Property{m.Density, m.Epsilon, m.Delta}, func(p earth.Property) bool {
		return p.Min == p.Max || p.Volume.Source.Axes != ""
	})
	if len(parameters) == 0 || m.Min == m.Max {
		return nil
	}
	return withColumns(m.Property, func(vp *columnReader) error {
		cells := sampleVelocity(vp, m.Min)
		for _, p := range parameters {
			err := withColumns(p, func(r *columnReader) error {
				return cells.checkOrientation(p, r, nameOf(m.Property))
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// A velocitySample holds some cells of the velocity model, from the slowest to the fastest.
type velocitySample struct {
	// positions are on the map, and depths are the indices of the cells along z.
	positions []grid.Point
	depths    []int
	// anomalies holds each velocity less the mean at its depth.
	velocities, anomalies []float64
}

// symmetricIndices returns at most limit evenly spaced indices below n, which are their own mirror image.
// Every orientation then reads the same columns.
func symmetricIndices(n, limit int) []int {
	var indices []int
	for k := range limit / 2 {
		i := k * (n - 1) / (limit - 1)
		indices = append(indices, i, n-1-i)
	}
	slices.Sort(indices)
	return slices.Compact(indices)
}

// sampleVelocity samples the cells that are no slower than the model's slowest, which leaves out air.
func sampleVelocity(vp *columnReader, slowest float64) (s velocitySample) {
	const depths = 48
	g, columns := vp.grid, map[int]int{2: 64, 3: 12}[vp.grid.Dims]
	velocity := func(i grid.Index) float64 { return float64(vp.column(i[grid.X], i[grid.Y])[i[grid.Z]]) }
	var cells []grid.Index
	for _, x := range symmetricIndices(g.Shape[grid.X], columns) {
		for _, y := range symmetricIndices(g.Shape[grid.Y], columns) {
			for _, z := range symmetricIndices(g.Shape[grid.Z], depths) {
				if v := velocity(grid.Index{x, y, z}); slowest <= v && v < math.MaxFloat32 {
					cells = append(cells, grid.Index{x, y, z})
				}
			}
		}
	}
	slices.SortStableFunc(cells, func(i, j grid.Index) int { return cmp.Compare(velocity(i), velocity(j)) })
	for _, i := range cells {
		s.positions = append(s.positions, g.Frame.Map(g.Position(i)))
		s.depths = append(s.depths, i[grid.Z])
		s.velocities = append(s.velocities, velocity(i))
	}
	s.anomalies = s.lessMeanAtDepth(s.velocities)
	return s
}

// lessMeanAtDepth returns the values of the cells, each less the mean of those at its depth.
func (s velocitySample) lessMeanAtDepth(values []float64) []float64 {
	if len(values) == 0 {
		return nil
	}
	n := slices.Max(s.depths) + 1
	sums, counts := make([]float64, n), make([]float64, n)
	for k, z := range s.depths {
		sums[z] += values[k]
		counts[z]++
	}
	anomalies := make([]float64, len(values))
	for k, z := range s.depths {
		anomalies[k] = values[k] - sums[z]/counts[z]
	}
	return anomalies
}

// A likeness holds two measures of how closely a parameter follows the velocity.
type likeness struct {
	// scatter is the share of its variance that no function of the velocity explains. It is near 0 for a
	// parameter that is computed from the velocity, or has one value in each layer.
	scatter float64
	// lateral is the correlation of the two, once the mean at each depth is taken from both. It allows for
	// noise, and for a trend with depth of the parameter's own. It is 0 if either has flat layers.
	lateral float64
}

// likeness measures a parameter as if its file had an orientation.
func (s velocitySample) likeness(p earth.Property, r *columnReader, o orientation) likeness {
	values := make([]float64, len(s.positions))
	for k, position := range s.positions {
		i := nearest(r.grid, o.asRead(r.grid, r.grid.Frame.Local(position)))
		values[k] = float64(r.column(i[grid.X], i[grid.Y])[i[grid.Z]])
		if !(-1 < values[k] && values[k] < 1e4) { // No density, ε or δ is, so this is a null value in the air.
			values[k] = p.Min
		}
	}
	variance := stat.Variance(values, nil)
	l := likeness{scatter: s.varianceAtOneVelocity(values) / variance}
	const flat = 1e-6 // of the whole variance
	anomalies := s.lessMeanAtDepth(values)
	if stat.Variance(anomalies, nil) > flat*variance &&
		stat.Variance(s.anomalies, nil) > flat*stat.Variance(s.velocities, nil) {
		l.lateral = stat.Correlation(s.anomalies, anomalies, nil)
	}
	return l
}

// varianceAtOneVelocity estimates the variance of the cells' values among cells of the same velocity. A
// cell whose velocity is unique is compared with the next slower one.
func (s velocitySample) varianceAtOneVelocity(values []float64) float64 {
	var squares float64
	for first := 0; first < len(values); {
		end := first + 1
		for end < len(values) && s.velocities[end] == s.velocities[first] {
			end++
		}
		if equal := values[first:end]; len(equal) > 1 {
			squares += stat.Variance(equal, nil) * float64(len(equal))
		} else if first > 0 {
			difference := values[first] - values[first-1]
			squares += difference * difference / 2
		}
		first = end
	}
	return squares / float64(len(values))
}

// farExceeds reports whether one likeness is close, and another is not.
func (l likeness) farExceeds(other likeness) bool {
	const (
		negligibleScatter, closeScatter = 1e-3, 0.1
		closeCorrelation                = 0.8
	)
	asFunction := l.scatter < closeScatter && other.scatter > max(8*l.scatter, negligibleScatter)
	// Salt is fast but light, so a correlation of either sign is a likeness.
	inLayers := l.lateral > closeCorrelation && math.Abs(other.lateral) < l.lateral/2 && l.scatter < other.scatter
	return l.lateral != 0 && (asFunction || inLayers)
}

// checkOrientation refuses a parameter that follows the velocity far better in a wrong orientation.
func (s velocitySample) checkOrientation(p earth.Property, r *columnReader, velocity string) error {
	const minCells = 200 // Fewer may agree by chance.
	if len(s.positions) < minCells {
		return nil
	}
	own := s.likeness(p, r, orientation{})
	best, bestLikeness := orientation{}, own
	for _, o := range wrongOrientations(grid.Axes(r.grid.Dims)) {
		if o.exchanged && r.grid.Shape[grid.X] != r.grid.Shape[grid.Y] {
			continue
		}
		// A more complex orientation must be clearly better than a simpler one.
		l := s.likeness(p, r, o)
		if l.farExceeds(own) && (best == orientation{} || l.isBetterThan(bestLikeness)) {
			best, bestLikeness = o, l
		}
	}
	if best == (orientation{}) {
		return nil
	}
	d := p.Volume
	return fmt.Errorf("%s follows the structure of %s only with %v, so one of the two is the wrong way round. "+
		"If it is the first, %s; if both are right, confirm that with %s = %q",
		nameOf(p), velocity, best, best.cure(d), d.Source.AxesKey(), d.Storage)
}

// isBetterThan reports whether one close likeness is clearly closer than another. With linear trends a
// parameter is as good a function of the velocity with every axis reversed, but then falls where it rises.
func (l likeness) isBetterThan(other likeness) bool {
	return l.scatter < other.scatter/2 || l.scatter < 2*other.scatter && l.lateral > other.lateral+0.1
}
