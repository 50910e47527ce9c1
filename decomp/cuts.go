// Package decomp decides how ranks share a shot: where its domain is cut, which
// ranks form a group, which piece each takes, and how large a group should be.
// It is pure arithmetic, so every rank reaches the same answer without a message.
package decomp

import (
	"fmt"

	"rtm.example/rtm/grid"
)

// Cuts counts the pieces (subdomains) of a shot along x, y and z.
// Piece (ix, iy, iz) has the number (ix·ny + iy)·nz + iz.
type Cuts grid.Index

// Pieces returns the number of pieces.
func (c Cuts) Pieces() int { return c[grid.X] * c[grid.Y] * c[grid.Z] }

// Neighbour returns the piece across the lower (side -1) or upper (side +1) face
// of a piece, and false if that face is the domain's own.
func (c Cuts) Neighbour(piece, axis, side int) (int, bool) {
	i := c.Index(piece)
	i[axis] += side
	if i[axis] < 0 || i[axis] >= c[axis] {
		return 0, false
	}
	return c.piece(i), true
}

// String formats c as "4 × 2 × 1".
func (c Cuts) String() string {
	return fmt.Sprintf("%d × %d × %d", c[grid.X], c[grid.Y], c[grid.Z])
}

// piece is the inverse of Index.
func (c Cuts) piece(i grid.Index) int {
	return (i[grid.X]*c[grid.Y]+i[grid.Y])*c[grid.Z] + i[grid.Z]
}

// within reports whether c has from 1 to limit[a] pieces along each axis a.
func (c Cuts) within(limit Cuts) bool {
	return min(c[0], c[1], c[2]) >= 1 && c[0] <= limit[0] && c[1] <= limit[1] && c[2] <= limit[2]
}

// Index returns a piece's place among the pieces, along each axis.
func (c Cuts) Index(piece int) grid.Index {
	return grid.Index{piece / (c[grid.Y] * c[grid.Z]), piece / c[grid.Z] % c[grid.Y], piece % c[grid.Z]}
}

// Factor returns every way to cut a grid of 2 or 3 dimensions into that many
// pieces, those with the most pieces along x first, and then along y.
func Factor(pieces, dims int) []Cuts {
	var all []Cuts
	for _, yz := range divisors(pieces) {
		for _, nz := range divisors(yz) {
			if dims == 3 || nz == yz {
				all = append(all, Cuts{pieces / yz, yz / nz, nz})
			}
		}
	}
	return all
}

// divisors returns the divisors of n in ascending order.
func divisors(n int) []int {
	var small []int
	for d := 1; d*d <= n; d++ {
		if n%d == 0 {
			small = append(small, d)
		}
	}
	all := small
	for i := len(small) - 1; i >= 0; i-- {
		if d := small[i]; d*d != n {
			all = append(all, n/d)
		}
	}
	return all
}
