package inspect

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

// A traceFile is an open SEG-Y or SU file.
type traceFile struct{ *segy.File }

func openTraces(path string, _ Options) (traceFile, error) {
	f, err := su.OpenAny(path)
	return traceFile{f}, err
}

// stations returns a trace's source and receiver: map x, map y and depth, in metres.
func (f traceFile) stations(h *segy.Header) (source, receiver grid.Point) {
	m := f.UnitLength()
	return grid.Point{m * h.Coordinate(segy.SourceX), m * h.Coordinate(segy.SourceY), m * (h.Elevation(segy.SourceDepth) - h.Elevation(segy.SourceElevation))},
		grid.Point{m * h.Coordinate(segy.ReceiverX), m * h.Coordinate(segy.ReceiverY), -m * h.Elevation(segy.ReceiverElevation)}
}
