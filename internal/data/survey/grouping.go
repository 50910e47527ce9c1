package survey

import (
	"maps"
	"math"

	"rtm.example/rtm/grid"
)

// SourceTolerance is how far apart, in metres on each axis, the source positions of one field record may lie and be one shot.
const SourceTolerance = 10

// Rules overrule the tolerance in some field records, by their numbers.
type Rules map[int]rule

type rule int

const (
	byTolerance rule = iota
	joinAll          // the source wobbles by more than the tolerance
	joinNone         // the positions are a dense line of shots under one number
)

// A Grouping sorts source positions into shots. Navigation is often merged trace by trace, so the position of one
// source wobbles within its record. The positions of a record are one shot if they all lie closer than a tolerance.
type Grouping struct {
	tolerance int // cm
	rules     Rules
	shots     []wobble
	byFirst   map[shotKey]int   // the index of each shot, by its first position
	byCell    map[shotKey][]int // the same, by the cell that holds that position
	byRecord  map[int]int       // the same, in the records that join all
	chained   map[int]bool      // records with positions that are near each other, yet span more than the tolerance
}

// A wobble sums up the source positions of one shot, in centimetres.
type wobble struct {
	low, high, sum [3]int
	record, traces int
}

// NewGrouping takes the tolerance in metres. The rules may be nil.
func NewGrouping(tolerance float64, rules Rules) *Grouping {
	return &Grouping{
		tolerance: max(int(math.Round(100*tolerance)), 1), rules: rules,
		byFirst: map[shotKey]int{}, byCell: map[shotKey][]int{}, byRecord: map[int]int{}, chained: map[int]bool{},
	}
}

// Add enters one trace's source, and returns the index of its shot. Indices rise from 0 as new shots are found.
func (g *Grouping) Add(record int, source grid.Point) int { return g.add(keyOf(record, source)) }

// RefinedRules returns the rules by which to group again, where the tolerance has cut through a record's positions or left a stray trace.
// If all of that record's positions lie within a few tolerances they are one source, and otherwise a line of shots.
func (g *Grouping) RefinedRules() Rules {
	const widest, stray = 4, 2 // tolerances; traces
	type record struct {
		wobble
		shots, fewest, most int
	}
	records := map[int]*record{}
	for _, w := range g.shots {
		if records[w.record] == nil {
			records[w.record] = &record{wobble: w, fewest: w.traces}
		}
		r := records[w.record]
		r.include(w.low)
		r.include(w.high)
		r.shots, r.fewest, r.most = r.shots+1, min(r.fewest, w.traces), max(r.most, w.traces)
	}
	rules := Rules{}
	maps.Copy(rules, g.rules)
	for number, r := range records {
		_, span := r.distances(r.low)
		switch cut := g.chained[number] || r.fewest <= stray && r.most > 4*stray; {
		case r.shots > 1 && cut && span < widest*g.tolerance && g.rules[number] == byTolerance:
			rules[number] = joinAll
		case g.chained[number]:
			rules[number] = joinNone
		}
	}
	return rules
}

func (g *Grouping) add(k shotKey) int {
	shot, found := g.byFirst[k]
	switch rule := g.rules[k.number]; {
	case !found && rule == byTolerance:
		shot, found = g.near(k)
	case !found && rule == joinAll:
		shot, found = g.byRecord[k.number]
	}
	if !found {
		shot = len(g.shots)
		g.shots = append(g.shots, wobble{low: k.position(), high: k.position(), record: k.number})
		g.byFirst[k] = shot
		switch g.rules[k.number] {
		case byTolerance:
			g.byCell[g.cell(k)] = append(g.byCell[g.cell(k)], shot)
		case joinAll:
			g.byRecord[k.number] = shot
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
	tolerance := float64(SourceTolerance)
	for _, a := range grid.Axes(model.Dims)[:model.Dims-1] {
		tolerance = min(tolerance, model.Spacing[a])
	}
	return tolerance
}
