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
		for _, r := range u.worked(u.busy(ranks)) {
			ratio := usual.over(u.speed(r))
			if among := overall.over(u.speed(r)); ratio < slower && among >= slower {
				ratio, peers = among, "the others"
			}
			if ratio >= slower {
				u.slowness[r], lost[r] = ratio, u.computing(r)*(1-1/ratio)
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

// unevenSplit finds groups in which some ranks have more to compute than the rest.
func (u *run) unevenSplit() {
	fair := u.fairly(result.Forward, result.Backward, result.Replay)
	extra, most := make([]float64, len(u.ranks)), 0.0
	losses := u.byGroup(func(ranks []int) float64 {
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
	if ranks := u.chief(func(r int) float64 { return extra[r] }); len(ranks) > 0 {
		u.note(excessShare, result.Finding{
			Kind: "uneven-split", Ranks: ranks, Seconds: u.cost(losses),
			Text: fmt.Sprintf("shots are split unevenly: %s %s up to %.1f× a fair share of the work", u.who(ranks...), verb(len(ranks), "get"), most),
			Cure: "Lower compute.ranks_per_shot, if the memory allows: the cells that matter to a shot lie mostly near its source.",
		})
	}
}
