package findings

import (
	"cmp"
	"fmt"
	"slices"

	"rtm.example/rtm/rtm/result"
)

// A link is a border, as its two ends saw it.
type link struct {
	a, b int
	gbps float64
	// loss is the time that both ends waited, as far as the rate explains it.
	// A late rank makes only the other end wait.
	loss float64
}

// toward returns what a rank saw of another, which is nothing if they are not neighbours.
// A host's wait counts only as far as the rank was held, and a slow rank is slow to see it end.
func (u *run) toward(rank, other int) (n result.Neighbour) {
	r := &u.ranks[rank]
	if i := slices.IndexFunc(r.Neighbours, func(n result.Neighbour) bool { return n.Rank == other }); i >= 0 {
		n = r.Neighbours[i]
	}
	n.Wait = min(n.Wait/float32(u.slowness[rank]), float32(u.held(rank)))
	return n
}

func (u *run) links() (all []link) {
	for a := range u.ranks {
		for _, n := range u.ranks[a].Neighbours {
			there, back := u.toward(a, n.Rank), u.toward(n.Rank, a)
			if gbps := float64(max(there.Gbps, back.Gbps)); a < n.Rank && gbps > 0 {
				transit := 8e-9 * float64(max(there.Bytes, back.Bytes)) / gbps
				all = append(all, link{a, n.Rank, gbps, min(float64(there.Wait), float64(back.Wait), transit)})
			}
		}
	}
	return all
}

// slowLinks finds the links that cannot carry a border while the rest of a step is computed.
// One inside a host is named only if it is far slower than the others.
func (u *run) slowLinks() {
	const outlier = 4
	links := u.links()
	usual := median(each(links, func(l link) float64 { return l.gbps }))
	links = slices.DeleteFunc(links, func(l link) bool { return u.ranks[l.a].Host == u.ranks[l.b].Host && outlier*l.gbps > usual })
	if u.linkLoss = make([]float64, len(u.groups)); len(links) == 0 {
		return
	}
	for _, l := range links {
		g := u.ranks[l.a].Group
		u.linkLoss[g] = max(u.linkLoss[g], l.loss)
	}
	worst := slices.MaxFunc(links, func(k, l link) int { return cmp.Compare(k.loss, l.loss) })
	var ends []int
	for _, l := range links {
		if l.loss >= worst.loss/2 {
			ends = append(ends, l.a, l.b)
		}
	}
	text := "the link between " + u.who(worst.a) + " and " + u.who(worst.b)
	if a, b := u.ranks[worst.a].Switch, u.ranks[worst.b].Switch; a != b && a != "" && b != "" {
		text += fmt.Sprintf(", from the switch %s to %s,", a, b)
	}
	if text += " carries borders at " + rate(worst.gbps); usual >= 2*worst.gbps {
		text += fmt.Sprintf(", %.0f× slower than most", usual/worst.gbps)
	}
	if others := len(ends)/2 - 1; others > 0 {
		text += fmt.Sprintf(", and %s %s nearly as much", plural(others, "other link"), verb(others, "cost"))
	}
	slices.Sort(ends)
	u.note(faultShare, result.Finding{
		Kind: "slow-link", Text: text, Ranks: slices.Compact(ends), Seconds: u.cost(u.linkLoss),
		Cure: "Measure the network with rtm doctor. Keep borders off the link with compute.topology, or with a lower compute.ranks_per_shot.",
	})
}

// borderWait finds groups in which every rank waits, with no link or rank to blame.
func (u *run) borderWait() {
	losses := u.byGroup(func(ranks []int) float64 {
		wait := slices.Min(each(ranks, u.held))
		return max(wait-u.linkLoss[u.ranks[ranks[0]].Group], 0)
	})
	u.note(excessShare, result.Finding{
		Kind: "border-wait", Ranks: u.chief(func(r int) float64 { return losses[u.ranks[r].Group] }), Seconds: u.cost(losses),
		Text: fmt.Sprintf("all the ranks of a shot wait for borders, for up to %s, with no one link or rank to blame", seconds(slices.Max(losses))),
		Cure: "Lower compute.ranks_per_shot, so that each step has more to compute while its borders travel, and give each rank cores of its own.",
	})
}
