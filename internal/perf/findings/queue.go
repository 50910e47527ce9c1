package findings

import (
	"cmp"
	"fmt"
	"slices"

	"rtm.example/rtm/rtm/result"
)

// oversized is the least work of a shot that is so called, over the usual.
const oversized = 1.5

// lastShot finds groups that stand idle while the last shots run. An ordinary shot counts only
// for the time that its work takes at the usual speed, since slowness has its own findings.
func (u *run) lastShot() {
	shots := slices.DeleteFunc(slices.Clone(u.Counters.Shots), func(s result.Shot) bool { return s.Failed || s.Work <= 0 || s.Seconds <= 0 })
	if len(shots) == 0 {
		return
	}
	speed := median(each(shots, func(s result.Shot) float64 { return float64(s.Work / s.Seconds) }))
	end := func(s result.Shot) float64 { return float64(s.Start) + min(float64(s.Seconds), float64(s.Work)/speed) }
	i := slices.Index(each(shots, end), slices.Max(each(shots, end)))
	last, others := shots[i], slices.Concat(shots[:i], shots[i+1:])
	idle := min(u.idleUntil(end(last)), end(last)-float64(last.Start))
	f := result.Finding{
		Kind: "few-shots", Ranks: u.groups[last.Group], Seconds: idle,
		Text: fmt.Sprintf("the work of %s does not divide among %s, which stand idle for %s on average while shot %d ends",
			plural(len(u.Counters.Shots), "shot"), plural(len(u.groups), "group"), seconds(idle), last.Number),
		Cure: "Raise compute.ranks_per_shot, or ask for fewer ranks, so that the groups' number divides the shots'.",
	}
	usual := cmp.Or(median(each(others, func(s result.Shot) float64 { return float64(s.Work) })), float64(last.Work))
	if size := float64(last.Work) / usual; size >= oversized {
		f.Kind, f.Text = "oversized-shot", fmt.Sprintf("shot %d has %.1f× the work of most, and ends last while other ranks stand idle", last.Number, size)
		f.Seconds = min(u.idleUntil(float64(last.Start+last.Seconds)), float64(last.Seconds)*(1-1/size))
		f.Cure = "Check its headers for a stray receiver or a long record. If it is right, raise compute.ranks_per_shot, or migrate it apart with data.shots."
	}
	u.note(excessShare, f)
}

// idleUntil returns how long the groups have had no shot by then, on average.
func (u *run) idleUntil(t float64) float64 {
	return mean(each(u.ends, func(end float64) float64 { return max(t-end, 0) }))
}
