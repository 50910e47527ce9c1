package survey

import (
	"maps"
	"math"

	"rtm.example/rtm/grid"
)

// SourceTolerance is how far apart the source positions of one field record may lie and still be one
// shot, in metres on each axis.
const SourceTolerance = 10

// sourceToleranceOn returns the tolerance for a model, which is at most its horizontal spacing.
// A fine model is made for short waves, and those resolve sources that are closer together.
func sourceToleranceOn(model grid.Grid) float64 {
	tolerance := float64(SourceTolerance)
	for _, a := range grid.Axes(model.Dims)[:model.Dims-1] {
		tolerance = min(tolerance, model.Spacing[a])
	}
	return tolerance
}

// Rules says, by field record number, which records are not grouped by the tolerance.
type Rules map[int]rule

// A rule says how the source positions of one field record are grouped into shots.
type rule int

const (
	// byTolerance joins the positions that lie within the tolerance of each other.
	byTolerance rule = iota
	// joinAll makes one shot of a record whose source position scatters by more than the tolerance.
	joinAll
	// joinNone makes a shot of each position, in a record that is really a dense line of shots.
	joinNone
)

// A Grouping assigns source positions to shots.
//
// The field record number alone is not enough, since numbers are reused or left at 0. Nor is the exact
// position: navigation is often merged trace by trace, so the position of one source scatters within
// its record. The positions of a record are therefore one shot if they all lie within a tolerance.
type Grouping struct {
	tolerance int // centimetres
	rules     Rules
	// shots holds the positions of each shot so far. The maps below give indices into it.
	shots []cluster

	// byFirst finds a shot by the position of its first trace.
	byFirst map[shotKey]int
	// byCell finds the shots whose first position is in a cell of a coarse grid.
	byCell map[shotKey][]int
	// byRecord finds the only shot of a record that has the rule joinAll.
	byRecord map[int]int

	// chained is the set of records in which positions lie near each other, but together span more
	// than the tolerance. How those are divided into shots depends on the order of the traces.
	chained map[int]bool
}

// NewGrouping returns an empty grouping with a tolerance in metres. The rules may be nil.
func NewGrouping(tolerance float64, rules Rules) *Grouping {
	return &Grouping{
		tolerance: max(int(math.Round(100*tolerance)), 1),
		rules:     rules,
		byFirst:   map[shotKey]int{},
		byCell:    map[shotKey][]int{},
		byRecord:  map[int]int{},
		chained:   map[int]bool{},
	}
}

// Add adds the source of one trace, and returns the index of its shot. The indices count from 0, in
// the order in which the shots are found.
func (g *Grouping) Add(record int, source grid.Point) int { return g.add(keyOf(record, source)) }

func (g *Grouping) add(k shotKey) int {
	shot, found := g.find(k)
	if !found {
		shot = g.startShot(k)
	}
	g.addTo(shot, k)
	return shot
}

// addTo adds the source of one trace whose shot is already known.
func (g *Grouping) addTo(shot int, k shotKey) { g.shots[shot].include(k.position()) }

// find returns the existing shot to which a position belongs.
func (g *Grouping) find(k shotKey) (shot int, found bool) {
	if shot, ok := g.byFirst[k]; ok {
		return shot, true
	}
	switch g.rules[k.number] {
	case byTolerance:
		shot, found = g.findNear(k)
	case joinAll:
		shot, found = g.byRecord[k.number]
	}
	return shot, found
}

// findNear returns a shot that would stay within the tolerance if the position joined it. It marks
// the record as chained if the position is also near a shot that it does not join.
func (g *Grouping) findNear(k shotKey) (shot int, found bool) {
	centre := g.cellOf(k)
	neighbours := grid.Box{Min: grid.Index{-1, -1, -1}, Max: grid.Index{2, 2, 2}}
	for step := range neighbours.All() {
		cell := shotKey{k.number, centre.x + step[grid.X], centre.y + step[grid.Y], centre.z + step[grid.Z]}
		for _, candidate := range g.byCell[cell] {
			nearest, farthest := g.shots[candidate].distances(k.position())
			switch {
			case farthest < g.tolerance && !found:
				shot, found = candidate, true
			case nearest < g.tolerance:
				g.chained[k.number] = true
			}
		}
	}
	return shot, found
}

// startShot starts a shot at a position, and returns its index.
func (g *Grouping) startShot(k shotKey) int {
	shot := len(g.shots)
	g.shots = append(g.shots, cluster{low: k.position(), high: k.position(), record: k.number})
	g.byFirst[k] = shot
	switch g.rules[k.number] {
	case byTolerance:
		cell := g.cellOf(k)
		g.byCell[cell] = append(g.byCell[cell], shot)
	case joinAll:
		g.byRecord[k.number] = shot
	}
	return shot
}

// cellOf returns the cell that holds a position. The cells are cubes of two tolerances, so every shot
// within the tolerance of a position began in the same cell or in a neighbour.
func (g *Grouping) cellOf(k shotKey) shotKey {
	index := func(cm int) int { return int(math.Floor(float64(cm) / float64(2*g.tolerance))) }
	return shotKey{k.number, index(k.x), index(k.y), index(k.z)}
}

// RefinedRules returns the rules by which to group the same traces again. They differ from the present
// ones where the tolerance has cut through a record's positions, or has split off a stray trace or
// two. Such a record is one shot if all its positions lie within four tolerances. A chained record
// that is wider is a line of shots.
func (g *Grouping) RefinedRules() Rules {
	const maxSpan = 4   // tolerances
	const maxStrays = 2 // traces
	rules := Rules{}
	maps.Copy(rules, g.rules)
	for number, r := range g.records() {
		hasStrays := r.fewestTraces <= maxStrays && r.mostTraces > 4*maxStrays
		wasCut := r.shots > 1 && (g.chained[number] || hasStrays)
		_, span := r.positions.distances(r.positions.low)
		switch {
		case wasCut && span < maxSpan*g.tolerance && g.rules[number] == byTolerance:
			rules[number] = joinAll
		case g.chained[number]:
			rules[number] = joinNone
		}
	}
	return rules
}

// recordStats describes the shots into which one field record has been divided.
type recordStats struct {
	// positions holds the corners of all those shots.
	positions cluster
	shots     int
	// fewestTraces and mostTraces are the sizes of the smallest and the largest of them.
	fewestTraces, mostTraces int
}

func (g *Grouping) records() map[int]*recordStats {
	records := map[int]*recordStats{}
	for _, shot := range g.shots {
		r := records[shot.record]
		if r == nil {
			r = &recordStats{positions: shot, fewestTraces: shot.traces}
			records[shot.record] = r
		}
		r.positions.include(shot.low)
		r.positions.include(shot.high)
		r.shots++
		r.fewestTraces = min(r.fewestTraces, shot.traces)
		r.mostTraces = max(r.mostTraces, shot.traces)
	}
	return records
}

// centre returns the mean of a shot's source positions, to the centimetre, and the most by which one
// of them differs from it on any axis. Both are in metres.
func (g *Grouping) centre(shot int) (mean grid.Point, scatter float64) {
	c := g.shots[shot]
	for a := range mean {
		// The mean is taken from the low corner, so that large map coordinates cost no precision.
		cm := c.low[a] + int(math.Round(float64(c.sum[a]-c.traces*c.low[a])/float64(c.traces)))
		mean[a] = float64(cm) / 100
		scatter = max(scatter, float64(cm-c.low[a])/100, float64(c.high[a]-cm)/100)
	}
	return mean, scatter
}

// A cluster holds the bounding box and the sum of the source positions of one shot, in centimetres.
type cluster struct {
	low, high, sum [3]int
	record, traces int
}

func (c *cluster) include(p [3]int) {
	for a, cm := range p {
		c.low[a] = min(c.low[a], cm)
		c.high[a] = max(c.high[a], cm)
		c.sum[a] += cm
	}
	c.traces++
}

// distances returns how far p is from the nearest and from the farthest point of the cluster's box.
// A distance is the largest difference on any axis.
func (c *cluster) distances(p [3]int) (nearest, farthest int) {
	for a, cm := range p {
		nearest = max(nearest, c.low[a]-cm, cm-c.high[a])
		farthest = max(farthest, cm-c.low[a], c.high[a]-cm)
	}
	return nearest, farthest
}
