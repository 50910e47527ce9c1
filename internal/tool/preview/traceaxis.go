package preview

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
)

// A traceAxis places the traces of a gather across a plot.
type traceAxis struct {
	label string
	// format describes a place on the axis, as in "offset %.0f m".
	format string
	of     func(survey.Trace) float64
}

// chooseAxis returns the offset, unless most receivers are in wells and so share their offsets. One well
// is drawn by depth. Several are drawn side by side, each from the top down, before any other receivers.
func (s shotPreview) chooseAxis() traceAxis {
	traces := s.gather.Traces
	wells := s.Wells(s.gather)
	order := slices.Concat(wells...)
	switch {
	case 2*len(order) <= len(traces):
		return traceAxis{"Offset (m)", "offset %.0f m", s.offset}
	case len(wells) == 1 && len(order) == len(traces):
		return traceAxis{"Receiver depth (m)", "depth %.0f m", s.depth}
	}
	for i := range traces {
		order = append(order, i)
	}
	numbers := map[grid.Point]int{}
	for _, i := range order {
		if p := traces[i].Receiver; numbers[p] == 0 {
			numbers[p] = len(numbers) + 1
		}
	}
	return traceAxis{"Receiver, well by well from the top down", "receiver %.0f",
		func(t survey.Trace) float64 { return float64(numbers[t.Receiver]) }}
}

// offset returns a trace's offset in metres. On a 2D line it is negative to the left of the source.
func (s shotPreview) offset(t survey.Trace) float64 {
	if s.Scheme.Grid.Dims == 2 {
		return s.gather.AtTrueOffset(&t)[grid.X] - s.gather.Source[grid.X]
	}
	return s.gather.Offset(&t)
}

func (s shotPreview) depth(t survey.Trace) float64 {
	return s.Survey.Model.Frame.Map(t.Receiver)[grid.Z]
}
