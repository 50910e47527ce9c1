package findings

import (
	"fmt"
	"slices"

	"rtm.example/rtm/rtm/result"
)

// unevenSplit finds groups in which some ranks have more to compute than the rest:
// over the whole run, or in turns, as the active cells pass from one to another.
func (u *run) unevenSplit() {
	fair := u.fairly(result.Forward, result.Backward, result.Replay)
	extra, most := make([]float64, len(u.ranks)), 0.0
	lasting := u.byGroup(func(ranks []int) float64 {
		times := each(ranks, fair)
		even := mean(times)
		for i, r := range ranks {
			extra[r] = times[i] - even
		}
		if even > 0 {
			most = max(most, slices.Max(times)/even)
		}
		return min(slices.Max(times)-even, mean(each(ranks, u.in(result.Wait))))
	})
	stepwise := u.byGroup(func(ranks []int) float64 {
		return max(lasting[u.ranks[ranks[0]].Group], mean(each(ranks, func(r int) float64 { return u.spare[r] })))
	})
	f := result.Finding{
		Kind: "uneven-split", Ranks: u.chief(func(r int) float64 { return extra[r] }), Seconds: u.cost(stepwise),
		Cure: "Lower compute.ranks_per_shot, if the memory allows: the cells that matter to a shot lie mostly near its source.",
	}
	if f.Seconds > 2*u.cost(lasting) {
		worst := u.groups[slices.Index(stepwise, slices.Max(stepwise))]
		f.Ranks = u.chief(func(r int) float64 { return stepwise[u.ranks[r].Group] })
		f.Text = fmt.Sprintf("the ranks of a shot take turns: in a time step the busiest has %.1f× a fair share of the work",
			float64(u.ranks[worst[0]].Pace)/mean(each(worst, func(r int) float64 { return float64(u.ranks[r].Work) })))
	} else if len(f.Ranks) > 0 {
		f.Text = fmt.Sprintf("shots are split unevenly: %s %s up to %.1f× a fair share of the work", u.who(f.Ranks...), verb(len(f.Ranks), "get"), most)
	}
	u.note(excessShare, f)
}

// spareTimes returns, by rank, how long it waited only because another of its group had more cells in a step.
func (u *run) spareTimes() []float64 {
	spare := make([]float64, len(u.ranks))
	for _, ranks := range u.groups {
		if usual := u.usualSpeed(u.worked(u.busy(ranks))).work; usual > 0 {
			for _, r := range ranks {
				spare[r] = min(max(float64(u.ranks[r].Pace-u.ranks[r].Work), 0)/usual, u.in(result.Wait)(r))
			}
		}
	}
	return spare
}

// held returns the part of a rank's waiting that the split does not explain, were it as fast as its peers.
func (u *run) held(rank int) float64 {
	return (u.in(result.Wait)(rank) - u.spare[rank]) / u.slowness[rank]
}
