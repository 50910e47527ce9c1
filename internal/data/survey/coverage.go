package survey

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// coverage records how the selected shots lie against the model.
type coverage struct {
	Sources, Receivers bounds // map positions, kept or not
	Kept               bounds // local positions of what is kept, before projection
	Traces             int    // kept or not
}

func (c *coverage) merge(d coverage) {
	c.Sources.merge(d.Sources)
	c.Receivers.merge(d.Receivers)
	c.Kept.merge(d.Kept)
	c.Traces += d.Traces
}

// cures are the keys that move a survey sideways and vertically.
type cures struct{ sideways, vertical string }

// judge refuses a survey that cannot be used, and warns of what was dropped from its selected shots.
func (s *Survey) judge(c coverage, selected int, cure cures) error {
	r := regionOf(s.Model)
	extents := fmt.Sprintf("the sources span %v; the receivers %v; the model %v", c.Sources, c.Receivers, r.onMap())
	if len(s.Shots) == 0 {
		return fmt.Errorf("every trace has its source or receiver outside the model: %s. Check %s; for depths, %s", extents, cure.sideways, cure.vertical)
	}
	if top := c.Kept.Low[grid.Z]; top < -r.slack[grid.Z] {
		return fmt.Errorf("sources or receivers lie outside the model, up to %.6g m above its top: %s. Check %s, or the depth in model.origin", -top, extents, cure.vertical)
	}
	if dropped := c.Traces - s.traces(); dropped > 0 {
		s.warn("dropped %d of %d traces, and with them %d of %d shots, for a source or receiver outside the model: %s",
			dropped, c.Traces, selected-len(s.Shots), selected, extents)
	}
	const farOff = 100 // metres: about a wavelength
	if r.dims == 3 {
		return nil
	}
	along, across := c.Kept.High[grid.X]-c.Kept.Low[grid.X], c.Kept.High[grid.Y]-c.Kept.Low[grid.Y]
	if across > max(3*along, farOff) {
		return fmt.Errorf("the stations spread %.0f m across the 2D model's line and only %.0f m along it: %s. Give the direction of the line in model.azimuth, and its start in model.origin",
			across, along, extents)
	}
	if off := max(math.Abs(c.Kept.Low[grid.Y]), math.Abs(c.Kept.High[grid.Y])); off > farOff {
		s.warn("sources and receivers lie up to %.0f m off the 2D model's line; the image holds if the earth does not change across the line over that distance: %s", off, extents)
	}
	return nil
}

func (s *Survey) warn(format string, values ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, values...))
}

// traces returns the number of traces in all shots.
func (s *Survey) traces() int {
	last := s.Shots[len(s.Shots)-1]
	return last.Preceding + last.Traces
}
