package survey

import (
	"math"

	"rtm.example/rtm/grid"
)

// WidestWobble is how far apart, in metres on each axis, the source positions of one field record may lie and be one shot.
const WidestWobble = 10

// A Grouping sorts source positions into shots. Navigation is often merged trace by trace, so the position of one
// source wobbles within its record. The positions of a record are one shot if they all lie closer than a tolerance.
type Grouping struct {
	tolerance int          // cm
	exact     map[int]bool // field records whose positions are never joined
	shots     []wobble
	byFirst   map[shotKey]int   // the index of each shot, by its first position
	byCell    map[shotKey][]int // the same, by the cell that holds that position
	chained   map[int]bool
}

// A wobble sums up the source positions of one shot, in centimetres.
type wobble struct {
	low, high, sum [3]int
	traces         int
}

// NewGrouping takes the tolerance in metres, and the field records in which every position is a shot of its own.
func NewGrouping(tolerance float64, exact map[int]bool) *Grouping {
	return &Grouping{
		tolerance: max(int(math.Round(100*tolerance)), 1), exact: exact,
		byFirst: map[shotKey]int{}, byCell: map[shotKey][]int{}, chained: map[int]bool{},
	}
}

// Add enters one trace's source, and returns the index of its shot. Indices rise from 0 as new shots are found.
func (g *Grouping) Add(record int, source grid.Point) int { return g.add(keyOf(record, source)) }

// Chained returns the field records with positions that are near each other, yet span more than the tolerance.
// Those are a dense line of shots under one number, and not a wobble. The caller groups again with them as exact.
func (g *Grouping) Chained() map[int]bool { return g.chained }

func (g *Grouping) add(k shotKey) int {
	shot, found := g.byFirst[k]
	if !found && !g.exact[k.number] {
		shot, found = g.near(k)
	}
	if !found {
		shot = len(g.shots)
		g.shots = append(g.shots, wobble{low: k.position(), high: k.position()})
		g.byFirst[k] = shot
		if !g.exact[k.number] {
			g.byCell[g.cell(k)] = append(g.byCell[g.cell(k)], shot)
		}
	}
	g.shots[shot].include(k.position())
	return shot
}

// cell returns the cube that holds a position. Every shot within the tolerance of it began in that cube or in a neighbour.
func (g *Grouping) cell(k shotKey) shotKey {
	index := func(cm int) int { return int(math.Floor(float64(cm) / float64(2*g.tolerance))) }
	return shotKey{k.number, index(k.x), index(k.y), index(k.z)}
}

// near returns a shot that the position can join.
func (g *Grouping) near(k shotKey) (shot int, found bool) {
	centre := g.cell(k)
	for step := range (grid.Box{Min: grid.Index{-1, -1, -1}, Max: grid.Index{2, 2, 2}}).All() {
		cell := shotKey{k.number, centre.x + step[grid.X], centre.y + step[grid.Y], centre.z + step[grid.Z]}
		for _, other := range g.byCell[cell] {
			nearest, farthest := g.shots[other].distances(k.position())
			switch {
			case farthest < g.tolerance && !found:
				shot, found = other, true
			case nearest < g.tolerance:
				g.chained[k.number] = true
			}
		}
	}
	return shot, found
}

// centre returns the mean of a shot's positions, and the most by which one differs from it on any axis. Both are in metres.
func (g *Grouping) centre(shot int) (mean grid.Point, widest float64) {
	w := g.shots[shot]
	for a := range mean {
		cm := w.low[a] + int(math.Round(float64(w.sum[a]-w.traces*w.low[a])/float64(w.traces)))
		mean[a] = float64(cm) / 100
		widest = max(widest, float64(cm-w.low[a])/100, float64(w.high[a]-cm)/100)
	}
	return mean, widest
}

func (w *wobble) include(p [3]int) {
	for a, cm := range p {
		w.low[a], w.high[a] = min(w.low[a], cm), max(w.high[a], cm)
		w.sum[a] += cm
	}
	w.traces++
}

// distances returns how far p lies from the nearest and the farthest side of the box around the positions, on the axis where that is most.
func (w *wobble) distances(p [3]int) (nearest, farthest int) {
	for a, cm := range p {
		nearest = max(nearest, w.low[a]-cm, cm-w.high[a])
		farthest = max(farthest, cm-w.low[a], w.high[a]-cm)
	}
	return nearest, farthest
}

func (k shotKey) position() [3]int { return [3]int{k.x, k.y, k.z} }

// wobbleOn returns the tolerance for a model. A fine one is made for short waves, which resolve closer sources.
func wobbleOn(model grid.Grid) float64 {
	tolerance := float64(WidestWobble)
	for _, a := range grid.Axes(model.Dims) {
		tolerance = min(tolerance, model.Spacing[a])
	}
	return tolerance
}
