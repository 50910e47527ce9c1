package plan

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/traveltime"
)

// TraceRecords returns a function that gives trace i of a gather as a [signal.Conditioner] takes it: with
// its automatic mute, its cross-line moveout, and a weight that is scale times the taper at the edges
// of the spread.
//
// The gather must come from [Plan.WithinOffsets], and must not have been mirrored yet. Its geometry is
// copied, so the caller may mirror it afterwards.
func (p *Plan) TraceRecords(model *earth.Reader, g *survey.Gather, scale float64) (func(i int) signal.Record, error) {
	g = &survey.Gather{Source: g.Source, Traces: slices.Clone(g.Traces)}
	edgeWeights := p.edgeWeights(g)
	muteOf, err := p.automaticMute(model, g)
	if err != nil {
		return nil, err
	}
	moveoutOf, err := p.crossLineMoveout(model, g)
	if err != nil {
		return nil, err
	}
	gainOf, err := p.spreadingGain(model, g)
	if err != nil {
		return nil, err
	}
	return func(i int) signal.Record {
		t := &g.Traces[i]
		return signal.Record{
			Axis:    t.Axis(),
			Samples: t.Samples,
			Offset:  g.Offset(t),
			Weight:  scale * edgeWeights[i],
			Gain:    gainOf(t),
			Muted:   muteOf(t),
			Moveout: moveoutOf(t),
		}
	}, nil
}

// Medium reads the part of the model through which the first arrivals of a gather travel.
func (p *Plan) Medium(model *earth.Reader, g *survey.Gather) (*traveltime.Medium, error) {
	stations := []grid.Point{g.Source}
	for i := range g.Traces {
		stations = append(stations, g.AtTrueOffset(&g.Traces[i]))
	}
	return traveltime.Read(model, p.Earth.Volume.Grid, stations, p.dominantWavelength())
}

// dominantWavelength returns the wavelength of the wavelet's peak frequency at the model's slowest
// velocity, in metres.
func (p *Plan) dominantWavelength() float64 { return p.Earth.Slowest / p.Wavelet.Frequency }

// A muteFunc returns the windows of time in which a trace is set to zero.
type muteFunc func(*survey.Trace) []signal.Window

// automaticMute returns the mute of data.mute = "auto" for the traces of a gather. It removes all up
// to the end of the first arrival. It also removes the direct wave, which comes later where a
// refraction has overtaken it. The reflections between the two are kept.
func (p *Plan) automaticMute(model *earth.Reader, g *survey.Gather) (muteFunc, error) {
	if !p.AutoMute {
		return func(*survey.Trace) []signal.Window { return nil }, nil
	}
	medium, err := p.Medium(model, g)
	if err != nil {
		return nil, err
	}
	arrivals := medium.FirstArrivals(g.Source)
	return func(t *survey.Trace) []signal.Window {
		receiver := g.AtTrueOffset(t)
		first, direct := arrivals.At(receiver)
		windows := []signal.Window{p.muteAround(first), p.muteAround(direct)}
		windows[0].From = -math.MaxFloat32
		if ghost, ok := p.ghostReceiver(receiver); ok {
			windows = append(windows, p.muteAround(medium.Straight(g.Source, ghost)))
		}
		return signal.MergeWindows(windows)
	}, nil
}

// muteAround returns the window that covers the wavelet when it arrives after that travel time.
func (p *Plan) muteAround(travelTime float64) signal.Window {
	const (
		// A wavelet may ring for more periods than this, but a longer mute would hide shallow reflectors.
		maxPeriods = 4
		// A computed travel time may be wrong by this share.
		modelError = 0.02
	)
	w := &p.Wavelet
	period := 1 / w.Frequency
	return signal.Window{
		From: w.Delay + travelTime*(1-modelError) - min(w.Lead, maxPeriods*period),
		To:   w.Delay + travelTime*(1+modelError) + min(w.Tail, maxPeriods*period),
		// In 2D a wave has a long tail, and a shorter fade would turn its cut end into an event.
		Fade: period,
	}
}

// ghostReceiver returns the mirror image of a receiver in the sea surface, to which the direct wave's
// ghost travels in a straight line. It reports false if the run expects no ghosts in the traces.
func (p *Plan) ghostReceiver(receiver grid.Point) (ghost grid.Point, ok bool) {
	ghost = receiver
	switch {
	case p.Mirror != nil:
		ghost[grid.Z] = p.Mirror.reflectZ(receiver[grid.Z])
	case p.Scheme.FreeSurface:
		ghost[grid.Z] = -receiver[grid.Z]
	default:
		return grid.Point{}, false
	}
	return ghost, true
}

// A moveoutFunc returns the [signal.Record.Moveout] of a trace.
type moveoutFunc func(*survey.Trace) func(time float64) float64

// crossLineMoveout returns the correction for the traces of a gather whose receivers lie beside a 2D
// line; see [traveltime.CrossLineMoveout]. A trace that is in line with its source gets none.
func (p *Plan) crossLineMoveout(model *earth.Reader, g *survey.Gather) (moveoutFunc, error) {
	// The correction needs the model only at each trace's midpoint, and a coarse grid will do.
	extent := p.Earth.Volume.Grid.Extent()
	h := p.dominantWavelength() / 4
	coarse := p.Earth.Volume.Grid.Respaced(grid.Point{min(2*h, extent[grid.X]), 1, min(h, extent[grid.Z])})
	midpoint := func(t *survey.Trace) int {
		return int(math.Round((g.Source[grid.X] + t.Receiver[grid.X]) / 2 / coarse.Spacing[grid.X]))
	}
	columns := map[int]*physics.Properties{}
	for i := range g.Traces {
		t := &g.Traces[i]
		x := midpoint(t)
		if t.Aside == 0 || columns[x] != nil {
			continue
		}
		columns[x] = &physics.Properties{Box: coarse.Box().Slab(grid.X, x, x+1)}
		if err := model.Properties(coarse, columns[x]); err != nil {
			return nil, err
		}
	}
	return func(t *survey.Trace) func(float64) float64 {
		if t.Aside == 0 {
			return nil
		}
		pair := survey.Gather{Source: g.Source, Traces: []survey.Trace{*t}}
		p.Mirror.Reflect(&pair)
		moveout := traveltime.CrossLineMoveout(
			columns[midpoint(t)], coarse.Spacing[grid.Z], pair.Source, pair.Traces[0].Receiver, t.Aside)
		// Travel times count from the wavelet's peak.
		return func(time float64) float64 { return p.Wavelet.Delay + moveout(time-p.Wavelet.Delay) }
	}, nil
}
