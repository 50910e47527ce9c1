// Package physics states wave equations as data: fields, and the passes over
// them that make one time step. It has no time loop and knows no device.
package physics

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/kernel"
)

// A Role says what a field holds.
type Role int

// The roles.
const (
	Wave        Role = iota // a time level of a wavefield
	Memory                  // other state, local to a rank
	Coefficient             // a function of the medium
	Table                   // constants, whole on every rank
)

// A Field is one array of a system.
type Field struct {
	Role   Role
	On     grid.Box
	Halo   grid.Index
	Derive func(velocity []float32) // turns m/s into a Coefficient, in place
	Values []float32                // a Table's
}

// A Pass is one operation, with indices into the system's fields as its arguments.
type Pass struct {
	Kind   kernel.Kind
	Axis   int
	On     grid.Box
	Fields []int
}

// A System is a discretised wave equation on one shot's domain.
type System struct {
	Grid     grid.Grid
	Stencil  *kernel.Stencil
	Domain   grid.Box // the cells that a step updates
	Interior grid.Box // the domain without its absorbing layers
	Fields   []Field
	// Stages run in order. The passes of one may be fused, since none reads a
	// neighbour that another writes. The last stage completes Next; sources are
	// then added to it, and its borders are exchanged.
	Stages [][]Pass
	// Now and Next are the pressure's levels, which swap after a step. Next starts
	// as the level before Now. Gain scales a source term into Next.
	Now, Next, Gain int
	MaxGain         float64
}

// Core returns the cells whose update involves no absorbing layer.
func (s System) Core() grid.Box {
	reach := s.Stencil.Reach()
	return s.Interior.Grow(grid.Index{-reach[grid.X], -reach[grid.Y], -reach[grid.Z]})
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
	for i, stage := range s.Stages {
		s.Stages[i] = slices.Clone(stage)
		for j := range stage {
			s.Stages[i][j].On = stage[j].On.Intersect(s.Domain)
		}
	}
	return s
}

func (s *System) add(f Field) int {
	s.Fields = append(s.Fields, f)
	return len(s.Fields) - 1
}
