package findings

import (
	"cmp"
	"fmt"
	"slices"

	"rtm.example/rtm/internal/perf/units"
	"rtm.example/rtm/rtm/result"
)

// A link is the border between two ranks, as both of them saw it.
type link struct {
	low, high int
	gbps      float64
	// loss is the seconds for which both ends waited, as far as the rate explains it. A rank that
	// is merely late makes only the other end wait.
	loss float64
}

// measuredBorder returns a rank's counters for its border with another, which are zero if the two
// are not neighbours.
func (a *analysis) measuredBorder(rank, other int) result.Neighbour {
	for _, n := range a.ranks[rank].Neighbours {
		if n.Rank == other {
			return n
		}
	}
	return result.Neighbour{}
}

// borderSeenBy is like measuredBorder, but corrects the wait: a slow rank is slow to notice that a
// wait has ended, and the host's wait counts only as far as the rank's device was held up.
func (a *analysis) borderSeenBy(rank, other int) result.Neighbour {
	border := a.measuredBorder(rank, other)
	border.Wait = min(border.Wait/float32(a.slowness[rank]), float32(a.unexplainedWait(rank)))
	return border
}

// links returns each border whose rate was measured, once.
func (a *analysis) links() (all []link) {
	for rank := range a.ranks {
		for _, n := range a.ranks[rank].Neighbours {
			there, back := a.borderSeenBy(rank, n.Rank), a.borderSeenBy(n.Rank, rank)
			gbps := float64(max(there.Gbps, back.Gbps))
			if rank < n.Rank && gbps > 0 {
				transit := 8e-9 * float64(max(there.Bytes, back.Bytes)) / gbps
				loss := min(float64(there.Wait), float64(back.Wait), transit)
				all = append(all, link{rank, n.Rank, gbps, loss})
			}
		}
	}
	return all
}

// findSlowLinks finds the links that cannot carry a border while the rest of a step is computed.
// A link inside a host is named only if it is far slower than most.
func (a *analysis) findSlowLinks() {
	const farSlower = 4
	a.linkLoss = make([]float64, len(a.groups))
	links := a.links()
	usualGbps := upperMedian(each(links, func(l link) float64 { return l.gbps }))
	links = slices.DeleteFunc(links, func(l link) bool {
		return a.ranks[l.low].Host == a.ranks[l.high].Host && farSlower*l.gbps > usualGbps
	})
	if len(links) == 0 {
		return
	}
	for _, l := range links {
		g := a.ranks[l.low].Group
		a.linkLoss[g] = max(a.linkLoss[g], l.loss)
	}
	worst := slices.MaxFunc(links, func(k, l link) int { return cmp.Compare(k.loss, l.loss) })
	costly := filter(links, func(l link) bool { return l.loss >= worst.loss/2 })
	var ranks []int
	for _, l := range costly {
		ranks = append(ranks, l.low, l.high)
	}
	slices.Sort(ranks)
	a.add(faultShare, result.Finding{
		Kind:    "slow-link",
		Ranks:   slices.Compact(ranks),
		Seconds: a.cost(a.linkLoss),
		Text:    a.describeSlowLink(worst, usualGbps, len(costly)-1),
		Cure: "Measure the network with rtm doctor. " +
			"Keep borders off that link with compute.topology, or with a lower compute.ranks_per_shot.",
	})
}

// describeSlowLink describes the worst link, given how many others cost nearly as much.
func (a *analysis) describeSlowLink(l link, usualGbps float64, others int) string {
	text := "the link between " + a.nameRanks(l.low) + " and " + a.nameRanks(l.high)
	from, to := a.ranks[l.low].Switch, a.ranks[l.high].Switch
	if from != to && from != "" && to != "" {
		text += fmt.Sprintf(", from the switch %s to %s,", from, to)
	}
	text += " carries borders at " + units.SI(1e9*l.gbps, "bit/s")
	if usualGbps >= 2*l.gbps {
		text += fmt.Sprintf(", %.0f× slower than most", usualGbps/l.gbps)
	}
	if others > 0 {
		text += fmt.Sprintf(", and %s %s nearly as much", plural(others, "other link"), verb(others, "cost"))
	}
	return text
}

// findBorderWait finds groups in which every rank waits for longer than a slow link or a late rank
// explains. Late ranks have been searched for only if hasTrace is true.
func (a *analysis) findBorderWait(hasTrace bool) {
	remaining := func(rank int) float64 {
		wait := a.unexplainedWait(rank) - a.ofGroup(a.linkLoss)(rank)
		if rank != a.lateRank && a.ranks[rank].Group == a.ranks[a.lateRank].Group {
			wait -= a.lateLoss
		}
		return max(wait, 0)
	}
	losses := a.byGroup(func(ranks []int) float64 { return slices.Min(each(ranks, remaining)) })
	ranks := a.worstRanks(a.ofGroup(losses))
	if len(ranks) == 0 {
		return
	}
	f := result.Finding{
		Kind:    "border-wait",
		Phase:   result.Wait.String(),
		Ranks:   ranks,
		Seconds: a.cost(losses),
		Text:    "all the ranks of a shot wait for each other's borders, for " + longest(ranks, a.waitTime),
		Cure: "Lower compute.ranks_per_shot, so that each step has more to compute while its borders travel, " +
			"and give each rank cores of its own.",
	}
	blames := func(g result.Finding) bool {
		return slices.Contains([]string{"slow-rank", "slow-link", "late-sender"}, g.Kind)
	}
	switch {
	case slices.ContainsFunc(a.found, blames):
		f.Text += ", and the rank or link that another finding names explains only part of that"
	case !hasTrace:
		f.Cure += " Given the folder of output.trace, rtm report -trace shows whether one rank holds up the rest."
	}
	a.add(excessShare, f)
}
