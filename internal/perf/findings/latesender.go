package findings

import (
	"fmt"
	"slices"

	"rtm.example/rtm/internal/perf/units"
	"rtm.example/rtm/rtm/result"
)

// lateRatio is how many times the usual waiting a rank must cause to be called late. Every rank
// causes some, and among ranks that share cores one often causes twice as much as most.
const lateRatio = 3

// findLateSenders uses the delays of a trace, which come costliest first. If a finding already
// names the late rank, it adds the trace's evidence there. Of the other late ranks it reports one.
func (a *analysis) findLateSenders(delays []result.Delay) {
	hasEvidence := map[int]bool{} // by index into a.found
	for _, d := range delays {
		if d.Kind != result.LateSender || d.Origin < 0 || d.Origin >= len(a.ranks) {
			continue
		}
		loss := a.lossToLateSender(d, usualDelay(delays, a.peers(d.Origin)))
		if loss < minSeconds {
			continue
		}
		i := slices.IndexFunc(a.found, func(f result.Finding) bool { return slices.Contains(f.Ranks, d.Origin) })
		switch {
		case i >= 0 && !hasEvidence[i]:
			a.found[i].Text += fmt.Sprintf(". The execution trace shows that rank %d made others wait for %s in all",
				d.Origin, units.Duration(d.Seconds))
			hasEvidence[i] = true
		case i < 0 && a.lateLoss == 0 && a.addLateSender(d, loss):
			a.lateRank, a.lateLoss = d.Origin, loss
			hasEvidence[len(a.found)-1] = true
		}
	}
}

// peers returns the other ranks of a rank's group.
func (a *analysis) peers(rank int) []int {
	return filter(a.groups[a.ranks[rank].Group], func(r int) bool { return r != rank })
}

// usualDelay returns the median waiting that some ranks caused as late senders. A rank that a full
// list omits may have caused as much as the list's last entry.
func usualDelay(delays []result.Delay, ranks []int) float64 {
	omitted := 0.0
	if len(delays) >= result.MaxDelays {
		omitted = delays[len(delays)-1].Seconds
	}
	return upperMedian(each(ranks, func(rank int) float64 {
		for _, d := range delays {
			if d.Kind == result.LateSender && d.Origin == rank {
				return d.Seconds
			}
		}
		return omitted
	}))
}

// lossToLateSender returns the seconds that a group lost because one rank caused far more waiting
// than is usual in it, or 0. Waiting for a rank that has more work is left to findUnevenSplit.
//
// A trace also holds waits that cost nothing, such as those of a save that overlaps the shots.
// So it is believed only as far as the counters agree.
func (a *analysis) lossToLateSender(d result.Delay, usual float64) float64 {
	caused, waiting := d.Seconds, 0.0
	for _, r := range a.peers(d.Origin) {
		if slices.Contains(d.Ranks, r) {
			caused -= max(a.imbalanceWait[r]-a.imbalanceWait[d.Origin], 0)
			waiting++
		}
	}
	if waiting == 0 || caused < lateRatio*usual {
		return 0
	}
	return min((caused-usual)/waiting, a.longestWaitFor(d.Origin))
}

// longestWaitFor returns the longest wait for a rank, of the neighbours that waited clearly longer
// for it than it did for them. The difference itself understates the loss, since a rank that is
// paused while it waits counts the pause as waiting.
func (a *analysis) longestWaitFor(rank int) (seconds float64) {
	const clearlyLonger = 1.1
	for _, n := range a.ranks[rank].Neighbours {
		if a.measuredBorder(n.Rank, rank).Wait >= clearlyLonger*n.Wait {
			seconds = max(seconds, float64(a.borderSeenBy(n.Rank, rank).Wait))
		}
	}
	return seconds
}

// addLateSender reports the origin of a delay that cost its group loss seconds, if that is enough.
func (a *analysis) addLateSender(d result.Delay, loss float64) bool {
	when := ""
	if d.Phase != "" {
		when = fmt.Sprintf(", mostly in its %s phase,", d.Phase)
	}
	losses := make([]float64, len(a.groups))
	losses[a.ranks[d.Origin].Group] = loss
	return a.add(faultShare, result.Finding{
		Kind:    "late-sender",
		Ranks:   []int{d.Origin},
		Seconds: a.cost(losses),
		Text: fmt.Sprintf("%s sends its borders late%s and makes others wait for %s in all, "+
			"far longer than is usual in its group", a.nameRanks(d.Origin), when, units.Duration(d.Seconds)),
		Cure: "Look for what pauses that rank, such as other programs on its cores or a slow disk.",
	})
}
