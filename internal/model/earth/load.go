package earth

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/rtm/config"
)

// Load describes and checks every volume of a model whose keys have passed [config.Config.Check].
// It streams them on that many threads, in some tens of megabytes for each.
func Load(ctx context.Context, c config.Model, threads int) (Model, error) {
	return Loader{}.Load(ctx, c, threads)
}

// Source returns a property with the keys of [model] that say how to read it.
func Source(c config.Model, key string, p config.Property) volume.Source {
	return volume.Source{
		Key: key, Path: p.Path, Constant: p.Constant, Positive: key == "model.vp" || key == "model.density",
		Shape: c.Shape, Spacing: c.Spacing, Origin: c.Origin, Azimuth: c.Azimuth, LengthUnits: c.LengthUnits, Headers: c.Headers,
		Axes: c.Axes.Of(key), MixedShapes: c.MixedShapes,
	}
}

// trim takes the air off a volume, and what lies below propagation.max_depth.
func (m Model) trim(d volume.Description) volume.Description {
	if m.Truncated {
		d = d.DownTo(m.Bottom)
	}
	return below(d, m.Surface)
}

// loadVelocity returns the model with only its velocity, and the whole grid of that.
func (s Loader) loadVelocity(ctx context.Context, c config.Model, threads int) (m Model, whole grid.Grid, err error) {
	vp, err := volume.Describe(Source(c, "model.vp", c.VP))
	if err != nil {
		return m, whole, err
	}
	if err := vp.CheckUnambiguous(); err != nil {
		return m, whole, err
	}
	if c.Units == auto && vp.Unit == "ft/s" {
		c.Units = vp.Unit
	}
	if c.Units == auto && vp.Feet {
		if c.Units, err = unitsOfFileInFeet(ctx, vp); err != nil {
			return m, whole, err
		}
	}
	var warnings []string
	if c.Surface != "" {
		if m.Surface, warnings, err = s.ground(ctx, c, vp, threads); err != nil {
			return m, whole, err
		}
	}
	if g := vp.Grid; s.MaxDepth != nil {
		short := vp.DownTo(*s.MaxDepth)
		m.Truncated, m.Bottom = short.SamplesBelow > 0, g.Frame.Origin[grid.Z]+short.Grid.Extent()[grid.Z]
		if least := g.Frame.Origin[grid.Z] + g.Spacing[grid.Z]; *s.MaxDepth <= least {
			return m, whole, fmt.Errorf("propagation.max_depth = %g m leaves nothing of a model whose second sample is at z = %.6g m; it is a depth in metres, so raise it", *s.MaxDepth, least)
		}
	}
	scanned, err := Scan(ctx, m.trim(vp), c.Units, threads)
	m.Property, m.Slowest, m.Fastest = scanned.Property, scanned.Slowest, scanned.Fastest
	m.Warnings = slices.Concat(vp.Warnings, warnings, scanned.Warnings)
	return m, vp.Grid, err
}

// Load is [Load] in a setting.
func (s Loader) Load(ctx context.Context, c config.Model, threads int) (Model, error) {
	m, whole, err := s.loadVelocity(ctx, c, threads)
	if err != nil {
		return Model{}, err
	}
	m.HasDensity, m.Anisotropic = c.Density != nil, c.Epsilon != nil
	m.TiltNegated, m.FromNorth, m.ClipDelta = c.TiltSign == -1, c.AzimuthFrom == "north", c.ClipDelta
	m.TiltAgainstDip = c.TiltAgainstDip
	if err := m.loadParameters(ctx, c, whole, threads); err != nil {
		return Model{}, err
	}
	if err := cmp.Or(m.checkEffect(c), m.smooth(ctx, c.Smooth, threads)); err != nil {
		return Model{}, err
	}
	for _, check := range []func(context.Context, int) error{m.checkDelta, m.checkAngles, m.checkRock} {
		if err := check(ctx, threads); err != nil {
			return Model{}, err
		}
	}
	return m, nil
}

// loadParameters adds the properties other than the velocity, whose whole grid is vp.
func (m *Model) loadParameters(ctx context.Context, c config.Model, vp grid.Grid, threads int) error {
	if !m.HasDensity && !m.Anisotropic {
		return nil
	}
	water, err := waterShare(ctx, m.Property)
	if err != nil {
		return err
	}
	for _, p := range []struct {
		key      string
		given    *config.Property
		quantity quantity
		checked  *Property
	}{
		{"model.density", c.Density, density(water), &m.Density},
		{"model.epsilon", c.Epsilon, thomsen(water), &m.Epsilon},
		{"model.delta", c.Delta, thomsen(water), &m.Delta},
		{"model.tilt", c.Tilt, angle(180, c.AngleUnits, water), &m.Tilt},
		{"model.tilt_azimuth", c.TiltAzimuth, angle(360, c.AngleUnits, water), &m.Azimuth},
	} {
		if p.given == nil {
			continue
		}
		d, err := volume.DescribeCompanion(Source(c, p.key, *p.given), vp)
		if err != nil {
			return err
		}
		if err := d.CheckUnambiguous(); err != nil {
			return err
		}
		var warnings []string
		if *p.checked, warnings, err = p.quantity.scan(ctx, m.trim(d), threads); err != nil {
			return err
		}
		m.Warnings = slices.Concat(m.Warnings, d.Warnings, warnings)
	}
	return nil
}
