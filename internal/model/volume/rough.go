package volume

import (
	"fmt"
	"math"
	"math/cmplx"

	"rtm.example/rtm/grid"
)

// Coordinates that were reprojected, or computed in single precision, scatter about the centres of
// their bins by more than the rounding in their headers. This file accepts such rough coordinates.

// maxBinFraction is how far from the centre of its bin a trace of a regular grid may lie, in bins. A
// trace that is missing from a line puts others half a bin off.
const maxBinFraction = 0.15

// fitRough completes the placement p of points that scatter by more than their rounding. It returns
// errIrregular unless each lies within a small fraction of a bin of it.
func (c controlPoints) fitRough(r regression, p placement) (placement, error) {
	bin := p.spacing
	if c.ny == 1 {
		bin[1] = bin[0]
	}
	var worst, sumOfSquares float64
	var where complex128
	for column, position := range c.all {
		residual := position - p.at(column)
		for a, axis := range p.axis {
			along := real(residual * cmplx.Conj(axis))
			sumOfSquares += along * along
			if bins := math.Abs(along / bin[a]); !(bins <= worst) {
				worst, where = bins, position
			}
		}
	}
	if !(worst <= maxBinFraction) {
		return p, fmt.Errorf("%w: the trace at (%.10g, %.10g) lies %.2f bin widths from its place in the best "+
			"regular grid, and the limit is %g", errIrregular, real(where), imag(where), worst, maxBinFraction)
	}
	p.rough = true
	p.snapWithinScatter(r, math.Sqrt(sumOfSquares/(2*r.points)))
	return p, nil
}

// snapWithinScatter rounds the direction, the spacing and the origin, each by no more than a few of its
// standard errors. The coordinates of the points have the standard deviation sigma.
func (p *placement) snapWithinScatter(r regression, sigma float64) {
	const standardErrors = 4
	tolerance := standardErrors * sigma
	var leverArms float64 // the sum of the squared distances of the points from their mean
	originVariance := 1 / r.points
	for a, moment := range r.moment {
		if moment == 0 {
			continue
		}
		p.spacing[a] = snap(p.spacing[a], tolerance/math.Sqrt(moment))
		leverArms += moment * p.spacing[a] * p.spacing[a]
		originVariance += r.meanColumn[a] * r.meanColumn[a] / moment
	}

	const degree = math.Pi / 180
	angle := snap(cmplx.Phase(p.axis[0])/degree, tolerance/math.Sqrt(leverArms)/degree)
	north, east := math.Sincos(angle * degree)
	east, north = snap(east, 1e-12), snap(north, 1e-12)
	handedness := math.Copysign(1, imag(p.axis[1]/p.axis[0]))
	// The zeros keep −0 out of the frame.
	p.axis = [2]complex128{complex(east, north), complex(0-handedness*north, 0+handedness*east)}

	p.moveTo(r.meanColumn, r.meanPosition)
	tolerance *= math.Sqrt(originVariance)
	p.origin = complex(snap(real(p.origin), tolerance), snap(imag(p.origin), tolerance))
}

// sameBins reports whether two grids have the same shape, and each corner of one lies within that many
// cells of the same corner of the other.
func sameBins(g, other grid.Grid, cells float64) bool {
	if g.Dims != other.Dims || g.Shape != other.Shape {
		return false
	}
	cell := g.Spacing
	if g.Dims == 2 {
		cell[grid.Y] = cell[grid.X]
	}
	last := grid.Index{g.Shape[grid.X] - 1, g.Shape[grid.Y] - 1, g.Shape[grid.Z] - 1}
	for _, corner := range [...]grid.Index{{}, {last[grid.X]}, {0, last[grid.Y]}, last} {
		own, others := g.Position(corner), g.Frame.Local(other.Frame.Map(other.Position(corner)))
		for a := range own {
			if !(math.Abs(own[a]-others[a]) <= cells*cell[a]) {
				return false
			}
		}
	}
	return true
}

// AlignedWith returns d on the grid of another parameter, if the two grids differ only because the
// coordinates of one of them are rough. Otherwise it returns d as it is.
func (d Description) AlignedWith(other Description) Description {
	g, target := d.Grid, other.Grid
	target.Shape[grid.Z] = g.Shape[grid.Z] // Each file keeps its own depths.
	target.Spacing[grid.Z] = g.Spacing[grid.Z]
	target.Frame.Origin[grid.Z] = g.Frame.Origin[grid.Z]
	if (d.Rough || other.Rough) && sameBins(g, target, maxBinFraction) {
		d.Grid = target
	}
	return d
}
