package survey

import (
	"cmp"
	"math"
	"slices"
)

// This file finds wild values, which would swamp the image. There are two kinds.
//
// A spike is up to three samples of a trace that far exceed all its others. No recorded wave does that,
// since it is band-limited. The samples are replaced by their neighbours' mean.
//
// A wild trace far exceeds all the other traces of its gather, with or without a correction for
// spreading. It is left out.

const (
	// maxSpikeSamples is the most samples of one trace that count as spikes.
	maxSpikeSamples = 3
	// wildRatio is how many times greater than the rest a wild value is.
	wildRatio = 20
)

// Edits counts the traces of a gather that were left out or repaired for their samples.
type Edits struct {
	// NotFinite counts the traces that were left out because a sample is NaN or infinite.
	NotFinite int
	// Wild counts the wild traces, which were left out too.
	Wild int
	// Spiky counts the traces whose spikes were removed.
	Spiky int
}

// peaks holds the largest magnitudes among a trace's samples, in falling order.
type peaks [maxSpikeSamples + 1]float32

// peaksOf measures a trace. The first peak is NaN or infinite if any sample is.
func peaksOf(samples []float32) (p peaks) {
	var bits [len(p)]uint32 // Without their sign, floats are in the order of their bits.
	for _, v := range samples {
		magnitude := math.Float32bits(v) & math.MaxInt32
		if magnitude <= bits[len(p)-1] {
			continue
		}
		k := len(p) - 1
		for ; k > 0 && magnitude > bits[k-1]; k-- {
			bits[k] = bits[k-1]
		}
		bits[k] = magnitude
	}
	for k, b := range bits {
		p[k] = math.Float32frombits(b)
	}
	return p
}

// level returns the amplitude of the trace without any spikes that it may have.
func (p peaks) level() float64 { return float64(p[maxSpikeSamples]) }

// edit leaves out the traces that are not finite and, unless keepWild is set, removes wild values.
func (g *Gather) edit(keepWild bool) {
	var measured []peaks
	all := g.Traces
	g.Traces = all[:0]
	for _, t := range all {
		if p := peaksOf(t.Samples); finite(float64(p[0])) {
			g.Traces = append(g.Traces, t)
			measured = append(measured, p)
		}
	}
	g.NotFinite = len(all) - len(g.Traces)
	if !keepWild {
		g.removeSpikes(measured)
		g.dropWildTraces(measured)
	}
}

// removeSpikes repairs the samples that far exceed both the rest of their trace and the gather's usual
// level. If most traces hold nothing else, the spikes are the signal, as in a test of the impulse response.
func (g *Gather) removeSpikes(measured []peaks) {
	var levels []float64
	for i, p := range measured {
		if g.Traces[i].Samples != nil && p[0] > 0 {
			levels = append(levels, p.level())
		}
	}
	if len(levels) == 0 {
		return
	}
	slices.Sort(levels)
	usual := levels[len(levels)/2]
	for i, p := range measured {
		limit := wildRatio * max(p.level(), usual/2)
		if usual > 0 && float64(p[0]) > limit {
			interpolateAbove(g.Traces[i].Samples, limit)
			g.Spiky++
		}
	}
}

// interpolateAbove replaces each sample whose magnitude exceeds a limit by the mean of its neighbours,
// of which one that exceeds it too counts as zero.
func interpolateAbove(samples []float32, limit float64) {
	isWild := func(k int) bool { return math.Abs(float64(samples[k])) > limit }
	for k := range samples {
		if !isWild(k) {
			continue
		}
		samples[k] = 0
		for _, next := range [...]int{k - 1, k + 1} {
			if 0 <= next && next < len(samples) && !isWild(next) {
				samples[k] += samples[next] / 2
			}
		}
	}
}

// A loudness ranks a trace that is not zero.
type loudness struct {
	trace           int
	value, distance float64
}

// dropWildTraces leaves out the traces that stand far above the rest of the gather.
func (g *Gather) dropWildTraces(measured []peaks) {
	var list []loudness
	var distances []float64
	for i, p := range measured {
		if p.level() > 0 {
			d := distance(g.Source, g.Traces[i].Unprojected())
			list = append(list, loudness{trace: i, value: p.level(), distance: d})
			distances = append(distances, d)
		}
	}
	slices.Sort(distances)
	wild := make([]bool, len(g.Traces))
	g.markWild(wild, list, distances, measured)
	for i := range list {
		// With the spreading undone, a far trace stands out that is only as loud as the near ones.
		list[i].value *= list[i].distance
	}
	g.markWild(wild, list, distances, measured)

	all := g.Traces
	g.Traces = all[:0]
	for i, t := range all {
		if !wild[i] {
			g.Traces = append(g.Traces, t)
		}
	}
	g.Wild = len(all) - len(g.Traces)
}

// markWild sorts a list from the loudest down, and marks the traces above a gap in it. The distances are
// those of the list's traces, in rising order.
//
// Real amplitudes vary smoothly from station to station, so they leave no gap. Where a wave has not
// arrived yet they fall steeply, but then ever more steeply. So a gap counts only if it is wider than
// the whole fall over the next few traces.
func (g *Gather) markWild(wild []bool, list []loudness, distances []float64, measured []peaks) {
	const (
		followers = 8
		// The direct wave beside the source may truly be this much louder than at any other receiver.
		nearFieldRatio = 1e4
	)
	slices.SortFunc(list, func(a, b loudness) int { return cmp.Compare(b.value, a.value) })
	aboveGap, aboveHugeGap := 0, 0
	for k := 1; k <= len(list)/4 && k+followers < len(list); k++ {
		gap := list[k-1].value / list[k].value
		if gap > wildRatio && gap > list[k].value/list[k+followers].value {
			aboveGap = k
			if gap > nearFieldRatio {
				aboveHugeGap = k
			}
		}
	}
	for k, l := range list[:aboveGap] {
		samples := g.Traces[l.trace].Samples
		loudToTheEnd := peaksOf(samples[3*len(samples)/4:]).level() > wildRatio*measured[list[aboveGap].trace].level()
		amongNearest := l.distance <= distances[aboveGap-1]
		if k < aboveHugeGap || loudToTheEnd || !amongNearest {
			wild[l.trace] = true
		}
	}
}
