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

// racks is a network in which rank r is on host r[1] under leaf switch r[0].
// Leaves are the parts below firstHost, and hosts the rest.
type racks [][]int

const firstHost = 1000

func (n racks) Ranks() int          { return len(n) }
func (n racks) Path(rank int) []int { return n[rank] }

func (racks) Outlet(part int) float64 {
	if part < firstHost {
		return 1e8
	}
	return 1e9
}

func (n racks) Link(a, b int) decomp.Link {
	switch {
	case n[a][0] != n[b][0]:
		return decomp.Link{Bandwidth: 1e8, Kind: "uplink"}
	case n[a][1] != n[b][1]:
		return decomp.Link{Bandwidth: 1e9, Kind: "leaf switch"}
	}
	return decomp.Link{Bandwidth: 1e10, Kind: "memory"}
}

// dealt returns ranks dealt in turn to hosts, which are dealt in turn to leaves.
func dealt(ranks, hosts, leaves int) racks {
	n := make(racks, ranks)
	for r := range n {
		n[r] = []int{r % hosts % leaves, firstHost + r%hosts}
	}
	return n
}

func block(x, y, z int) decomp.Domain {
	b := grid.Box{Max: grid.Index{x, y, z}}
	return decomp.Domain{Box: b, Interior: b, Reach: 4}
}

// narrowest returns the least bandwidth that a border of any group crosses.
func narrowest(n racks, c decomp.Cuts, groups [][]int) float64 {
	least := math.Inf(1)
	for _, g := range groups {
		for p := range g {
			for a := range 3 {
				if q, ok := c.Neighbour(p, a, -1); ok {
					least = min(least, n.Link(g[p], g[q]).Bandwidth)
				}
			}
		}
	}
	return least
}

// widest tries every order of the ranks from position i on.
func widest(n racks, c decomp.Cuts, order []int, i int) (best float64) {
	if i == len(order) {
		return narrowest(n, c, slices.Collect(slices.Chunk(order, c.Pieces())))
	}
	for j := i; j < len(order); j++ {
		order[i], order[j] = order[j], order[i]
		best = max(best, widest(n, c, order, i+1))
		order[i], order[j] = order[j], order[i]
	}
	return best
}

func TestNoOrderOfRanksHasAWiderBottleneck(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 60 {
		shape := [][2]int{{6, 2}, {6, 3}, {8, 2}, {8, 4}, {4, 2}, {4, 4}}[r.IntN(6)]
		n, order, hosts := make(racks, shape[0]), make([]int, shape[0]), 2+r.IntN(3)
		for i := range n {
			host := r.IntN(hosts)
			n[i], order[i] = []int{host / 2, firstHost + host}, i
		}
		p, err := decomp.Place(n, block(64, 64, 64), decomp.Factor(shape[1], 3), false)
		if err != nil {
			t.Fatal(err)
		}
		if all := slices.Sorted(slices.Values(slices.Concat(p.Groups...))); !slices.Equal(all, order) {
			t.Fatalf("%v: groups %v do not hold each rank once", n, p.Groups)
		}
		want := widest(n, p.Cuts, order, 0)
		if narrowest(n, p.Cuts, p.Groups) != want || p.Bottleneck.Bandwidth != want || n.Link(p.Between[0], p.Between[1]) != p.Bottleneck {
			t.Fatalf("%v: got %+v, but a bottleneck of %g is possible", n, p, want)
		}
	}
}

func TestExchangeIsPredictedFromTheBytesOnTheBusiestLink(t *testing.T) {
	const plane = 4 * 4 * 96 * 96 // bytes in a 96 × 96 border
	for name, c := range map[string]struct {
		net       racks
		domain    decomp.Domain
		pieces    int
		rankOrder bool
		cuts      decomp.Cuts
		seconds   float64
	}{
		"a tie cuts x":               {dealt(2, 1, 1), block(96, 96, 96), 2, false, decomp.Cuts{2, 1, 1}, plane / 1e10},
		"and then y":                 {dealt(4, 1, 1), block(96, 96, 96), 4, false, decomp.Cuts{2, 2, 1}, plane / 1e10},
		"a deep domain cuts z":       {dealt(3, 1, 1), block(96, 96, 960), 3, false, decomp.Cuts{1, 1, 3}, 2 * plane / 1e10},
		"pairs stay under a leaf":    {dealt(4, 4, 2), block(96, 96, 96), 2, false, decomp.Cuts{2, 1, 1}, plane / 1e9},
		"rank order shares uplinks":  {dealt(4, 4, 2), block(96, 96, 96), 2, true, decomp.Cuts{2, 1, 1}, 2 * plane / 1e8},
		"the least section goes up":  {dealt(16, 4, 2), block(96, 192, 96), 16, false, decomp.Cuts{8, 2, 1}, plane / 1e8},
		"each host gets a cube":      {dealt(64, 8, 1), block(96, 96, 96), 64, false, decomp.Cuts{8, 4, 2}, 0.75 * plane / 1e9},
		"uneven leaves are cut once": {dealt(6, 3, 2), block(960, 96, 96), 6, false, decomp.Cuts{6, 1, 1}, plane/1e8 + plane/1e10},
	} {
		p, err := decomp.Place(c.net, c.domain, decomp.Factor(c.pieces, 3), c.rankOrder)
		if err != nil || p.Cuts != c.cuts || math.Abs(p.Exchange/c.seconds-1) > 1e-9 {
			t.Errorf("%s: got %v in %g s, error %v; want %v in %g s", name, p.Cuts, p.Exchange, err, c.cuts, c.seconds)
		}
		if c.rankOrder && !slices.IsSorted(slices.Concat(p.Groups...)) {
			t.Errorf("%s: groups %v are out of order", name, p.Groups)
		}
	}
}

func TestPlaceRefusesCutsThatCannotServe(t *testing.T) {
	for _, cuts := range [][]decomp.Cuts{nil, {{}}, {{1, 2, 1}}, {{3, 1, 1}}, {{2, 1, 1}, {4, 1, 1}}} {
		if p, err := decomp.Place(dealt(4, 1, 1), block(96, 1, 96), cuts, false); err == nil {
			t.Errorf("%v gave %+v", cuts, p)
		}
	}
}

func ExamplePlace() {
	net := dealt(4, 4, 2) // ranks 0 and 2 are under one switch, 1 and 3 under another
	for _, rankOrder := range []bool{true, false} {
		p, _ := decomp.Place(net, block(400, 300, 200), decomp.Factor(2, 3), rankOrder)
		fmt.Println(p.Cuts, p.Groups, p.Bottleneck.Kind)
	}
	// Output:
	// 2 × 1 × 1 [[0 1] [2 3]] uplink
	// 2 × 1 × 1 [[0 2] [1 3]] leaf switch
}
