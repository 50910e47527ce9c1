package survey

import (
	"math"
	"slices"
)

// This file finds wild values, which would swamp the image. There are two kinds.
//
// A spike is up to three samples of a trace that far exceed all its others. No recorded wave does that,
// since it is band-limited. The samples are replaced by their neighbours' mean.
//
// A wild trace far exceeds the other traces of its gather (wildtraces.go). It is left out.

const (
	// maxSpikeSamples is the most samples of one trace that count as spikes.
	maxSpikeSamples = 3
	// wildRatio is how many times greater than the rest a wild value is.
	wildRatio = 20
)

// LargestSample is the greatest magnitude of a sample that can be migrated.
const LargestSample = 1e30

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
	usual, loudest := levels[len(levels)/2], levels[len(levels)-1]
	for i, p := range measured {
		samples := g.Traces[i].Samples
		limit := wildRatio * max(p.level(), usual/2)
		if usual == 0 || float64(p[0]) <= limit {
			continue
		}
		if indexOfPeak(samples) >= len(samples)-maxSpikeSamples {
			limit = max(limit, wildRatio*loudest/2) // The end of the record may have cut an arrival short.
		}
		if float64(p[0]) > limit {
			interpolateAbove(samples, limit)
			g.Spiky++
		}
	}
}

// indexOfPeak returns the index of the sample of the largest magnitude.
func indexOfPeak(samples []float32) int {
	peak := peaksOf(samples)[0]
	return slices.IndexFunc(samples, func(v float32) bool { return v == peak || v == -peak })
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
