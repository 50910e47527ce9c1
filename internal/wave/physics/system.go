// Package physics states wave equations as data: a list of fields, and the passes over them that
// make one time step. It has no time loop and knows no device.
//
// The equations are in acoustic.go and tti.go, the absorbing boundary is in cpml.go, and the
// stability bound is in stability.go.
package physics

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// A Role says what a field holds.
type Role int

// These are the roles of fields.
const (
	// Absent is the y component of a vector in 2D. It takes no memory.
	Absent Role = iota
	// Wave is one time level of a wavefield.
	Wave
	// Memory is other state that evolves, such as a CPML memory variable. Ranks never exchange it.
	Memory
	// Scratch holds what the flux stage leaves for the update stage.
	Scratch
	// Coefficient is a function of the earth's properties, and is computed in its halo too.
	Coefficient
	// Table holds constants. Every rank has all of them.
	Table
)

// A Field is one array of a system. Its halo beyond the domain holds zeros, except where a free
// surface mirrors it.
type Field struct {
	Role Role
	On   grid.Box
	Halo grid.Index
	// Values holds the constants of a Table.
	Values []float32
}

// Evolves reports whether the field changes with time, so that each wavefield needs a copy of its own.
func (f Field) Evolves() bool { return f.Role == Wave || f.Role == Memory }

// A Pass is one kernel applied to a box of cells.
type Pass struct {
	Kind kernel.Kind
	On   grid.Box
	// Arguments holds, for each of the kernel's arguments, an index into the system's fields.
	Arguments []int
	// Axis is the axis across a CPML.
	Axis int
	// Within holds the cells outside which the fused pass takes the fluxes to be zero.
	Within grid.Box
}

// These are the indices of a system's stages.
const (
	// FluxStage computes first derivatives. The constant-density equation leaves it empty.
	FluxStage = iota
	// UpdateStage computes the next time level.
	UpdateStage
)

// A Stage is a list of passes that may run together on each tile of cells, because none of them
// reads a neighbouring cell that another writes.
type Stage struct {
	Passes []Pass
	// Shared lists the fields that the stage completes and whose halos are read later. Ranks
	// exchange their borders along each axis on which they have a halo.
	Shared []int
	// Mirrors fill the halos above a free surface after that exchange.
	Mirrors []Mirror
}

// A Mirror sets the halo of a field above z = 0 to f(z) = Sign·f(Shift − z).
type Mirror struct {
	Field, Shift int
	Sign         float32
}

// Levels are the two time levels of a wavefield, which swap after each step. Before a step, Next
// holds the level before Now.
type Levels struct{ Now, Next int }

// A System is a discretised wave equation on one shot's domain.
type System struct {
	Scheme
	Stencil *kernel.Stencil
	// Domain holds all the cells, and Interior those that the CPML encloses.
	Domain, Interior grid.Box
	Fields           []Field
	// Waves lists the wavefields. The first is the pressure.
	Waves []Levels
	// UpdateCoefficient is the field (v·dt)². SourceCoefficient is the field (v·dt)²/b, with the
	// buoyancy b, by which a source term is added to the pressure.
	UpdateCoefficient, SourceCoefficient int

	// Stages run in order. Sources are added after the update stage, before its borders are sent.
	Stages []Stage
	// Fused is empty, or holds one pass that does the work of both stages without the Scratch fields.
	Fused []Pass
	// CPMLPsi and CPMLZeta update the CPML's memory variables. Each ψ must be complete before its ζ
	// is updated, and that comes after the passes of the update stage.
	CPMLPsi, CPMLZeta []Pass

	// CellCost is the work of a step on an interior cell, where 1 is that of constant-density acoustics.
	CellCost float64

	// coefficientRows computes one row of every Coefficient field, from the cell top downward.
	// The row's cell z takes its properties from entries[z].
	coefficientRows func(top grid.Index, properties *Properties, entries []int, rows [][]float32)
	// updated holds the interior and the CPML. Outside it the wavefields stay zero.
	updated grid.Box
	// modelCells holds the true model. A cell outside it takes the properties of the nearest one inside.
	modelCells grid.Box
}

// Core returns the cells whose update reads nothing outside the interior.
func (s System) Core() grid.Box {
	// Each stage that shares fields reaches one stencil radius further.
	radii := 0
	for _, stage := range s.Stages {
		if len(stage.Shared) > 0 {
			radii++
		}
	}
	shrink := s.Stencil.Reach()
	for a := range shrink {
		shrink[a] *= -radii
	}
	return s.Interior.Grow(shrink)
}

// Lossless returns the system that updates only the core. It has no CPML, and so it can run backward
// in time. Its fields keep their indices.
func (s System) Lossless() System {
	s.Domain = s.Core()
	s.CPMLPsi, s.CPMLZeta = nil, nil
	s.Fields = slices.Clone(s.Fields)
	for i := range s.Fields {
		if s.Fields[i].Role == Memory {
			s.Fields[i].On = grid.Box{}
		}
	}
	needed := s.Domain
	s.Fused = restrict(s.Fused, needed)
	s.Stages = slices.Clone(s.Stages)
	for i, stage := range slices.Backward(s.Stages) {
		s.Stages[i] = Stage{Passes: restrict(stage.Passes, needed), Shared: stage.Shared}
		needed = needed.Grow(s.Stencil.Reach())
	}
	return s
}

// restrict returns a copy of the passes that work only within a box.
func restrict(passes []Pass, b grid.Box) []Pass {
	passes = slices.Clone(passes)
	for i := range passes {
		passes[i].On = passes[i].On.Intersect(b)
	}
	return passes
}
