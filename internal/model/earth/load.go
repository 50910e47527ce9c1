package earth

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/rtm/config"
)

// A Loader loads a model. It holds what the tables of run.toml other than [model] say about it.
type Loader struct {
	// MaxDepth is propagation.max_depth, or nil.
	MaxDepth *float64
	// Datum is data.datum, the elevation at which z is 0.
	Datum float64
	// Stations calls receiver and source with the position of each station, in the local coordinates
	// of g. It is nil if there are no data.
	Stations func(g grid.Grid, receiver, source func(grid.Point)) error
}

// Load is [Loader.Load] for a model on its own, with no data and no limit on depth.
func Load(ctx context.Context, c config.Model, threads int) (Model, error) {
	return Loader{}.Load(ctx, c, threads)
}

// Load describes and checks every volume of a model, whose keys must have passed
// [config.Config.Check]. It streams the volumes on that many threads, each of which needs some tens
// of megabytes.
func (l Loader) Load(ctx context.Context, c config.Model, threads int) (Model, error) {
	vp, err := volume.Describe(Source(c, "model.vp", c.VP))
	if err != nil {
		return Model{}, err
	}
	m := Model{
		HasDensity:     c.Density != nil,
		Anisotropic:    c.Epsilon != nil,
		TiltNegated:    c.TiltSign == -1,
		FromNorth:      c.AzimuthFrom == "north",
		ClipDelta:      c.ClipDelta,
		TiltAgainstDip: c.TiltAgainstDip,
	}
	if err := l.loadVelocity(ctx, &m, c, vp, threads); err != nil {
		return Model{}, err
	}
	if err := m.loadParameters(ctx, c, vp.Grid, threads); err != nil {
		return Model{}, err
	}
	if err := m.checkUnusedKeys(c); err != nil {
		return Model{}, err
	}
	if err := m.setSmoothing(ctx, c.Smooth, threads); err != nil {
		return Model{}, err
	}
	if err := m.checkDelta(ctx, threads); err != nil {
		return Model{}, err
	}
	if err := m.checkAngles(ctx, threads); err != nil {
		return Model{}, err
	}
	if err := m.scanTogether(ctx, threads); err != nil {
		return Model{}, err
	}
	return m, nil
}

// Source returns the source of the parameter p, whose key is such as "model.vp", together with the
// keys of [model] that say how to read it.
func Source(c config.Model, key string, p config.Property) volume.Source {
	return volume.Source{
		Key:          key,
		Path:         p.Path,
		Constant:     p.Constant,
		Positive:     key == "model.vp" || key == "model.density",
		Shape:        c.Shape,
		Spacing:      c.Spacing,
		Origin:       c.Origin,
		Azimuth:      c.Azimuth,
		LengthUnits:  c.LengthUnits,
		Headers:      c.Headers,
		MixedShapes:  c.MixedShapes,
		SampleFormat: config.SampleFormatCode(c.SampleFormat),
		Axes:         c.Axes.Of(key),
	}
}

// loadVelocity gives m its surface, its bottom, and the velocity that vp describes.
func (l Loader) loadVelocity(ctx context.Context, m *Model, c config.Model, vp volume.Description, threads int) error {
	if err := vp.CheckUnambiguous(); err != nil {
		return err
	}
	units, err := resolveUnits(ctx, &vp, c.Units)
	if err != nil {
		return err
	}
	m.Warnings = slices.Concat(vp.Warnings, headerWarnings(vp, c.Units))
	if c.Surface != "" {
		var warnings []string
		m.Surface, warnings, err = l.loadSurface(c, vp.Grid)
		if err != nil {
			return err
		}
		lowered, err := lowerBelowAir(ctx, m.Surface, vp, units, threads)
		if err != nil {
			return err
		}
		m.Warnings = slices.Concat(m.Warnings, warnings, loweringWarnings(c, vp, lowered))
	}
	if l.MaxDepth != nil {
		if err := m.truncate(vp, *l.MaxDepth); err != nil {
			return err
		}
	}
	scanned, err := scanVelocity(ctx, m.trim(vp), units, threads)
	if err != nil && vp.Transduced {
		return fmt.Errorf("%w. Its samples were multiplied by the transduction constant in bytes 205-210; "+
			`if that is stale, set model.headers.transduction = "none"`, err)
	}
	if err != nil {
		return err
	}
	m.Property = scanned.Property
	m.Slowest, m.Fastest = scanned.Slowest, scanned.Fastest
	m.Warnings = append(m.Warnings, scanned.Warnings...)
	return nil
}

// truncate applies propagation.max_depth to a model whose velocity vp describes.
func (m *Model) truncate(vp volume.Description, maxDepth float64) error {
	top := vp.Grid.Frame.Origin[grid.Z]
	if second := top + vp.Grid.Spacing[grid.Z]; maxDepth <= second {
		return fmt.Errorf("propagation.max_depth = %g m leaves nothing of a model whose second sample is at "+
			"z = %.6g m; it is a depth in metres, so raise it", maxDepth, second)
	}
	kept := vp.DownTo(maxDepth)
	m.Truncated = kept.SamplesBelow > 0
	m.Bottom = top + kept.Grid.Extent()[grid.Z]
	return nil
}

// trim returns d without what lies below the model's bottom, and with the air above its surface
// replaced.
func (m Model) trim(d volume.Description) volume.Description {
	if m.Truncated {
		d = d.DownTo(m.Bottom)
	}
	return extendedAbove(d, m.Surface)
}

// loadParameters adds the parameters other than the velocity. They must cover vp, which is the
// velocity's grid before it was truncated.
func (m *Model) loadParameters(ctx context.Context, c config.Model, vp grid.Grid, threads int) error {
	if !m.HasDensity && !m.Anisotropic {
		return nil
	}
	water, err := waterFraction(ctx, m.Property)
	if err != nil {
		return err
	}
	for _, p := range []struct {
		key    string
		given  *config.Property
		rules  parameterRules
		result *Property
	}{
		{"model.density", c.Density, densityRules(water), &m.Density},
		{"model.epsilon", c.Epsilon, thomsenRules(water), &m.Epsilon},
		{"model.delta", c.Delta, thomsenRules(water), &m.Delta},
		{"model.tilt", c.Tilt, angleRules(180, c.AngleUnits, water), &m.Tilt},
		{"model.tilt_azimuth", c.TiltAzimuth, angleRules(360, c.AngleUnits, water), &m.Azimuth},
	} {
		if p.given == nil {
			continue
		}
		if err := m.checkOwnFile(p.key, p.given.Path); err != nil {
			return err
		}
		d, err := volume.DescribeCompanion(Source(c, p.key, *p.given), vp)
		if err != nil {
			return err
		}
		if err := d.CheckUnambiguous(); err != nil {
			return err
		}
		for _, earlier := range slices.Backward(m.properties()) { // The velocity has the last word.
			d = d.AlignedWith(earlier.Volume)
		}
		property, warnings, err := p.rules.withUnit(d.Unit).scan(ctx, m.trim(d), threads)
		if err != nil {
			return err
		}
		*p.result = property
		m.Warnings = slices.Concat(m.Warnings, d.Warnings, warnings)
	}
	return m.checkDensityIsNoVelocity(ctx)
}

// checkUnusedKeys refuses a key that describes a kind of file which the model does not have.
func (m Model) checkUnusedKeys(c config.Model) error {
	hasHeaders := func(p Property) bool { return p.Volume.Source.HasHeaders() }
	if len(c.Headers) > 0 && !slices.ContainsFunc(m.properties(), hasHeaders) {
		return errors.New("model.headers would have no effect, since no model file is SEG-Y or SU; remove it")
	}
	if config.SampleFormatCode(c.SampleFormat) != 0 && !slices.ContainsFunc(m.properties(), hasHeaders) {
		return errors.New("model.sample_format would have no effect, since no model file is SEG-Y or SU; remove it")
	}
	hasLengths := func(p Property) bool { return p.Volume.LengthsFromFile }
	converts := c.LengthUnits == "ft" || c.LengthUnits == "km"
	if converts && !slices.ContainsFunc(m.properties(), hasLengths) {
		return fmt.Errorf("model.length_units = %q would have no effect, since it converts the lengths in a file, "+
			"and these come from model.spacing and model.origin; give those in metres, and remove it", c.LengthUnits)
	}
	return nil
}
