package inspect

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/io/segy"
)

// headerChecks accumulates the evidence for the warnings about the trace headers of shots.
type headerChecks struct {
	// offsets compares the offset field with the distance between source and receiver.
	offsets survey.Offsets
	// flaggedAngular is true if any trace says that its coordinates are angles. notAngular is true if
	// such a trace has coordinates that cannot be angles.
	flaggedAngular, notAngular bool
	// scales is the range of the factors that the coordinate scalars stand for.
	scales Range
	// firstShotTraces counts the traces of the file's first shot at each receiver position.
	firstShot       shotKey
	firstShotTraces map[grid.Point]int
}

// checkHeader adds the evidence of one live trace, whose coordinates are in c.last.
func (c *headerScan) checkHeader(h *segy.Header, shot shotKey, receiver grid.Point) {
	c.offsets.Add(h, shot.source, receiver, c.file.Metres())

	s := c.last
	maxX := float64(max(s.SX, -s.SX, s.GX, -s.GX))
	maxY := float64(max(s.SY, -s.SY, s.GY, -s.GY))
	flagged, possible := h.Angular(maxX, maxY)
	if flagged && c.keys.LengthUnits == "auto" {
		c.flaggedAngular = true
		c.notAngular = c.notAngular || !possible
	}

	c.scales.Include(c.file.Scalar(h).Apply(1))

	if len(c.firstShotTraces) == 0 {
		c.firstShot = shot
	}
	if shot == c.firstShot {
		c.firstShotTraces[receiver]++
	}
}

// warnOfHeaders warns of whatever in the headers of shots tends to give a wrong image or a refusal.
func (c *headerScan) warnOfHeaders(s *Summary) {
	if s.Interval == 0 {
		s.warn("no header gives a sample interval; give it in data.interval")
	}
	c.warnOfCoordinates(s)
	c.warnOfDepths(s)
	c.warnOfGathers(s)
}

func (c *headerScan) warnOfCoordinates(s *Summary) {
	switch {
	case c.flaggedAngular && (c.notAngular || c.offsets.Agree()):
		s.warn("the coordinates are flagged as degrees (bytes 89-90) but are plainly lengths, " +
			"and are read as lengths")
	case c.flaggedAngular:
		s.warn("the coordinates are in degrees (bytes 89-90); project the survey to the model's map coordinates")
	case c.offsets.Mismatch() != "" && !c.keys.IgnoreOffsets:
		s.warn("%s", c.offsets.Mismatch())
	}
	if c.scales.Span() > 0 {
		s.warn("the coordinate scalar changes between traces; each trace is scaled by its own")
	}
	sourcesMove := slices.ContainsFunc(s.Survey.Sources[:], func(r Range) bool { return r.Span() != 0 })
	if s.Survey.Shots > 1 && !sourcesMove {
		s.warn("all %d shots have one source position; if other bytes hold the true ones, "+
			"name them in [data.headers]", s.Survey.Shots)
	}
}

func (c *headerScan) warnOfDepths(s *Summary) {
	sources, receivers := s.Survey.Sources[grid.Z], s.Survey.Receivers[grid.Z]
	if top := min(sources.Min, receivers.Min); top < 0 {
		s.warn(`stations lie up to %.6g m above z = 0. On land, set data.datum to the elevation of the `+
			`model's top; if the file stores depths as positive elevations, set data.elevations = "down"`, -top)
	}
}

// warnOfGathers warns if the traces would not be grouped into gathers as the user probably expects.
func (c *headerScan) warnOfGathers(s *Summary) {
	traces, positions := c.folds[c.firstShot], len(c.firstShotTraces)
	if traces > positions {
		s.warn("field record %d has %d traces at %d receiver positions. If they are components, those marked "+
			"as pressure (11 in bytes 29-30) are migrated; without that mark, pick them with data.select",
			c.firstShot.record, traces, positions)
	}
	if c.keys.Gather == "receiver" {
		return
	}
	v := s.Survey
	switch {
	case v.SuitsReceiverGathers():
		s.warn(`there are %d shots and only %d receiver positions; data.gather = "receiver" migrates `+
			`far fewer gathers`, v.Shots, v.receiverGathers)
	case len(v.Records) < v.Shots:
		s.warn("%d field record numbers have %d distinct source positions between them; "+
			"each position is a shot of its own", len(v.Records), v.Shots)
	}
}
