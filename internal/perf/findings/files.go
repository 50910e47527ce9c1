package findings

import (
	"fmt"
	"slices"

	"rtm.example/rtm/internal/perf/units"
	"rtm.example/rtm/rtm/result"
)

// A filePhase is a phase that reads or writes files, and also computes with their contents. The
// wait for storage and the processing have different cures, so each is a finding of its own.
type filePhase struct {
	name string
	// activity completes the sentence "rank 0 spends 3 s …".
	activity string
	// seconds is a rank's time in the phase, and storage picks the part that is waiting for storage.
	seconds metric
	storage func(result.StorageWaits) float32
	// onRankZero says that rank 0 does the work, while all other ranks wait.
	onRankZero bool

	storageKind, storageCure, processingCure string
}

// moreCores returns the cure for processing that cannot use all the threads of a rank, or its GPU.
func (a *analysis) moreCores() string {
	switch {
	case a.report.Device != "cpu":
		return "Give each rank more CPU cores, since the GPU does not do this work."
	case a.report.Threads > 1:
		return "Run more ranks with fewer compute.threads each, since part of this work uses one thread of a rank."
	}
	return "Make sure that each rank has a core of its own, and run more ranks if there are cores to spare."
}

// findSlowInput looks at planning, and at the reading and preparing of each shot.
func (a *analysis) findSlowInput() {
	a.findSlowPhase(filePhase{
		name:        result.StartPhase,
		activity:    "starting and planning",
		seconds:     func(int) float64 { return a.report.Counters.Start },
		storage:     func(w result.StorageWaits) float32 { return w.Start },
		onRankZero:  true,
		storageKind: "slow-input",
		storageCure: "Put data.files, the model and the folder of the outputs on faster or local storage.",
		processingCure: "A run opens its devices and checks its inputs once, however few its shots, " +
			"so give each run more shots.",
	})
	a.findSlowPhase(filePhase{
		name:        result.Read.String(),
		activity:    "reading and preparing traces and the model",
		seconds:     a.timeIn(result.Read),
		storage:     func(w result.StorageWaits) float32 { return w.Read },
		storageKind: "slow-input",
		storageCure: "Put data.files and the model on faster or local storage, " +
			"and keep each shot's traces together in its file.",
		processingCure: a.moreCores(),
	})
}

// findSlowOutput looks at stacking, at saving as far as it held up the shots, and at the writing of
// the results.
func (a *analysis) findSlowOutput() {
	reduce := filePhase{
		name:           result.Reduce.String(),
		activity:       "adding the shots' images to the stack",
		seconds:        a.timeIn(result.Reduce),
		processingCure: a.moreCores(),
	}
	save := filePhase{
		name:           result.Save.String(),
		activity:       "saving the stack",
		seconds:        a.timeIn(result.Save),
		storage:        func(w result.StorageWaits) float32 { return w.Save },
		storageKind:    "slow-output",
		storageCure:    "Put output.work on faster storage. More compute.memory lets saves run behind the shots.",
		processingCure: "Raise output.save_every. More compute.memory lets saves run behind the shots.",
	}
	finish := filePhase{
		name:           result.FinishPhase,
		activity:       "filtering and writing the image",
		seconds:        func(int) float64 { return a.report.FinishSeconds() },
		storage:        func(w result.StorageWaits) float32 { return w.Finish },
		onRankZero:     true,
		storageKind:    "slow-output",
		storageCure:    "Put output.image and output.work on faster storage, or set a coarser output.spacing.",
		processingCure: "Set a coarser output.spacing, or ask for fewer gathers.",
	}
	if a.report.ShotsModelled > 0 {
		reduce.activity = "summing and filtering the modelled traces"
		save.activity = "writing the modelled traces"
		save.storageCure = "Put output.shots on faster storage."
		save.processingCure = a.moreCores()
		finish.activity = "finishing"
		finish.storageCure = save.storageCure
		finish.processingCure = "A run gathers its ranks' counters once, so give each run more shots."
	}
	a.findSlowPhase(reduce)
	a.findSlowPhase(save)
	a.findSlowPhase(finish)
}

// findSlowPhase reports a phase's wait for storage and its processing, each if it is costly.
func (a *analysis) findSlowPhase(p filePhase) {
	const processingKind = "slow-processing"
	if p.storage == nil {
		a.addPart(processingShare, p, p.seconds, processingKind, p.processingCure, "")
		return
	}
	if a.ranks[0].Storage == nil {
		cure := "This report does not tell storage from computing. If the storage is slow: " + p.storageCure
		a.addPart(excessShare, p, p.seconds, p.storageKind, cure, "")
		return
	}
	storage := func(rank int) float64 { return float64(p.storage(a.ranks[rank].StorageWaits())) }
	processing := func(rank int) float64 { return max(p.seconds(rank)-storage(rank), 0) }
	a.addPart(excessShare, p, storage, p.storageKind, p.storageCure, "waiting for storage")
	a.addPart(processingShare, p, processing, processingKind, p.processingCure, "processing")
}

// addPart reports a part of a phase's time, if it costs that share of the run. partName describes
// the part, and is empty if that is the whole phase.
func (a *analysis) addPart(share float64, p filePhase, part metric, kind, cure, partName string) {
	const nearlyAll = 0.99
	f := result.Finding{Kind: kind, Phase: p.name, Ranks: []int{0}, Seconds: part(0), Cure: cure}
	if !p.onRankZero {
		excess := a.notExcusedBySlowness(part, p.seconds)
		f.Ranks = a.worstRanks(excess)
		f.Seconds = a.cost(a.maxByGroup(excess))
	}
	if len(f.Ranks) == 0 {
		return
	}
	f.Text = fmt.Sprintf("%s %s %s %s",
		a.nameRanks(f.Ranks...), verb(len(f.Ranks), "spend"), longest(f.Ranks, p.seconds), p.activity)
	if partName != "" {
		amount := "of which " + longest(f.Ranks, part)
		if slices.Max(each(f.Ranks, part)) >= nearlyAll*slices.Max(each(f.Ranks, p.seconds)) {
			amount = "nearly all of which"
		}
		f.Text += fmt.Sprintf(", %s is %s", amount, partName)
	}
	a.add(share, f)
}

// notExcusedBySlowness returns a part of a phase's time, less what a rank's slowness explains. A slow
// rank prepares its shots slowly, and one that is paused even seems to wait for storage. That does not
// explain a read that takes far longer still, so slowness is excused only for the phase's usual time.
func (a *analysis) notExcusedBySlowness(part, phase metric) metric {
	usual := upperMedian(each(slices.Concat(a.groups...), func(r int) float64 { return phase(r) / a.slowness[r] }))
	return func(rank int) float64 {
		return max(part(rank)/a.slowness[rank], part(rank)-(a.slowness[rank]-1)*usual)
	}
}

// findSlowViews counts the writing of each shot's image and snapshots.
func (a *analysis) findSlowViews() {
	writing := a.correctedTimeIn(result.View)
	ranks := a.worstRanks(writing)
	if len(ranks) == 0 {
		return
	}
	a.add(excessShare, result.Finding{
		Kind:    "slow-views",
		Phase:   result.View.String(),
		Ranks:   ranks,
		Seconds: mean(a.maxByGroup(writing)),
		Text: fmt.Sprintf("%s %s %s drawing and writing output.shot_images and output.snapshots",
			a.nameRanks(ranks...), verb(len(ranks), "spend"), longest(ranks, a.timeIn(result.View))),
		Cure: "Leave output.shot_images and output.snapshots out of a full run; they are for testing a few shots.",
	})
}

// findSlowReplay finds a source wavefield that takes longer to replay than it took to compute.
func (a *analysis) findSlowReplay() {
	replay, forward := a.correctedTimeIn(result.Replay), a.correctedTimeIn(result.Forward)
	extra := func(rank int) float64 { return replay(rank) - forward(rank) }
	ranks := a.worstRanks(extra)
	if len(ranks) == 0 {
		return
	}
	slowest := worstOf(ranks, a.timeIn(result.Replay))
	a.add(excessShare, result.Finding{
		Kind:    "slow-replay",
		Phase:   result.Replay.String(),
		Ranks:   ranks,
		Seconds: a.cost(a.maxByGroup(extra)),
		Text: fmt.Sprintf("replaying the source from %s takes %s, against %s to propagate it",
			a.report.Wavefield, longest(ranks, a.timeIn(result.Replay)),
			units.Duration(a.timeIn(result.Forward)(slowest))),
		Cure: "Raise compute.memory or compute.ranks_per_shot; rtm plan compares the choices of compute.wavefield. " +
			"If the wavefield is written to compute.scratch, a faster disk there also helps.",
	})
}
