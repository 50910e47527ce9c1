package survey

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// A Shot summarises the traces that share a field record number and a source position, as a
// [Grouping] decides. In a reciprocal survey it is the traces of one receiver, which then acts as the
// source.
type Shot struct {
	// Number is the field record number. Regular surveys and receiver gathers are numbered from 1.
	Number int
	// ID is made of the number and the source's map position, so it is the same wherever the files
	// are. Saved stacks know the shot by it.
	ID string
	// Source is the source's position.
	Source grid.Point
	// Area is the part of the acquisition surface that the source stands for, in m in 2D and in m² in
	// 3D. It is 0 until [Survey.MeasureShots] has been called.
	Area float64
	// Low and High are the corners of the smallest box around the source and the receivers.
	Low, High grid.Point
	// Traces is the number of traces whose source and receiver are in the model.
	Traces int
	// Start and End are the times of the earliest and the latest sample, in seconds.
	Start, End float64
	// Interval is the smallest sample interval, in seconds.
	Interval float64

	// Wobble is the scatter of the source position: the most by which that of any trace differs from
	// MapSource on any axis, in metres. It is 0 if they all agree to the centimetre.
	Wobble float64
	// Aside is the largest magnitude of the traces' cross-line offsets, in metres; see [Trace].
	Aside float64
	// Unsigned is set if some samples are stored as unsigned integers.
	Unsigned bool
	// Miscoded is set if some samples are another kind of number than their file states.
	Miscoded bool
	// Corrected is set if the headers of some traces give a reversed polarity, a transduction constant,
	// mute times or a receiver's depth below its elevation, or mark them as interpolated.
	Corrected bool

	// MapSource is the source's map position.
	MapSource grid.Point
	// Last is the last of the blocks in the index file that list the shot's traces.
	Last blockLink
	// Preceding is the number of traces in the shots before this one.
	Preceding int
}

// newShot returns a shot that has no traces yet.
func newShot(number int, mapSource grid.Point, r region) Shot {
	source := r.clamp(r.frame.Local(mapSource))
	return Shot{
		Number:    number,
		ID:        keyOf(number, mapSource).String(),
		MapSource: mapSource,
		Source:    source,
		Low:       source,
		High:      source,
		Start:     math.Inf(1),
		End:       math.Inf(-1),
		Interval:  math.Inf(1),
	}
}

// includePoint widens the shot's box to hold a local position.
func (s *Shot) includePoint(p grid.Point) {
	for a := range p {
		s.Low[a] = min(s.Low[a], p[a])
		s.High[a] = max(s.High[a], p[a])
	}
}

// includeTimes widens the shot's range of times to hold a trace that begins at start.
func (s *Shot) includeTimes(start float64, sampling Sampling) {
	s.Start = min(s.Start, start)
	s.End = max(s.End, start+float64(sampling.Count-1)*sampling.Interval)
	s.Interval = min(s.Interval, sampling.Interval)
}

// A shotKey is a field record number, and a source's map position in whole centimetres.
type shotKey struct{ number, x, y, z int }

func keyOf(number int, mapSource grid.Point) shotKey {
	cm := func(axis int) int { return int(math.Round(mapSource[axis] * 100)) }
	return shotKey{number, cm(grid.X), cm(grid.Y), cm(grid.Z)}
}

func (k shotKey) position() [3]int { return [3]int{k.x, k.y, k.z} }

// String returns the shot's ID, such as "101@4310.25,0.00,6.50". Saved stacks hold these strings, so
// the format must not change.
func (k shotKey) String() string {
	return fmt.Sprintf("%d@%.2f,%.2f,%.2f", k.number, float64(k.x)/100, float64(k.y)/100, float64(k.z)/100)
}
