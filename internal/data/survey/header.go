package survey

import (
	"cmp"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

// A fate is what a trace's header alone decides.
type fate uint8

const (
	usable   fate = iota
	dead          // or auxiliary, or with a position that is no number
	unpicked      // by data.select
	dry           // on the sea floor, with no water depth
	motion        // not marked as pressure, where the pressure traces are picked by their mark
	fates
)

// A row is what a header says, in map coordinates and SI units.
type row struct {
	fate
	pressure         bool // marked so
	number           int  // field record; 0 in a reciprocal survey
	source, receiver grid.Point
	start, interval  float64
}

func (r *row) key() shotKey { return keyOf(r.number, r.source) }

// open opens one of the survey's files.
func (s *Survey) open(file int) (*segy.File, error) {
	f, err := su.OpenAny(s.Files[file])
	if err != nil {
		return nil, err
	}
	if err := f.Remap(s.Remap); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// decode reads a header. Depths follow the standard, and the sea's surface has the elevation 0:
//
//	source z   = datum − surface elevation + source depth
//	receiver z = datum − group elevation, or on the sea floor datum + water depth
func (s *Survey) decode(f *segy.File, h *segy.Header) row {
	const pressureSensor = 11
	d, m := &s.Depths, cmp.Or(s.UnitLength, f.UnitLength())
	xy, z := s.coordinateScalar(h), segy.Scalar(h.Get(segy.ElevationScalar))
	r := row{
		fate: s.pick(h), pressure: h.Get(segy.Identification) == pressureSensor, number: h.Get(segy.FieldRecord),
		start: h.Start() / 1e3, interval: f.IntervalOf(h) / 1e6,
		source: grid.Point{h.Scaled(segy.SourceX, xy) * m, h.Scaled(segy.SourceY, xy) * m,
			d.Source.or(d.Datum - d.upward(h.Scaled(segy.SourceElevation, z)*m) + h.Scaled(segy.SourceDepth, z)*m)},
		receiver: grid.Point{h.Scaled(segy.ReceiverX, xy) * m, h.Scaled(segy.ReceiverY, xy) * m,
			d.Receiver.or(d.Datum - d.upward(h.Scaled(segy.ReceiverElevation, z)*m))},
	}
	if d.OnSeaFloor {
		water := h.Scaled(segy.ReceiverWaterDepth, z) * m
		if r.receiver[grid.Z] = d.Datum + water; water <= 0 {
			r.fate = cmp.Or(r.fate, dry)
		}
	}
	for a := range r.source {
		if !finite(r.source[a] - r.receiver[a]) {
			r.fate = cmp.Or(r.fate, dead)
		}
	}
	if s.Reciprocal {
		r.number, r.source, r.receiver = 0, r.receiver, r.source
	}
	return r
}

func (s *Survey) coordinateScalar(h *segy.Header) segy.Scalar {
	return cmp.Or(s.CoordinateScalar, segy.Scalar(h.Get(segy.CoordinateScalar)))
}

// pick applies data.select. Whoever selects by the identification code has said which codes are live.
func (s *Survey) pick(h *segy.Header) fate {
	selecting := len(s.Select.Values) > 0
	switch {
	case selecting && !slices.Contains(s.Select.Values, h.At(s.Select.Place)):
		return unpicked
	case h.Live() || selecting && s.Select.Place.Byte == cmp.Or(s.Remap["identification"].Byte, int(segy.Identification)):
		return usable
	}
	return dead
}

// units is what some headers say of their coordinates' units.
type units struct {
	angular   bool // some trace is flagged as being in degrees
	projected bool // some such trace cannot be
}

// noteUnits looks for proof that coordinates flagged as angles are lengths: they are
// out of range, or the distance between them is the offset, which is always a length.
func (s *Survey) noteUnits(u *units, h *segy.Header) {
	if flagged, _ := h.Angular(0, 0); !flagged || u.projected || s.UnitLength != 0 {
		return
	}
	at := func(f segy.Field) float64 { return h.Scaled(f, s.coordinateScalar(h)) }
	sx, sy, gx, gy := at(segy.SourceX), at(segy.SourceY), at(segy.ReceiverX), at(segy.ReceiverY)
	_, possible := h.Angular(max(math.Abs(sx), math.Abs(gx)), max(math.Abs(sy), math.Abs(gy)))
	offset := math.Abs(float64(h.Get(segy.Offset)))
	u.angular, u.projected = true, !possible || math.Abs(math.Hypot(gx-sx, gy-sy)-offset) < offset/100
}
