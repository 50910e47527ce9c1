package volume

import (
	"errors"
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// place sets the horizontal geometry from the trace headers, or leaves it to the keys if they can stand in.
func (d *Description) place(c *columns, metres float64) error {
	s, g := d.Source, &d.Grid
	p, err := c.fit(d.Order, g.Shape[grid.X], g.Shape[grid.Y])
	if err == nil {
		p.place(g, metres)
		if c.angular {
			d.warn("its coordinates are flagged as degrees but are too large for that; reading them as lengths")
		}
		d.checkDirection()
		return nil
	}
	if s.Spacing == nil {
		return fmt.Errorf("%s: %w; give their first bytes in [model.headers] if they are elsewhere, as cdp_x, cdp_y, "+
			"inline and crossline, or set model.spacing, model.origin and model.azimuth", s.Path, err)
	}
	if errors.Is(err, errConstant) || s.Origin != nil && s.Azimuth != nil {
		return nil
	}
	if !errors.Is(err, errIrregular) {
		d.doubt("%v. To place it without them, set model.origin and model.azimuth, which is 90 along map x", err)
		return nil
	}
	fitted := *g
	p.place(&fitted, metres)
	d.checkKeyedPlace(fitted, err)
	return nil
}

// turned reports whether a 2D grid ends over half a cell from where it would end if it lay along map x.
func turned(g grid.Grid) bool {
	aside := math.Hypot(g.Frame.X[0]-1, g.Frame.X[1]) * g.Extent()[grid.X]
	return g.Dims == 2 && aside > g.Spacing[grid.X]/2
}

// checkDirection doubts a model.origin that moves a turned line along map x. The user may mean to shift the line,
// or to put it into local coordinates, in which it lies along x.
func (d *Description) checkDirection() {
	s, g := d.Source, d.Grid
	if s.Origin == nil || s.Azimuth != nil || !turned(g) {
		return
	}
	if math.Abs(s.Origin[0]-g.Frame.Origin[grid.X]) <= g.Spacing[grid.X]/2 { // the key only sets the first depth
		return
	}
	d.doubt("model.origin moves this line, which its headers lay at an azimuth of %.6g° from (%.10g, %.10g). "+
		"Set model.azimuth = %.6[1]g to keep that direction, or 90 to lay it along map x; "+
		"model.origin may then be [x, y, z]", bearing(g.Frame.X), g.Frame.Origin[grid.X], g.Frame.Origin[grid.Y])
}

// checkKeyedPlace doubts keys that leave the origin or the direction of a model to their defaults,
// where its irregular coordinates, to which fitted is the nearest grid, show another one.
func (d *Description) checkKeyedPlace(fitted grid.Grid, irregular error) {
	keyed := d.Source.override(d.Grid)
	cell := keyed.Spacing[grid.X]
	from, to := keyed.Frame, fitted.Frame
	moved := math.Hypot(from.Origin[grid.X]-to.Origin[grid.X], from.Origin[grid.Y]-to.Origin[grid.Y])
	swung := math.Hypot(from.X[0]-to.X[0], from.X[1]-to.X[1]) * keyed.Extent()[grid.X]
	if keyed.Dims == 3 {
		swung = max(swung, math.Hypot(from.Y[0]-to.Y[0], from.Y[1]-to.Y[1])*keyed.Extent()[grid.Y])
	}
	originSettled := d.Source.Origin != nil || moved <= cell
	directionSettled := d.Source.Azimuth != nil || swung <= cell
	if originSettled && directionSettled {
		return
	}
	d.doubt("%v. The keys do not put it where those coordinates do, which is nearest to "+
		"model.origin = [%.2f, %.2f, z] with model.azimuth = %.6g. Set both keys; an azimuth of 90 is along map x",
		irregular, to.Origin[grid.X], to.Origin[grid.Y], bearing(to.X))
}
