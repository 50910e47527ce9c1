package initconfig

import (
	"math"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/tool/inspect"
	"rtm.example/rtm/io/segy"
)

// placing is the keys that put the stations in the model.
type placing struct {
	Datum                      float64
	Down, Nodes, OnFloor, Land bool
}

// place guesses what the headers cannot say, and asks for each guess to be checked.
func (d *draft) place(files []*inspect.Summary) {
	s, top, marine := &d.Survey, 0.0, false
	if d.Model != nil {
		top, marine = d.Model.Grid.Frame.Origin[grid.Z], 1400 <= d.slowest() && d.slowest() <= 1550
	}
	sources, receivers := s.Sources[grid.Z], s.Receivers[grid.Z]
	above := top - min(sources.Min, receivers.Min)
	level := sources.Span() < 1 && receivers.Span() < 1 && above < 100 // as towed gear is, and the ground is not
	switch {
	case above <= 0.01:
	case (level || marine) && top == 0 && receivers.Max <= 0:
		d.Down = true
		d.check(`stations lie up to %.6g m above the model, which looks like depths stored as positive elevations, so data.elevations is "down". On land, set data.datum instead`, above)
	default:
		d.Land, d.Datum = true, math.Ceil(above)
		d.check("stations lie up to %.6g m above the model, so data.datum is set to %g, which puts the highest at its top. Replace that with the elevation of the model's z = 0", above, d.Datum)
	}
	d.Nodes = s.Nodes()
	d.OnFloor = d.Nodes && receivers.Min == 0 && receivers.Max == 0 &&
		slices.ContainsFunc(files[0].Fields, func(f inspect.Field) bool { return f.Byte == int(segy.ReceiverWaterDepth) && f.Range.Min > 0 })
	d.relay(files)
}

// relay passes on the first warnings about the files, but for those that the draft has acted on.
func (d *draft) relay(files []*inspect.Summary) {
	const most = 8
	settled := map[string]bool{"data.datum": true, "data.gather": true, "data.receiver_depth": d.OnFloor}
	var seen []string
	for _, f := range files {
		for _, w := range f.Warnings {
			w = strings.TrimPrefix(w, f.File+": ")
			skip := len(seen) == most || slices.Contains(seen, w)
			for key, done := range settled {
				skip = skip || done && strings.Contains(w, key)
			}
			if !skip {
				seen = append(seen, w)
				d.check("%s: %s", f.File, w)
			}
		}
	}
}
