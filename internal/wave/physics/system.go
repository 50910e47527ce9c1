// Package physics states wave equations as data: fields, and the passes over
// them that make one time step. It has no time loop and knows no device.
package physics

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// A Role says what a field holds.
type Role int

// The roles. A field that is Absent is the y component of something in 2D.
const (
	Absent      Role = iota
	Wave             // a time level of a wavefield
	Memory           // other state, local to a rank
	Scratch          // what one stage leaves for the next
	Coefficient      // a function of the rock, in its halo too
	Table            // constants, whole on every rank
)

// A Field is one array of a system. Halos beyond the domain hold zeros, unless they are mirrored.
type Field struct {
	Role   Role
	On     grid.Box
	Halo   grid.Index
	Values []float32 // a Table's
}

// A Pass is one operation, with indices into the system's fields as its arguments.
type Pass struct {
	Kind   kernel.Kind
	Axis   int
	On     grid.Box
	Fields []int
	Within grid.Box
}

// A Stage is passes that may be fused, since none reads a neighbour that another writes.
type Stage struct {
	Passes []Pass
	// Shared lists the fields that it completes and whose halos are read later.
	// Their borders are exchanged along each axis on which they have a halo.
	Shared []int
	// Mirrors then fill halos above a free surface.
	Mirrors []Mirror
}

// A Mirror sets the halo above z = 0 of a field to f(z) = Sign·f(Shift − z).
type Mirror struct {
	Field, Shift int
	Sign         float32
}

// Levels are the two fields of a wavefield, which swap after a step. Next starts as the level before Now.
type Levels struct{ Now, Next int }

// A System is a discretised wave equation on one shot's domain.
type System struct {
	Scheme
	Stencil  *kernel.Stencil
	Domain   grid.Box // the cells that a step updates
	Interior grid.Box // the domain without its absorbing layers
	Fields   []Field
	// Stages run in order. The last completes each Next, and sources are added before its borders leave.
	Stages []Stage
	// Fused, if there is one, is a pass that does the work of all the stages' passes, with no Scratch.
	Fused []Pass
	// The absorbing layers' Slopes are complete before their Terms read them. Those follow the last stage's passes.
	CPMLPsi, CPMLZeta []Pass
	Waves             []Levels // the pressure first
	UpdateCoefficient int      // v²·dt², which scales a source term into the pressure
	// CellCost is the work of a step on an interior cell, where 1 is that of constant-density acoustics.
	CellCost float64

	// derive computes a row of every coefficient, from the rock at those cells.
	derive func(top grid.Index, rock *Properties, cells []int, rows [][]float32)
	live   grid.Box // outside it the wavefields stay zero
	rocky  grid.Box // outside it the rock is that of its nearest cell
}

// Core returns the cells whose step reads nothing outside the interior.
func (s System) Core() grid.Box {
	n := s.Stencil.Reach()
	for a := range n {
		n[a] *= -s.hops()
	}
	return s.Interior.Grow(n)
}

// hops returns how many stencil radii a step reaches.
func (s System) hops() (n int) {
	for _, stage := range s.Stages {
		n += min(len(stage.Shared), 1)
	}
	return n
}

// Lossless returns the system that updates only the core, and so can run
// backward. Its fields keep their indices.
func (s System) Lossless() System {
	s.Domain = s.Core()
	s.Fields, s.Stages = slices.Clone(s.Fields), slices.Clone(s.Stages)
	for i := range s.Fields {
		if s.Fields[i].Role == Memory {
			s.Fields[i].On = grid.Box{}
		}
	}
	needed := s.Domain
	s.Fused, s.CPMLPsi, s.CPMLZeta = narrowed(s.Fused, needed), nil, nil
	for i, stage := range slices.Backward(s.Stages) {
		s.Stages[i] = Stage{Passes: narrowed(stage.Passes, needed), Shared: stage.Shared}
		needed = needed.Grow(s.Stencil.Reach())
	}
	return s
}

func narrowed(passes []Pass, b grid.Box) []Pass {
	passes = slices.Clone(passes)
	for i := range passes {
		passes[i].On = passes[i].On.Intersect(b)
	}
	return passes
}

// fuse gives the system its fused pass.
func (s *System) fuse(fields ...int) {
	s.Fused = []Pass{{Kind: kernel.FusedStep, On: s.live, Fields: fields, Within: s.Domain}}
}

func (s *System) add(role Role, halo grid.Index) int {
	return s.addOn(role, s.Domain, halo)
}

func (s *System) addOn(role Role, on grid.Box, halo grid.Index) int {
	s.Fields = append(s.Fields, Field{Role: role, On: on, Halo: halo})
	return len(s.Fields) - 1
}

// addAxial adds a field for each axis, with a halo along that axis only.
func (s *System) addAxial(role Role) (fields [3]int) {
	for a, reach := range s.Stencil.Reach() {
		var halo grid.Index
		if halo[a] = reach; reach > 0 {
			fields[a] = s.add(role, halo)
		} else {
			fields[a] = s.addOn(Absent, grid.Box{}, halo)
		}
	}
	return fields
}

// addWave adds the levels of a wavefield.
func (s *System) addWave() Levels {
	w := Levels{s.add(Wave, s.Stencil.Reach()), s.add(Wave, s.Stencil.Reach())}
	s.Waves = append(s.Waves, w)
	s.share(1, w.Next, Mirror{Sign: -1}) // the pressure vanishes at a free surface
	return w
}

// share has a stage exchange a field's borders, and mirror it in a free surface.
func (s *System) share(stage, field int, m Mirror) {
	st := &s.Stages[stage]
	st.Shared, m.Field = append(st.Shared, field), field
	if s.FreeSurface && s.Fields[field].Halo[grid.Z] > 0 {
		st.Mirrors = append(st.Mirrors, m)
	}
}

// pass adds an operation to the first stage, on the whole domain, or to the second, on its live cells.
func (s *System) pass(stage int, kind kernel.Kind, fields ...int) {
	on := [...]grid.Box{s.Domain, s.live}[stage]
	s.Stages[stage].Passes = append(s.Stages[stage].Passes, Pass{Kind: kind, On: on, Fields: fields})
}
