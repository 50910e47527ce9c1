package engine

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/shot"
)

// readTraces reads a shot's traces and prepares them for migration. It also returns the shot's
// identity in the stack, and the traces that were left out or repaired.
func (w *worker) readTraces(index int) (traces shot.Traces, identity stack.Shot, edits survey.Edits, err error) {
	w.enter("reading the traces", index)
	defer w.storageTimer.Time(&w.storage.Read)()
	all, err := w.traces.take(index)
	if err != nil {
		return traces, identity, edits, err
	}
	if len(all.Traces) == 0 {
		return traces, identity, edits, fmt.Errorf("all its %d traces hold NaN or infinite samples; "+
			"repair the file, or leave the shot out with data.shots", all.NotFinite)
	}
	s := w.plan.Survey.Shots[index]
	identity = stack.Shot{
		ID:     s.ID,
		Number: s.Number,
		Digest: plan.GatherDigest(all, w.threads),
		Method: plan.AlgorithmRevision,
	}

	kept := w.plan.WithinOffsets(all)
	unit, typical, err := amplitudes(kept, w.threads)
	if err != nil {
		return traces, identity, edits, err
	}
	w.enter("finding the first arrivals", index)
	record, err := w.plan.TraceRecords(w.model, kept, 1/unit)
	if err != nil {
		return traces, identity, edits, err
	}
	w.plan.Mirror.Reflect(kept)
	traces = shot.Traces{
		Gather:       kept,
		Record:       record,
		Conditioning: w.plan.Conditioning,
		Unit:         unit * w.plan.Mirror.Sign(),
		Amplitude:    typical,
	}
	return traces, identity, all.Edits, nil
}

// amplitudes returns a power of two near the largest magnitude of a gather's samples, which are finite.
// Dividing by a power of two rounds nothing. It also returns the median peak of the traces that are not zero.
func amplitudes(g *survey.Gather, threads int) (unit, typical float64, err error) {
	peaks := make([]float64, len(g.Traces))
	signal.ForEachTrace(threads, len(g.Traces), func(_, i int) {
		var peak uint32 // Without their sign, floats are in the order of their bits.
		for _, v := range g.Traces[i].Samples {
			peak = max(peak, math.Float32bits(v)&math.MaxInt32)
		}
		peaks[i] = float64(math.Float32frombits(peak))
	})
	peaks = slices.DeleteFunc(peaks, func(peak float64) bool { return peak == 0 })
	if len(peaks) == 0 {
		return 1, 1, nil
	}
	slices.Sort(peaks)
	peak := peaks[len(peaks)-1]
	if peak > survey.LargestSample {
		return 0, 0, fmt.Errorf("a sample reaches %.3g, which no image can hold; "+
			"check the file's sample format, or leave the shot out with data.shots", peak)
	}
	_, exponent := math.Frexp(peak)
	return math.Ldexp(1, exponent), peaks[len(peaks)/2], nil
}
