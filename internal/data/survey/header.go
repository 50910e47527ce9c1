package survey

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/filekind"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

// A status says whether a trace's header allows it to be used, or why not.
type status uint8

const (
	usable status = iota
	// dead is a dead or auxiliary trace, or one whose position is not a finite number.
	dead
	// unselected is a trace that data.select does not pick.
	unselected
	// noWaterDepth is a trace whose receiver is to lie on the sea floor, but has no water depth.
	noWaterDepth
	// notPressure is a component other than pressure, in data whose pressure traces are marked.
	notPressure
	statusCount
)

// A traceInfo is a decoded trace header, in map positions, metres and seconds.
type traceInfo struct {
	status status
	// pressure is set if bytes 29-30 mark the trace as that of a pressure sensor.
	pressure bool
	// corrected is set if the header changes the trace in a way that [Shot.Corrected] stands for.
	corrected bool
	samples   int32
	// number is the field record number, or 0 in a reciprocal survey.
	number           int
	source, receiver grid.Point
	start, interval  float64
	waterDepths      WaterDepths
}

// openFile opens s.Files[file], with the survey's remap of the headers.
func (s *Survey) openFile(file int) (*segy.File, error) {
	return s.open(s.Files[file], &s.Layouts[file])
}

// open opens a file of traces. The layout is nil if it is not known yet.
func (r *Reading) open(path string, layout *segy.Layout) (*segy.File, error) {
	f, err := su.OpenWith(path, segy.Options{Format: r.SampleFormat, Interval: r.Interval * 1e6, Layout: layout})
	if errors.As(err, new(*segy.FormatError)) {
		err = fmt.Errorf("%w. If you know how the samples are stored, say so in data.sample_format", err)
	}
	if err != nil {
		return nil, filekind.Explain(path, err)
	}
	if err := f.Remap(r.Remap); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// unitLength returns the unit of the lengths in a file's headers, in metres.
func (r *Reading) unitLength(f *segy.File) float64 { return cmp.Or(r.UnitLength, f.UnitLength()) }

func (r *Reading) coordinateScalar(h *segy.Header) segy.Scalar {
	return cmp.Or(r.CoordinateScalar, segy.Scalar(h.Get(segy.CoordinateScalar)))
}

// stationFields holds what a header says of the depth of a source or a receiver, in metres.
type stationFields struct {
	// elevation is positive upward, and depth is measured down from it.
	elevation, depth, waterDepth float64
}

func (s *Survey) depthFields(f *segy.File, h *segy.Header) (source, receiver stationFields) {
	unit := s.unitLength(f)
	scalar := segy.Scalar(h.Get(segy.ElevationScalar))
	z := func(field segy.Field) float64 { return h.Scaled(field, scalar) * unit }
	up := s.Depths.upward
	source = stationFields{up(z(segy.SourceElevation)), z(segy.SourceDepth), sourceWaterDepth(h, scalar) * unit}
	receiver = stationFields{up(z(segy.ReceiverElevation)), h.ReceiverDepth() * unit, z(segy.ReceiverWaterDepth)}
	return source, receiver
}

// decodeHeader returns the geometry and status of a trace of a file. Depths follow the standard, with
// the sea surface at the elevation 0:
//
//	source z   = datum − surface elevation (bytes 45-48) + source depth (bytes 49-52)
//	receiver z = datum − receiver elevation (bytes 41-44) + receiver depth (bytes 41-48 of extension 1)
//	receiver z = datum + water depth (bytes 65-68), for receivers on the sea floor
func (s *Survey) decodeHeader(f *segy.File, trace int, h *segy.Header) traceInfo {
	return s.decodeAndCount(f, trace, h, nil)
}

// decodeAndCount is decodeHeader, which also adds a usable trace to some statistics unless they are nil.
func (s *Survey) decodeAndCount(f *segy.File, trace int, h *segy.Header, statistics *HeaderStatistics) traceInfo {
	const pressureSensor = 11 // the trace identification code
	d := &s.Depths
	unit := s.unitLength(f)
	xyScalar := s.coordinateScalar(h)
	xy := func(field segy.Field) float64 { return h.Scaled(field, xyScalar) * unit }

	source, receiver := s.depthFields(f, h)
	sourceDepth := d.Datum - source.elevation + d.Hole.apply(source.depth)
	receiverDepth := d.Datum - receiver.elevation + receiver.depth
	info := traceInfo{
		status:   s.selectStatus(h),
		pressure: h.Kind() == pressureSensor,
		number:   h.Get(segy.FieldRecord),
		source:   grid.Point{xy(segy.SourceX), xy(segy.SourceY), d.Source.apply(sourceDepth)},
		receiver: grid.Point{xy(segy.ReceiverX), xy(segy.ReceiverY), d.Receiver.apply(receiverDepth)},
		start:    s.startOf(h),
		interval: f.IntervalOf(h) / 1e6,
		samples:  int32(f.SamplesOf(trace)),
	}
	info.waterDepths = WaterDepths{Source: float32(source.waterDepth), Receiver: float32(receiver.waterDepth)}
	if d.OnSeaFloor {
		info.receiver[grid.Z] = d.Datum + receiver.waterDepth
		if info.status == usable && receiver.waterDepth <= 0 {
			info.status = noWaterDepth
		}
	}
	for a := range info.source {
		if info.status == usable && !finite(info.source[a]-info.receiver[a]) {
			info.status = dead
		}
	}
	if statistics != nil && info.status == usable {
		statistics.add(s, f, h, &info)
		statistics.Sources.add(source, d.Datum)
		statistics.Receivers.add(receiver, d.Datum)
	}
	if s.Reciprocal {
		info.number = 0
		info.source, info.receiver = info.receiver, info.source
		info.waterDepths = WaterDepths{Source: info.waterDepths.Receiver, Receiver: info.waterDepths.Source}
	}
	return info
}

// sourceWaterDepth returns bytes 61-64, scaled. Some versions of segyio take them for a field of two
// bytes, which makes a big-endian value 65,536 times too large.
func sourceWaterDepth(h *segy.Header, scalar segy.Scalar) float64 {
	if stored := h.Get(segy.SourceWaterDepth); stored != 0 && stored%(1<<16) == 0 {
		return scalar.Apply(stored >> 16)
	}
	return h.Scaled(segy.SourceWaterDepth, scalar)
}

// selectStatus applies data.select, and then tells live traces from dead ones.
func (r *Reading) selectStatus(h *segy.Header) status {
	selecting := len(r.Select.Values) > 0
	byCode := selecting && r.selectsByIdentification()
	switch {
	case byCode && slices.Contains(r.Select.Values, h.Kind()):
		return usable
	case selecting && !slices.Contains(r.Select.Values, h.At(r.Select.Place)):
		return unselected
	case h.Live() || byCode:
		return usable
	}
	return dead
}

// selectsByIdentification reports whether data.select reads the trace identification code. A user
// who selects by that code has thereby said which codes are live.
func (r *Reading) selectsByIdentification() bool {
	return r.Select.Place.Byte == cmp.Or(r.Remap["identification"].Byte, int(segy.Identification))
}

// An angleEvidence is what some headers show about coordinates that bytes 89-90 flag as angles.
type angleEvidence struct {
	// flagged is set if some trace has that flag.
	flagged bool
	// disproved is set if the coordinates of such a trace are lengths all the same.
	disproved bool
}

// add looks in one header for proof that flagged coordinates are lengths. Either they are out of the
// range of angles, or the distance between them is the offset, which is always a length.
func (e *angleEvidence) add(r *Reading, h *segy.Header) {
	if e.disproved || r.UnitLength != 0 {
		return
	}
	if flagged, _ := h.Angular(0, 0); !flagged {
		return
	}
	scalar := r.coordinateScalar(h)
	sx, sy := h.Scaled(segy.SourceX, scalar), h.Scaled(segy.SourceY, scalar)
	gx, gy := h.Scaled(segy.ReceiverX, scalar), h.Scaled(segy.ReceiverY, scalar)
	_, inRange := h.Angular(max(math.Abs(sx), math.Abs(gx)), max(math.Abs(sy), math.Abs(gy)))
	offset := math.Abs(float64(h.Get(segy.Offset)))
	matchesOffset := math.Abs(math.Hypot(gx-sx, gy-sy)-offset) < offset/100
	e.flagged = true
	e.disproved = !inRange || matchesOffset
}

func (e *angleEvidence) merge(other angleEvidence) {
	e.flagged = e.flagged || other.flagged
	e.disproved = e.disproved || other.disproved
}
