package findings

import (
	"fmt"
	"slices"

	"rtm.example/rtm/internal/perf/units"
	"rtm.example/rtm/rtm/result"
)

// findLateSenders uses the delays of a trace, which come costliest first. If a finding already
// names the late rank, it adds the trace's evidence there. Of the other late ranks it reports one.
//
// A trace also holds waits that cost nothing, such as those of a save that overlaps the shots.
// So it is believed only as far as the counters agree.
func (a *analysis) findLateSenders(delays []result.Delay) {
	hasEvidence := map[int]bool{} // by index into a.found
	reported := false
	for _, d := range delays {
		if d.Kind != "late sender" || d.Origin < 0 || d.Origin >= len(a.ranks) || len(d.Ranks) == 0 {
			continue
		}
		loss := min(d.Seconds/float64(len(d.Ranks)), a.lateness(d.Origin))
		if loss < minSeconds {
			continue
		}
		evidence := fmt.Sprintf("follows %s of %s back to", plural(d.Count, "wait"), plural(len(d.Ranks), "rank"))
		i := slices.IndexFunc(a.found, func(f result.Finding) bool { return slices.Contains(f.Ranks, d.Origin) })
		switch {
		case i >= 0 && !hasEvidence[i]:
			a.found[i].Text += fmt.Sprintf(". The trace %s rank %d", evidence, d.Origin)
			hasEvidence[i] = true
		case i < 0 && !reported:
			reported = a.addLateSender(d, loss, WaitingCaused(len(a.ranks), delays)[d.Origin], evidence)
			if reported {
				hasEvidence[len(a.found)-1] = true
			}
		}
	}
}

// addLateSender reports the origin of a delay that cost its group loss seconds, if that is enough.
// caused is all the waiting that the trace lays to that rank.
func (a *analysis) addLateSender(d result.Delay, loss, caused float64, evidence string) bool {
	text := fmt.Sprintf("%s sends late, and makes others wait for %s in all: the trace %s it",
		a.nameRanks(d.Origin), units.Duration(caused), evidence)
	if d.Phase != "" {
		text += fmt.Sprintf(", mostly in its %s phase", d.Phase)
	}
	losses := make([]float64, len(a.groups))
	losses[a.ranks[d.Origin].Group] = loss
	return a.add(faultShare, result.Finding{
		Kind:    "late-sender",
		Ranks:   []int{d.Origin},
		Seconds: a.cost(losses),
		Text:    text,
		Cure: "It computes no slower than the rest, so look for what pauses it: " +
			"other programs on its cores, or a slow disk.",
	})
}

// WaitingCaused returns the seconds for which each of a run's ranks delayed others.
func WaitingCaused(ranks int, delays []result.Delay) []float64 {
	seconds := make([]float64, ranks)
	for _, d := range delays {
		if d.Origin >= 0 && d.Origin < ranks {
			seconds[d.Origin] += d.Seconds
		}
	}
	return seconds
}

// lateness returns the most by which a neighbour waited longer for a rank than the rank did for it.
func (a *analysis) lateness(rank int) (late float64) {
	for _, n := range a.ranks[rank].Neighbours {
		theirs, own := a.borderSeenBy(n.Rank, rank), a.borderSeenBy(rank, n.Rank)
		late = max(late, float64(theirs.Wait-own.Wait))
	}
	return late
}
