package inspect

import (
	"context"
	"fmt"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/io/segy"
)

// A pick is a live trace that is drawn.
type pick struct {
	index            int
	source, receiver grid.Point
	picture.Trace
}

// gatherRows draws one field record in the file's order or, if records are not gathers, the first traces.
func (s *Summary) gatherRows(ctx context.Context, o Options, record *int) ([]picture.Row, error) {
	const fewest = 8 // traces that make a gather
	f, err := openTraces(s.File, o)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	v, heading := s.Survey, "The first traces"
	if record == nil && v != nil && s.Traces-s.Dead >= fewest*len(v.Records) {
		record = &v.Records[len(v.Records)/2]
	}
	picks, err := f.choose(ctx, record)
	if err != nil {
		return nil, err
	}
	if record != nil {
		heading = fmt.Sprint("Field record ", *record)
	}
	if len(picks) == 0 {
		return nil, fmt.Errorf("%s: %s: no live trace to draw; `rtm inspect` without -plot lists the field records", s.File, heading)
	}
	var traces []picture.Trace
	for k, p := range picks {
		if k%(len(picks)/(picture.MaxTraces+1)+1) == 0 {
			p.X, p.Samples = float64(k+1), make([]float32, min(f.Samples, 1<<16))
			if err := f.Read(p.Samples, p.index, 0, len(p.Samples)); err != nil {
				return nil, err
			}
			traces = append(traces, p.Balanced())
		}
	}
	down := map[bool]string{true: "Time (s)", false: "Sample"}[s.timed()]
	for i := 0; i < len(traces) && !s.timed(); i++ {
		traces[i].Start, traces[i].Interval = 0, 1
	}
	rows := []picture.Row{{Plots: []picture.Plot{picture.Gather(heading+"; every trace scaled to the same energy", "Live trace", down, traces)}, Height: 560}}
	if v != nil {
		rows = append(rows, v.row(picks))
	}
	return rows, nil
}

func (s *Summary) timed() bool { return s.Kind != Velocity && s.Interval > 0 }

func (f traceFile) choose(ctx context.Context, record *int) (picks []pick, err error) {
	const most = 1 << 20
	err = f.Scan(0, f.Traces, func(trace int, h *segy.Header) error {
		source, receiver, used := f.Stations(h)
		if used && len(picks) < most && (record == nil && len(picks) < picture.MaxTraces || record != nil && h.Get(segy.FieldRecord) == *record) {
			picks = append(picks, pick{trace, source, receiver, picture.Trace{Start: h.Start() / 1e3, Interval: f.IntervalOf(h) / 1e6}})
		}
		return ctx.Err()
	})
	return picks, err
}

// row draws the stations on the map, or a straight line of them in section, beside the spectrum.
func (s *Survey) row(picks []pick) picture.Row {
	var sources, receivers []grid.Point
	for _, p := range picks {
		sources, receivers = append(sources, p.source), append(receivers, p.receiver)
	}
	across, down, names := grid.X, grid.Y, [...]string{"Map x (m)", "Map y (m)", "Depth (m)"}
	extent := s.Extent()
	if extent[grid.Y].Span() == 0 {
		down = grid.Z
	}
	marks := func(name string, shape picture.Shape, colour picture.Colour, points []grid.Point) picture.Marks {
		m := picture.Marks{Name: name, Shape: shape, Colour: colour}
		for _, p := range points {
			m.Points = append(m.Points, picture.XY{X: p[across], Y: p[down]})
		}
		return m
	}
	ruler := func(a int) picture.Ruler { return picture.RulerAround(names[a], extent[a].Min, extent[a].Max) }
	plots := []picture.Plot{{Axes: picture.Axes{Heading: "Stations", Across: ruler(across), Down: ruler(down), Upward: down == grid.Y}, Marks: []picture.Marks{
		marks("Receivers", picture.Dots, picture.Navy, s.receivers), marks("This gather's receivers", picture.Discs, picture.Green, receivers),
		marks("Sources", picture.Triangles, picture.Red, s.sources), marks("This gather's source", picture.Rings, picture.Black, slices.Compact(sources)),
	}}}
	if f := s.Spectrum; f != nil {
		highest := min(2*f.High+f.Step, f.Step*float64(len(f.Amplitude)-1))
		plots = append(plots, picture.Spectrum(highest, picture.Curve{Colour: picture.Black, Step: f.Step, Amplitude: f.Amplitude}))
	}
	return picture.Row{Plots: plots, Height: 400}
}
