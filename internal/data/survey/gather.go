package survey

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/signal"
)

// A Gather is the traces of one shot.
type Gather struct {
	Source grid.Point
	Traces []Trace
	Edits
}

// A Trace has Count samples, of which sample k is at the time Start + k·Interval, in seconds.
type Trace struct {
	// Receiver is the receiver's position. In 2D it is projected onto the model's line.
	Receiver grid.Point
	// Aside is the cross-line offset that this projection removes: the receiver's true y minus the
	// source's, in metres. It is 0 in 3D.
	Aside float64
	Water WaterDepths

	Start, Interval float64
	Count           int
	// Samples is nil if only the geometry was read.
	Samples []float32
}

// WaterDepths are the depths of the water at the two stations of a trace, in metres, from bytes 61-68.
// They are 0 if the header gives none.
type WaterDepths struct{ Source, Receiver float32 }

// Axis returns the times of the trace's samples.
func (t *Trace) Axis() signal.Axis {
	return signal.Axis{Start: t.Start, Interval: t.Interval, Count: t.Count}
}

// Unprojected returns the receiver with its cross-line offset restored, which is its true position
// relative to a source on the 2D model's line. In 3D it returns Receiver.
func (t *Trace) Unprojected() grid.Point {
	p := t.Receiver
	p[grid.Y] += t.Aside
	return p
}

// Receivers returns the position of each trace's receiver.
func (g *Gather) Receivers() []grid.Point {
	points := make([]grid.Point, len(g.Traces))
	for i, t := range g.Traces {
		points[i] = t.Receiver
	}
	return points
}

// Offset returns the true horizontal distance from the source to a trace's receiver.
func (g *Gather) Offset(t *Trace) float64 {
	p := t.Unprojected()
	return math.Hypot(p[grid.X]-g.Source[grid.X], p[grid.Y]-g.Source[grid.Y])
}

// AtTrueOffset returns a trace's receiver, rotated about the source onto the 2D model's line. Over
// flat layers it records the same there as in its true place. The result may lie beyond the model's
// ends. In 3D it returns Receiver.
func (g *Gather) AtTrueOffset(t *Trace) grid.Point {
	p := t.Receiver
	if t.Aside != 0 {
		p[grid.X] = g.Source[grid.X] + math.Copysign(g.Offset(t), p[grid.X]-g.Source[grid.X])
	}
	return p
}

// Read returns the traces of s.Shots[shot], without wild values or samples that are not finite.
// The traces of a regular survey have no samples.
func (s *Survey) Read(shot int) (*Gather, error) {
	return s.ReadSome(shot, func(int) bool { return true })
}

// ReadSome is like [Survey.Read], but reads the samples of only the wanted traces. They are numbered
// as in [Survey.Geometry].
func (s *Survey) ReadSome(shot int, wanted func(trace int) bool) (*Gather, error) {
	g, err := s.gather(shot, wanted)
	if err != nil {
		return nil, err
	}
	g.edit(s.KeepWild)
	return g, nil
}

// Geometry returns all the traces of s.Shots[shot], without their samples.
func (s *Survey) Geometry(shot int) (*Gather, error) { return s.gather(shot, noTraces) }

func noTraces(int) bool { return false }

// gather returns a shot's traces in local coordinates. Only the wanted ones have samples.
func (s *Survey) gather(shot int, wanted func(trace int) bool) (*Gather, error) {
	traces, err := s.tracesOnMap(shot, wanted)
	if err != nil {
		return nil, err
	}
	r := regionOf(s.Model)
	source := r.frame.Local(s.Shots[shot].MapSource)
	for i := range traces {
		receiver := r.frame.Local(traces[i].Receiver)
		traces[i].Receiver = r.clamp(receiver)
		traces[i].Aside = r.crossLineOffset(source, receiver)
	}
	return &Gather{Source: s.Shots[shot].Source, Traces: traces}, nil
}

// tracesOnMap returns a shot's traces with the map positions of their receivers. Only the wanted
// ones have samples.
func (s *Survey) tracesOnMap(shot int, wanted func(trace int) bool) ([]Trace, error) {
	if shot < 0 || shot >= len(s.Shots) {
		return nil, fmt.Errorf("the survey has %d shots, and none with the index %d", len(s.Shots), shot)
	}
	if s.Layout != nil {
		return s.regularTraces(&s.Shots[shot]), nil
	}
	traces, err := s.readTraces(&s.Shots[shot], wanted)
	if err != nil {
		return nil, fmt.Errorf("shot %d: %w", s.Shots[shot].Number, err)
	}
	return traces, nil
}
