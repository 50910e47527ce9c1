package decomp

import (
	"cmp"
	"fmt"
	"slices"
)

// A Placement gives every rank a piece in a group.
type Placement struct {
	Cuts Cuts
	// Groups lists the ranks of each group, in the order of their pieces.
	Groups [][]int
	// Bottleneck is the slowest link that any border crosses, and Between holds the ranks at its
	// ends. Both are zero if there is only one piece.
	Bottleneck Link
	Between    [2]int
	// Exchange is the predicted time of the slowest border exchange, in seconds per step.
	Exchange float64
}

// These limits on the search for cuts keep planning quick on the largest machines.
const (
	// sampleRanks is about how many ranks the cuts are compared on.
	sampleRanks = 1024
	// maxTrials is how many cuts are compared. Groups larger than the sample get fewer.
	maxTrials = 32
	// tieRatio is the ratio within which two predicted times count as equal.
	tieRatio = 1.01
)

// Place forms the groups that maximise the lowest bandwidth that any border crosses, and
// picks the candidate whose slowest exchange is predicted to be quickest. Ties go to
// cuts along x and then y, since z faces are slow to pack. With rankOrder, groups
// and pieces take the ranks in order. Candidates that do not fit d are ignored;
// all must make the same number of pieces.
//
// A rank's exchange is predicted to take Σ (latency + bytes/bandwidth) over its borders. It also
// takes at least as long as all the bytes that leave a part of the network need to pass its outlet.
func Place(net Network, d Domain, candidates []Cuts, rankOrder bool) (Placement, error) {
	fit := slices.DeleteFunc(slices.Clone(candidates), func(c Cuts) bool { return !d.fits(c) })
	if len(fit) == 0 {
		return Placement{}, fmt.Errorf("none of the cuts %v fits the domain %v, which allows at most %v pieces",
			candidates, d.Box, d.maxCuts())
	}
	size := fit[0].Pieces()
	mixed := slices.ContainsFunc(fit, func(c Cuts) bool { return c.Pieces() != size })
	if mixed || net.Ranks() < size || net.Ranks()%size != 0 {
		return Placement{}, fmt.Errorf("the cuts %v must all make one number of pieces, which divides the %d ranks",
			fit, net.Ranks())
	}
	t := newTree(net, rankOrder)
	fit, _ = d.shortlist(fit, nil)
	best := t.quickest(d, fit).Cuts
	return t.place(d.layout(best), t.groups(size)), nil
}

// shortlist returns the cuts worth trying on a network: those with the least border on a
// piece, among those that check accepts. If it accepts none, shortlist returns its first
// error. The list is in the order that breaks ties: fewest cuts along z, and then along y.
func (d Domain) shortlist(candidates []Cuts, check func(Cuts) error) (list []Cuts, err error) {
	border := func(c Cuts) (area float64) {
		for a, n := range c {
			area += float64(min(n-1, 2)*n) / float64(d.Box.Size()[a])
		}
		return area
	}
	slices.SortStableFunc(candidates, func(a, b Cuts) int { return cmp.Compare(border(a), border(b)) })
	for _, c := range candidates {
		trials := min(max(maxTrials*sampleRanks/c.Pieces(), 1), maxTrials)
		if len(list) == trials {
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

// quickest tries each of the cuts on a sample of the groups, and returns the best of those
// placements. The sample holds the groups that are most scattered over the network.
func (t *tree) quickest(d Domain, list []Cuts) Placement {
	size := list[0].Pieces()
	groups := t.groups(size)
	closeness := func(group []int) int { return t.shared(group[0], group[size-1]) }
	slices.SortStableFunc(groups, func(a, b []int) int { return closeness(a) - closeness(b) })
	groups = groups[:min(len(groups), max(1, sampleRanks/size))]
	var best Placement
	for i, c := range list {
		p := t.place(d.layout(c), groups)
		if i == 0 || p.Exchange*tieRatio < best.Exchange {
			best = p
		}
	}
	return best
}

// place arranges each group, and predicts the time of the border exchange.
func (t *tree) place(l layout, groups [][]int) Placement {
	p := Placement{Cuts: l.cuts, Groups: make([][]int, len(groups))}
	// leaving counts the bytes that leave each part of the network in a step, over all groups.
	leaving := make([]float64, t.parts)
	// busy holds the seconds that each piece of one group spends on its borders.
	busy := make([]float64, len(l.boxes))
	for g := range groups {
		ranks := t.arrange(l, groups[g])
		p.Groups[g] = ranks
		clear(busy)
		for i := range ranks {
			for axis := range l.cuts {
				j, ok := l.cuts.Neighbour(i, axis, +1)
				if !ok {
					continue
				}
				seconds := t.addBorder(&p, leaving, ranks[i], ranks[j], l.faceBytes(l.boxes[i], axis))
				busy[i] += seconds
				busy[j] += seconds
			}
		}
		p.Exchange = max(p.Exchange, slices.Max(busy))
	}
	return p
}

// addBorder adds the traffic of the border between ranks a and b to leaving, and updates p's
// bottleneck and exchange time. It returns the seconds that the border takes on an idle network.
func (t *tree) addBorder(p *Placement, leaving []float64, a, b int, bytes float64) float64 {
	link := t.Link(a, b)
	if p.Between == [2]int{} || link.Bandwidth < p.Bottleneck.Bandwidth {
		p.Bottleneck = link
		p.Between = [2]int{a, b}
	}
	for _, rank := range [...]int{a, b} {
		for _, part := range t.paths[rank][t.shared(a, b):] {
			leaving[part] += bytes
			p.Exchange = max(p.Exchange, link.Latency+leaving[part]/t.Outlet(part))
		}
	}
	return link.Latency + bytes/link.Bandwidth
}
