package engine

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/wave"
)

// records are the traces of one shot.
type records struct {
	*survey.Gather
	identity stack.Shot
	record   func(i int) signal.Record // each trace in that unit, with its mute and moveout
	unit     float64                   // a power of two near the largest sample; the device works in it, so any scale of data fits float32
}

func (w *worker) read(index int) (records, error) {
	w.enter("reading the traces", index)
	g, err := w.traces.take(index)
	if err != nil {
		return records{}, err
	}
	if w.piece == 0 {
		w.skipped += g.Skipped
	}
	if len(g.Traces) == 0 {
		return records{}, fmt.Errorf("all its %d traces hold NaN or infinite samples; repair the file, or leave the shot out with data.shots", g.Skipped)
	}
	kept := w.Kept(g)
	peak := loudest(kept, w.threads)
	const wildest = 1e30
	if peak > wildest {
		return records{}, fmt.Errorf("a sample reaches %.3g, which no image can hold; check the file's sample format, or leave the shot out with data.shots", peak)
	}
	_, exponent := math.Frexp(float64(peak))
	s := w.Survey.Shots[index]
	r := records{Gather: kept, identity: stack.Shot{ID: s.ID, Number: s.Number, Digest: plan.Digest(g, w.threads), Method: plan.Method}, unit: math.Ldexp(1, exponent)}
	w.enter("finding the first arrivals", index)
	r.record, err = w.Records(w.model, kept, 1/r.unit)
	return r, err
}

// loudest returns the largest magnitude of a gather's samples, which are finite.
func loudest(g *survey.Gather, threads int) float32 {
	peaks := make([]uint32, threads) // without their sign, floats are in the order of their bits
	signal.ForEachTrace(threads, len(g.Traces), func(thread, i int) {
		var peak uint32
		for _, v := range g.Traces[i].Samples {
			peak = max(peak, math.Float32bits(v)&math.MaxInt32)
		}
		peaks[thread] = max(peaks[thread], peak)
	})
	return math.Float32frombits(slices.Max(peaks))
}

func receivers(g *survey.Gather) []grid.Point {
	points := make([]grid.Point, len(g.Traces))
	for i, t := range g.Traces {
		points[i] = t.Receiver
	}
	return points
}

// signals returns the records as sources: conditioned, filtered, and on the propagator's clock.
func (w *worker) signals(shot plan.Shot, r records) wave.Signals {
	clock := shot.Clock
	clock.Last = max(clock.Last, w.SnapshotSchedule(shot, shot.Window).Every)
	bank := signal.NewConditioner(w.Conditioning, w.Band, w.Dispersion, clock.Axis(shot.Every), w.threads)
	gain := w.Gain(clock.Start + float64(clock.Last)*clock.Step)
	return wave.Signals{
		Points: receivers(r.Gather), Clock: clock, Every: shot.Every, Peak: max(1, 2*math.Pi*w.Band.Limit) * max(1, gain),
		Fill: func(points []int, samples [][]float32) {
			bank.Apply(samples, func(i int) signal.Record { return r.record(points[i]) })
		},
	}
}
