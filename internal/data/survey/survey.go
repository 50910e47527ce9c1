// Package survey finds shots in SEG-Y and SU files or lays them out regularly, and reads and writes their traces.
//
// Positions are in the model's local coordinates. In 2D they are projected onto the model's line, with y = 0,
// and each trace keeps how far its receiver lay beside its source.
package survey

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/io/segy"
)

// A Survey is a summary of each shot, with what any rank needs to read it.
// It can be sent with encoding/gob, and its methods are safe for concurrent use.
type Survey struct {
	Files    []string
	Stamps   fileVersions
	Shots    []Shot // sorted by number
	Warnings []string

	Reading
	Model      grid.Grid
	Depths     Depths
	Samplings  []Sampling   // the distinct ones
	OddStart   float64      // s: a recording delay that SU cannot hold, or 0
	Layout     *Layout      // nil unless the survey is regular
	Table      indexRef     // unless it is
	Records    segy.Encoder // of modelled shots; see [Survey.ChooseRecords]
	IndexBytes int          // of memory that indexing the files takes, on any host that lacks the index

	held *stored
}

// A Shot is the traces that share a field record number and a source position, as a [Grouping] decides.
// In a reciprocal survey it is those of one receiver, which stands as the source, and is numbered from 1 by position.
type Shot struct {
	Number     int    // field record
	ID         string // the number and the source's map position, so the same wherever the files lie
	Source     grid.Point
	Low, High  grid.Point // bounds of the source and the receivers
	Traces     int
	Start, End float64 // earliest and latest sample time, s
	Interval   float64 // smallest, s

	Wobble   float64 // the most that a trace's source lies from MapSource on any axis, m; 0 if all share a centimetre
	Aside    float64 // the largest magnitude of its traces' Aside, m
	Unsigned bool    // some of its samples are stored as unsigned integers
	Miscoded bool    // some are another kind of float than their file says

	MapSource grid.Point // as given: map x, map y and depth
	Last      blockLink  // of the blocks in Survey.Table that say where the traces are
	Preceding int        // traces in the shots before this one
}

// A Sampling is a trace's number of samples and their interval in seconds.
type Sampling struct {
	Count    int
	Interval float64
}

// A Gather is the traces of one shot.
type Gather struct {
	Source  grid.Point
	Traces  []Trace
	Skipped int // traces left out because a sample is not finite
}

// A Trace has Count samples, of which sample k is at time Start + k·Interval, in seconds.
type Trace struct {
	Receiver        grid.Point
	Aside           float64 // in 2D, how far the receiver lies beside the source, across the model's line, m
	Start, Interval float64
	Count           int
	Samples         []float32
}

// Axis returns the times of the trace's samples.
func (t *Trace) Axis() signal.Axis {
	return signal.Axis{Start: t.Start, Interval: t.Interval, Count: t.Count}
}

// Unprojected returns the receiver where it truly lies from a source that is on the 2D model's line. In 3D it is the Receiver.
func (t *Trace) Unprojected() grid.Point {
	p := t.Receiver
	p[grid.Y] += t.Aside
	return p
}

// Offset returns the true horizontal distance from the source to a trace's receiver.
func (g *Gather) Offset(t *Trace) float64 {
	p := t.Unprojected()
	return math.Hypot(p[grid.X]-g.Source[grid.X], p[grid.Y]-g.Source[grid.Y])
}

// AtTrueOffset returns a trace's receiver turned about the source onto the 2D model's line, which may take it beyond
// the model's ends. In flat layers it records there what it does in its true place. In 3D it is the Receiver.
func (g *Gather) AtTrueOffset(t *Trace) grid.Point {
	p := t.Receiver
	if t.Aside != 0 {
		p[grid.X] = g.Source[grid.X] + math.Copysign(g.Offset(t), p[grid.X]-g.Source[grid.X])
	}
	return p
}

// Read returns the traces of s.Shots[shot]. Those of a regular survey have no samples.
func (s *Survey) Read(shot int) (*Gather, error) {
	return s.ReadSome(shot, func(int) bool { return true })
}

// ReadSome is [Survey.Read], but reads the samples of only the wanted traces, which are numbered as in [Survey.Geometry].
func (s *Survey) ReadSome(shot int, wanted func(trace int) bool) (*Gather, error) {
	g, err := s.gather(shot, wanted)
	if err != nil {
		return nil, err
	}
	all := len(g.Traces)
	g.Traces = slices.DeleteFunc(g.Traces, func(t Trace) bool {
		return slices.ContainsFunc(t.Samples, func(v float32) bool { return !finite(float64(v)) })
	})
	g.Skipped = all - len(g.Traces)
	return g, nil
}

// Geometry returns all the traces of s.Shots[shot], without their samples.
func (s *Survey) Geometry(shot int) (*Gather, error) { return s.gather(shot, nil) }

func (s *Survey) gather(shot int, wanted func(trace int) bool) (*Gather, error) {
	traces, err := s.mapTraces(shot, wanted)
	if err != nil {
		return nil, err
	}
	r, source := regionOf(s.Model), s.Model.Frame.Local(s.Shots[shot].MapSource)
	for i := range traces {
		receiver := s.Model.Frame.Local(traces[i].Receiver)
		traces[i].Receiver, traces[i].Aside = r.clamp(receiver), r.aside(source, receiver)
	}
	return &Gather{Source: s.Shots[shot].Source, Traces: traces}, nil
}

// mapTraces returns a shot's traces with their receivers in map coordinates. Only the wanted ones have samples, and none if that is nil.
func (s *Survey) mapTraces(shot int, wanted func(trace int) bool) ([]Trace, error) {
	if shot < 0 || shot >= len(s.Shots) {
		return nil, fmt.Errorf("the survey has %d shots, and none with the index %d", len(s.Shots), shot)
	}
	if s.Layout != nil {
		return s.regularTraces(&s.Shots[shot]), nil
	}
	traces, err := s.fileTraces(&s.Shots[shot], wanted)
	if err != nil {
		return nil, fmt.Errorf("shot %d: %w", s.Shots[shot].Number, err)
	}
	return traces, nil
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// A shotKey tells shots apart: the field record, and the source's map position in centimetres.
type shotKey struct{ number, x, y, z int }

func keyOf(number int, source grid.Point) shotKey {
	cm := func(a int) int { return int(math.Round(source[a] * 100)) }
	return shotKey{number, cm(grid.X), cm(grid.Y), cm(grid.Z)}
}

func (k shotKey) String() string {
	return fmt.Sprintf("%d@%.2f,%.2f,%.2f", k.number, float64(k.x)/100, float64(k.y)/100, float64(k.z)/100)
}

// newShot returns a shot that has no traces yet.
func newShot(number int, source grid.Point, r region) Shot {
	p := r.clamp(r.frame.Local(source))
	return Shot{Number: number, ID: keyOf(number, source).String(), MapSource: source, Source: p, Low: p, High: p,
		Start: math.Inf(1), End: math.Inf(-1), Interval: math.Inf(1)}
}

// include widens the shot's bounds to hold a local position.
func (s *Shot) include(p grid.Point) {
	for a := range p {
		s.Low[a], s.High[a] = min(s.Low[a], p[a]), max(s.High[a], p[a])
	}
}

// cover widens the shot's times to hold a record.
func (s *Shot) cover(start, end, interval float64) {
	s.Start, s.End, s.Interval = min(s.Start, start), max(s.End, end), min(s.Interval, interval)
}

// adopt makes the shots, which are in order, the survey's.
func (s *Survey) adopt(shots []Shot) {
	traces := 0
	for i := range shots {
		shots[i].Preceding, traces = traces, traces+shots[i].Traces
	}
	s.Shots = shots
}

// Thin keeps the first shot and every step-th after it.
func (s *Survey) Thin(step int) {
	var kept []Shot
	for shots := range slices.Chunk(s.Shots, step) {
		kept = append(kept, shots[0])
	}
	s.adopt(kept)
}
