package plan

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/data/wavelet"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/run/crosscheck"
	"rtm.example/rtm/internal/sys/ranges"
	"rtm.example/rtm/rtm/config"
)

// makeWavelet makes the source wavelet that [source] describes.
func (p *Plan) makeWavelet(ctx context.Context, c config.Config) error {
	w, warning, err := wavelet.Make(c.Source, c.Propagation.MaxFrequency)
	if err != nil {
		return err
	}
	if warning != "" {
		p.warnf("%s", warning)
	}
	p.Signature, p.Wavelet = w, w.Wavelet
	return crosscheck.RunOnWavelet(ctx, crosscheck.Inputs{Config: c, Headers: p.Survey.Headers, Signature: w})
}

// chooseMigrationBand sets the filters of the traces, and fits the source wavelet to them. It returns
// the spectrum that a reflector then has in the image.
func (p *Plan) chooseMigrationBand(c config.Config) (spectrum signal.ImageSpectrum, err error) {
	corners := nilIfEmpty(c.Data.Bandpass)
	if limit := p.Signature.MaxFrequency; corners != nil && corners[0] >= limit {
		return spectrum, fmt.Errorf("data.bandpass = %v passes nothing below propagation.max_frequency, %g Hz; "+
			"lower the one or raise the other", corners, limit)
	}
	p.Wavelet, p.Band, err = p.Signature.ForMigration(corners)
	if err != nil {
		return spectrum, err
	}
	spectrum = signal.NewImageSpectrum(p.Wavelet, p.Signature.Whole, p.Band)
	p.Band.HalfIntegral = c.Data.PointSource
	if c.Imaging.IsReflectivity() {
		p.Band.Gain = spectrum.RestoringGain(p.Earth.Volume.Grid.Dims)
	}
	return spectrum, nil
}

// lowPassesRicker reports whether the wavelet is a zero-phase Ricker whose band reaches so far above
// propagation.max_frequency that it is low-passed.
func lowPassesRicker(c config.Config) bool {
	s, maxFrequency := c.Source, c.Propagation.MaxFrequency
	return s.Wavelet == config.Ricker && !s.MinimumPhase &&
		maxFrequency != 0 && wavelet.RickerNeedsLowPass(s.PeakFrequency, maxFrequency)
}

// planConditioning decides how the traces are prepared for migration, and shrinks each shot to the
// times and offsets that are kept.
func (p *Plan) planConditioning(c config.Config) error {
	d := c.Data
	p.LowPassedRicker = lowPassesRicker(c)
	p.AutoMute = d.Mute == nil
	p.Conditioning = signal.Conditioning{
		Mute:      d.Mute,
		Offsets:   nilIfEmpty(d.Offsets),
		Reversed:  d.Polarity == "reversed",
		ShotTime:  p.Wavelet.Delay,
		Power:     d.TimeGain,
		EndTaper:  1 / p.Wavelet.Frequency,
		EdgeTaper: d.EdgeTaper,
	}
	if d.EndTaper != nil {
		p.Conditioning.EndTaper = *d.EndTaper
	}
	if d.PointSource {
		if p.Earth.Volume.Grid.Dims == 3 {
			return errors.New("data.point_source = true adapts a real line to a 2D model, " +
				"but this model is 3D, where sources are points already; remove the key")
		}
		p.Conditioning.Spreading = p.Earth.Min
	}
	if err := p.limitTimes(d); err != nil {
		return err
	}
	return p.limitOffsets()
}

// nilIfEmpty returns nil for an empty list. The configuration takes both for "none", but package
// signal takes only nil.
func nilIfEmpty(list []float64) []float64 {
	if len(list) == 0 {
		return nil
	}
	return list
}

// limitTimes ends each shot at data.max_time, and checks that data.end_taper fits in what is left.
func (p *Plan) limitTimes(d config.Data) error {
	if d.MaxTime != nil {
		p.Conditioning.MaxTime = *d.MaxTime
	}
	maxTime := p.Conditioning.MaxTime
	latest := math.Inf(-1)
	for i := range p.Survey.Shots {
		s := &p.Survey.Shots[i]
		latest = max(latest, s.End)
		if d.MaxTime != nil {
			if first := max(s.Start, p.Wavelet.Delay); maxTime <= first {
				return fmt.Errorf("data.max_time = %g s leaves nothing of shot %d, "+
					"whose waves are recorded from %g s; raise it", maxTime, s.Number, first)
			}
			s.End = min(s.End, maxTime)
		}
		if d.EndTaper != nil && *d.EndTaper > s.End-s.Start {
			return fmt.Errorf("data.end_taper = %g s is longer than shot %d, which lasts %g s; it is in seconds",
				*d.EndTaper, s.Number, s.End-s.Start)
		}
	}
	if maxTime > latest+1e-9 {
		p.warnf("data.max_time = %g s cuts nothing, since the traces end at %g s; it is in seconds",
			maxTime, latest)
	}
	return nil
}

// limitOffsets applies data.offsets to the shots. It drops those whose receivers are all too near,
// and shrinks the others' boxes of stations to the greatest offset that is kept.
func (p *Plan) limitOffsets() error {
	offsets := p.Conditioning.Offsets
	if offsets == nil {
		return nil
	}
	greatest := offsets[1]
	before := len(p.Survey.Shots)
	farthest := 0.0
	p.Survey.Shots = slices.DeleteFunc(p.Survey.Shots, func(s survey.Shot) bool {
		offset := offsetToFarthestCorner(s)
		farthest = max(farthest, offset)
		return !p.Conditioning.Keeps(min(offset, greatest))
	})
	found, err := p.anyTraceWithinOffsets()
	if err != nil {
		return err
	}
	if !found {
		return fmt.Errorf("data.offsets = %v keeps no trace, of offsets that reach about %.0f m; "+
			"give metres, and widen it", offsets, farthest)
	}
	for i := range p.Survey.Shots {
		s := &p.Survey.Shots[i]
		for _, a := range [...]int{grid.X, grid.Y} {
			s.Low[a] = max(s.Low[a], s.Source[a]-greatest)
			s.High[a] = min(s.High[a], s.Source[a]+greatest)
		}
	}
	if dropped := before - len(p.Survey.Shots); dropped > 0 {
		p.warnf("data.offsets = %v leaves out %d of %d shots, whose receivers are all nearer",
			offsets, dropped, before)
	}
	return nil
}

// offsetToFarthestCorner returns the horizontal distance from a shot's source to the farthest corner
// of the box around its stations, in metres.
func offsetToFarthestCorner(s survey.Shot) float64 {
	reach := func(a int) float64 { return max(s.High[a], 2*s.Source[a]-s.Low[a]) - s.Source[a] }
	return math.Hypot(reach(grid.X), reach(grid.Y)+s.Aside)
}

// anyTraceWithinOffsets reads the shots' headers until it finds a trace that data.offsets keeps.
func (p *Plan) anyTraceWithinOffsets() (bool, error) {
	for i := range p.Survey.Shots {
		g, err := p.Survey.Geometry(i)
		if err != nil {
			return false, err
		}
		if len(p.WithinOffsets(g).Traces) > 0 {
			return true, nil
		}
	}
	return false, nil
}

// countTraces puts the number of traces within data.offsets in the summary. That takes their headers,
// so for a large survey it is estimated from a sample of the shots.
func (p *Plan) countTraces(ctx context.Context) error {
	const maxHeaders = 100_000
	shots := p.Survey.Shots
	total := 0
	for _, shot := range shots {
		total += shot.Traces
	}
	p.Summary.Traces = total
	if p.Conditioning.Offsets == nil {
		return nil
	}
	sampledShots := min(max(len(shots)*maxHeaders/total, 1), len(shots))
	var read, kept int
	for _, i := range ranges.Sample(len(shots), sampledShots) {
		g, err := p.Survey.Geometry(i)
		if err != nil {
			return err
		}
		read += len(g.Traces)
		kept += len(p.WithinOffsets(g).Traces)
		reportHeadersRead(ctx, len(g.Traces))
	}
	p.Summary.Traces = int(math.Round(float64(total) * float64(kept) / float64(read)))
	p.Summary.TracesEstimated = sampledShots < len(shots)
	return nil
}

// WithinOffsets returns a gather of the traces of g that data.offsets keeps. They share g's samples.
func (p *Plan) WithinOffsets(g *survey.Gather) *survey.Gather {
	if p.Conditioning.Offsets == nil {
		return g
	}
	kept := *g
	kept.Traces = slices.DeleteFunc(slices.Clone(g.Traces), func(t survey.Trace) bool {
		return !p.Conditioning.Keeps(g.Offset(&t))
	})
	return &kept
}
