package volume

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"math/cmplx"

	"rtm.example/rtm/grid"
)

// A lattice is the map positions of some of nx by ny columns. A position is the complex number east + i·north,
// so that multiplying by i turns it a quarter left.
type lattice struct {
	nx, ny int
	unit   float64 // to which the positions were rounded
	all    iter.Seq2[[2]float64, complex128]
}

// A placement puts column (x, y) at origin + x·h[0]·axis[0] + y·h[1]·axis[1].
type placement struct {
	origin complex128
	axis   [2]complex128
	h      [2]float64
}

func (p placement) at(x, y float64) complex128 {
	return p.origin + complex(x*p.h[0], 0)*p.axis[0] + complex(y*p.h[1], 0)*p.axis[1]
}

// errConstant means that a file's coordinates were never filled in.
var errConstant = errors.New("its CDP X/Y coordinates (normally bytes 181-188) do not change from trace to trace")

// errIrregular means that a file's coordinates lie on no regular grid.
var errIrregular = errors.New("its CDP X/Y coordinates (normally bytes 181-188) are irregular")

// fit returns the rectangular placement that is nearest to the positions by least squares. It does so with errIrregular too.
func (l lattice) fit() (placement, error) {
	middle, centre, step, moment := l.regress()
	lengths := [2]float64{float64(l.nx - 1), float64(l.ny - 1)}
	for a, length := range lengths {
		if length > 0 && !(cmplx.Abs(step[a])*length >= 2*l.unit) {
			return placement{}, errConstant
		}
	}
	turn := 1i
	if imag(cmplx.Conj(step[0])*step[1]) < 0 {
		turn = -1i
	}
	// Each axis votes for the direction of x with the weight it has in the sum of squares.
	direction := step[0]*complex(moment[0]*cmplx.Abs(step[0]), 0) + step[1]/turn*complex(moment[1]*cmplx.Abs(step[1]), 0)
	direction /= complex(cmplx.Abs(direction), 0)
	p := placement{axis: [2]complex128{direction, direction * turn}}
	for a := range p.h {
		p.h[a] = real(step[a] * cmplx.Conj(p.axis[a]))
	}
	recentre := func() { p.origin += centre - p.at(middle[0], middle[1]) }
	recentre()
	if err := l.check(p); err != nil {
		return p, err
	}
	// Rounding moves each end of an axis by just under half a unit, both east and north.
	play := 0.99 * l.unit * (math.Abs(real(direction)) + math.Abs(imag(direction)))
	for a, length := range lengths {
		p.h[a] = snap(p.h[a], play/max(length, 1))
	}
	recentre()
	p.origin = complex(snap(real(p.origin), l.unit/4), snap(imag(p.origin), l.unit/4))
	return p, nil
}

// regress returns the mean index and the mean position; the steps that minimise Σ |position − centre − k·step|²,
// with k the index from its mean; and the moments Σ k² of each axis.
func (l lattice) regress() (middle [2]float64, centre complex128, step [2]complex128, moment [2]float64) {
	var n, cross float64
	for k, position := range l.all { // running means keep the sums small
		n++
		middle[0], middle[1], centre = middle[0]+(k[0]-middle[0])/n, middle[1]+(k[1]-middle[1])/n, centre+(position-centre)/complex(n, 0)
	}
	var sum [2]complex128
	for k, position := range l.all {
		x, y := k[0]-middle[0], k[1]-middle[1]
		sum[0], sum[1] = sum[0]+complex(x, 0)*(position-centre), sum[1]+complex(y, 0)*(position-centre)
		moment[0], moment[1], cross = moment[0]+x*x, moment[1]+y*y, cross+x*y
	}
	xx, yy, xy := complex(moment[0], 0), complex(moment[1], 0), complex(cross, 0)
	if l.ny == 1 {
		yy = 1
	}
	det := xx*yy - xy*xy
	return middle, centre, [2]complex128{(yy*sum[0] - xy*sum[1]) / det, (xx*sum[1] - xy*sum[0]) / det}, moment
}

// check requires every coordinate to be within one unit of the placement.
func (l lattice) check(p placement) error {
	var worst float64
	var where complex128
	for k, position := range l.all {
		off := position - p.at(k[0], k[1])
		if d := max(math.Abs(real(off)), math.Abs(imag(off))); !(d <= worst) {
			worst, where = d, position
		}
	}
	if !(worst <= l.unit*(1+1e-6)) {
		return fmt.Errorf("%w: the trace at (%.10g, %.10g) is %.3g from the best regular grid, and rounding explains %g",
			errIrregular, real(where), imag(where), worst, l.unit)
	}
	return nil
}

// snap returns the number with the fewest decimals that is within tolerance of v.
func snap(v, tolerance float64) float64 {
	for scale := 1.0; scale <= 1e6; scale *= 10 {
		if round := math.Round(v*scale) / scale; math.Abs(round-v) <= tolerance {
			return round + 0 // adding zero clears the sign of −0
		}
	}
	return v
}

// place sets the horizontal geometry of g, given the metres in the placement's unit of length.
func (p placement) place(g *grid.Grid, metres float64) {
	g.Frame.Origin[grid.X], g.Frame.Origin[grid.Y] = real(p.origin)*metres, imag(p.origin)*metres
	g.Frame.X = [2]float64{real(p.axis[0]), imag(p.axis[0])}
	g.Frame.Y = [2]float64{real(p.axis[1]), imag(p.axis[1])}
	for a := range g.Dims - 1 {
		g.Spacing[a] = p.h[a] * metres
	}
}
