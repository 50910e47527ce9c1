package survey

import (
	"cmp"
	"math"
	"slices"

	"rtm.example/rtm/grid"
)

// hugeRatio is how many times louder than the rest a trace must be, where it may well be real.
const hugeRatio = 1e4

// A rankedTrace is a trace that is not zero, in a list that is sorted by loudness.
type rankedTrace struct {
	*Trace
	index int
	// level is the trace's amplitude, and distance is that of its receiver from the source.
	level, distance float64
	loudness        float64
}

// dropWildTraces leaves out the traces that stand far above the rest of the gather, either as they are or
// once their spreading is undone. The second finds a far trace that is only as loud as the near ones.
func (g *Gather) dropWildTraces(measured []peaks) {
	var list []rankedTrace
	for i, p := range measured {
		if t := &g.Traces[i]; p.level() > 0 {
			list = append(list, rankedTrace{t, i, p.level(), g.Source.Distance(t.Unprojected()), p.level()})
		}
	}
	wild := make([]bool, len(g.Traces))
	markWild(wild, list)
	for i := range list {
		list[i].loudness *= list[i].distance
	}
	markWild(wild, list)

	all := g.Traces
	g.Traces = all[:0]
	for i, t := range all {
		if !wild[i] {
			g.Traces = append(g.Traces, t)
		}
	}
	g.Wild = len(all) - len(g.Traces)
}

// markWild sorts a list from the loudest down, and marks the traces above a gap in it, unless their
// places explain their loudness.
func markWild(wild []bool, list []rankedTrace) {
	// Each trace near the source is compared with all others, so only a few are.
	const maxNearSource = 8
	slices.SortFunc(list, func(a, b rankedTrace) int { return cmp.Compare(b.loudness, a.loudness) })
	count := countAboveGap(list)
	if count == 0 {
		return
	}
	loud, quiet := list[:count], list[count:]
	nearestQuiet := slices.MinFunc(quiet, func(a, b rankedTrace) int { return cmp.Compare(a.distance, b.distance) })
	allNearer := !slices.ContainsFunc(loud, func(t rankedTrace) bool { return t.distance > nearestQuiet.distance })
	for _, t := range loud {
		switch {
		case isLouderByDepth(t, quiet[0]):
		case t.distance > nearestQuiet.distance:
			wild[t.index] = true
		case !allNearer || count <= maxNearSource && adjoins(t, nearestQuiet, quiet):
			wild[t.index] = wild[t.index] || !couldBeDirectWave(t, nearestQuiet)
		}
	}
}

// countAboveGap returns how many traces of a sorted list lie above its last gap. They may be a quarter of
// the list, or half if the gap is huge.
//
// Real amplitudes vary smoothly from station to station, so they leave no gap. Where a wave has not
// arrived yet they fall steeply, but then ever more steeply. So a gap counts only if it is wider than
// the whole fall over the next few traces.
func countAboveGap(list []rankedTrace) (count int) {
	const minFollowers, maxFollowers = 2, 8
	for k := 1; 2*k <= len(list)+1 && k+minFollowers < len(list); k++ {
		gap := list[k-1].loudness / list[k].loudness
		fall := list[k].loudness / list[min(k+maxFollowers, len(list)-1)].loudness
		if gap > fall && (gap > hugeRatio || gap > wildRatio && 4*k <= len(list)) {
			count = k
		}
	}
	return count
}

// isLouderByDepth reports whether a trace may be louder than another because its receiver is deeper.
// Under a free surface the pressure grows in proportion to the depth.
func isLouderByDepth(t, other rankedTrace) bool {
	const shallowest = 0.05 // m
	depthRatio := t.Receiver[grid.Z] / max(other.Receiver[grid.Z], shallowest)
	return depthRatio > 2 && t.level < wildRatio*depthRatio*other.level
}

// adjoins reports whether a trace's receiver is about as near that of a neighbour as the others are. If
// not, it belongs to another spread, such as a well that the waves reach sooner.
func adjoins(t, neighbour rankedTrace, others []rankedTrace) bool {
	const maxIntervals = 4
	interval := math.Inf(1)
	for _, other := range others {
		if d := other.Receiver.Distance(neighbour.Receiver); d > 0 {
			interval = min(interval, d)
		}
	}
	return t.Receiver.Distance(neighbour.Receiver) <= maxIntervals*interval
}

// couldBeDirectWave reports whether a trace may be louder than a farther one because it is beside the
// source. It then peaks no later, and has faded by its end.
func couldBeDirectWave(t, farther rankedTrace) bool {
	const slack = 10 // samples
	peakTime := func(t rankedTrace) float64 { return t.Axis().Time(indexOfPeak(t.Samples)) }
	peaksLater := peakTime(t) > peakTime(farther)+slack*t.Interval
	loudToTheEnd := peaksOf(t.Samples[3*len(t.Samples)/4:]).level() > max(wildRatio*farther.level, t.level/wildRatio)
	return !peaksLater && !loudToTheEnd && t.level < hugeRatio*farther.level
}
