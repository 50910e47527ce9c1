package infill

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/signal"
)

// Recorded describes the traces of a shot, filtered as they will be injected.
type Recorded struct {
	// Source is the source's position, and SourceTime the time of its wavelet's peak.
	Source     grid.Point
	SourceTime float64
	// Axis has at least four samples in the shortest period.
	Axis signal.Axis
	// Fill writes the samples of each listed receiver. They have been integrated twice in time.
	Fill func(receivers []int, samples [][]float32)
}

// An Interpolator makes the series of the receivers and the new stations. It works only on the traces
// that those it is asked for depend on, and a series is the same whichever others are asked for.
type Interpolator struct {
	*Layout
	windows
	recorded Recorded
	// slowness is 1/v, in samples per metre.
	slowness float64

	// traces and moveouts hold those of each node, once they are needed.
	traces   []trace
	moveouts [][]moveout
	scanners []scanner
}

// A trace is the mean of the traces of a node, in two forms.
type trace struct {
	// whole is the mean as it is.
	whole []float32
	// high is the part that may alias.
	high []float32
}

// hopPeriods is the time from one window to the next, in dominant periods.
const hopPeriods = 0.75

// Interpolator returns the interpolator of a shot's traces, which works on that many threads.
func (l *Layout) Interpolator(r Recorded, threads int) *Interpolator {
	hop := max(int(math.Round(hopPeriods/(l.sampling.Dominant*r.Axis.Interval))), 2)
	in := &Interpolator{
		Layout:   l,
		windows:  newWindows(r.Axis.Count, hop),
		recorded: r,
		slowness: 1 / (l.sampling.Velocity * r.Axis.Interval),
		traces:   make([]trace, len(l.nodes)),
		moveouts: make([][]moveout, len(l.nodes)),
	}
	sourceTime := (r.SourceTime - r.Axis.Start) / r.Axis.Interval
	in.scanners = slices.Repeat([]scanner{{windows: in.windows, slowness: in.slowness, sourceTime: sourceTime}}, threads)
	return in
}

// Fill writes the series of each listed station. The receivers come first in the numbering, and the new
// stations after them. Each series is to be weighted by its station's whole area.
func (in *Interpolator) Fill(stations []int, samples [][]float32) {
	var receivers, giving, sampled []int
	var receiverSamples [][]float32
	for k, i := range stations {
		if i >= len(in.nodeOf) {
			for _, p := range in.Stations[i-len(in.nodeOf)].parts {
				sampled = append(sampled, p.node)
			}
			continue
		}
		if in.gives(i) {
			giving = append(giving, in.nodeOf[i])
		}
		if !in.isKept(i) {
			receivers, receiverSamples = append(receivers, i), append(receiverSamples, samples[k])
		}
	}
	in.recorded.Fill(receivers, receiverSamples)
	in.prepareTraces(giving)
	in.prepareMoveouts(sampled)
	signal.ForEachTrace(len(in.scanners), len(stations), func(_, k int) {
		switch i := stations[k]; {
		case i >= len(in.nodeOf):
			in.collect(samples[k], &in.Stations[i-len(in.nodeOf)])
		case in.gives(i):
			node := in.nodeOf[i]
			if in.isKept(i) {
				copy(samples[k], in.traces[node].whole)
			}
			for t, v := range in.traces[node].high {
				samples[k][t] -= float32(in.given[node]) * v
			}
		}
	})
}

func (in *Interpolator) gives(receiver int) bool {
	node := in.nodeOf[receiver]
	return node >= 0 && in.given[node] > 0
}

// isKept reports whether a receiver's series is made anyway, as the trace of a node that has no other.
func (in *Interpolator) isKept(receiver int) bool {
	return in.gives(receiver) && len(in.nodes[in.nodeOf[receiver]].Stations) == 1
}

func (in *Interpolator) offset(from, to r2.Vec) offset {
	d := r2.Sub(to, from)
	return offset{d, r2.Norm2(d) * in.slowness * in.slowness}
}

// collect sets a new station's series to the high frequencies of its parts, each delayed along its moveout.
func (in *Interpolator) collect(series []float32, s *Station) {
	clear(series)
	segment := make([]float32, in.segmentLength())
	for _, p := range s.parts {
		node := &in.nodes[p.node]
		weight := float32(p.area * node.Area / node.PlanArea / s.Area)
		d := in.offset(plan(node.At), plan(s.At))
		for k, m := range in.moveouts[p.node] {
			start := in.cut(segment, in.traces[p.node].high, k, weight)
			in.addInterpolated(series, segment, -float64(start)-m.delay(d))
		}
	}
}

// prepareMoveouts finds those moveouts of some nodes that are not yet known.
func (in *Interpolator) prepareMoveouts(nodes []int) {
	nodes = distinct(nodes, func(node int) bool { return in.moveouts[node] != nil })
	around := slices.Clone(nodes)
	for _, node := range nodes {
		around = append(around, in.neighbours[node]...)
	}
	in.prepareTraces(around)
	signal.ForEachTrace(len(in.scanners), len(nodes), func(thread, k int) {
		in.moveouts[nodes[k]] = in.findMoveouts(nodes[k], &in.scanners[thread])
	})
}

// distinct returns the nodes that are not known, once each.
func distinct(nodes []int, known func(node int) bool) []int {
	nodes = slices.DeleteFunc(nodes, known)
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// prepareTraces makes those traces of some nodes that are not yet known.
func (in *Interpolator) prepareTraces(nodes []int) {
	nodes = distinct(nodes, func(node int) bool { return in.traces[node].high != nil })
	var receivers []int
	var samples [][]float32
	first := make([]int, len(nodes)+1)
	for k, node := range nodes {
		for _, receiver := range in.nodes[node].Stations {
			receivers, samples = append(receivers, receiver), append(samples, make([]float32, in.recorded.Axis.Count))
		}
		first[k+1] = len(receivers)
	}
	in.recorded.Fill(receivers, samples)
	signal.ForEachTrace(len(in.scanners), len(nodes), func(_, k int) {
		whole := mean(samples[first[k]:first[k+1]])
		high := slices.Clone(whole)
		highPass(high, in.lowCut*in.recorded.Axis.Interval)
		in.traces[nodes[k]] = trace{whole, high}
	})
}

// mean returns the mean of some series, in the place of the first.
func mean(all [][]float32) []float32 {
	for k, series := range all[1:] {
		for t, v := range series {
			all[0][t] += (v - all[0][t]) / float32(k+2)
		}
	}
	return all[0]
}

// findMoveouts compares a node's trace with those of its neighbours.
func (in *Interpolator) findMoveouts(node int, s *scanner) []moveout {
	neighbours, at := in.neighbours[node], in.position(node)
	others, offsets := make([][]float32, len(neighbours)), make([]offset, len(neighbours))
	for j, other := range neighbours {
		others[j], offsets[j] = in.traces[other].whole, in.offset(at, in.position(other))
	}
	return s.scan(in.traces[node].whole, others, offsets, r2.Sub(at, plan(in.recorded.Source)))
}
