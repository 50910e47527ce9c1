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

// TraceRecords returns each trace of a Kept gather, times scale, as a [signal.Bank] takes it.
// The gather's stations must be where they stood, and not yet mirrored. They may be mirrored afterwards.
func (p *Plan) TraceRecords(model *earth.Reader, g *survey.Gather, scale float64) (func(i int) signal.Record, error) {
	g = &survey.Gather{Source: g.Source, Traces: slices.Clone(g.Traces)}
	spread := make([][2]float64, len(g.Traces))
	for i, t := range g.Traces {
		spread[i] = [2]float64(t.Receiver[:])
	}
	edges := signal.EdgeWeights(spread, p.Conditioning.EdgeTaper)
	muted, err := p.automaticMute(model, g)
	if err != nil {
		return nil, err
	}
	recorded, err := p.crossLineMoveout(model, g)
	if err != nil {
		return nil, err
	}
	return func(i int) signal.Record {
		t := &g.Traces[i]
		return signal.Record{
			Axis:    t.Axis(),
			Samples: t.Samples, Offset: g.Offset(t), Weight: scale * edges[i], Muted: muted(t), Moveout: recorded(t),
		}
	}, nil
}

// Medium returns the part of the model that carries the first arrivals of a gather.
func (p *Plan) Medium(model *earth.Reader, g *survey.Gather) (*traveltime.Medium, error) {
	stations := []grid.Point{g.Source}
	for i := range g.Traces {
		stations = append(stations, g.AtTrueOffset(&g.Traces[i]))
	}
	return traveltime.Read(model, p.Earth.Volume.Grid, stations, p.wavelength())
}

// wavelength returns the shortest dominant wavelength in the model.
func (p *Plan) wavelength() float64 { return p.Earth.Slowest / p.Wavelet.Frequency }

// automaticMute returns what gives the times to zero in a trace of a gather. They are all up to the end of the first arrival, and
// those of the direct wave, which a refraction may have overtaken. The reflections between the two are kept.
func (p *Plan) automaticMute(model *earth.Reader, g *survey.Gather) (func(*survey.Trace) []signal.Window, error) {
	if !p.AutoMute {
		return func(*survey.Trace) []signal.Window { return nil }, nil
	}
	medium, err := p.Medium(model, g)
	if err != nil {
		return nil, err
	}
	const (
		longest    = 4    // periods; the mute of a signature that rings for longer would hide the shallow reflectors
		modelError = 0.02 // of a travel time
	)
	w, period := p.Wavelet, 1/p.Wavelet.Frequency
	around := func(travel float64) signal.Window {
		return signal.Window{
			From: w.Delay + travel*(1-modelError) - min(w.Lead, longest*period),
			To:   w.Delay + travel*(1+modelError) + min(w.Tail, longest*period),
			Fade: period, // a shorter one makes an event of the tail that a wave has in 2D
		}
	}
	arrivals := medium.FirstArrivals(g.Source)
	return func(t *survey.Trace) []signal.Window {
		receiver := g.AtTrueOffset(t)
		first, direct := arrivals.At(receiver)
		windows := []signal.Window{around(first), around(direct)}
		if p.Scheme.FreeSurface || p.Mirror != nil { // the traces then hold the direct wave's ghost
			if receiver[grid.Z] = -receiver[grid.Z]; p.Mirror != nil {
				receiver[grid.Z] += 2 * p.Mirror.Surface
			}
			windows = append(windows, around(medium.Straight(g.Source, receiver)))
		}
		windows[0].From = -math.MaxFloat32
		return signal.MergeWindows(windows)
	}, nil
}

// crossLineMoveout returns what gives the [signal.Record.Moveout] of a trace of a gather. That is nil for a trace in line with its source.
func (p *Plan) crossLineMoveout(model *earth.Reader, g *survey.Gather) (func(*survey.Trace) func(float64) float64, error) {
	coarse := p.Earth.Volume.Grid
	extent, h := coarse.Extent(), p.wavelength()/4
	coarse = coarse.Respaced(grid.Point{min(2*h, extent[grid.X]), 1, min(h, extent[grid.Z])})
	midpoint := func(t *survey.Trace) int {
		return int(math.Round((g.Source[grid.X] + t.Receiver[grid.X]) / 2 / coarse.Spacing[grid.X]))
	}
	columns := map[int]*physics.Properties{}
	for i := range g.Traces {
		if t := &g.Traces[i]; t.Aside != 0 && columns[midpoint(t)] == nil {
			x := midpoint(t)
			columns[x] = &physics.Properties{Box: coarse.Box().Slab(grid.X, x, x+1)}
			if err := model.Properties(coarse, columns[x]); err != nil {
				return nil, err
			}
		}
	}
	return func(t *survey.Trace) func(float64) float64 {
		if t.Aside == 0 {
			return nil
		}
		legs := survey.Gather{Source: g.Source, Traces: []survey.Trace{*t}}
		p.Mirror.Reflect(&legs)
		moveout := traveltime.CrossLineMoveout(columns[midpoint(t)], coarse.Spacing[grid.Z], legs.Source, legs.Traces[0].Receiver, t.Aside)
		return func(time float64) float64 { return p.Wavelet.Delay + moveout(time-p.Wavelet.Delay) }
	}, nil
}
