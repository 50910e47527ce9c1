package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/data/wavelet"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/sys/watch"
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
	p.LowPassedRicker = cutsRicker(c)
	p.Conditioning = signal.Conditioning{
		Mute: d.Mute, Offsets: d.Offsets, Reversed: d.Polarity == "reversed",
		ShotTime: p.Wavelet.Delay, Power: d.TimeGain, EndTaper: *cmp.Or(d.EndTaper, new(1/p.Wavelet.Frequency)), EdgeTaper: d.EdgeTaper,
	}
	p.AutoMute = d.Mute == nil
	if d.PointSource {
		if p.Earth.Volume.Grid.Dims == 3 {
			return errors.New("data.point_source = true adapts a real line to a 2D model, but this model is 3D, where sources are points already; remove the key")
		}
		p.Conditioning.Spreading = p.Earth.Min
	}
	return cmp.Or(p.keepTimes(d), p.keepOffsets())
}

// cutsRicker reports whether the wavelet is a zero-phase Ricker whose band propagation.max_frequency cuts into.
func cutsRicker(c config.Config) bool {
	s, top := c.Source, c.Propagation.MaxFrequency
	return s.Wavelet == config.Ricker && !s.MinimumPhase && top != 0 && wavelet.RickerNeedsLowPass(s.PeakFrequency, top)
}

func (p *Plan) keepTimes(d config.Data) error {
	latest, limit := math.Inf(-1), d.MaxTime
	for i := range p.Survey.Shots {
		s := &p.Survey.Shots[i]
		if latest = max(latest, s.End); limit != nil {
			if first := max(s.Start, p.Wavelet.Delay); *limit <= first {
				return fmt.Errorf("data.max_time = %g s leaves nothing of shot %d, whose waves are recorded from %g s; raise it", *limit, s.Number, first)
			}
			p.Conditioning.MaxTime, s.End = *limit, min(s.End, *limit)
		}
		if d.EndTaper != nil && p.Conditioning.EndTaper > s.End-s.Start {
			return fmt.Errorf("data.end_taper = %g s is longer than shot %d, which lasts %g s; it is in seconds", p.Conditioning.EndTaper, s.Number, s.End-s.Start)
		}
	}
	if p.Conditioning.MaxTime > latest+1e-9 {
		p.warn("data.max_time = %g s cuts nothing, since the traces end at %g s; it is in seconds", p.Conditioning.MaxTime, latest)
	}
	return nil
}

func (p *Plan) keepOffsets() error {
	if p.Conditioning.Offsets == nil {
		return nil
	}
	farthest, all := 0.0, len(p.Survey.Shots)
	p.Survey.Shots = slices.DeleteFunc(p.Survey.Shots, func(s survey.Shot) bool {
		corner := s.High
		for a := range corner {
			corner[a] = max(s.High[a], 2*s.Source[a]-s.Low[a])
		}
		offset := math.Hypot(corner[grid.X]-s.Source[grid.X], corner[grid.Y]-s.Source[grid.Y]+s.Aside)
		farthest = max(farthest, offset)
		return !p.Conditioning.Keeps(min(offset, p.Conditioning.Offsets[1]))
	})
	found := false
	for i := range p.Survey.Shots {
		if !found {
			g, err := p.Survey.Geometry(i)
			if err != nil {
				return err
			}
			found = len(p.WithinOffsets(g).Traces) > 0
		}
		s := &p.Survey.Shots[i]
		for _, a := range [...]int{grid.X, grid.Y} {
			s.Low[a], s.High[a] = max(s.Low[a], s.Source[a]-p.Conditioning.Offsets[1]), min(s.High[a], s.Source[a]+p.Conditioning.Offsets[1])
		}
	}
	if !found {
		return fmt.Errorf("data.offsets = %v keeps no trace, of offsets that reach about %.0f m; give metres, and widen it", p.Conditioning.Offsets, farthest)
	}
	if left := all - len(p.Survey.Shots); left > 0 {
		p.warn("data.offsets = %v leaves out %d of %d shots, whose receivers are all nearer", p.Conditioning.Offsets, left, all)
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
	if p.Conditioning.Offsets == nil {
		return nil
	}
	read, kept, n := 0, 0, min(max(len(shots)*mostHeaders/s.Traces, 1), len(shots))
	for _, i := range spreadOver(len(shots), n) {
		g, err := p.Survey.Geometry(i)
		if err != nil {
			return err
		}
		read, kept = read+len(g.Traces), kept+len(p.WithinOffsets(g).Traces)
		watch.From(ctx).Advance(0, 240*len(g.Traces))
	}
	s.Traces, s.TracesEstimated = int(math.Round(float64(s.Traces)*float64(kept)/float64(read))), n < len(shots)
	return nil
}

// WithinOffsets returns the traces of g that are within data.offsets. They share g's samples.
func (p *Plan) WithinOffsets(g *survey.Gather) *survey.Gather {
	if p.Conditioning.Offsets == nil {
		return g
	}
	kept := *g
	kept.Traces = slices.DeleteFunc(slices.Clone(g.Traces), func(t survey.Trace) bool { return !p.Conditioning.Keeps(g.Offset(&t)) })
	return &kept
}
