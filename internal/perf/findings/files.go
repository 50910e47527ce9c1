package findings

import (
	"fmt"
	"slices"

	"rtm.example/rtm/rtm/result"
)

// findSlowInput counts reading and preparing, both before the first shot and in each shot.
func (a *analysis) findSlowInput() {
	// A slow rank prepares its shots slowly, but that does not explain a read that takes far longer
	// still. So its slowness is excused only for the usual time of reading.
	measured, corrected := a.timeIn(result.Read), a.correctedTimeIn(result.Read)
	usual := upperMedian(each(slices.Concat(a.groups...), corrected))
	reading := func(rank int) float64 {
		return max(corrected(rank), measured(rank)-(a.slowness[rank]-1)*usual)
	}
	before := a.report.Counters.Start
	during := a.cost(a.maxByGroup(reading))
	f := result.Finding{
		Kind:    "slow-input",
		Ranks:   []int{0},
		Seconds: before + during,
		Text: fmt.Sprintf("starting, and reading the model and the trace headers, takes %s before the first shot",
			formatSeconds(before)),
		Cure: "Put data.files and the model on faster or local storage, " +
			"and keep each shot's traces together in its file.",
	}
	if during > before {
		f.Ranks = a.worstRanks(reading)
		f.Text = fmt.Sprintf("%s %s up to %s reading and preparing traces and the model",
			a.nameRanks(f.Ranks...), verb(len(f.Ranks), "spend"), formatSeconds(slices.Max(a.maxByGroup(measured))))
	}
	a.add(excessShare, f)
}

// findSlowOutput counts stacking and saving, as far as they held up the shots, and writing the image.
func (a *analysis) findSlowOutput() {
	saving := a.correctedTimeIn(result.Save, result.Reduce)
	during := mean(a.maxByGroup(saving))
	after := max(a.report.Seconds-a.report.Counters.Start-a.report.Counters.Seconds, 0)
	f := result.Finding{
		Kind:    "slow-output",
		Ranks:   []int{0},
		Seconds: during + after,
		Text:    fmt.Sprintf("filtering and writing the image takes %s after the last shot", formatSeconds(after)),
		Cure:    "Put output.image and output.work on faster storage, or set a coarser output.spacing.",
	}
	if during > after {
		f.Ranks = a.worstRanks(saving)
		f.Text = fmt.Sprintf("adding up and saving the shots holds up each group for %s", formatSeconds(during))
		f.Cure = "Put output.work on faster storage. More compute.memory lets saves run behind the shots."
	}
	if a.report.ShotsModelled > 0 {
		f.Cure = "Put output.shots on faster storage."
	}
	a.add(excessShare, f)
}

// findSlowViews counts the writing of each shot's image and snapshots.
func (a *analysis) findSlowViews() {
	writing := a.correctedTimeIn(result.View)
	during := mean(a.maxByGroup(writing))
	a.add(excessShare, result.Finding{
		Kind:    "slow-views",
		Ranks:   a.worstRanks(writing),
		Seconds: during,
		Text: fmt.Sprintf("writing output.shot_images and output.snapshots holds up each group for %s",
			formatSeconds(during)),
		Cure: "They are for testing on a few shots: " +
			"leave them out of a full run, or put their folders on faster storage.",
	})
}

// findSlowReplay finds a source wavefield that takes longer to replay than it took to compute.
func (a *analysis) findSlowReplay() {
	replay, forward := a.correctedTimeIn(result.Replay), a.correctedTimeIn(result.Forward)
	extra := func(rank int) float64 { return replay(rank) - forward(rank) }
	losses := a.maxByGroup(extra)
	a.add(excessShare, result.Finding{
		Kind:    "slow-replay",
		Ranks:   a.worstRanks(extra),
		Seconds: a.cost(losses),
		Text: fmt.Sprintf("replaying the source from %s takes up to %s longer than propagating it",
			a.report.Wavefield, formatSeconds(slices.Max(losses))),
		Cure: "Raise compute.memory or compute.ranks_per_shot, or put compute.scratch on a faster disk; " +
			"rtm plan compares the choices of compute.wavefield.",
	})
}
