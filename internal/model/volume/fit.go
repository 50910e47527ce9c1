package volume

import (
	"errors"
	"iter"
	"math"
	"math/cmplx"

	"rtm.example/rtm/grid"
)

// This file fits a regular, rectangular grid to the coordinates in trace headers. A position or a
// direction on the map is the complex number east + i·north, so that multiplying by i turns it 90°
// to the left.

// controlPoints are the map positions of some of the nx by ny columns of a grid.
type controlPoints struct {
	nx, ny int
	// resolution is the step to which the positions were rounded.
	resolution float64
	// all yields the x and y index of each column, and its position.
	all iter.Seq2[[2]float64, complex128]
}

// A placement puts column (x, y) at origin + x·spacing[0]·axis[0] + y·spacing[1]·axis[1]. The axes
// are unit vectors at right angles.
type placement struct {
	origin  complex128
	axis    [2]complex128
	spacing [2]float64
	// rough says that the points lie farther from it than their rounding explains.
	rough bool
}

func (p placement) at(column [2]float64) complex128 {
	return p.origin + complex(column[0]*p.spacing[0], 0)*p.axis[0] + complex(column[1]*p.spacing[1], 0)*p.axis[1]
}

// moveTo shifts the placement so that a column lies at a position.
func (p *placement) moveTo(column [2]float64, position complex128) {
	p.origin += position - p.at(column)
}

// applyTo sets the horizontal geometry of g. The placement's unit of length is that many metres.
func (p placement) applyTo(g *grid.Grid, metres float64) {
	g.Frame.Origin[grid.X] = real(p.origin) * metres
	g.Frame.Origin[grid.Y] = imag(p.origin) * metres
	g.Frame.X = [2]float64{real(p.axis[0]), imag(p.axis[0])}
	g.Frame.Y = [2]float64{real(p.axis[1]), imag(p.axis[1])}
	for a := range g.Dims - 1 {
		g.Spacing[a] = p.spacing[a] * metres
	}
}

var (
	// errConstant means that the coordinates of a file were never filled in.
	errConstant = errors.New("its CDP X/Y coordinates (normally bytes 181-188) do not change from trace to trace")
	// errIrregular means that the coordinates of a file lie on no regular grid.
	errIrregular = errors.New("its CDP X/Y coordinates (normally bytes 181-188) are irregular")
)

// fit returns the placement that is nearest to the points by least squares. It returns that with
// errIrregular too, so that the caller can suggest it.
//
// The spacing and the origin are snapped to round numbers where the rounding of the points, or their
// scatter, allows.
func (c controlPoints) fit() (placement, error) {
	r := c.regress()
	intervals := [2]float64{float64(c.nx - 1), float64(c.ny - 1)}
	for a, n := range intervals {
		if n > 0 && !(cmplx.Abs(r.step[a])*n >= 2*c.resolution) {
			return placement{}, errConstant
		}
	}
	p := r.rectangular()
	if !c.withinRounding(p) {
		return c.fitRough(r, p)
	}
	// Rounding moves each end of an axis by just under half the resolution, both east and north.
	tolerance := 0.99 * c.resolution * (math.Abs(real(p.axis[0])) + math.Abs(imag(p.axis[0])))
	for a, n := range intervals {
		p.spacing[a] = snap(p.spacing[a], tolerance/max(n, 1))
	}
	p.moveTo(r.meanColumn, r.meanPosition)
	p.origin = complex(snap(real(p.origin), c.resolution/4), snap(imag(p.origin), c.resolution/4))
	return p, nil
}

// A regression is the least-squares fit of position = meanPosition + k[0]·step[0] + k[1]·step[1],
// where k is a column's index less meanColumn. Its two steps need not be at right angles.
type regression struct {
	meanColumn   [2]float64
	meanPosition complex128
	step         [2]complex128
	// moment holds Σ k² for each axis, and points the number of its terms.
	moment [2]float64
	points float64
}

func (c controlPoints) regress() regression {
	var r regression
	for column, position := range c.all { // Running means keep the sums small.
		r.points++
		n := r.points
		r.meanColumn[0] += (column[0] - r.meanColumn[0]) / n
		r.meanColumn[1] += (column[1] - r.meanColumn[1]) / n
		r.meanPosition += (position - r.meanPosition) / complex(n, 0)
	}
	var sum [2]complex128
	var crossMoment float64
	for column, position := range c.all {
		x, y := column[0]-r.meanColumn[0], column[1]-r.meanColumn[1]
		sum[0] += complex(x, 0) * (position - r.meanPosition)
		sum[1] += complex(y, 0) * (position - r.meanPosition)
		r.moment[0] += x * x
		r.moment[1] += y * y
		crossMoment += x * y
	}
	// Cramer's rule solves the normal equations. A line has no y, so its equation becomes step = 0.
	xx, yy, xy := complex(r.moment[0], 0), complex(r.moment[1], 0), complex(crossMoment, 0)
	if c.ny == 1 {
		yy = 1
	}
	det := xx*yy - xy*xy
	r.step = [2]complex128{(yy*sum[0] - xy*sum[1]) / det, (xx*sum[1] - xy*sum[0]) / det}
	return r
}

// rectangular returns the nearest placement, whose axes must be at right angles.
func (r regression) rectangular() placement {
	xToY := 1i
	if imag(cmplx.Conj(r.step[0])*r.step[1]) < 0 {
		xToY = -1i
	}
	// Each step estimates the direction of x, with the weight that it has in the sum of squares.
	weight := func(a int) complex128 { return complex(r.moment[a]*cmplx.Abs(r.step[a]), 0) }
	direction := r.step[0]*weight(0) + r.step[1]/xToY*weight(1)
	direction /= complex(cmplx.Abs(direction), 0)
	p := placement{axis: [2]complex128{direction, direction * xToY}}
	for a := range p.spacing {
		p.spacing[a] = real(r.step[a] * cmplx.Conj(p.axis[a]))
	}
	p.moveTo(r.meanColumn, r.meanPosition)
	return p
}

// withinRounding reports whether no coordinate is farther from the placement than the resolution.
func (c controlPoints) withinRounding(p placement) bool {
	for column, position := range c.all {
		residual := position - p.at(column)
		if !(max(math.Abs(real(residual)), math.Abs(imag(residual))) <= c.resolution*(1+1e-6)) {
			return false
		}
	}
	return true
}

// snap returns the number with the fewest decimals that is within tolerance of v.
func snap(v, tolerance float64) float64 {
	for scale := 1.0; scale <= 1e6; scale *= 10 {
		rounded := math.Round(v*scale) / scale
		if math.Abs(rounded-v) <= tolerance {
			return rounded + 0 // Adding zero clears the sign of −0.
		}
	}
	return v
}
