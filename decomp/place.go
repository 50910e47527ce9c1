package decomp

import (
	"cmp"
	"fmt"
	"slices"
)

// A Placement gives every rank a piece in a group.
type Placement struct {
	Cuts       Cuts
	Groups     [][]int // the ranks of each group, in piece order
	Bottleneck Link    // the narrowest link that a border crosses; zero if there is one piece
	Between    [2]int  // the ranks at its ends
	Exchange   float64 // predicted seconds per step of the slowest exchange
}

// Limits on the search for cuts, which keep planning quick on the largest machines.
const (
	sampleRanks   = 1024 // cuts are compared on about this many ranks
	mostTrials    = 32   // cuts compared; fewer for groups larger than the sample
	nearlyAsQuick = 1.01 // predictions this close are a tie
)

// Place forms the groups that maximise the narrowest link any border crosses, and
// picks the candidate whose slowest exchange is predicted to be quickest. Ties go to
// cuts along x and then y, since z faces are slow to pack. With rankOrder, groups
// and pieces take the ranks in order. Candidates that do not fit d are ignored;
// all must make the same number of pieces.
//
// A rank's exchange is predicted to take Σ (latency + bytes/bandwidth) over its borders,
// and no less than all groups' bytes that leave a part need to pass its outlet.
func Place(net Network, d Domain, candidates []Cuts, rankOrder bool) (Placement, error) {
	fit := slices.DeleteFunc(slices.Clone(candidates), func(c Cuts) bool { return !d.Fits(c) })
	if len(fit) == 0 {
		return Placement{}, fmt.Errorf("none of the cuts %v fits the domain %v, which allows at most %v pieces", candidates, d.Box, d.most())
	}
	size := fit[0].Pieces()
	if net.Ranks() < size || net.Ranks()%size != 0 || slices.ContainsFunc(fit, func(c Cuts) bool { return c.Pieces() != size }) {
		return Placement{}, fmt.Errorf("the cuts %v must all make one number of pieces, which divides the %d ranks", fit, net.Ranks())
	}
	t := newTree(net, rankOrder)
	fit, _ = d.shortlist(fit, nil)
	return t.place(d.layout(t.quickest(d, fit).Cuts), t.groups(size)), nil
}

// shortlist returns the cuts worth trying on a network: those with the least border on a
// piece, among those that check accepts. If it accepts none, the error is its first.
func (d Domain) shortlist(candidates []Cuts, check func(Cuts) error) (list []Cuts, err error) {
	border := func(c Cuts) (area float64) {
		for a, n := range c {
			area += float64(min(n-1, 2)*n) / float64(d.Box.Size()[a])
		}
		return area
	}
	slices.SortStableFunc(candidates, func(a, b Cuts) int { return cmp.Compare(border(a), border(b)) })
	for _, c := range candidates {
		if len(list) == min(max(mostTrials*sampleRanks/c.Pieces(), 1), mostTrials) {
			break
		}
		if check != nil {
			if refusal := check(c); refusal != nil {
				err = cmp.Or(err, refusal)
				continue
			}
		}
		list = append(list, c)
	}
	if len(list) == 0 {
		return nil, err
	}
	slices.SortFunc(list, func(a, b Cuts) int { return cmp.Or(a[2]-b[2], a[1]-b[1]) })
	return list, nil
}

// quickest tries each of the cuts on the most scattered groups, and returns the best of those placements.
func (t *tree) quickest(d Domain, list []Cuts) Placement {
	size := list[0].Pieces()
	groups := t.groups(size)
	slices.SortStableFunc(groups, func(a, b []int) int { return t.shared(a[0], a[size-1]) - t.shared(b[0], b[size-1]) })
	groups = groups[:min(len(groups), max(1, sampleRanks/size))]
	var best Placement
	for i, c := range list {
		if p := t.place(d.layout(c), groups); i == 0 || p.Exchange*nearlyAsQuick < best.Exchange {
			best = p
		}
	}
	return best
}

// place arranges each group and predicts the exchange.
func (t *tree) place(l layout, groups [][]int) Placement {
	p := Placement{Cuts: l.cuts, Groups: make([][]int, len(groups))}
	leaving := make([]float64, t.parts) // bytes per step
	busy := make([]float64, len(l.boxes))
	for g := range groups {
		ranks := t.arrange(l, groups[g])
		p.Groups[g] = ranks
		clear(busy)
		for i, a := range ranks {
			for axis := range l.cuts {
				j, ok := l.cuts.Neighbour(i, axis, +1)
				if !ok {
					continue
				}
				b, bytes := ranks[j], l.face(l.boxes[i], axis)
				link := t.Link(a, b)
				busy[i] += link.Latency + bytes/link.Bandwidth
				busy[j] += link.Latency + bytes/link.Bandwidth
				if p.Between == [2]int{} || link.Bandwidth < p.Bottleneck.Bandwidth {
					p.Bottleneck, p.Between = link, [2]int{a, b}
				}
				for _, r := range [...]int{a, b} {
					for _, part := range t.paths[r][t.shared(a, b):] {
						leaving[part] += bytes
						p.Exchange = max(p.Exchange, link.Latency+leaving[part]/t.Outlet(part))
					}
				}
			}
		}
		p.Exchange = max(p.Exchange, slices.Max(busy))
	}
	return p
}
