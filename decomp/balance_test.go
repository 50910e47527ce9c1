package decomp_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
)

// cutsAlong returns the positions of the cuts between pieces that lie in a row along an axis.
func cutsAlong(axis int, pieces []grid.Box) (cuts []int) {
	for _, p := range pieces[1:] {
		cuts = append(cuts, p.Min[axis])
	}
	return cuts
}

func TestSplitByActivityGivesEachPieceAnEqualShareOfTheWork(t *testing.T) {
	shares := func(first, end int, inside, outside float64) []float64 {
		all := slices.Repeat([]float64{outside}, 120)
		copy(all[first:], slices.Repeat([]float64{inside}, end-first))
		return all
	}
	for name, c := range map[string]struct {
		shares   []float64
		thickest int
		want     []int
	}{
		"evenly active":                       {shares(0, 0, 1, 1), 0, []int{40, 80}},
		"more active at one end":              {shares(0, 30, 6, 1), 0, []int{15, 30}},
		"active only in the middle":           {shares(45, 75, 1, 0), 0, []int{55, 65}},
		"too narrow for the stencil":          {shares(60, 63, 1, 0), 0, []int{61, 69}},
		"limited by memory":                   {shares(0, 30, 6, 1), 50, []int{20, 70}},
		"never active, so split evenly":       {shares(0, 0, 0, 0), 0, []int{40, 80}},
		"no shares, so split evenly":          {nil, 0, []int{40, 80}},
		"no split fits memory, so split even": {shares(0, 30, 6, 1), 39, []int{40, 80}},
	} {
		for axis := range 3 {
			var activity decomp.Activity
			cuts := decomp.Cuts{1, 1, 1}
			cuts[axis], activity.Shares[axis], activity.Thickest[axis] = 3, c.shares, c.thickest
			pieces, err := block(120, 120, 120).SplitByActivity(cuts, activity)
			if err != nil || !slices.Equal(cutsAlong(axis, pieces), c.want) {
				t.Errorf("%s, along axis %d: got %v and the error %v, want cuts at %v", name, axis, pieces, err, c.want)
			}
		}
	}
}

func TestSplitByActivityCountsTheCostOfTheAbsorbingLayers(t *testing.T) {
	d := block(100, 1, 10)
	d.Box.Min[grid.X], d.LayerCost = -10, 2 // The layer costs as much as 30 planes of the interior.
	activity := decomp.Activity{Shares: [3][]float64{slices.Repeat([]float64{1}, 110)}}
	pieces, err := d.SplitByActivity(decomp.Cuts{2, 1, 1}, activity)
	if err != nil || !slices.Equal(cutsAlong(grid.X, pieces), []int{35}) {
		t.Errorf("got %v and the error %v, want a cut at 35", pieces, err)
	}
}

func TestSplitByActivityKeepsToEveryLimitOnACut(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 5000 {
		d, a, c := randomDomain(r), r.IntN(3), decomp.Cuts{1, 1, 1}
		c[a], d.Lattice[a] = 1+r.IntN(4), 1+r.IntN(3)
		even, refusal := d.Split(c)
		var activity decomp.Activity
		for range d.Box.Size()[a] {
			activity.Shares[a] = append(activity.Shares[a], max(r.NormFloat64(), 0))
		}
		if refusal == nil {
			activity.Thickest[a] = d.Largest(c).Size()[a] + r.IntN(4)
		}
		pieces, err := d.SplitByActivity(c, activity)
		if (err == nil) != (refusal == nil) || len(pieces) != len(even) {
			t.Fatalf("%+v in %v: got %v and the error %v, but Split gives %v", d, c, pieces, err, even)
		}
		from := d.Box.Min[a]
		for i, p := range pieces {
			cut, thickness := p.Max[a], p.Size()[a]
			legal := cut%d.Lattice[a] == 0 && cut >= d.Interior.Min[a]+d.Reach && cut <= d.Interior.Max[a]-d.Reach
			if i == len(pieces)-1 {
				legal = cut == d.Box.Max[a]
			}
			if !legal || p != d.Box.Slab(a, from, cut) || thickness > activity.Thickest[a] || c[a] > 1 && thickness < 2*d.Reach {
				t.Fatalf("%+v in %v, at most %v thick: bad piece %d of %v", d, c, activity.Thickest, i, pieces)
			}
			from = cut
		}
	}
}
