package survey

import (
	"cmp"
	"math"

	"rtm.example/rtm/io/segy"
)

// HeaderStatistics sums up the header fields of the usable traces that can move, scale or flip a
// trace, so that package crosscheck can compare them with each other and with the keys. Its sources
// and receivers are the real ones, in a reciprocal survey too. Lengths are metres, and times seconds.
//
// The index file stores it, so the names of its fields are part of that format.
type HeaderStatistics struct {
	// Traces counts the usable traces.
	Traces int
	// Distance is the range of the distances from source to receiver.
	Distance Range[float64]
	// Interval and Duration are the ranges of the sample interval, and of the time that a trace spans.
	Interval, Duration Range[float64]
	// OddScalar is a coordinate or elevation scalar that is not a power of ten, or 0.
	OddScalar int

	Sources, Receivers DepthStatistics

	// AppliedStatic is the range of the total static. PendingStatic is that of the sum of the source and
	// receiver statics, in the traces to which none has been applied.
	AppliedStatic, PendingStatic Range[float64]
	// UnexplainedLag is the range of the lag times A + B, where the recording delay does not account for them.
	UnexplainedLag Range[float64]

	// DoubtfulDelay is the range of the recording delays that [segy.File.HasDoubtfulDelay] doubts.
	DoubtfulDelay Range[float64]

	// Gain is the range of the instrument gain in decibels, in the files that do not call it recovered.
	Gain Range[int]
	// FloatWeighting is the range of the weighting factor of the traces that hold floats.
	FloatWeighting Range[int]
	// ValueUnit is the range of the codes of the samples' unit, in the traces that give one and no
	// transduction constant.
	ValueUnit Range[int]
	// Transduction is the range of the transduction constants that are applied, and DoubtfulTransduction
	// that of the numbers that may or may not be such constants.
	Transduction, DoubtfulTransduction Range[float64]

	// Recording holds what the binary header of any file says. Uncorrelated is also set if a trace says so.
	Recording segy.Recording
	// Reversed counts the traces of the files that state a reversed polarity.
	Reversed int
	// MutesSignal is set if, in a sample of the traces, the mute times cover much of one's energy.
	MutesSignal bool
}

// DeepestTow is the greatest depth, in metres, at which air guns are usually towed.
const DeepestTow = 25

// DepthStatistics sums up the fields that give the depth of the sources, or of the receivers. The
// counts are of traces.
type DepthStatistics struct {
	// Elevation is the range of the stated elevation, which is positive upward, and Depth that of the
	// depth below it.
	Elevation, Depth Range[float64]
	// InWater counts the stations that have a water depth. WaterDepthAlone counts those of them that have
	// neither an elevation nor a depth, and DeeperThanWater those whose depth exceeds it.
	InWater, WaterDepthAlone, DeeperThanWater int
	// BothFields counts the stations that have an elevation and a depth below it. Of those, Repeated
	// counts the ones whose two fields hold the same length, and AtSeaFloor the ones whose elevation is
	// that of the sea floor.
	BothFields, Repeated, AtSeaFloor int
}

// add adds a station from the fields of one header.
func (s *DepthStatistics) add(f stationFields, datum float64) {
	s.Elevation.include(f.elevation)
	s.Depth.include(f.depth)
	if f.waterDepth != 0 && f.elevation == 0 && f.depth == 0 {
		s.WaterDepthAlone++
	}
	if f.waterDepth > 0 {
		s.InWater++
		if f.depth > 1.1*f.waterDepth {
			s.DeeperThanWater++
		}
	}
	if f.elevation == 0 || f.depth == 0 {
		return
	}
	s.BothFields++
	// One field may hold the nominal length and the other a measured one.
	alike := func(a, b float64) bool { return math.Abs(a-b) <= 0.2*b }
	// An elevation above sea level is the ground's if there is a datum, and so is one at the datum.
	couldBeDepth := f.elevation != datum && (f.elevation < 0 || datum == 0)
	switch {
	case couldBeDepth && alike(math.Abs(f.elevation), math.Abs(f.depth)):
		s.Repeated++
	case couldBeDepth && alike(math.Abs(f.elevation), f.waterDepth):
		s.AtSeaFloor++
	}
}

// RepeatsDepth reports whether the elevation is the depth once more. On land the two are equal at some
// stations by chance, so some suffice only if no elevation is beyond a tow depth.
func (s *DepthStatistics) RepeatsDepth() bool {
	some := s.Repeated > 0 && 4*s.Repeated >= s.BothFields
	return s.nearlyAll(s.Repeated) || some && s.Elevation.Largest() <= DeepestTow
}

// Absent reports whether no station has an elevation or a depth.
func (s *DepthStatistics) Absent() bool { return s.Elevation.Largest() == 0 && s.Depth.Largest() == 0 }

// MeasuresFromSeaFloor reports whether the depths are added to the elevation of the sea floor.
func (s *DepthStatistics) MeasuresFromSeaFloor() bool { return s.nearlyAll(s.AtSeaFloor) }

func (s *DepthStatistics) nearlyAll(n int) bool { return n > 0 && 10*n >= 9*s.BothFields }

func (s *DepthStatistics) merge(other DepthStatistics) {
	s.Elevation.merge(other.Elevation)
	s.Depth.merge(other.Depth)
	s.DeeperThanWater += other.DeeperThanWater
	s.InWater += other.InWater
	s.WaterDepthAlone += other.WaterDepthAlone
	s.BothFields += other.BothFields
	s.Repeated += other.Repeated
	s.AtSeaFloor += other.AtSeaFloor
}

// add adds a usable trace of a file, whose header h has been decoded as info. It leaves out the depths.
func (t *HeaderStatistics) add(s *Survey, f *segy.File, h *segy.Header, info *traceInfo) {
	t.Traces++
	t.Distance.include(info.source.Distance(info.receiver))
	t.Interval.include(info.interval)
	t.Duration.include(float64(info.samples-1) * info.interval)
	for _, scalar := range [...]int{int(s.coordinateScalar(h)), h.Get(segy.ElevationScalar)} {
		switch max(scalar, -scalar) {
		case 0, 1, 10, 100, 1000, 10000:
		default:
			t.OddScalar = scalar
		}
	}
	t.addTimes(f, h)
	t.addScales(f, h)
}

func (t *HeaderStatistics) addTimes(f *segy.File, h *segy.Header) {
	if f.HasDoubtfulDelay(h) {
		t.DoubtfulDelay.include(h.Start() / 1e3)
	}
	applied, pending := statics(h)
	t.AppliedStatic.include(applied)
	t.PendingStatic.include(pending)
	// The first sample is recorded A + B before the shot, which is what a recording delay should say.
	if lag := h.Time(segy.LagA) + h.Time(segy.LagB); lag != 0 && math.Abs(lag+h.Start()) >= 1 {
		t.UnexplainedLag.include(lag / 1e3)
	}
}

func (t *HeaderStatistics) addScales(f *segy.File, h *segy.Header) {
	const correlated, sweepLength = segy.Field(125), segy.Field(131)
	if h.Get(correlated) == 1 && h.Get(sweepLength) > 0 {
		t.Recording.Uncorrelated = true
	}
	if f.Recording.Reversed {
		t.Reversed++
	}
	if !f.Recording.GainRecovered {
		t.Gain.include(h.Get(segy.InstrumentGain))
	}
	if !f.HoldsIntegers() {
		t.FloatWeighting.include(h.Get(segy.Weighting))
	}
	constant, certain := f.TransductionOf(h)
	if certain {
		t.Transduction.include(constant)
	} else if constant != 0 {
		t.DoubtfulTransduction.include(constant)
	}
	if unit := f.ValueUnitOf(h); unit != 0 && !certain {
		t.ValueUnit.include(unit)
	}
}

// Merge adds the statistics of other traces.
func (t *HeaderStatistics) Merge(other HeaderStatistics) {
	t.Traces += other.Traces
	t.Distance.merge(other.Distance)
	t.Interval.merge(other.Interval)
	t.Duration.merge(other.Duration)
	t.OddScalar = cmp.Or(t.OddScalar, other.OddScalar)
	t.Sources.merge(other.Sources)
	t.Receivers.merge(other.Receivers)
	t.AppliedStatic.merge(other.AppliedStatic)
	t.PendingStatic.merge(other.PendingStatic)
	t.UnexplainedLag.merge(other.UnexplainedLag)
	t.DoubtfulDelay.merge(other.DoubtfulDelay)
	t.Transduction.merge(other.Transduction)
	t.Gain.merge(other.Gain)
	t.FloatWeighting.merge(other.FloatWeighting)
	t.ValueUnit.merge(other.ValueUnit)
	t.DoubtfulTransduction.merge(other.DoubtfulTransduction)
	t.Reversed += other.Reversed
	t.MutesSignal = t.MutesSignal || other.MutesSignal

	r, o := &t.Recording, other.Recording
	r.VibratorLag = cmp.Or(r.VibratorLag, o.VibratorLag)
	r.Uncorrelated = r.Uncorrelated || o.Uncorrelated
	r.DivergenceCorrected = r.DivergenceCorrected || o.DivergenceCorrected
	r.AGC = r.AGC || o.AGC
}

// statisticsOfFile returns the statistics that do not come from the trace headers one by one.
func statisticsOfFile(f *segy.File) (HeaderStatistics, error) {
	mutes, err := mutesSignal(f)
	return HeaderStatistics{Recording: f.Recording, MutesSignal: mutes}, err
}

// A Range is the least and the greatest of some numbers. Any is false while there are none.
type Range[T int | float64] struct {
	Low, High T
	Any       bool
}

// Span returns the length of the range.
func (r Range[T]) Span() T { return r.High - r.Low }

// Largest returns the greatest magnitude in the range.
func (r Range[T]) Largest() T { return max(r.High, -r.Low) }

func (r *Range[T]) include(v T) {
	switch {
	case !r.Any:
		*r = Range[T]{Low: v, High: v, Any: true}
	case v < r.Low:
		r.Low = v
	case v > r.High:
		r.High = v
	}
}

func (r *Range[T]) merge(other Range[T]) {
	if other.Any {
		r.include(other.Low)
		r.include(other.High)
	}
}
