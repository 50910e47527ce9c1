package inspect

import (
	"context"
	"os"
	"runtime"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/rtm/config"
)

// describe finds the grid that a migration would give the file as model.vp.
func (s *Summary) describe(m config.Model) (volume.Description, error) {
	return volume.Describe(earth.Source(s.asVelocity(m), "model.vp", config.Property{Path: s.File}))
}

// asVelocity returns the keys with the file as the only parameter. If they name it as another, it keeps that one's axes.
func (s *Summary) asVelocity(m config.Model) config.Model {
	own, _ := os.Stat(s.File) // a file that is missing is the same as none
	for key, path := range m.Files() {
		if named, _ := os.Stat(path); key != "model.surface" && os.SameFile(own, named) {
			m.Axes.VP = m.Axes.Of(key)
		}
	}
	m.VP = config.Property{Path: s.File}
	m.Density, m.Epsilon, m.Delta, m.Tilt, m.TiltAzimuth = nil, nil, nil, nil, nil
	return m
}

// place fills in the grid, or says why the file has none.
func (s *Summary) place(m config.Model) error {
	d, err := s.describe(m)
	if err != nil {
		return err
	}
	g := d.Grid
	s.Grid, s.Shape, s.Spacing, s.Origin = &g, grid.PerAxis(g.Dims, g.Shape), grid.PerAxis(g.Dims, g.Spacing), g.Frame.Origin[:]
	s.described = d
	s.addNew(d.Warnings)
	s.addNew(d.Ambiguities)
	return nil
}

// checkVelocity warns of what a migration would say of the values. A volume with no grid is measured in cells.
func (s *Summary) checkVelocity(ctx context.Context, o Options) {
	if s.Kind != Velocity || len(s.Shape) < 2 || o.Glance > 0 {
		return
	}
	if len(s.described.Ambiguities) > 0 { // a migration stops at those, and place has shown them
		return
	}
	m := s.asVelocity(o.Model)
	if s.Grid == nil {
		m.Spacing = slices.Repeat([]float64{1}, len(s.Shape))
	}
	model, err := earth.Load(ctx, m, runtime.GOMAXPROCS(0))
	if s.addNew(model.Warnings); err != nil {
		s.warn("as a velocity model it would be refused: %v", err)
	}
}

func (s *Summary) addNew(warnings []string) {
	for _, w := range warnings {
		if !slices.Contains(s.Warnings, w) {
			s.Warnings = append(s.Warnings, w)
		}
	}
}
