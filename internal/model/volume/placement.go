package volume

import (
	"errors"
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// placeOnMap sets the horizontal geometry from the coordinates in the trace headers, whose unit is
// that many metres. If they are unusable and model.spacing is set, it leaves the geometry to the keys.
func (d *Description) placeOnMap(t *traceHeaders, metres float64) error {
	s := d.Source
	p, fitErr := t.fit(d.Order, d.Grid.Shape[grid.X], d.Grid.Shape[grid.Y])
	fitted := d.Grid
	p.applyTo(&fitted, metres)
	switch {
	case p.rough && s.Spacing != nil && sameBins(s.applyKeys(d.Grid), s.applyKeys(fitted), 1):
		// The keys and their defaults give the same place as the rough coordinates, and more exactly.
	case fitErr == nil:
		d.Grid, d.Rough = fitted, p.rough
		if t.flaggedAngular {
			d.addWarning("its coordinates are flagged as degrees but are too large for that; reading them as lengths")
		}
		d.checkMovedLine()
	case s.Spacing == nil:
		return fmt.Errorf("%s: %w; give their first bytes in [model.headers] if they are elsewhere, as cdp_x, cdp_y, "+
			"inline and crossline, or set model.spacing, model.origin and model.azimuth", s.Path, fitErr)
	case errors.Is(fitErr, errConstant), s.Origin != nil && s.Azimuth != nil:
		// The file gives no position, or the keys give all of it.
	case errors.Is(fitErr, errIrregular):
		d.checkKeysAgainstFit(fitted, fitErr)
	default:
		d.addAmbiguity("%v. To place it without them, set model.origin and model.azimuth, "+
			"which is 90 along map x", fitErr)
	}
	return nil
}

// isRotatedLine reports whether g is a 2D line that ends more than half a cell from where it would
// end if it lay along map x.
func isRotatedLine(g grid.Grid) bool {
	displacement := math.Hypot(g.Frame.X[0]-1, g.Frame.X[1]) * g.Extent()[grid.X]
	return g.Dims == 2 && displacement > g.Spacing[grid.X]/2
}

// checkMovedLine records an ambiguity if model.origin moves a rotated line and no azimuth is given.
// The user may mean to shift the line, or to put it into local coordinates, where it lies along x.
func (d *Description) checkMovedLine() {
	s, g := d.Source, d.Grid
	if s.Origin == nil || s.Azimuth != nil || !isRotatedLine(g) {
		return
	}
	if math.Abs(s.Origin[0]-g.Frame.Origin[grid.X]) <= g.Spacing[grid.X]/2 {
		return // The key only sets the first depth.
	}
	d.addAmbiguity("model.origin moves this line, which its headers lay at an azimuth of %.6g° from (%.10g, %.10g). "+
		"Set model.azimuth = %.6[1]g to keep that direction, or 90 to lay it along map x; "+
		"model.origin may then be [x, y, z]", grid.Azimuth(g.Frame.X), g.Frame.Origin[grid.X], g.Frame.Origin[grid.Y])
}

// checkKeysAgainstFit handles a file with irregular coordinates, to which fitted is the nearest
// regular grid. It records an ambiguity if the keys leave the origin or the azimuth to its default,
// and that is more than a cell from what the coordinates show.
func (d *Description) checkKeysAgainstFit(fitted grid.Grid, fitErr error) {
	fromKeys := d.Source.applyKeys(d.Grid)
	cell, extent := fromKeys.Spacing[grid.X], fromKeys.Extent()
	from, to := fromKeys.Frame, fitted.Frame
	shift := math.Hypot(from.Origin[grid.X]-to.Origin[grid.X], from.Origin[grid.Y]-to.Origin[grid.Y])
	// The rotation is measured by how far it moves the end of an axis.
	rotation := math.Hypot(from.X[0]-to.X[0], from.X[1]-to.X[1]) * extent[grid.X]
	if fromKeys.Dims == 3 {
		rotation = max(rotation, math.Hypot(from.Y[0]-to.Y[0], from.Y[1]-to.Y[1])*extent[grid.Y])
	}
	originKnown := d.Source.Origin != nil || shift <= cell
	azimuthKnown := d.Source.Azimuth != nil || rotation <= cell
	if originKnown && azimuthKnown {
		return
	}
	d.addAmbiguity("%v. The keys do not put it where those coordinates do, which is nearest to "+
		"model.origin = [%.2f, %.2f, z] with model.azimuth = %.6g. Set both keys; an azimuth of 90 is along map x",
		fitErr, to.Origin[grid.X], to.Origin[grid.Y], grid.Azimuth(to.X))
}
