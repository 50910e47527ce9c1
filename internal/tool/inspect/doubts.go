package inspect

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/io/segy"
)

// clues are what the headers of shots say about their own truth.
type clues struct {
	offsets            survey.Offsets
	angular, projected bool // some trace is flagged as being in degrees; some such trace cannot be
	scalars            Range
	oddScalar          int
	opener             shot               // the file's first
	opening            map[grid.Point]int // its traces at each receiver
}

func (c *census) note(h *segy.Header, key shot, receiver grid.Point) {
	c.offsets.Add(h, key.source, receiver, c.file.Metres())
	s := c.last
	flagged, possible := h.Angular(float64(max(s.SX, -s.SX, s.GX, -s.GX)), float64(max(s.SY, -s.SY, s.GY, -s.GY)))
	flagged = flagged && c.keys.LengthUnits == "auto"
	c.angular, c.projected = c.angular || flagged, c.projected || flagged && !possible
	scalar := int(c.file.Scalar(h))
	if c.scalars.Include(segy.Scalar(scalar).Apply(1)); !slices.Contains([]int{0, 1, 10, 100, 1000, 10000}, max(scalar, -scalar)) {
		c.oddScalar = scalar
	}
	if len(c.opening) == 0 {
		c.opener = key
	}
	if key == c.opener {
		c.opening[receiver]++
	}
}

// doubt warns of whatever in a file of shots tends to give a wrong image or a refusal.
func (c *census) doubt(s *Summary) {
	if s.Interval == 0 {
		s.warn("no header gives a sample interval; set bytes 3217-3218, in microseconds")
	}
	c.doubtCoordinates(s)
	c.doubtDepths(s)
	if traces, places := c.folds[c.opener], len(c.opening); traces > places {
		s.warn("field record %d has %d traces at %d receiver positions. If they are components, those marked as pressure (11 in bytes 29-30) are migrated; "+
			"without that mark, pick them with data.select", c.opener.record, traces, places)
	}
	if c.keys.Gather == "receiver" {
		return
	}
	if v := s.Survey; v.Nodes() {
		s.warn(`there are %d shots and only %d receiver positions; data.gather = "receiver" migrates far fewer gathers`, v.Shots, v.receiverGathers)
	} else if len(v.Records) < v.Shots {
		s.warn("%d field record numbers have %d distinct source positions between them; each position is a shot of its own", len(v.Records), v.Shots)
	}
}

func (c *census) doubtCoordinates(s *Summary) {
	switch {
	case c.angular && (c.projected || c.offsets.Agree()):
		s.warn("the coordinates are flagged as degrees (bytes 89-90) but are plainly lengths, and are read as lengths")
	case c.angular:
		s.warn("the coordinates are in degrees (bytes 89-90); project the survey to the model's map coordinates")
	case c.offsets.Mismatch() != "" && !c.keys.IgnoreOffsets:
		s.warn("%s", c.offsets.Mismatch())
	}
	if c.oddScalar != 0 {
		s.warn("the coordinate scalar %d is not a power of ten; if it is junk, set data.coordinate_scalar", c.oddScalar)
	}
	if c.scalars.Span() > 0 {
		s.warn("the coordinate scalar changes between traces; each trace is scaled by its own")
	}
	if v := s.Survey; v.Shots > 1 && v.Sources[grid.X].Span() == 0 && v.Sources[grid.Y].Span() == 0 && v.Sources[grid.Z].Span() == 0 {
		s.warn("all %d shots have one source position; if other bytes hold the true ones, name them in [data.headers]", v.Shots)
	}
}

func (c *census) doubtDepths(s *Summary) {
	sources, receivers := s.Survey.Sources[grid.Z], s.Survey.Receivers[grid.Z]
	if top := min(sources.Min, receivers.Min); top < 0 {
		s.warn(`stations lie up to %.6g m above z = 0. On land, set data.datum to the elevation of the model's top; `+
			`if the file stores depths as positive elevations, set data.elevations = "down"`, -top)
	}
	if sources.zero() && c.keys.SourceDepth == nil {
		s.warn("every source is at depth 0; if the headers lack the depth, set data.source_depth")
	}
	if receivers.zero() && c.keys.ReceiverDepth == nil {
		s.warn(`every receiver is at depth 0; if the headers lack the depth, set data.receiver_depth to a number or, on the sea floor, to "water-depth"`)
	}
}
