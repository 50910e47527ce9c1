package inspect

import (
	"context"
	"fmt"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/io/segy"
)

// A gatherTrace is a live trace that was chosen for drawing. Its samples are read later.
type gatherTrace struct {
	// index is the trace's position in the file, from 0.
	index            int
	source, receiver grid.Point
	picture.Trace
}

// gatherRows draws the traces of one field record in the file's order, and below them the stations
// and the spectrum. If record is nil it takes the middle record or, where the records are too small
// to be gathers, the first traces of the file.
func (s *Summary) gatherRows(ctx context.Context, o Options, record *int) ([]picture.Row, error) {
	const minFold = 8
	f, err := openTraces(s.File, o)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if v := s.Survey; record == nil && v != nil && s.Traces-s.Dead >= minFold*len(v.Records) {
		record = &v.Records[len(v.Records)/2]
	}
	heading := "The first traces"
	if record != nil {
		heading = fmt.Sprint("Field record ", *record)
	}
	chosen, err := f.chooseTraces(ctx, record)
	if err != nil {
		return nil, err
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("%s: %s: no live trace to draw; `rtm inspect` without -plot lists the field records",
			s.File, heading)
	}
	traces, err := f.readForDrawing(chosen)
	if err != nil {
		return nil, err
	}
	verticalLabel := "Time (s)"
	if s.Kind == Velocity || !(s.Interval > 0) {
		verticalLabel = "Sample"
		for i := range traces {
			traces[i].Start = 0
			traces[i].Interval = 1
		}
	}
	plot := picture.Gather(heading+"; every trace scaled to the same energy", "Live trace", verticalLabel, traces)
	rows := []picture.Row{{Plots: []picture.Plot{plot}, Height: 560}}
	if s.Survey != nil {
		rows = append(rows, s.Survey.row(chosen))
	}
	return rows, nil
}

// chooseTraces returns the live traces of a field record, or the first ones if record is nil.
func (f traceFile) chooseTraces(ctx context.Context, record *int) (chosen []gatherTrace, err error) {
	limit := 1 << 20
	if record == nil {
		limit = picture.MaxTraces
	}
	err = f.Scan(0, f.Traces, func(trace int, h *segy.Header) error {
		source, receiver, live := f.Stations(trace, h)
		if live && len(chosen) < limit && (record == nil || h.Get(segy.FieldRecord) == *record) {
			timing := picture.Trace{Start: f.Start(h), Interval: f.IntervalOf(h) / 1e6}
			chosen = append(chosen, gatherTrace{trace, source, receiver, timing})
		}
		return ctx.Err()
	})
	return chosen, err
}

// readForDrawing reads as many of the traces as a picture can show, evenly spaced, and scales each
// to the same energy.
func (f traceFile) readForDrawing(chosen []gatherTrace) (traces []picture.Trace, err error) {
	const maxSamples = 1 << 16
	stride := len(chosen)/(picture.MaxTraces+1) + 1
	for i := 0; i < len(chosen); i += stride {
		t := chosen[i]
		t.X = float64(i + 1)
		t.Samples = make([]float32, min(f.Samples, maxSamples))
		if err := f.Read(t.Samples, t.index, 0, len(t.Samples)); err != nil {
			return nil, err
		}
		traces = append(traces, t.Balanced())
	}
	return traces, nil
}

// row draws the stations beside the spectrum.
func (s *Survey) row(gather []gatherTrace) picture.Row {
	plots := []picture.Plot{s.stationPlot(gather)}
	if f := s.Spectrum; f != nil {
		nyquist := f.Step * float64(len(f.Amplitude)-1)
		curve := picture.Curve{Colour: picture.Black, Step: f.Step, Amplitude: f.Amplitude}
		plots = append(plots, picture.Spectrum(min(2*f.High+f.Step, nyquist), curve))
	}
	return picture.Row{Plots: plots, Height: 400}
}

// stationPlot draws all the sources and receivers, and highlights those of one gather. The plot is
// a map or, if every station has the same y, a vertical section.
func (s *Survey) stationPlot(gather []gatherTrace) picture.Plot {
	var sources, receivers []grid.Point
	for _, t := range gather {
		sources = append(sources, t.source)
		receivers = append(receivers, t.receiver)
	}
	extent := s.Extent()
	vertical := grid.Y
	if extent[grid.Y].Span() == 0 {
		vertical = grid.Z
	}
	ruler := func(axis int) picture.Ruler {
		labels := [...]string{"Map x (m)", "Map y (m)", "Depth (m)"}
		return picture.RulerAround(labels[axis], extent[axis].Min, extent[axis].Max)
	}
	marks := func(name string, shape picture.Shape, colour picture.Colour, points []grid.Point) picture.Marks {
		m := picture.Marks{Name: name, Shape: shape, Colour: colour}
		for _, p := range points {
			m.Points = append(m.Points, picture.XY{X: p[grid.X], Y: p[vertical]})
		}
		return m
	}
	return picture.Plot{
		Axes: picture.Axes{
			Heading: "Stations", Across: ruler(grid.X), Down: ruler(vertical), Upward: vertical == grid.Y,
		},
		Marks: []picture.Marks{
			marks("Receivers", picture.Dots, picture.Navy, s.receivers),
			marks("This gather's receivers", picture.Discs, picture.Green, receivers),
			marks("Sources", picture.Triangles, picture.Red, s.sources),
			marks("This gather's source", picture.Rings, picture.Black, slices.Compact(sources)),
		},
	}
}
