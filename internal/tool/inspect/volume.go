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

// keyIn returns the key of the earth property that the file holds in a [model] table, or "".
func (s *Summary) keyIn(m config.Model) string {
	own, _ := os.Stat(s.File) // SameFile is false if either file is missing.
	for key, path := range m.Files() {
		named, _ := os.Stat(path)
		if key != "model.surface" && os.SameFile(own, named) {
			return key
		}
	}
	return ""
}

// asVelocity returns the [model] table with this file as model.vp, and no other property. If the
// table names the file as another property, the file keeps that property's order of axes.
func (s *Summary) asVelocity(m config.Model) config.Model {
	if key := s.keyIn(m); key != "" {
		m.Axes.VP = m.Axes.Of(key)
	}
	m.VP = config.Property{Path: s.File}
	m.Density, m.Epsilon, m.Delta, m.Tilt, m.TiltAzimuth = nil, nil, nil, nil, nil
	return m
}

// findGrid fills in the grid that a migration would give the file as model.vp, or returns the
// reason why the file has none.
func (s *Summary) findGrid(m config.Model) error {
	d, err := volume.Describe(earth.Source(s.asVelocity(m), "model.vp", config.Property{Path: s.File}))
	if err != nil {
		return err
	}
	g := d.Grid
	s.Grid = &g
	s.Shape = grid.PerAxis(g.Dims, g.Shape)
	s.Spacing = grid.PerAxis(g.Dims, g.Spacing)
	s.Origin = g.Frame.Origin[:]
	s.description = d
	s.addWarnings(d.Warnings)
	s.addWarnings(d.Ambiguities)
	return nil
}

// checkVelocity loads the file as a migration would, and adds that migration's warnings or refusal.
// A volume without a grid is given cells of 1 m.
func (s *Summary) checkVelocity(ctx context.Context, o Options) {
	if s.Kind != Velocity || len(s.Shape) < 2 || o.MaxTraces > 0 {
		return
	}
	if len(s.description.Ambiguities) > 0 { // A migration stops at those, and findGrid has added them.
		return
	}
	m := s.asVelocity(o.Model)
	if s.Grid == nil {
		m.Spacing = slices.Repeat([]float64{1}, len(s.Shape))
	}
	model, err := earth.Load(ctx, m, runtime.GOMAXPROCS(0))
	s.addWarnings(model.Warnings)
	if err != nil {
		s.warn("as a velocity model it would be refused: %v", err)
	}
}
