package decomp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
)

func randomDomain(r *rand.Rand) decomp.Domain {
	d := decomp.Domain{Reach: 1 + r.IntN(3), LayerCost: 2 * r.Float64()}
	for a := range 3 {
		lo := r.IntN(20) - 10
		hi := lo + 1 + r.IntN(24)
		d.Interior = d.Interior.Slab(a, lo, hi)
		d.Box = d.Box.Slab(a, lo-r.IntN(6), hi+r.IntN(6))
	}
	return d
}

// leastWorst tries every legal way to cut planes [from, Box.Max[a]) into n slabs
// and returns the least cost of the costliest, which is infinite if there is no way.
func leastWorst(d decomp.Domain, a, from, n int) float64 {
	if n == 1 {
		return d.Cost(d.Box.Slab(a, from, d.Box.Max[a]))
	}
	best := math.Inf(1)
	for cut := max(from+2*d.Reach, d.Interior.Min[a]+d.Reach); cut <= min(d.Interior.Max[a]-d.Reach, d.Box.Max[a]-2*d.Reach); cut++ {
		best = min(best, max(d.Cost(d.Box.Slab(a, from, cut)), leastWorst(d, a, cut, n-1)))
	}
	return best
}

func TestCostCountsEachLayerOfEachCell(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		d, b, want := randomDomain(r), randomDomain(r).Box, 0.0
		for i := range b.Intersect(d.Box).All() {
			want++
			for a := range i {
				if i[a] < d.Interior.Min[a] || i[a] >= d.Interior.Max[a] {
					want += d.LayerCost
				}
			}
		}
		if got := d.Cost(b); math.Abs(got-want) > 1e-9*want {
			t.Fatalf("%+v: %v costs %g, want %g", d, b, got, want)
		}
	}
}

func TestSlabsFitAndBalanceAsAnExhaustiveSearchDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 3000 {
		d, a, c := randomDomain(r), r.IntN(3), decomp.Cuts{1, 1, 1}
		c[a] = 1 + r.IntN(5)
		best := leastWorst(d, a, d.Box.Min[a], c[a])
		pieces, err := d.Split(c)
		if possible := !math.IsInf(best, 1); (err == nil) != possible {
			t.Fatalf("%+v in %v: error %v, but the search gave %g", d, c, err, best)
		}
		plane := d.Cost(d.Box.Slab(a, d.Interior.Min[a], d.Interior.Min[a]+1))
		for _, p := range pieces {
			if d.Cost(p) > best+1.001*plane {
				t.Fatalf("%+v in %v: %v costs %g, over a plane more than the best, %g", d, c, p, d.Cost(p), best)
			}
		}
	}
}

func TestPiecesTileTheDomainAndMeetTheirNeighbours(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 5000 {
		d, c := randomDomain(r), decomp.Cuts{1 + r.IntN(5), 1 + r.IntN(3), 1 + r.IntN(3)}
		pieces, err := d.Split(c)
		if err != nil {
			continue
		}
		for p, b := range pieces {
			for a := range 3 {
				below, inside := c.Neighbour(p, a, -1)
				if _, more := c.Neighbour(p, a, +1); !inside != (b.Min[a] == d.Box.Min[a]) || !more != (b.Max[a] == d.Box.Max[a]) {
					t.Fatalf("%+v in %v: piece %v has the wrong neighbours on axis %d", d, c, b, a)
				}
				cut := b.Min[a]
				if inside && (pieces[below] != b.Slab(a, pieces[below].Min[a], cut) ||
					cut < d.Interior.Min[a]+d.Reach || cut > d.Interior.Max[a]-d.Reach ||
					min(b.Size()[a], pieces[below].Size()[a]) < 2*d.Reach) {
					t.Fatalf("%+v in %v: bad cut between %v and %v", d, c, pieces[below], b)
				}
			}
		}
	}
}

func TestFactorListsEveryProductOnce(t *testing.T) {
	for n := range 40 {
		var want []decomp.Cuts
		for i := range (grid.Box{Min: grid.Index{-n, -n, 1}, Max: grid.Index{0, 0, n + 1}}).All() {
			if c := (decomp.Cuts{-i[0], -i[1], i[2]}); c.Pieces() == n {
				want = append(want, c)
			}
		}
		if got := decomp.Factor(n, 3); !slices.Equal(got, want) {
			t.Errorf("%d pieces: got %v, want %v", n, got, want)
		}
		want = slices.DeleteFunc(want, func(c decomp.Cuts) bool { return c[grid.Y] > 1 })
		if got := decomp.Factor(n, 2); !slices.Equal(got, want) {
			t.Errorf("%d pieces in 2D: got %v, want %v", n, got, want)
		}
	}
}

func ExampleDomain_Split() {
	interior := grid.Box{Max: grid.Index{200, 1, 100}}
	d := decomp.Domain{Box: interior.Grow(grid.Index{20, 0, 20}), Interior: interior, Reach: 4, LayerCost: 2}
	pieces, _ := d.Split(decomp.Cuts{3, 1, 1})
	for _, p := range pieces {
		fmt.Println(p, d.Cost(p))
	}
	// Output:
	// [-20:52, 0:1, -20:120] 21440
	// [52:148, 0:1, -20:120] 21120
	// [148:220, 0:1, -20:120] 21440
}
