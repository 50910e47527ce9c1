package volume

import (
	"errors"
	"fmt"
	"slices"

	"rtm.example/rtm/io/segy"
)

// columns is what the trace headers of a model say, in file order and in the file's unit of length.
type columns struct {
	inlines, crosslines []int32
	positions           []complex128
	padding             []bool  // the trace only fills the rectangle around a cube's outline
	unit                float64 // the coarsest step of a coordinate
	top                 float64 // first depth
	angular, projected  bool    // some position is flagged as an angle; some position cannot be one
}

func scanColumns(f *segy.File, positive bool) (*columns, error) {
	const dead, dummy = 2, 3
	if err := checkDepths(f.Samples); err != nil {
		return nil, err
	}
	n := f.Traces
	c := &columns{inlines: make([]int32, n), crosslines: make([]int32, n), positions: make([]complex128, n), padding: make([]bool, n)}
	if positive {
		if err := c.findZeros(f); err != nil {
			return nil, err
		}
	}
	first := -1
	return c, f.Scan(0, n, func(i int, h *segy.Header) error {
		x, y := h.Coordinate(segy.CDPX), h.Coordinate(segy.CDPY)
		c.inlines[i], c.crosslines[i], c.positions[i] = int32(h.Get(segy.Inline)), int32(h.Get(segy.Crossline)), complex(x, y)
		if code := h.Get(segy.Identification); code == dead || code == dummy || c.padding[i] {
			c.padding[i] = true
			return nil
		}
		c.unit = max(c.unit, segy.Scalar(h.Get(segy.CoordinateScalar)).Apply(1))
		flagged, possible := h.Angular(x, y)
		c.angular, c.projected = c.angular || flagged, c.projected || !possible
		if first < 0 {
			first, c.top = i, h.Start()
		} else if h.Start() != c.top {
			return fmt.Errorf("trace %d starts at depth %g and trace %d at %g (bytes 109-110); export the model with one first depth", i+1, h.Start(), first+1, c.top)
		}
		return nil
	})
}

// findZeros marks the traces that are zero throughout. It reads a whole trace only if it ends in zero.
func (c *columns) findZeros(f *segy.File) error {
	last, trace := make([]float32, f.Traces), make([]float32, f.Samples)
	if err := f.Read(last, 0, f.Samples-1, f.Samples); err != nil {
		return err
	}
	for i, v := range last {
		if v == 0 {
			if err := f.Read(trace, i, 0, f.Samples); err != nil {
				return err
			}
			c.padding[i] = !slices.ContainsFunc(trace, func(v float32) bool { return v != 0 })
		}
	}
	return nil
}

// fit places nx by ny columns on the map, by the traces that belong where o puts them.
func (c *columns) fit(o Order, nx, ny int) (placement, error) {
	if c.angular && !c.projected {
		return placement{}, errors.New("its coordinates are in degrees (bytes 89-90) and need projecting")
	}
	return lattice{nx, ny, c.unit, func(yield func(column [2]float64, position complex128) bool) {
		for k := range nx * ny {
			x, y := k/ny, k%ny
			if trace := o.trace(x, y); !c.padding[trace] && !o.borrowed(x, y) && !yield([2]float64{float64(x), float64(y)}, c.positions[trace]) {
				return
			}
		}
	}}.fit()
}

// An arrangement is how traces make up the columns of a grid.
type arrangement struct {
	shape  []int
	order  Order
	xs, ys numbering // zero unless the line numbers arrange the traces
}

// arrange finds the arrangement. A model is 3D if both line numbers vary, unless it is a straight cut across
// the lines or the keys say it is a cut. Without line numbers, a 3D model.shape arranges the traces with y fastest.
func (c *columns) arrange(s Source) (arrangement, error) {
	traces := len(c.positions)
	if !slices.Contains(c.padding, false) {
		return arrangement{}, fmt.Errorf("all its %d traces are dead (bytes 29-30) or zero; export it again", traces)
	}
	line := arrangement{shape: []int{traces}, order: Order{Traces: traces, StepX: 1}}
	straight := func() bool { _, err := c.fit(line.order, traces, 1); return err == nil }
	if xs, ys := c.numbering(c.inlines), c.numbering(c.crosslines); xs.n > 1 && ys.n > 1 {
		full := traces%xs.n == 0 && traces/xs.n == ys.n
		if full || len(s.Shape) != 2 && len(s.Spacing) != 2 && !straight() {
			order, err := c.orderByLines(xs, ys)
			return arrangement{[]int{xs.n, ys.n}, order, xs, ys}, err
		}
	}
	if n := s.Shape; len(n) == 3 && n[0]*n[1] == traces && !straight() {
		return arrangement{shape: []int{n[0], n[1]}, order: Order{Traces: traces, StepX: n[1], StepY: 1}}, nil
	}
	return line, nil
}
