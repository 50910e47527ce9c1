package survey

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// A coverage records where the stations of some shots lie, for comparison with the model.
type coverage struct {
	// Sources and Receivers bound the map positions of all stations, in the model or not.
	Sources, Receivers bounds
	// Kept bounds the local positions of the stations that are kept, before projection onto a 2D line.
	Kept bounds
	// Traces counts all traces, in the model or not.
	Traces int
}

func (c *coverage) merge(other coverage) {
	c.Sources.merge(other.Sources)
	c.Receivers.merge(other.Receivers)
	c.Kept.merge(other.Kept)
	c.Traces += other.Traces
}

// positionKeys lists, for messages, the keys that move the stations relative to the model.
type positionKeys struct{ horizontal, vertical string }

// checkCoverage refuses a survey that misses the model or rises above it, and warns of the traces
// that were dropped. The coverage is that of the selected shots, of which there are selected.
func (s *Survey) checkCoverage(c coverage, selected int, keys positionKeys) error {
	r := regionOf(s.Model)
	extents := fmt.Sprintf("the sources span %v; the receivers %v; the model %v",
		c.Sources, c.Receivers, r.mapBounds())
	if len(s.Shots) == 0 {
		return fmt.Errorf("every trace has its source or receiver outside the model: %s. "+
			"Check %s; for depths, %s", extents, keys.horizontal, keys.vertical)
	}
	if top := c.Kept.Low[grid.Z]; top < -r.margin[grid.Z] {
		return fmt.Errorf("sources or receivers lie outside the model, up to %.6g m above its top: %s. "+
			"Check %s, or the depth in model.origin", -top, extents, keys.vertical)
	}
	if s.Dropped = c.Traces - s.traceCount(); s.Dropped > 0 {
		s.warn("dropped %d of %d traces, and with them %d of %d shots, "+
			"for a source or receiver outside the model: %s",
			s.Dropped, c.Traces, selected-len(s.Shots), selected, extents)
	}
	if r.dims == 3 {
		return nil
	}
	return s.checkNearLine(c.Kept, extents)
}

// checkNearLine refuses stations that run across a 2D model's line, and warns of those far from it.
func (s *Survey) checkNearLine(stations bounds, extents string) error {
	const far = 100 // metres, which is about a wavelength
	along := stations.High[grid.X] - stations.Low[grid.X]
	across := stations.High[grid.Y] - stations.Low[grid.Y]
	if across > max(3*along, far) {
		return fmt.Errorf("the stations spread %.0f m across the 2D model's line and only %.0f m along it: %s. "+
			"Give the direction of the line in model.azimuth, and its start in model.origin",
			across, along, extents)
	}
	if distance := max(math.Abs(stations.Low[grid.Y]), math.Abs(stations.High[grid.Y])); distance > far {
		s.warn("sources and receivers lie up to %.0f m off the 2D model's line; "+
			"the image holds if the earth does not change across the line over that distance: %s",
			distance, extents)
	}
	return nil
}
