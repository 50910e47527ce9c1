package findings

import (
	"fmt"
	"slices"

	"rtm.example/rtm/rtm/result"
)

// longest returns, by group, the most that any of its ranks has of something.
func (u *run) longest(amount func(rank int) float64) []float64 {
	return u.byGroup(func(ranks []int) float64 { return max(slices.Max(each(ranks, amount)), 0) })
}

// fairly is like in, were each rank as fast as its peers.
func (u *run) fairly(phases ...result.Phase) func(rank int) float64 {
	return func(rank int) float64 { return u.in(phases...)(rank) / u.slowness[rank] }
}

// slowInput counts reading and preparing, both before the first shot and in each.
func (u *run) slowInput() {
	// A slow rank prepares its shots slowly, but that does not explain a read which takes far longer still.
	own, fair := u.in(result.Read), u.fairly(result.Read)
	usual := median(each(slices.Concat(u.groups...), fair))
	reading := func(rank int) float64 { return max(fair(rank), own(rank)-(u.slowness[rank]-1)*usual) }
	before, during := u.Counters.Start, u.cost(u.longest(reading))
	f := result.Finding{
		Kind: "slow-input", Ranks: []int{0}, Seconds: before + during,
		Text: fmt.Sprintf("starting, and reading the model and the trace headers, takes %s before the first shot", seconds(before)),
		Cure: "Put data.files and the model on faster or local storage, and keep each shot's traces together in its file.",
	}
	if during > before {
		f.Ranks = u.chief(reading)
		f.Text = fmt.Sprintf("%s %s up to %s reading and preparing traces and the model",
			u.who(f.Ranks...), verb(len(f.Ranks), "spend"), seconds(slices.Max(u.longest(own))))
	}
	u.note(excessShare, f)
}

// slowOutput counts stacking and saving as far as they held up the shots, and writing the image.
func (u *run) slowOutput() {
	saving := u.fairly(result.Save, result.Reduce)
	during, after := mean(u.longest(saving)), max(u.Seconds-u.Counters.Start-u.Counters.Seconds, 0)
	f := result.Finding{
		Kind: "slow-output", Ranks: []int{0}, Seconds: during + after,
		Text: fmt.Sprintf("filtering and writing the image takes %s after the last shot", seconds(after)),
		Cure: "Put output.image and output.work on faster storage, or set a coarser output.spacing.",
	}
	if during > after {
		f.Ranks, f.Text = u.chief(saving), fmt.Sprintf("adding up and saving the shots holds up each group for %s", seconds(during))
		f.Cure = "Put output.work on faster storage. More compute.memory lets saves run behind the shots."
	}
	if u.ShotsModelled > 0 {
		f.Cure = "Put output.shots on faster storage."
	}
	u.note(excessShare, f)
}

// slowViews counts the writing of each shot's image and snapshots.
func (u *run) slowViews() {
	writing := u.fairly(result.View)
	during := mean(u.longest(writing))
	u.note(excessShare, result.Finding{
		Kind: "slow-views", Ranks: u.chief(writing), Seconds: during,
		Text: fmt.Sprintf("writing output.shot_images and output.snapshots holds up each group for %s", seconds(during)),
		Cure: "They are for testing on a few shots: leave them out of a full run, or put their folders on faster storage.",
	})
}

// slowReplay finds a source wavefield that takes longer to recover than it took to compute.
func (u *run) slowReplay() {
	extra := func(r int) float64 { return u.fairly(result.Replay)(r) - u.fairly(result.Forward)(r) }
	losses := u.longest(extra)
	u.note(excessShare, result.Finding{
		Kind: "slow-replay", Ranks: u.chief(extra), Seconds: u.cost(losses),
		Text: fmt.Sprintf("replaying the source from %s takes up to %s longer than propagating it", u.Wavefield, seconds(slices.Max(losses))),
		Cure: "Raise compute.memory or compute.ranks_per_shot, or put compute.scratch on a faster disk; rtm plan compares the choices of compute.wavefield.",
	})
}
