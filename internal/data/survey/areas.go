package survey

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/spread"
)

// MeasureShots sets the Area of each shot, for a dominant wavelength in metres. The areas are those
// among all shots in the files, so the stacks of parts of a survey add up to that of the whole. Call it
// before dropping shots from Shots by any other means than [Survey.Thin].
func (s *Survey) MeasureShots(wavelength float64) {
	sources := make([]grid.Point, len(s.Shots), len(s.Shots)+len(s.Omitted))
	for i := range s.Shots {
		sources[i] = s.Shots[i].Source
	}
	patches := spread.Patches(append(sources, s.Omitted...), s.Model.Dims, wavelength)
	for i := range s.Shots {
		s.Shots[i].Area = patches[i].Area
	}
}

// Dead reports whether all of a trace's samples are zero, as those of a killed trace are. A trace
// whose samples were not read is not dead.
func (t *Trace) Dead() bool {
	return t.Samples != nil && !slices.ContainsFunc(t.Samples, isNotZero)
}
