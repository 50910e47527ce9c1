package preview

import (
	"cmp"
	"math"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/picture"
	"rtm.example/rtm/internal/plan"
	"rtm.example/rtm/internal/signal"
	"rtm.example/rtm/internal/survey"
)

// offset is signed on a 2D line.
func (s scene) offset(t survey.Trace) float64 {
	if s.Scheme.Grid.Dims == 2 {
		return t.Receiver[grid.X] - s.gather.Source[grid.X]
	}
	return plan.Offset(s.gather.Source, t.Receiver)
}

// shown returns the indices of as many traces as a plot can show, by offset.
func (s scene) shown(traces []survey.Trace) (indices []int) {
	order := make([]int, len(traces))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(s.offset(traces[i]), s.offset(traces[j])) })
	for some := range slices.Chunk(order, 2*len(order)/picture.MostTraces+1) {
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
	mute := picture.Marks{Name: "Mute", Shape: picture.Line, Colour: picture.Green}
	if s.Scheme.Grid.Dims == 3 {
		direct.Shape = picture.Dots // its time depends on the azimuth too
	}
	for i, t := range recorded {
		if direct.Points = append(direct.Points, picture.XY{X: t.X, Y: times[i]}); len(s.Mute) > 0 {
			mute.Points = append(mute.Points, picture.XY{X: t.X, Y: s.Mute.At(math.Abs(t.X))})
		}
	}
	migrated := s.conditioned()
	before := picture.Gather("As recorded; every trace scaled to the same energy", "Offset (m)", "Time (s)", recorded)
	after := picture.Gather("As it will be migrated", "Offset (m)", "Time (s)", migrated)
	before.Down = before.Down.Holding(slices.Min(times)) // even if the prediction misses the record
	after.Across, after.Down = before.Across, before.Down
	before.Marks, after.Marks = []picture.Marks{mute, direct}, []picture.Marks{direct}
	near := floats.MinIdx(times)
	return []picture.Row{
		{Plots: []picture.Plot{before, after}, Height: 560},
		{Plots: []picture.Plot{s.closeUp(recorded[near], times[near]), s.spectra(recorded, migrated)}, Height: 240},
	}, nil
}

// conditioned returns the traces as the engine injects them, but for the time derivative and the warp against dispersion.
func (s scene) conditioned() (traces []picture.Trace) {
	shot, kept, band := s.Survey.Shots[s.shot], s.Kept(s.gather), s.Band
	band.Backward = false
	axis := s.axis(shot.Start, shot.End)
	indices, record := s.shown(kept.Traces), s.Records(kept, 1)
	samples := make([][]float32, len(indices))
	for k, i := range indices {
		samples[k] = make([]float32, axis.Count)
		traces = append(traces, picture.Trace{X: s.offset(kept.Traces[i]), Start: axis.Start, Interval: axis.Interval, Samples: samples[k]})
	}
	signal.NewBank(s.Conditioning, band, signal.Dispersion{}, axis, runtime.GOMAXPROCS(0)).Apply(samples, func(k int) signal.Record { return record(indices[k]) })
	return traces
}

// axis samples a time finely enough to draw the band.
func (s scene) axis(from, to float64) signal.Axis {
	step := 1 / (8 * s.Band.Limit)
	return signal.Axis{Start: from, Interval: step, Count: int((to-from)/step) + 1}
}
