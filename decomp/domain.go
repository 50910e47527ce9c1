package decomp

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// A Domain is the cells of one shot. Its pieces exchange faces, Reach cells deep, and no corners.
//
// An absorbing layer (CPML) keeps memory variables that are not exchanged, so it is never cut
// along its own axis: a cut on axis a falls between Interior.Min[a]+Reach and Interior.Max[a]−Reach.
// A piece is at least 2·Reach thick along a cut axis, so that its two borders do not overlap.
type Domain struct {
	Box grid.Box
	// Interior is Box without its absorbing layers.
	Interior grid.Box
	// Reach is half the width of the finite-difference stencil, in cells.
	Reach int
	// LayerCost is the extra cost of a cell for each absorbing layer that it lies in.
	// An interior cell costs 1.
	LayerCost float64
	// Fields is the number of float32 wavefields exchanged at each step. 0 means 1.
	Fields int
	// Cuts fall on multiples of Lattice along each axis. 0 means 1.
	Lattice grid.Index
}

// Cost returns the cost of one time step on the cells of b that are in the domain.
func (d Domain) Cost(b grid.Box) float64 {
	b = b.Intersect(d.Box)
	inLayers := 0
	for a := range b.Min {
		betweenLayers := b.Intersect(b.Slab(a, d.Interior.Min[a], d.Interior.Max[a]))
		inLayers += b.Cells() - betweenLayers.Cells()
	}
	return float64(b.Cells()) + d.LayerCost*float64(inLayers)
}

// fits reports whether the domain can be split by c.
func (d Domain) fits(c Cuts) bool { return c.within(d.maxCuts()) }

// Split returns the pieces in order. Each cut is a plane through the whole
// domain, placed so that the slabs along its axis cost as nearly the same as they can.
func (d Domain) Split(c Cuts) ([]grid.Box, error) {
	if !d.fits(c) {
		return nil, fmt.Errorf("the domain %v cannot be cut into %v pieces: "+
			"its absorbing layers and a stencil that reaches %d cells allow at most %v",
			d.Box, c, d.Reach, d.maxCuts())
	}
	return d.pieces(c), nil
}

func (d Domain) pieces(c Cuts) []grid.Box {
	var edges [3][]int
	for a := range edges {
		edges[a] = d.edges(a, c[a])
	}
	return piecesBetween(c, edges)
}

// piecesBetween returns the pieces in order, given the planes that bound them along each axis.
func piecesBetween(c Cuts, edges [3][]int) []grid.Box {
	pieces := make([]grid.Box, c.Pieces())
	for p := range pieces {
		for a, i := range c.Index(p) {
			pieces[p] = pieces[p].Slab(a, edges[a][i], edges[a][i+1])
		}
	}
	return pieces
}

// Largest returns the piece with the most cells, without listing the pieces. The cuts must fit.
func (d Domain) Largest(c Cuts) grid.Box {
	var largest grid.Box
	for a, n := range c {
		edges := d.edges(a, n)
		for i := range n {
			if edges[i+1]-edges[i] > largest.Size()[a] {
				largest = largest.Slab(a, edges[i], edges[i+1])
			}
		}
	}
	return largest
}

// minThickness returns the fewest cells that a piece may have along axis a, if that axis is cut.
func (d Domain) minThickness(a int) int { return d.roundUp(a, max(1, 2*d.Reach)) }

// roundUp rounds a position on axis a up to the lattice.
func (d Domain) roundUp(a, i int) int { return -d.roundDown(a, -i) }

// roundDown rounds a position on axis a down to the lattice.
func (d Domain) roundDown(a, i int) int {
	step := max(d.Lattice[a], 1)
	return i - (i%step+step)%step
}

// cutRange returns the lowest and highest position of a cut on axis a.
func (d Domain) cutRange(a int) (lo, hi int) {
	lo = max(d.Interior.Min[a]+d.Reach, d.Box.Min[a]+d.minThickness(a))
	hi = min(d.Interior.Max[a]-d.Reach, d.Box.Max[a]-d.minThickness(a))
	return d.roundUp(a, lo), d.roundDown(a, hi)
}

// maxCuts returns the greatest number of pieces along each axis.
func (d Domain) maxCuts() Cuts {
	most := Cuts{1, 1, 1}
	for a := range most {
		if lo, hi := d.cutRange(a); lo <= hi {
			most[a] = 2 + (hi-lo)/d.minThickness(a)
		}
	}
	return most
}

// edges returns the n+1 planes that bound n slabs along axis a.
func (d Domain) edges(a, n int) []int {
	edges := make([]int, n+1)
	edges[0], edges[n] = d.Box.Min[a], d.Box.Max[a]
	if n > 1 {
		first, last := d.outerCuts(a, n)
		for i := 1; i < n; i++ {
			edges[i] = d.roundDown(a, first+(last-first)*(i-1)/max(1, n-2)+d.Lattice[a]/2)
		}
	}
	return edges
}

// outerCuts returns the first and last of the cuts that make n > 1 slabs along axis a.
//
// It bisects for the cost t that every slab would have, if none were forced to be thicker by an
// absorbing layer or by the stencil. Costs are in units of one plane of the interior.
func (d Domain) outerCuts(a, n int) (first, last int) {
	cost := func(lo, hi int) float64 { return d.Cost(d.Box.Slab(a, lo, hi)) }
	lo, hi := d.cutRange(a)
	unit := cost(d.Interior.Min[a], d.Interior.Min[a]+1)
	if unit == 0 {
		return lo, hi
	}
	// The end slabs cost at least this much, since they hold the cells that cannot be cut.
	below := cost(d.Box.Min[a], lo) / unit
	above := cost(hi, d.Box.Max[a]) / unit
	fits, fails := 0.0, below+above+float64(hi-lo)
	for range 50 {
		t := (fits + fails) / 2
		planesNeeded := max(0, t-below) + max(0, t-above) + float64(n-2)*max(t, float64(d.minThickness(a)))
		if planesNeeded <= float64(hi-lo) {
			fits = t
		} else {
			fails = t
		}
	}
	first = lo + int(math.Round(max(0, fits-below)))
	last = hi - int(math.Round(max(0, fits-above)))
	return first, max(last, first+(n-2)*d.minThickness(a))
}
