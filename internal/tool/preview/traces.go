package preview

import (
	"cmp"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/plot/picture"
)

// chooseTraces returns the indices of as many traces as a plot can show, in the order of its axis.
func (s shotPreview) chooseTraces(traces []survey.Trace) (indices []int) {
	order := make([]int, len(traces))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(s.axis.of(traces[i]), s.axis.of(traces[j])) })
	stride := 2*len(order)/picture.MaxTraces + 1
	for k := 0; k < len(order); k += stride {
		indices = append(indices, order[k])
	}
	return indices
}

// traceRows draws the shot before and after conditioning. Below that it compares the wavelet with
// the nearest trace, and with the shot's spectrum.
func (s shotPreview) traceRows() ([]picture.Row, error) {
	var traces []survey.Trace
	var recorded []picture.Trace
	for _, i := range s.chooseTraces(s.gather.Traces) {
		t := s.gather.Traces[i]
		traces = append(traces, t)
		drawn := picture.Trace{X: s.axis.of(t), Start: t.Start, Interval: t.Interval, Samples: t.Samples}
		recorded = append(recorded, drawn.Balanced())
	}
	arrivals, err := s.directArrivals(traces)
	if err != nil {
		return nil, err
	}
	mute, err := s.muteMarks(traces)
	if err != nil {
		return nil, err
	}
	conditioned, err := s.conditionedTraces()
	if err != nil {
		return nil, err
	}
	direct := s.arrivalMarks(traces, arrivals)

	before := picture.Gather("As recorded; every trace scaled to the same energy", s.axis.label, "Time (s)", recorded)
	before.Down = before.Down.Including(slices.Min(arrivals)) // Show a prediction that misses the record.
	before.Marks = []picture.Marks{mute, direct}
	after := picture.Gather("As it will be migrated", s.axis.label, "Time (s)", conditioned)
	after.Across, after.Down = before.Across, before.Down
	after.Marks = []picture.Marks{direct}

	nearest := floats.MinIdx(arrivals)
	closeUp := s.directWavePlot(recorded[nearest], arrivals[nearest])
	return []picture.Row{
		{Plots: []picture.Plot{before, after}, Height: 560},
		{Plots: []picture.Plot{closeUp, s.spectrumPlot(recorded, conditioned)}, Height: 240},
	}, nil
}

// directArrivals returns the time at which the peak of the direct wave reaches each trace. That is
// the wavelet's delay, plus the travel time along the straight ray from the source.
func (s shotPreview) directArrivals(traces []survey.Trace) (times []float64, err error) {
	medium, err := s.Medium(s.model, s.gather)
	if err != nil {
		return nil, err
	}
	for _, t := range traces {
		travelTime := medium.Straight(s.gather.Source, s.gather.AtTrueOffset(&t))
		times = append(times, s.Wavelet.Delay+travelTime)
	}
	return times, nil
}

// arrivalMarks draws the predicted times of the direct wave.
func (s shotPreview) arrivalMarks(traces []survey.Trace, times []float64) picture.Marks {
	marks := picture.Marks{Name: "Predicted peak of the direct wave", Shape: picture.Dashes, Colour: picture.Red}
	if s.Scheme.Grid.Dims == 3 {
		marks.Shape = picture.Dots // The time depends on the azimuth too, so the points form no curve.
	}
	for i, t := range traces {
		marks.Points = append(marks.Points, picture.XY{X: s.axis.of(t), Y: times[i]})
	}
	return marks
}

// muteMarks draws the time at which the top mute ends on each trace.
func (s shotPreview) muteMarks(traces []survey.Trace) (picture.Marks, error) {
	marks := picture.Marks{Name: "Mute", Shape: picture.Line, Colour: picture.Green}
	if s.AutoMute && s.Scheme.Grid.Dims == 3 {
		marks.Shape = picture.Dots // The time depends on the azimuth too, so the points form no curve.
	}
	record, err := s.TraceRecords(s.model, &survey.Gather{Source: s.gather.Source, Traces: traces}, 1)
	if err != nil {
		return marks, err
	}
	for i, t := range traces {
		r := record(i)
		switch {
		case s.AutoMute:
			marks.Points = append(marks.Points, picture.XY{X: s.axis.of(t), Y: r.Muted[0].To})
		case len(s.Conditioning.Mute) > 0:
			marks.Points = append(marks.Points, picture.XY{X: s.axis.of(t), Y: s.Conditioning.Mute.At(r.Offset)})
		}
	}
	return marks, nil
}

// conditionedTraces returns the traces as a migration injects them, except that it leaves out the
// time derivative and the correction for time dispersion.
func (s shotPreview) conditionedTraces() (traces []picture.Trace, err error) {
	kept := s.WithinOffsets(s.gather)
	record, err := s.TraceRecords(s.model, kept, 1)
	if err != nil {
		return nil, err
	}
	shot := s.Survey.Shots[s.shot]
	axis := s.timeAxis(shot.Start, shot.End)
	indices := s.chooseTraces(kept.Traces)
	samples := make([][]float32, len(indices))
	for k, i := range indices {
		samples[k] = make([]float32, axis.Count)
		traces = append(traces, picture.Trace{
			X: s.axis.of(kept.Traces[i]), Start: axis.Start, Interval: axis.Interval, Samples: samples[k],
		})
	}
	conditioner := signal.NewConditioner(s.Conditioning, s.Band, signal.Dispersion{}, axis, runtime.GOMAXPROCS(0))
	conditioner.Apply(samples, func(k int) signal.Record { return record(indices[k]) })
	return traces, nil
}

// timeAxis samples a span of time, in seconds, with eight samples to the signature's shortest period.
func (s shotPreview) timeAxis(from, to float64) signal.Axis {
	interval := 1 / (8 * s.Signature.MaxFrequency)
	return signal.Axis{Start: from, Interval: interval, Count: int((to-from)/interval) + 1}
}
