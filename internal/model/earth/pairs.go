package earth

import (
	"context"
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// checkDelta refuses δ > ε, under which the equations are unstable, or reports how much is clipped.
func (m *Model) checkDelta(ctx context.Context, threads int) error {
	const rounding = 1e-6 // elliptical rock may come as two files with different number formats
	if m.Delta.Max <= m.Epsilon.Min {
		return nil
	}
	found, err := search(ctx, m.Delta, m.Epsilon, threads, func(delta, epsilon float32) bool { return delta > epsilon+rounding })
	if err != nil || found.count == 0 {
		return err
	}
	fault := fmt.Sprintf("%s exceeds %s %s: %g against %g", name(m.Delta.Volume), name(m.Epsilon.Volume), found.where(), found.a, found.b)
	if !m.ClipDelta {
		return fmt.Errorf("%s. Waves in such rock would grow without bound. Check that the two are not exchanged, "+
			"or set model.clip_delta = true to lower delta to epsilon there", fault)
	}
	m.Warnings = append(m.Warnings, fault+". model.clip_delta lowers it to epsilon there")
	return nil
}

// checkAngles refuses angles that do not pair up cell by cell, or that take the axis out of a 2D model's plane.
func (m *Model) checkAngles(ctx context.Context, threads int) error {
	tilt, azimuth := m.Tilt.Volume, m.Azimuth.Volume
	if m.Tilt.varies() && m.Azimuth.varies() && !sameSamples(tilt.Grid, azimuth.Grid) {
		return fmt.Errorf("%s has %v from %.1f, and %s has %v from %.1f. The two angles make one direction, so export them on one grid",
			name(tilt), tilt.Grid, tilt.Grid.Frame.Origin, name(azimuth), azimuth.Grid, azimuth.Grid.Frame.Origin)
	}
	c := m.convention()
	if !c.planar || !m.Azimuth.present() {
		return nil
	}
	found, err := search(ctx, m.Azimuth, m.Tilt, threads, func(azimuth, tilt float32) bool {
		_, y, _ := c.written(tilt, azimuth)
		return math.Abs(y) > degree // a line's bearing is seldom written more exactly
	})
	if err != nil || found.count == 0 {
		return err
	}
	along := math.Mod(math.Atan2(c.quarter[0], c.zero[0])/degree+360, 180)
	return fmt.Errorf("%s takes the symmetry axis out of the plane of this 2D model %s: it is %g° with a tilt of %g°. "+
		"The line runs at %.1f° and %.1f°; give the apparent tilt along it, and remove model.tilt_azimuth", name(azimuth), found.where(), found.a, found.b, along, along+180)
}

// sameSamples reports whether two grids have their samples at the same places.
func sameSamples(a, b grid.Grid) bool {
	axes, copies := resampling(a, b)
	for k, n := range b.Shape {
		copies = copies && axes[k](0).First == 0 && axes[k](n-1).First == n-1
	}
	return copies && a.Shape == b.Shape
}
