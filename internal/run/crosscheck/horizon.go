package crosscheck

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
)

// The trace headers give the depth of one horizon, the sea floor or the ground, at each station. This
// file compares such depths with the same horizon in the model, and looks for the mistake that would
// explain a misfit. All positions are in the model's local coordinates.

// A depthRange holds the depths between which a horizon lies at one place. A smooth model does not show
// its exact depth.
type depthRange struct{ top, bottom float64 }

// A horizonMap is a horizon of the model.
type horizonMap struct {
	grid grid.Grid
	// pick returns the horizon in a column, if the column shows it.
	pick func(x, y int) (depthRange, bool)
}

// at returns the range of the horizon over the columns around a position.
func (h horizonMap) at(p grid.Point) (r depthRange, found bool) {
	var around [2][2]int
	for _, a := range horizontalAxes(h.grid) {
		index, last := p[a]/h.grid.Spacing[a], float64(h.grid.Shape[a]-1)
		if index < -0.5 || index > last+0.5 {
			return depthRange{}, false
		}
		around[a] = [2]int{int(max(index, 0)), int(min(math.Ceil(index), last))}
	}
	r = depthRange{math.Inf(1), math.Inf(-1)}
	for x := around[grid.X][0]; x <= around[grid.X][1]; x++ {
		for y := around[grid.Y][0]; y <= around[grid.Y][1]; y++ {
			own, ok := h.pick(x, y)
			if !ok {
				return depthRange{}, false
			}
			r = depthRange{min(r.top, own.top), max(r.bottom, own.bottom)}
		}
	}
	return r, true
}

// A misplacement is a mistake that would put the horizon of a right model elsewhere.
type misplacement struct {
	// position returns where the model, as it is read, has the column that belongs at p. Nil keeps p.
	position func(p grid.Point) grid.Point
	// depth returns the true depth of what is read at z. Nil keeps z.
	depth func(z float64) float64
	// explanation completes "They fit …", and gives the cure.
	explanation string
	// ambiguous says that a mistake in the headers could have the same effect.
	ambiguous bool
}

// A horizonFit compares a horizon of the model with its depths in the headers.
type horizonFit struct {
	horizonMap
	// picks holds the points of the horizon that the headers give, as one list for each field.
	picks [][]grid.Point
}

// tolerance allows for the grid, the tide and the velocity of an echo sounder, at a depth z.
func (f horizonFit) tolerance(z float64) float64 {
	return f.grid.Spacing[grid.Z]/2 + 0.03*math.Abs(z) + 5
}

// misfit returns how far the model's horizon, corrected for a mistake, lies from a point, in tolerances.
func (f horizonFit) misfit(p grid.Point, m misplacement) (tolerances float64, found bool) {
	z := p[grid.Z]
	if m.position != nil {
		p = m.position(p)
	}
	r, found := f.at(p)
	if m.depth != nil {
		r = depthRange{m.depth(r.top), m.depth(r.bottom)}
	}
	return max(r.top-z, z-r.bottom, 0) / f.tolerance(z), found
}

// shareBeyond returns the share of some points that miss the horizon by over that many tolerances.
func (f horizonFit) shareBeyond(points []grid.Point, tolerances float64) float64 {
	misses := 0
	for _, p := range points {
		if misfit, found := f.misfit(p, misplacement{}); found && misfit > tolerances {
			misses++
		}
	}
	return float64(misses) / float64(max(len(points), 1))
}

// disagreesThroughout reports whether most depths of every field are far from the horizon. If only one
// field disagrees, the fault is in that field and not in the model.
func (f horizonFit) disagreesThroughout() bool {
	agrees := func(points []grid.Point) bool { return f.shareBeyond(points, 2) < 0.5 }
	return len(f.picks) > 0 && !slices.ContainsFunc(f.picks, agrees)
}

// isExplainedBy reports whether nearly all depths of every field fit once a mistake is corrected. A third
// of them may then lie outside the model.
func (f horizonFit) isExplainedBy(m misplacement) bool {
	for _, points := range f.picks {
		misses, outside := 0, 0
		for _, p := range points {
			misfit, found := f.misfit(p, m)
			if !found {
				outside++
			} else if misfit > 1 {
				misses++
			}
			if 20*misses > len(points) || 3*outside > len(points) {
				return false
			}
		}
	}
	return true
}

// hasRelief reports whether the depths in the headers are many and varied enough that they cannot fit a
// horizon by chance.
func (f horizonFit) hasRelief() bool {
	const minPoints = 8
	var depths []float64
	for _, p := range slices.Concat(f.picks...) {
		depths = append(depths, p[grid.Z])
	}
	if len(depths) < minPoints {
		return false
	}
	slices.Sort(depths)
	tenth := len(depths) / 10
	return depths[len(depths)-1-tenth]-depths[tenth] > 2*f.tolerance(depths[len(depths)/2])
}

// explain returns the first mistake that explains a misfit, if there is a misfit.
func (f horizonFit) explain(candidates func() []misplacement) (m misplacement, found bool) {
	const minShare = 0.25 // A mirror image fits near the mirror, and wherever else the horizon is symmetric.
	if f.shareBeyond(slices.Concat(f.picks...), 1) < minShare {
		return misplacement{}, false
	}
	all := candidates()
	i := slices.IndexFunc(all, f.isExplainedBy)
	if i < 0 {
		return misplacement{}, false
	}
	return all[i], true
}

// medianMiss returns a point of the headers, and how much deeper the model's horizon is there. Of all the
// points that miss the horizon, it is the one with the median difference. There must be such a point.
func (f horizonFit) medianMiss() (point grid.Point, deeper float64) {
	difference := func(p grid.Point) float64 {
		r, _ := f.at(p)
		return (r.top+r.bottom)/2 - p[grid.Z]
	}
	misses := slices.DeleteFunc(slices.Concat(f.picks...), func(p grid.Point) bool {
		misfit, found := f.misfit(p, misplacement{})
		return !found || misfit <= 1
	})
	slices.SortFunc(misses, func(p, q grid.Point) int { return cmp.Compare(difference(p), difference(q)) })
	point = misses[len(misses)/2]
	return point, difference(point)
}

// turned returns the mistakes of a horizon that has a wrong orientation, with the cure for each.
func (f horizonFit) turned(cure func(orientation) string) (all []misplacement) {
	for _, o := range wrongOrientations(horizontalAxes(f.grid)) {
		all = append(all, misplacement{
			position:    func(p grid.Point) grid.Point { return o.asRead(f.grid, p) },
			explanation: fmt.Sprintf("with %v, so %s", o, cure(o)),
		})
	}
	return all
}

// shiftedInDepth returns the mistake of a horizon that has another datum than the headers.
func (f horizonFit) shiftedInDepth() misplacement {
	_, shift := f.medianMiss()
	return misplacement{
		depth: func(z float64) float64 { return z - shift },
		explanation: fmt.Sprintf("but for being %.0f m %s in the model; "+
			"check the depth in model.origin, and data.datum",
			math.Abs(shift), map[bool]string{true: "deeper", false: "shallower"}[shift > 0]),
		ambiguous: true,
	}
}

// shiftedSideways returns the mistakes of a model whose origin is wrong along one axis, from the least.
func (f horizonFit) shiftedSideways() (all []misplacement) {
	const (
		maxSteps = 100 // each way
		layback  = 400 // m; an echo sounder on the vessel may be this far ahead of the source
	)
	for step := 1; step <= maxSteps; step++ {
		for _, a := range horizontalAxes(f.grid) {
			distance := float64(step) * max(f.grid.Spacing[a]/2, f.grid.Extent()[a]/2/maxSteps)
			for _, shift := range [...]float64{distance, -distance} {
				all = append(all, misplacement{
					position: func(p grid.Point) grid.Point {
						p[a] -= shift
						return p
					},
					explanation: fmt.Sprintf("if the model is moved by about %+.0f m along %c, so correct model.origin",
						shift, "xy"[a]),
					ambiguous: distance <= layback,
				})
			}
		}
	}
	return all
}

// confirmPlacement ends the message about a model that seems not to fit its survey.
const confirmPlacement = "If the model is right as it is, set model.trust_placement = true"

// finding returns the refusal for a mistake that explains a misfit. Level depths fit many mistakes by
// chance. If they are level, or the mistake is ambiguous, it warns, and only of a gross misfit.
func (f horizonFit) finding(misfit string, m misplacement) error {
	const format = "%s. They fit %s. %s"
	switch {
	case !m.ambiguous && f.hasRelief():
		return fmt.Errorf(format, misfit, m.explanation, confirmPlacement)
	case f.disagreesThroughout():
		return doubt(format, misfit, m.explanation, confirmPlacement)
	}
	return nil
}
