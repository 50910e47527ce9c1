package physics

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// This file has the methods with which an equation states its fields and passes.

// addField adds a field on the whole domain, and returns its index.
func (s *System) addField(role Role, halo grid.Index) int { return s.addFieldOn(role, s.Domain, halo) }

func (s *System) addFieldOn(role Role, on grid.Box, halo grid.Index) int {
	s.Fields = append(s.Fields, Field{Role: role, On: on, Halo: halo})
	return len(s.Fields) - 1
}

// addVector adds a field for each axis, with a halo along that axis only.
func (s *System) addVector(role Role) (fields [3]int) {
	for a, reach := range s.Stencil.Reach() {
		if reach == 0 {
			fields[a] = s.addFieldOn(Absent, grid.Box{}, grid.Index{})
			continue
		}
		var halo grid.Index
		halo[a] = reach
		fields[a] = s.addField(role, halo)
	}
	return fields
}

// addWavefield adds the two time levels of a wavefield.
func (s *System) addWavefield() Levels {
	w := Levels{Now: s.addField(Wave, s.Stencil.Reach()), Next: s.addField(Wave, s.Stencil.Reach())}
	s.Waves = append(s.Waves, w)
	// The pressure vanishes at a free surface, so its mirror image has the opposite sign.
	s.share(UpdateStage, Mirror{Field: w.Next, Sign: -1})
	return w
}

// share has a stage exchange the borders of the mirror's field, and apply the mirror at a free surface.
func (s *System) share(stage int, m Mirror) {
	st := &s.Stages[stage]
	st.Shared = append(st.Shared, m.Field)
	if s.FreeSurface && s.Fields[m.Field].Halo[grid.Z] > 0 {
		st.Mirrors = append(st.Mirrors, m)
	}
}

// addPass adds a kernel to a stage. Fluxes are computed on the whole domain, and wavefields on the
// interior and the CPML.
func (s *System) addPass(stage int, kind kernel.Kind, arguments []int) {
	on := s.updated
	if stage == FluxStage {
		on = s.Domain
	}
	s.Stages[stage].Passes = append(s.Stages[stage].Passes, Pass{Kind: kind, On: on, Arguments: arguments})
}

// setFusedPass gives the system the pass that does the work of both stages.
func (s *System) setFusedPass(arguments []int) {
	s.Fused = []Pass{{Kind: kernel.FusedStep, On: s.updated, Arguments: arguments, Within: s.Domain}}
}
