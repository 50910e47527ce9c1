package preview

import (
	"cmp"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/plot/picture"
)

// offset is signed on a 2D line.
func (s scene) offset(t survey.Trace) float64 {
	if s.Scheme.Grid.Dims == 2 {
		return s.gather.AtTrueOffset(&t)[grid.X] - s.gather.Source[grid.X]
	}
	return s.gather.Offset(&t)
}

// shown returns the indices of as many traces as a plot can show, by offset.
func (s scene) shown(traces []survey.Trace) (indices []int) {
	order := make([]int, len(traces))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(s.offset(traces[i]), s.offset(traces[j])) })
	for some := range slices.Chunk(order, 2*len(order)/picture.MaxTraces+1) {
		indices = append(indices, some[0])
	}
	return indices
}

// records draws the shot before and after conditioning, and then its nearest trace and its spectrum against the wavelet's.
func (s scene) records() ([]picture.Row, error) {
	var traces []survey.Trace
	var recorded []picture.Trace
	for _, i := range s.shown(s.gather.Traces) {
		t := s.gather.Traces[i]
		traces = append(traces, t)
		recorded = append(recorded, picture.Trace{X: s.offset(t), Start: t.Start, Interval: t.Interval, Samples: t.Samples}.Balanced())
	}
	times, err := s.arrivals(traces)
	if err != nil {
		return nil, err
	}
	direct := picture.Marks{Name: "Predicted peak of the direct wave", Shape: picture.Dashes, Colour: picture.Red}
	mute, err := s.mute(traces)
	if err != nil {
		return nil, err
	}
	if s.Scheme.Grid.Dims == 3 {
		direct.Shape = picture.Dots // its time depends on the azimuth too
	}
	for i, t := range recorded {
		direct.Points = append(direct.Points, picture.XY{X: t.X, Y: times[i]})
	}
	migrated, err := s.conditioned()
	if err != nil {
		return nil, err
	}
	before := picture.Gather("As recorded; every trace scaled to the same energy", "Offset (m)", "Time (s)", recorded)
	after := picture.Gather("As it will be migrated", "Offset (m)", "Time (s)", migrated)
	before.Down = before.Down.Including(slices.Min(times)) // even if the prediction misses the record
	after.Across, after.Down = before.Across, before.Down
	before.Marks, after.Marks = []picture.Marks{mute, direct}, []picture.Marks{direct}
	near := floats.MinIdx(times)
	return []picture.Row{
		{Plots: []picture.Plot{before, after}, Height: 560},
		{Plots: []picture.Plot{s.closeUp(recorded[near], times[near]), s.spectra(recorded, migrated)}, Height: 240},
	}, nil
}

// mute draws the time at which each trace opens.
func (s scene) mute(traces []survey.Trace) (picture.Marks, error) {
	marks := picture.Marks{Name: "Mute", Shape: picture.Line, Colour: picture.Green}
	if s.AutoMute && s.Scheme.Grid.Dims == 3 {
		marks.Shape = picture.Dots // its time depends on the azimuth too
	}
	record, err := s.TraceRecords(s.model, &survey.Gather{Source: s.gather.Source, Traces: traces}, 1)
	if err != nil {
		return marks, err
	}
	for i, t := range traces {
		switch r := record(i); {
		case s.AutoMute:
			marks.Points = append(marks.Points, picture.XY{X: s.offset(t), Y: r.Muted[0].To})
		case len(s.Conditioning.Mute) > 0:
			marks.Points = append(marks.Points, picture.XY{X: s.offset(t), Y: s.Conditioning.Mute.At(r.Offset)})
		}
	}
	return marks, nil
}

// conditioned returns the traces as the engine injects them, but for the time derivative and the warp against dispersion.
func (s scene) conditioned() (traces []picture.Trace, err error) {
	shot, kept, band := s.Survey.Shots[s.shot], s.WithinOffsets(s.gather), s.Band
	band.NegativeDerivative = false
	axis := s.axis(shot.Start, shot.End)
	record, err := s.TraceRecords(s.model, kept, 1)
	if err != nil {
		return nil, err
	}
	indices := s.shown(kept.Traces)
	samples := make([][]float32, len(indices))
	for k, i := range indices {
		samples[k] = make([]float32, axis.Count)
		traces = append(traces, picture.Trace{X: s.offset(kept.Traces[i]), Start: axis.Start, Interval: axis.Interval, Samples: samples[k]})
	}
	signal.NewConditioner(s.Conditioning, band, signal.Dispersion{}, axis, runtime.GOMAXPROCS(0)).Apply(samples, func(k int) signal.Record { return record(indices[k]) })
	return traces, nil
}

// axis samples a time finely enough to draw the band.
func (s scene) axis(from, to float64) signal.Axis {
	step := 1 / (8 * s.Band.Limit)
	return signal.Axis{Start: from, Interval: step, Count: int((to-from)/step) + 1}
}
