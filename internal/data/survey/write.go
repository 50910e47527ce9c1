package survey

import (
	"bufio"
	"errors"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// writeShot writes and flushes the traces of a shot, whose receivers are map positions.
func (s *Survey) writeShot(w *bufio.Writer, shot *Shot, traces []Trace) error {
	var stations bounds
	stations.include(shot.MapSource)
	for _, t := range traces {
		stations.include(t.Receiver)
	}
	sc, err := s.scalarsFor(stations)
	if err != nil {
		return err
	}
	for i, t := range traces {
		h, err := s.encodeHeader(shot, i, t, sc)
		if err != nil {
			return err
		}
		if err := s.Records.WriteTrace(w, h, t.Samples); err != nil {
			return err
		}
	}
	return w.Flush()
}

// scalars holds the scalars for bytes 71-72 and 69-70 of a trace header.
type scalars struct{ coordinate, elevation segy.Scalar }

// scalarsFor returns the most precise scalars with which headers hold some map positions.
func (s *Survey) scalarsFor(b bounds) (scalars, error) {
	maxCoordinate, maxDepth := b.maxMagnitudes()
	coordinate, err := segy.FinestScalar(maxCoordinate)
	if err != nil {
		return scalars{}, err
	}
	elevation, err := segy.FinestScalar(maxDepth + math.Abs(s.Depths.Datum))
	if err != nil {
		return scalars{}, err
	}
	return scalars{coordinate: coordinate, elevation: elevation}, nil
}

// encodeHeader returns the header of trace i of a shot. It is the inverse of [Survey.decodeHeader],
// with the surface at the source taken to be the datum.
func (s *Survey) encodeHeader(shot *Shot, i int, t Trace, sc scalars) (segy.Header, error) {
	d := s.Depths
	xy, z := sc.coordinate.Store, sc.elevation.Store
	source, receiver := shot.MapSource, t.Receiver
	if s.Reciprocal {
		source, receiver = receiver, source
	}
	waterDepth := 0
	if d.OnSeaFloor {
		waterDepth = z(receiver[grid.Z] - d.Datum)
	}
	fields := map[segy.Field]int{
		segy.SequenceInLine:     (shot.Preceding+i)%math.MaxInt32 + 1,
		segy.FieldRecord:        shot.Number,
		segy.Channel:            i + 1,
		segy.CDP:                shot.Number, // The ensemble is the shot.
		segy.TraceInEnsemble:    i + 1,
		segy.Identification:     1, // seismic data
		segy.Offset:             s.headerOffset(source, receiver),
		segy.ReceiverElevation:  z(d.upward(d.Datum - receiver[grid.Z])),
		segy.SourceElevation:    z(d.upward(d.Datum)),
		segy.SourceDepth:        z(source[grid.Z]),
		segy.ReceiverWaterDepth: waterDepth,
		segy.ElevationScalar:    int(sc.elevation),
		segy.CoordinateScalar:   int(sc.coordinate),
		segy.SourceX:            xy(source[grid.X]),
		segy.SourceY:            xy(source[grid.Y]),
		segy.ReceiverX:          xy(receiver[grid.X]),
		segy.ReceiverY:          xy(receiver[grid.Y]),
		segy.CoordinateUnits:    1, // lengths
	}
	var h segy.Header
	err := errors.Join(h.SetStart(t.Start*1e3), h.SetAll(fields))
	return h, err
}

// headerOffset returns the value for bytes 37-40: the horizontal distance between two map positions,
// in whole metres. On a 2D line it is negative for a receiver at a smaller local x than its source.
func (s *Survey) headerOffset(source, receiver grid.Point) int {
	distance := int(math.Round(math.Hypot(receiver[grid.X]-source[grid.X], receiver[grid.Y]-source[grid.Y])))
	frame := s.Model.Frame
	if s.Model.Dims == 2 && frame.Local(receiver)[grid.X] < frame.Local(source)[grid.X] {
		return -distance
	}
	return distance
}
