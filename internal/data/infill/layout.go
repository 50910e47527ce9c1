package infill

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/spread"
)

// A Station is a new station between the receivers.
type Station struct {
	At grid.Point
	spread.Patch

	parts []part
}

// A part is the area in plan view that a new station takes from a node.
type part struct {
	node int
	area float64
}

// A Layout is the new stations of one shot.
type Layout struct {
	Stations []Station

	sampling Sampling
	nodes    []spread.Node
	bounds   r2.Box
	// nodeOf holds the node of each receiver, or −1 if it has none.
	nodeOf     []int
	neighbours [][]int
	// given holds the fraction of its area that each node has given to new stations.
	given []float64
	// lowCut is the frequency below which nothing is interpolated.
	lowCut float64
}

// New returns the new stations that a spread needs. There are none if it is dense enough.
func New(s *spread.Spread, sampling Sampling) *Layout {
	network := s.Network()
	l := &Layout{sampling: sampling, nodes: network.Nodes, bounds: network.Bounds}
	l.given = make([]float64, len(l.nodes))
	gaps := slices.Concat(l.fillTriangles(network.Triangles), l.fillLinks(network))
	if len(l.Stations) == 0 {
		return l
	}
	l.lowCut = l.chooseLowCut(gaps)
	l.connect(network, len(s.Patches))
	return l
}

// chooseLowCut returns the frequency above which traces are interpolated over some gaps.
func (l *Layout) chooseLowCut(gaps []gap) float64 {
	// The filter passes 86% at the frequency where aliasing begins.
	corner := 0.8 * l.sampling.Velocity / (2 * quantile(gaps, 0.9))
	var given, all float64
	for i, node := range l.nodes {
		given += l.given[i] * node.PlanArea
		all += node.PlanArea
	}
	if given < all/3 { // Scattered gaps leave a print at lower frequencies too.
		corner = min(corner, l.sampling.Dominant/2)
	}
	// Below this, the long tails of the integrated traces would run from one event into the next.
	return max(corner, l.sampling.Dominant/3)
}

// A gap is a triangle or a link: the distance between its stations, and its area.
type gap struct{ size, area float64 }

// quantile returns the size that gaps with a fraction of the whole area do not exceed.
func quantile(gaps []gap, fraction float64) float64 {
	gaps = slices.SortedFunc(slices.Values(gaps), func(a, b gap) int { return cmp.Compare(a.size, b.size) })
	total := 0.0
	for _, g := range gaps {
		total += g.area
	}
	left := fraction * total
	for _, g := range gaps {
		left -= g.area
		if left <= 0 {
			return g.size
		}
	}
	return 0
}

func (l *Layout) position(node int) r2.Vec { return plan(l.nodes[node].At) }

func plan(p grid.Point) r2.Vec { return r2.Vec{X: p[grid.X], Y: p[grid.Y]} }

// fillLinks divides the long links of lines into equal steps, and returns them.
func (l *Layout) fillLinks(network spread.Network) (filled []gap) {
	length := func(link [2]int) float64 { return r2.Norm(r2.Sub(l.position(link[0]), l.position(link[1]))) }
	shortest := slices.Repeat([]float64{math.Inf(1)}, len(l.nodes))
	for _, link := range network.Links {
		for _, end := range link {
			shortest[end] = min(shortest[end], length(link))
		}
	}
	interval, room := l.sampling.Interval(), l.sampling.mostOnLines(l.bounds.Size())
	for _, link := range network.Links {
		a, b, size := link[0], link[1], length(link)
		// A dead station leaves a print even where a line of such gaps would not alias.
		isGap := size > 1.5*max(shortest[a], shortest[b]) && size > interval/2
		isSparse := size > tolerated*interval
		steps := max(int(math.Ceil(size/interval)), 2)
		if !isSparse && !isGap || size > widest*interval || steps > room {
			continue
		}
		room -= steps - 1
		area := size * network.LineWidth / float64(steps)
		for k := 1; k < steps; k++ {
			w := float64(k) / float64(steps)
			at := r2.Add(r2.Scale(1-w, l.position(a)), r2.Scale(w, l.position(b)))
			l.addStation(at, []part{{a, (1 - w) * area}, {b, w * area}})
		}
		for _, end := range link {
			l.given[end] += area * float64(steps-1) / 2 / l.nodes[end].PlanArea
		}
		filled = append(filled, gap{size, size * network.LineWidth})
	}
	return filled
}

// addStation adds a station on the surface through the nodes that it takes its parts from.
func (l *Layout) addStation(at r2.Vec, parts []part) {
	largest := l.nodes[slices.MaxFunc(parts, func(a, b part) int { return cmp.Compare(a.area, b.area) }).node]
	s := Station{parts: parts}
	s.Normal = largest.Normal
	var planArea, deeper float64
	for _, p := range parts {
		node := &l.nodes[p.node]
		planArea += p.area
		s.Area += p.area * node.Area / node.PlanArea
		deeper += p.area * (node.At[grid.Z] - largest.At[grid.Z])
	}
	s.At = grid.Point{at.X, at.Y, largest.At[grid.Z] + deeper/planArea}
	l.Stations = append(l.Stations, s)
}

// Interpolate returns the value at a new station of a quantity that is known at each receiver.
func (l *Layout) Interpolate(station int, value func(receiver int) float64) float64 {
	var sum, area float64
	for _, p := range l.Stations[station].parts {
		sum += p.area * value(l.nodes[p.node].Stations[0])
		area += p.area
	}
	return sum / area
}

// connect lists the node of each receiver, and the neighbours of each node.
func (l *Layout) connect(network spread.Network, receivers int) {
	l.nodeOf = slices.Repeat([]int{-1}, receivers)
	for i, node := range l.nodes {
		for _, receiver := range node.Stations {
			l.nodeOf[receiver] = i
		}
	}
	l.neighbours = make([][]int, len(l.nodes))
	join := func(a, b int) {
		isNear := r2.Norm(r2.Sub(l.position(a), l.position(b))) <= 1.5*widest*l.sampling.Interval()
		if isNear && !slices.Contains(l.neighbours[a], b) {
			l.neighbours[a] = append(l.neighbours[a], b)
			l.neighbours[b] = append(l.neighbours[b], a)
		}
	}
	for _, t := range network.Triangles {
		join(t[0], t[1])
		join(t[1], t[2])
		join(t[2], t[0])
	}
	for _, link := range network.Links {
		join(link[0], link[1])
	}
}
