package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// correlate applies the zero-lag cross-correlation imaging condition: image += source·receiver.
func correlate(f *fields, i grid.Index) {
	f[kernel.CorrelateImage].add(i, f[kernel.CorrelateSource].at(i)*f[kernel.CorrelateReceiver].at(i))
}

// secondDifferenceInTime turns the time level before now into the second difference in time.
func secondDifferenceInTime(f *fields, i grid.Index) {
	f[kernel.DifferenceResult].add(i, f[kernel.DifferenceNext].at(i)-2*f[kernel.DifferenceNow].at(i))
}

// correlateGradient adds source·D1 receiver to the gradient along each axis, if cell i lies in one
// of the rows that the table of lines selects.
func correlateGradient(s *kernel.Stencil, f *fields, i grid.Index) {
	lines := &f[kernel.GradientLines]
	at := grid.Index{lines.integer(i[grid.X]), lines.integer(lines.SX + i[grid.Y]), i[grid.Z]}
	if at[grid.X] < 0 || at[grid.Y] < 0 {
		return
	}
	source, receiver := &f[kernel.GradientSource], &f[kernel.GradientReceiver]
	for _, axis := range grid.Axes(s.Dims) {
		f[kernel.GradientX+axis].add(at, source.at(i)*firstDifference(s, receiver, axis, i))
	}
}
