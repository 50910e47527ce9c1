package volume

import (
	"errors"
	"fmt"
	"slices"

	"rtm.example/rtm/io/segy"
)

// traceHeaders holds what the trace headers of a model say. The slices have one entry for each trace,
// in the order of the file. Lengths are in the file's unit.
type traceHeaders struct {
	inlines, crosslines []int32
	// positions holds the CDP coordinates, as x + i·y.
	positions []complex128
	// padding marks the traces that only fill the rectangle around the outline of a cube.
	padding []bool

	// resolution is the coarsest step to which a coordinate scalar rounds the positions.
	resolution float64
	firstDepth float64
	// weighted says that some trace has a weighting factor other than 1.
	weighted     bool
	transduction transduction
	// otherInterval describes the first trace whose sample interval is not that of the file.
	otherInterval error
	// flaggedAngular says that some position is flagged as longitude and latitude, and
	// tooLargeForAngles that some position cannot be.
	flaggedAngular, tooLargeForAngles bool
}

// scanTraceHeaders reads every trace header of a model. If its values must be positive, a trace of
// zeros counts as padding.
func scanTraceHeaders(f *segy.File, s Source) (*traceHeaders, error) {
	// These are trace identification codes, in bytes 29-30. Revision 2 adds the last to any other.
	const dead, dummy, interpolated = 2, 3, 16384
	if err := checkDepthSamples(f.Samples); err != nil {
		return nil, err
	}
	t := &traceHeaders{
		inlines:    make([]int32, f.Traces),
		crosslines: make([]int32, f.Traces),
		positions:  make([]complex128, f.Traces),
		padding:    make([]bool, f.Traces),
	}
	if s.Positive {
		if err := t.markZeroTraces(f); err != nil {
			return nil, err
		}
	}
	firstLive := -1
	err := f.Scan(0, f.Traces, func(i int, h *segy.Header) error {
		x, y := h.Coordinate(segy.CDPX), h.Coordinate(segy.CDPY)
		t.positions[i] = complex(x, y)
		t.inlines[i], t.crosslines[i] = int32(h.Get(segy.Inline)), int32(h.Get(segy.Crossline))
		if code := h.Get(segy.Identification) &^ interpolated; code == dead || code == dummy || t.padding[i] {
			t.padding[i] = true
			return nil
		}
		t.resolution = max(t.resolution, segy.Scalar(h.Get(segy.CoordinateScalar)).Apply(1))
		t.weighted = t.weighted || f.WeightOf(h) != 1
		t.transduction.add(f, h, s.Key == "model.vp")
		if own := f.IntervalOf(h); own != f.Interval && t.otherInterval == nil {
			t.otherInterval = fmt.Errorf("trace %d has the sample interval %g (bytes 117-118), and the file %g; "+
				"export the model with one depth step, or set model.spacing", i+1, own, f.Interval)
		}
		flagged, possible := h.Angular(x, y)
		t.flaggedAngular = t.flaggedAngular || flagged
		t.tooLargeForAngles = t.tooLargeForAngles || !possible
		if firstLive < 0 {
			firstLive = i
			t.firstDepth = h.Start()
		} else if h.Start() != t.firstDepth {
			return fmt.Errorf("trace %d starts at depth %g and trace %d at %g (bytes 109-110); "+
				"export the model with one first depth", i+1, h.Start(), firstLive+1, t.firstDepth)
		}
		return nil
	})
	return t, err
}

// markZeroTraces marks as padding the traces that are zero throughout. It reads a whole trace only
// if its last sample is zero.
func (t *traceHeaders) markZeroTraces(f *segy.File) error {
	lastSamples := make([]float32, f.Traces)
	if err := f.Read(lastSamples, 0, f.Samples-1, f.Samples); err != nil {
		return err
	}
	trace := make([]float32, f.Samples)
	for i, last := range lastSamples {
		if last != 0 {
			continue
		}
		if err := f.Read(trace, i, 0, f.Samples); err != nil {
			return err
		}
		t.padding[i] = !slices.ContainsFunc(trace, func(v float32) bool { return v != 0 })
	}
	return nil
}

// fit places a grid of nx by ny columns on the map. It uses the positions of the live traces, at
// the columns that o gives them.
func (t *traceHeaders) fit(o Order, nx, ny int) (placement, error) {
	if t.flaggedAngular && !t.tooLargeForAngles {
		return placement{}, errors.New("its coordinates are in degrees (bytes 89-90) and need projecting")
	}
	live := func(yield func(column [2]float64, position complex128) bool) {
		for k := range nx * ny {
			x, y := k/ny, k%ny
			trace := o.trace(x, y)
			if t.padding[trace] || o.isHole(x, y) {
				continue
			}
			if !yield([2]float64{float64(x), float64(y)}, t.positions[trace]) {
				return
			}
		}
	}
	return controlPoints{nx: nx, ny: ny, resolution: t.resolution, all: live}.fit()
}

// An arrangement says how the traces of a file make up the columns of a grid.
type arrangement struct {
	// shape is [nx] for a line, and [nx, ny] for a cube.
	shape []int
	order Order
	// inlines and crosslines are zero unless the line numbers arranged the traces.
	inlines, crosslines numbering
}

// arrange works out whether the traces form a line or a cube, and in which order.
//
// A model is a cube if both its line numbers vary. The exception is a line that cuts across a
// survey, which is known by being straight or by keys for two axes. Without line numbers, a
// model.shape of three axes arranges the traces with y fastest.
func (t *traceHeaders) arrange(s Source) (arrangement, error) {
	traces := len(t.positions)
	if !slices.Contains(t.padding, false) {
		return arrangement{}, fmt.Errorf("all its %d traces are dead (bytes 29-30) or zero; export it again", traces)
	}
	line := arrangement{shape: []int{traces}, order: Order{Traces: traces, StepX: 1}}
	isStraight := func() bool {
		_, err := t.fit(line.order, traces, 1)
		return err == nil
	}

	inlines, crosslines := t.numbering(t.inlines), t.numbering(t.crosslines)
	if inlines.n > 1 && crosslines.n > 1 {
		fillsRectangle := traces%inlines.n == 0 && traces/inlines.n == crosslines.n
		keysSay2D := len(s.Shape) == 2 || len(s.Spacing) == 2
		if fillsRectangle || !keysSay2D && !isStraight() {
			order, err := t.orderByLines(inlines, crosslines)
			shape := []int{inlines.n, crosslines.n}
			return arrangement{shape: shape, order: order, inlines: inlines, crosslines: crosslines}, err
		}
	}
	if n := s.Shape; len(n) == 3 && n[0]*n[1] == traces && !isStraight() {
		return arrangement{shape: []int{n[0], n[1]}, order: Order{Traces: traces, StepX: n[1], StepY: 1}}, nil
	}
	return line, nil
}
