package survey

import (
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// Depths turns the elevations in headers into depths. It holds the overrides of [Options]
// by value, because gob turns a pointer to zero into nil.
type Depths struct {
	Datum            float64
	ElevationsDown   bool
	Source, Receiver Override
}

// An Override is a depth that replaces the headers' if it is Set.
type Override struct {
	Set   bool
	Depth float64
}

func (o Override) or(depth float64) float64 {
	if o.Set {
		return o.Depth
	}
	return depth
}

func depthsOf(o Options) (Depths, error) {
	override := func(p *float64) Override {
		if p == nil {
			return Override{}
		}
		return Override{true, *p}
	}
	d := Depths{o.Datum, o.ElevationsDown, override(o.SourceDepth), override(o.ReceiverDepth)}
	for key, v := range map[string]float64{"datum": d.Datum, "source_depth": d.Source.Depth, "receiver_depth": d.Receiver.Depth} {
		if !finite(v) {
			return d, fmt.Errorf("data.%s is %g; give a finite number of metres", key, v)
		}
	}
	return d, nil
}

// upward converts between a header's elevation and one that is positive upward.
func (d Depths) upward(elevation float64) float64 {
	if d.ElevationsDown {
		return -elevation
	}
	return elevation
}

// decode returns a trace's source, and the trace without samples, in map coordinates and SI units:
//
//	receiver z = datum − group elevation
//	source z   = datum − surface elevation + source depth
func (d Depths) decode(f *segy.File, h *segy.Header) (source grid.Point, t Trace) {
	m := f.UnitLength()
	below := func(elevation segy.Field) float64 { return d.Datum - d.upward(h.Elevation(elevation)*m) }
	source = grid.Point{h.Coordinate(segy.SourceX) * m, h.Coordinate(segy.SourceY) * m,
		d.Source.or(below(segy.SourceElevation) + h.Elevation(segy.SourceDepth)*m)}
	receiver := grid.Point{h.Coordinate(segy.ReceiverX) * m, h.Coordinate(segy.ReceiverY) * m, d.Receiver.or(below(segy.ReceiverElevation))}
	return source, Trace{Receiver: receiver, Start: h.Start() / 1e3, Interval: f.IntervalOf(h) / 1e6, Count: f.Samples}
}
