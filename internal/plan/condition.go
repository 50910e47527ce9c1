package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/signal"
	"rtm.example/rtm/internal/survey"
	"rtm.example/rtm/internal/watch"
	"rtm.example/rtm/internal/wavelet"
	"rtm.example/rtm/rtm/config"
)

// condition makes the wavelet and, for a migration, shrinks each shot to the times and offsets that are kept.
func (p *Plan) condition(c config.Config) (err error) {
	var warning string
	if p.Wavelet, warning, err = wavelet.Make(c.Source, c.Propagation.MaxFrequency); warning != "" {
		p.warn("%s", warning)
	}
	if err != nil || p.Task == Model {
		return err
	}
	d := c.Data
	p.Conditioning = signal.Conditioning{
		Mute: d.Mute, Offsets: d.Offsets, Reversed: d.Polarity == "reversed",
		Fired: p.Wavelet.Delay, Power: d.TimeGain, EndTaper: d.EndTaper, EdgeTaper: d.EdgeTaper,
	}
	if d.PointSource {
		if p.Earth.Volume.Grid.Dims == 3 {
			return errors.New("data.point_source = true adapts a real line to a 2D model, but this model is 3D, where sources are points already; remove the key")
		}
		p.Spreading = p.Earth.Min
	}
	return cmp.Or(p.keepTimes(d.MaxTime), p.keepOffsets())
}

func (p *Plan) keepTimes(limit *float64) error {
	latest := math.Inf(-1)
	for i := range p.Survey.Shots {
		s := &p.Survey.Shots[i]
		if latest = max(latest, s.End); limit != nil {
			if first := max(s.Start, p.Wavelet.Delay); *limit <= first {
				return fmt.Errorf("data.max_time = %g s leaves nothing of shot %d, whose waves are recorded from %g s; raise it", *limit, s.Number, first)
			}
			p.MaxTime, s.End = *limit, min(s.End, *limit)
		}
		if p.EndTaper > s.End-s.Start {
			return fmt.Errorf("data.end_taper = %g s is longer than shot %d, which lasts %g s; it is in seconds", p.EndTaper, s.Number, s.End-s.Start)
		}
	}
	if p.MaxTime > latest+1e-9 {
		p.warn("data.max_time = %g s cuts nothing, since the traces end at %g s; it is in seconds", p.MaxTime, latest)
	}
	return nil
}

func (p *Plan) keepOffsets() error {
	if p.Offsets == nil {
		return nil
	}
	farthest, all := 0.0, len(p.Survey.Shots)
	p.Survey.Shots = slices.DeleteFunc(p.Survey.Shots, func(s survey.Shot) bool {
		corner := s.High
		for a := range corner {
			corner[a] = max(s.High[a], 2*s.Source[a]-s.Low[a])
		}
		offset := Offset(s.Source, corner)
		farthest = max(farthest, offset)
		return !p.Keeps(min(offset, p.Offsets[1]))
	})
	found := false
	for i := range p.Survey.Shots {
		if !found {
			g, err := p.Survey.Geometry(i)
			if err != nil {
				return err
			}
			found = len(p.Kept(g).Traces) > 0
		}
		s := &p.Survey.Shots[i]
		for _, a := range [...]int{grid.X, grid.Y} {
			s.Low[a], s.High[a] = max(s.Low[a], s.Source[a]-p.Offsets[1]), min(s.High[a], s.Source[a]+p.Offsets[1])
		}
	}
	if !found {
		return fmt.Errorf("data.offsets = %v keeps no trace, of offsets that reach about %.0f m; give metres, and widen it", p.Offsets, farthest)
	}
	if left := all - len(p.Survey.Shots); left > 0 {
		p.warn("data.offsets = %v leaves out %d of %d shots, whose receivers are all nearer", p.Offsets, left, all)
	}
	return nil
}

// countTraces counts those within data.offsets. That takes their headers, so in a large survey some shots stand for all.
func (p *Plan) countTraces(ctx context.Context) error {
	const mostHeaders = 100_000
	s, shots := &p.Summary, p.Survey.Shots
	for _, shot := range shots {
		s.Traces += shot.Traces
	}
	if p.Offsets == nil {
		return nil
	}
	read, kept, n := 0, 0, min(max(len(shots)*mostHeaders/s.Traces, 1), len(shots))
	for k := range n {
		g, err := p.Survey.Geometry((2*k + 1) * len(shots) / (2 * n))
		if err != nil {
			return err
		}
		read, kept = read+len(g.Traces), kept+len(p.Kept(g).Traces)
		watch.From(ctx).Advance(0, 240*len(g.Traces))
	}
	s.Traces, s.TracesEstimated = int(math.Round(float64(s.Traces)*float64(kept)/float64(read))), n < len(shots)
	return nil
}

// Offset returns the horizontal distance from a source to a receiver.
func Offset(source, receiver grid.Point) float64 {
	return math.Hypot(receiver[grid.X]-source[grid.X], receiver[grid.Y]-source[grid.Y])
}

// Kept returns the traces of g that are within data.offsets. They share g's samples.
func (p *Plan) Kept(g *survey.Gather) *survey.Gather {
	if p.Offsets == nil {
		return g
	}
	kept := *g
	kept.Traces = slices.DeleteFunc(slices.Clone(g.Traces), func(t survey.Trace) bool { return !p.Keeps(Offset(g.Source, t.Receiver)) })
	return &kept
}

// Records returns each trace of a Kept gather, times scale, as a [signal.Bank] takes it.
func (p *Plan) Records(g *survey.Gather, scale float64) func(i int) signal.Record {
	spread := make([][2]float64, len(g.Traces))
	for i, t := range g.Traces {
		spread[i] = [2]float64(t.Receiver[:])
	}
	edges := signal.EdgeWeights(spread, p.EdgeTaper)
	return func(i int) signal.Record {
		t := &g.Traces[i]
		return signal.Record{
			Axis:    signal.Axis{Start: t.Start, Interval: t.Interval, Count: t.Count},
			Samples: t.Samples, Offset: Offset(g.Source, t.Receiver), Weight: scale * edges[i],
		}
	}
}

// conditioned returns the fingerprint of the keys of conditioning that are set.
func (p *Plan) conditioned(c config.Config) map[string]string {
	set := map[string]string{}
	note := func(key string, isSet bool, value any) {
		if isSet {
			set[key] = fmt.Sprint(value)
		}
	}
	d, s := c.Data, c.Source
	note("data.offsets", p.Offsets != nil, d.Offsets)
	note("data.time_gain", d.TimeGain != 0, d.TimeGain)
	note("data.polarity", p.Reversed, d.Polarity)
	note("data.edge_taper", d.EdgeTaper != 0, d.EdgeTaper)
	note("data.end_taper", d.EndTaper != 0, d.EndTaper)
	note("data.point_source", d.PointSource, true)
	note("data.max_time", d.MaxTime != nil, p.MaxTime)
	note("imaging.window", len(c.Imaging.Window) > 0, c.Imaging.Window)
	note("source.corners", len(s.Corners) > 0, s.Corners)
	note("source.minimum_phase", s.MinimumPhase, true)
	note("source.align", s.Align != "peak", s.Align)
	note("source.wavelet", s.File() != "", p.Wavelet.Name) // by its content, since the file may move
	return set
}
