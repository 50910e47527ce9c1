package wave

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/active"
	"rtm.example/rtm/internal/wave/physics"
)

// A course is the cells that the steps of one period update on this rank, in the groups that they take them in.
type course struct {
	period int
	all    []grid.Box
	cells  int
	work   float64 // in updates of an acoustic cell
	// By stage: the cells that neighbours need, and those that are computed while they travel.
	outer, inner [2][]grid.Box
	tops         [2][]grid.Box // the halos above a free surface
	busy         []bool        // by face, whether any cell near it is updated
	fused        bool          // whether the inner cells take the system's fused pass
	columns      bool          // whether no box cuts a layer in z, so that its slopes can be fused
}

// Confine limits the steps to some regions; nil lifts the limit. The other cells keep their values.
func (p *Propagator) Confine(r *active.Regions) { p.regions, p.course.period = r, -1 }

// follow returns the course of the step from level n.
func (p *Propagator) follow(n int) *course {
	if period := p.regions.Period(n); period != p.course.period {
		p.course = p.chart(p.regions.At(n, p.System.Domain))
		p.course.period = period
	}
	return &p.course
}

// chart returns the course through disjoint boxes, of which it needs all that come within a radius of this rank's cells.
func (p *Propagator) chart(boxes []grid.Box) course {
	s, core := &p.system, p.inner(1)
	c := course{all: within(boxes, p.Own)}
	for _, b := range within(c.all, s.Domain) {
		c.cells, c.work = c.cells+b.Cells(), c.work+Part{System: p.System, Own: b}.Work()
	}
	for _, f := range p.Faces {
		c.busy = append(c.busy, len(within(boxes, p.layer(f, -s.Stencil.Radius, s.Stencil.Radius))) > 0)
	}
	c.outer[1], c.inner[1], c.tops[1] = without(c.all, core), within(c.all, core), p.above(c.all)
	if len(s.Stages[0].Passes) > 0 {
		var strained []grid.Box
		for _, b := range boxes {
			fresh := within([]grid.Box{b.Grow(s.Stencil.Reach())}, p.Own)
			for _, taken := range strained {
				fresh = without(fresh, taken)
			}
			strained = append(strained, fresh...)
		}
		if c.fused = p.fused(); c.fused { // only the outer cells take two stages, and the others fill both waits
			c.outer[0] = without(strained, p.inner(2))
			c.inner[0], c.inner[1] = halves(c.inner[1], slices.Contains(c.busy, true))
			c.tops[0] = p.above(c.outer[0])
		} else {
			c.outer[0], c.inner[0], c.tops[0] = without(strained, core), within(strained, core), p.above(strained)
		}
	}
	c.columns = !slices.ContainsFunc(s.CPMLZeta, func(t physics.Pass) bool {
		return t.Axis == grid.Z && slices.ContainsFunc(within(slices.Concat(c.outer[1], within(c.all, core)), t.On), func(b grid.Box) bool {
			return b.Size()[grid.Z] < t.On.Size()[grid.Z]
		})
	})
	return c
}

// above returns the halo above a free surface of each box that touches it.
func (p *Propagator) above(boxes []grid.Box) (tops []grid.Box) {
	for _, b := range boxes {
		if b.Min[grid.Z] == 0 && p.system.FreeSurface {
			tops = append(tops, b.Slab(grid.Z, -p.system.Stencil.Radius, 0))
		}
	}
	return tops
}

// halves cuts each box in two across x, if asked to. Otherwise the second half is everything.
func halves(boxes []grid.Box, cut bool) (first, second []grid.Box) {
	if !cut {
		return nil, boxes
	}
	for _, b := range boxes {
		middle := (b.Min[grid.X] + b.Max[grid.X]) / 2
		first, second = append(first, b.Slab(grid.X, b.Min[grid.X], middle)), append(second, b.Slab(grid.X, middle, b.Max[grid.X]))
	}
	return first, second
}

func within(boxes []grid.Box, c grid.Box) (parts []grid.Box) {
	for _, b := range boxes {
		if b = b.Intersect(c); !b.Empty() {
			parts = append(parts, b)
		}
	}
	return parts
}

func without(boxes []grid.Box, c grid.Box) (parts []grid.Box) {
	for _, b := range boxes {
		parts = append(parts, b.Minus(c)...)
	}
	return parts
}
