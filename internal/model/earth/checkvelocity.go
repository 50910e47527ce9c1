package earth

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
)

// These are the limits on velocity, in m/s. A model is always refused outside the range of any
// medium. Outside the range of rock it is refused unless model.units confirms its units.
const (
	slowestMedium, fastestMedium = 30, 20000
	fastestAir                   = 360
	slowestGround                = 400        // Little ground is slower than this.
	leastMaximum                 = 750        // Some part of any real model is faster than this.
	fastestRock                  = 9000       // The upper mantle reaches 8500.
	slowestWater, fastestWater   = 1400, 1560 // This range includes the softest mud.
	slowestSea, fastestSea       = 1450, 1545 // This is sea water near the surface.
)

const setSurface = `set model.surface to a file of elevations or to "stations"`

// scanVelocity streams a velocity volume once and checks it. It returns a model that has only that
// parameter. The units are "auto" or a unit of velocity, as in model.units.
func scanVelocity(ctx context.Context, d volume.Description, units string, threads int) (Model, error) {
	if units != auto && velocityScale(units, 0) == 0 {
		return Model{}, fmt.Errorf(`model.units is %q; use "auto", "m/s", "km/s", "ft/s" or "kft/s"`, units)
	}
	s, err := scan(ctx, d, 0, func(v float32) float64 { return velocityScale(units, v) }, threads)
	if err != nil {
		return Model{}, err
	}
	warnings, err := checkVelocities(ctx, d, units, s, threads)
	if err != nil {
		return Model{}, err
	}
	vp := newProperty(d, s)
	if err := checkVelocityLayout(ctx, vp); err != nil {
		return Model{}, err
	}
	wildParts, err := checkWildParts(d, s, [2]float64{slowestSea, fastestSea})
	if err != nil {
		return Model{}, err
	}
	warnings = append(warnings, wildParts...)
	return Model{Property: vp, Slowest: vp.Min, Fastest: vp.Max, Warnings: warnings}, nil
}

// scaledRange returns the least and the greatest value in SI units.
func (s summary) scaledRange() (lo, hi float64) {
	return float64(s.min) * s.scale, float64(s.max) * s.scale
}

// checkVelocities refuses values that cannot be velocities, and values that are unlikely unless
// model.units confirms them.
func checkVelocities(
	ctx context.Context, d volume.Description, units string, s summary, threads int,
) (warnings []string, err error) {
	slowest, fastest := s.scaledRange()
	impossible := slowest < slowestMedium || fastest > fastestMedium
	if s.nulls > 0 || impossible {
		plausible := func(v float32) bool { return v > 0.1 && v < fastestMedium }
		if err := checkByteOrder(d, s.firstChunk, plausible); err != nil {
			return nil, err
		}
	}
	if s.nulls > 0 {
		return nil, nullVelocityError(d, s)
	}
	if err := checkOneUnit(d, s); err != nil {
		return nil, err
	}
	if err := checkNoAir(d, s); err != nil {
		return nil, err
	}
	warnings, err = checkLengthUnits(d, units)
	if err != nil {
		return nil, err
	}
	if impossible {
		cause, err := explainRange(ctx, d, s, threads)
		if err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%s holds %s, which cannot be velocities with model.units = %q. %s",
			nameOf(d), formatRange(s), units, cause)
	}
	if units != auto {
		return warnings, nil
	}
	if err := checkLikelyRange(ctx, d, s, threads); err != nil {
		return nil, err
	}
	return nil, checkMetric(d, s)
}

// checkLikelyRange refuses velocities that are possible, but outside the range of rock.
func checkLikelyRange(ctx context.Context, d volume.Description, s summary, threads int) error {
	slowest, fastest := s.scaledRange()
	holds := fmt.Sprintf("%s holds %s", nameOf(d), formatRange(s))
	fallsWithDepth := s.minCell[grid.Z] > s.maxCell[grid.Z]
	var fault string
	switch {
	case fastest > fastestRock:
		cause, err := explainRange(ctx, d, s, threads)
		if err != nil {
			return err
		}
		fault = fmt.Sprintf("%s, and %.5g m/s is faster than any rock. %s", holds, fastest, cause)
	case fastest < leastMaximum:
		cause := cmp.Or(guessUnits(s), "Check that it is a velocity model")
		fault = fmt.Sprintf("%s, and nowhere exceeds %.5g m/s. %s", holds, fastest, cause)
	case s.scale == 1000 && fastest < slowestWater && fallsWithDepth && guessSlowness(s) != "":
		fault = fmt.Sprintf("%s, which are low for km/s and fall with depth. %s", holds, guessSlowness(s))
	case slowest < slowestGround:
		fault = fmt.Sprintf("%s falls to %.5g m/s at %s. That is as slow as air, and would set a very fine grid. "+
			"If it is air above the ground, %s", nameOf(d), slowest, formatCell(d.Grid, s.minCell), setSurface)
	default:
		return nil
	}
	assumed := map[float64]string{1: "m/s", 1000: "km/s"}[s.scale]
	return fmt.Errorf("%s. If the values are right, confirm them with model.units = %q", fault, assumed)
}

// checkNoAir refuses air on top of rock. No value of model.units confirms air, which would make the grid
// hundreds of times too large.
func checkNoAir(d volume.Description, s summary) error {
	if d.Ground != nil || s.minCell[grid.Z] != 0 || !hasAir(s) {
		return nil
	}
	v, err := volume.Open(d)
	if err != nil {
		return err
	}
	defer v.Close()
	column := grid.NewBlock(lineThrough(d.Grid, s.minCell, grid.Z))
	if err := v.Read(column); err != nil {
		return err
	}
	if slices.Max(column.Data) < s.max/20 { // The least value is rock in km/s, and the greatest is wild.
		return nil
	}
	return fmt.Errorf("%s has air at its top: the value %g at %s. To continue the rock up through it, %s",
		nameOf(d), s.min, formatCell(d.Grid, s.minCell), setSurface)
}

// hasAir reports whether, in one of the usual units, the least value is that of air and the greatest
// that of rock. Air has the speed of sound, or a token value near zero.
func hasAir(s summary) bool {
	const token, slowestAir = 20, 290 // m/s
	for _, scale := range [...]float64{1, 1000, foot} {
		if scale == foot && s.scale != foot {
			continue
		}
		lo, hi := float64(s.min)*scale, float64(s.max)*scale
		isAir := lo < token || slowestAir < lo && lo <= fastestAir
		if isAir && leastMaximum < hi && hi < fastestRock {
			return true
		}
	}
	return false
}

func nullVelocityError(d volume.Description, s summary) error {
	if d.Source.Path == "" {
		return fmt.Errorf("%s is %g; give a positive velocity", nameOf(d), s.firstNull)
	}
	remedy := "Fill them with the velocity of their neighbours"
	if s.firstNullCell[grid.Z] == 0 && d.Ground == nil {
		remedy = "If they are air, " + setSurface +
			"; if they are padding, fill them with the velocity of the nearest rock"
	}
	return fmt.Errorf("%s has a zero, negative or non-finite velocity in %s. %s",
		nameOf(d), formatNulls(d.Grid, s), remedy)
}

// checkByteOrder refuses values that were written in the wrong byte order. They are known because
// nine in ten are plausible once their bytes are swapped, and fewer are as they stand.
func checkByteOrder(d volume.Description, values []float32, plausible func(float32) bool) error {
	var asRead, swapped int
	for _, v := range values {
		if plausible(v) {
			asRead++
		}
		if plausible(swapBytes(v)) {
			swapped++
		}
	}
	if swapped <= asRead || 10*swapped < 9*len(values) {
		return nil
	}
	remedy := "Rewrite it as little-endian float32"
	if volume.FormatOf(d.Source.Path) == volume.FormatRSF {
		remedy = `End its header with data_format="native_float" if it is little-endian, or else "xdr_float"`
	}
	return fmt.Errorf("%s is byte-swapped: a value reads %g, but %g in the other byte order. %s",
		nameOf(d), values[0], swapBytes(values[0]), remedy)
}

func swapBytes(v float32) float32 {
	return math.Float32frombits(bits.ReverseBytes32(math.Float32bits(v)))
}
