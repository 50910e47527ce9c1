package findings

import (
	"fmt"
	"slices"

	"rtm.example/rtm/rtm/result"
)

// slower is the least ratio of speeds that is not put down to the shape of a rank's cells.
const slower = 1.3

// A speed is cells per second, counted plainly and weighted by their cost. The weights
// are estimates, so a rank is only as slow as it is by both counts.
type speed struct{ cells, work float64 }

func (u *run) speed(rank int) speed {
	return speed{float64(u.ranks[rank].Cells) / u.computing(rank), float64(u.ranks[rank].Work) / u.computing(rank)}
}

func (u *run) usualSpeed(ranks []int) speed {
	return speed{
		median(each(ranks, func(r int) float64 { return u.speed(r).cells })),
		median(each(ranks, func(r int) float64 { return u.speed(r).work })),
	}
}

func (s speed) over(t speed) float64 { return min(s.cells/t.cells, s.work/t.work) }

// busy returns those of a group that compute at least half as long as any. The others
// hold nobody up, and their speed says more of a step's fixed costs than of their hardware.
func (u *run) busy(ranks []int) []int {
	longest := slices.Max(append(each(ranks, u.computing), 0))
	return slices.DeleteFunc(slices.Clone(ranks), func(r int) bool { return u.computing(r) < longest/2 })
}

func (u *run) worked(ranks []int) []int {
	return slices.DeleteFunc(slices.Clone(ranks), func(r int) bool { return u.ranks[r].Cells <= 0 || u.ranks[r].Work <= 0 || u.computing(r) <= 0 })
}

// slowRanks finds those that update fewer cells per second than their group does, or than all ranks do.
func (u *run) slowRanks() {
	u.slowness = slices.Repeat([]float64{1}, len(u.ranks))
	overall, peers := u.usualSpeed(u.worked(slices.Concat(u.groups...))), "its group"
	lost := make([]float64, len(u.ranks))
	losses := u.byGroup(func(ranks []int) (loss float64) {
		usual := u.usualSpeed(u.worked(ranks))
		most := slices.Max(each(ranks, func(r int) float64 { return float64(u.ranks[r].Work) }))
		for _, r := range u.worked(u.busy(ranks)) {
			ratio := usual.over(u.speed(r))
			if among := overall.over(u.speed(r)); ratio < slower && among >= slower {
				ratio, peers = among, "the others"
			}
			if ratio >= slower {
				// It costs only the time beyond what the largest share of the work takes at the usual speed.
				u.slowness[r], lost[r] = ratio, max(u.computing(r)*(1-most/float64(u.ranks[r].Work)/ratio), 0)
				loss = max(loss, lost[r])
			}
		}
		if sound := slices.DeleteFunc(slices.Clone(ranks), func(r int) bool { return lost[r] > 0 }); len(sound) > 0 {
			loss = min(loss, mean(each(sound, u.in(result.Wait))))
		}
		return loss
	})
	ranks := u.chief(func(r int) float64 { return min(lost[r], losses[u.ranks[r].Group]) })
	if len(ranks) == 0 {
		return
	}
	most := slices.Max(each(ranks, func(r int) float64 { return u.slowness[r] }))
	text := fmt.Sprintf("%s computes %.1f× slower than %s", u.who(ranks...), most, peers)
	if len(ranks) > 1 {
		text = fmt.Sprintf("%s compute up to %.1f× slower than the others", u.who(ranks...), most)
	}
	u.note(faultShare, result.Finding{
		Kind: "slow-rank", Text: text, Ranks: ranks, Seconds: u.cost(losses),
		Cure: "Look there for other programs, a throttled or shared device, or ranks bound to the same cores; or leave the host out of the job.",
	})
}
