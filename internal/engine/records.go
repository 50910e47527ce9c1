package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"sync"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/plan"
	"rtm.example/rtm/internal/signal"
	"rtm.example/rtm/internal/stack"
	"rtm.example/rtm/internal/survey"
	"rtm.example/rtm/internal/wave"
)

// records are the traces of one shot.
type records struct {
	*survey.Gather
	identity stack.Shot
	unit     float64 // a power of two near the largest sample; the device works in it, so any scale of data fits float32
}

func (w *worker) read(index int) (records, error) {
	w.enter("reading the traces", index)
	g, err := w.Survey.Read(index)
	if err != nil {
		return records{}, err
	}
	if w.piece == 0 {
		w.skipped += g.Skipped
	}
	if len(g.Traces) == 0 {
		return records{}, fmt.Errorf("all its %d traces hold NaN or infinite samples; repair the file, or leave the shot out with data.shots", g.Skipped)
	}
	var peak float32
	for _, t := range g.Traces {
		for _, v := range t.Samples {
			peak = max(peak, v, -v)
		}
	}
	const wildest = 1e30
	if peak > wildest {
		return records{}, fmt.Errorf("a sample reaches %.3g, which no image can hold; check the file's sample format, or leave the shot out with data.shots", peak)
	}
	_, exponent := math.Frexp(float64(peak))
	s := w.Survey.Shots[index]
	return records{g, stack.Shot{ID: s.ID, Number: s.Number, Digest: digest(g)}, math.Ldexp(1, exponent)}, nil
}

// digest identifies a gather's geometry, to the millimetre and microsecond, and
// its samples. It adds up the traces' hashes, so their order does not matter.
func digest(g *survey.Gather) string {
	var sum [2]uint64
	h := sha256.New()
	for _, t := range g.Traces {
		h.Reset()
		for _, v := range [...]float64{t.Receiver[grid.X], t.Receiver[grid.Y], t.Receiver[grid.Z], 1e3 * t.Start, 1e3 * t.Interval} {
			h.Write(binary.LittleEndian.AppendUint64(nil, uint64(int64(math.Round(1e3*v)))))
		}
		h.Write(comm.Bytes(t.Samples))
		hash := h.Sum(nil)
		sum[0], sum[1] = sum[0]+binary.LittleEndian.Uint64(hash), sum[1]+binary.LittleEndian.Uint64(hash[8:])
	}
	return hex.EncodeToString(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, sum[0]), sum[1]))
}

func timeAxis(t *survey.Trace) signal.Axis {
	return signal.Axis{Start: t.Start, Interval: t.Interval, Count: t.Count}
}

func receivers(g *survey.Gather) []grid.Point {
	points := make([]grid.Point, len(g.Traces))
	for i, t := range g.Traces {
		points[i] = t.Receiver
	}
	return points
}

// signals returns the records as sources: muted, filtered, and on the propagator's clock.
func (w *worker) signals(shot plan.Shot, r records) wave.Signals {
	clock := shot.Clock
	clock.Last = max(clock.Last, w.Film(shot, shot.Window).Every)
	axis, filters := clock.Axis(shot.Every), make([]*signal.Filter, w.threads)
	condition := func(thread int, to []float32, t *survey.Trace) {
		if filters[thread] == nil || filters[thread].From != timeAxis(t) {
			filters[thread] = signal.NewInjection(w.Band, w.Dispersion, timeAxis(t), axis)
		}
		offset := math.Hypot(t.Receiver[grid.X]-r.Source[grid.X], t.Receiver[grid.Y]-r.Source[grid.Y])
		mute := w.Mute.Weight(offset)
		filters[thread].Apply(to, t.Samples, func(t float64) float64 { return mute(t) / r.unit })
	}
	return wave.Signals{
		Points: receivers(r.Gather), Clock: clock, Every: shot.Every, Peak: max(1, 2*math.Pi*w.Band.Limit),
		Fill: func(points []int, samples [][]float32) {
			var threads sync.WaitGroup
			for thread := range min(w.threads, len(points)) {
				threads.Go(func() {
					for i := thread; i < len(points); i += w.threads {
						condition(thread, samples[i], &r.Traces[points[i]])
					}
				})
			}
			threads.Wait()
		},
	}
}
