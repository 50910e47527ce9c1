package survey

import (
	"bufio"
	"errors"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

type scalars struct{ coordinate, elevation segy.Scalar }

func (s *Survey) scalarsFor(b bounds) (sc scalars, err error) {
	coordinate, depth := b.reach()
	if sc.coordinate, err = segy.FinestScalar(coordinate); err != nil {
		return sc, err
	}
	sc.elevation, err = segy.FinestScalar(depth + math.Abs(s.Depths.Datum))
	return sc, err
}

// writeShot writes headers that [Survey.decode] inverts. The surface at the source is the datum.
func (s *Survey) writeShot(w *bufio.Writer, e segy.Encoder, shot *Shot, traces []Trace) error {
	var b bounds
	b.include(shot.MapSource)
	for _, t := range traces {
		b.include(t.Receiver)
	}
	sc, err := s.scalarsFor(b)
	if err != nil {
		return err
	}
	d, xy, z := s.Depths, sc.coordinate.Store, sc.elevation.Store
	for i, t := range traces {
		source, p, water := shot.MapSource, t.Receiver, 0
		if s.Reciprocal {
			source, p = p, source
		}
		if d.OnSeaFloor {
			water = z(p[grid.Z] - d.Datum)
		}
		var h segy.Header
		err := errors.Join(h.SetStart(t.Start*1e3), h.SetAll(map[segy.Field]int{
			segy.SequenceInLine: (shot.Preceding+i)%math.MaxInt32 + 1, segy.FieldRecord: shot.Number, segy.Channel: i + 1,
			segy.Identification: 1, segy.CoordinateUnits: 1, segy.Offset: s.offset(source, p),
			segy.CoordinateScalar: int(sc.coordinate), segy.ElevationScalar: int(sc.elevation),
			segy.SourceX: xy(source[grid.X]), segy.SourceY: xy(source[grid.Y]), segy.ReceiverX: xy(p[grid.X]), segy.ReceiverY: xy(p[grid.Y]),
			segy.SourceElevation: z(d.upward(d.Datum)), segy.SourceDepth: z(source[grid.Z]),
			segy.ReceiverElevation: z(d.upward(d.Datum - p[grid.Z])), segy.ReceiverWaterDepth: water,
		}))
		if err != nil {
			return err
		}
		if err := e.WriteTrace(w, h, t.Samples); err != nil {
			return err
		}
	}
	return w.Flush()
}

// offset returns the horizontal distance in whole metres between two map positions.
// On a 2D line it is negative behind the source.
func (s *Survey) offset(source, receiver grid.Point) int {
	distance := int(math.Round(math.Hypot(receiver[grid.X]-source[grid.X], receiver[grid.Y]-source[grid.Y])))
	if f := s.Model.Frame; s.Model.Dims == 2 && f.Local(receiver)[grid.X] < f.Local(source)[grid.X] {
		return -distance
	}
	return distance
}
