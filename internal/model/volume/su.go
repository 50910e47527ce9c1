package volume

import (
	"fmt"
	"strconv"

	"rtm.example/rtm/io/rsf"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

// suAxes returns the header fields d1, f1, d2 and f2 of an SU file, and whether they are set. A file
// that was converted from SEG-Y holds integer CDP coordinates in those bytes, which read as tiny
// floating-point numbers.
func suAxes(f *segy.File) (axes su.Axes, ok bool, err error) {
	if !f.Bare {
		return su.Axes{}, false, nil
	}
	err = f.Scan(0, 1, func(_ int, h *segy.Header) error {
		axes = su.AxesOf(h)
		return nil
	})
	plausible := func(v float32) bool { return v == 0 || 1e-5 < max(v, -v) && max(v, -v) < 1e9 }
	ok = axes.D1 != 0 && plausible(axes.D1) && plausible(axes.F1) && plausible(axes.D2) && plausible(axes.F2)
	return axes, ok, err
}

// describeSU describes a line by d1, f1, d2 and f2. SU has no third axis, so a cube needs model.shape
// and model.spacing.
func (d *Description) describeSU(f *segy.File, a su.Axes) error {
	depth := headerAxis{rsf.Axis{N: f.Samples, Origin: shortestDecimal(a.F1), Step: shortestDecimal(a.D1)}, "d1"}
	x := headerAxis{rsf.Axis{N: f.Traces, Origin: shortestDecimal(a.F2), Step: shortestDecimal(a.D2)}, "d2"}
	axes := []headerAxis{x, depth}
	d.Order = Order{Traces: f.Traces, StepX: 1}
	if n := d.Source.Shape; len(n) == 3 && n[0]*n[1] == f.Traces {
		d.Order = Order{Traces: f.Traces, StepX: n[1], StepY: 1}
		axes = []headerAxis{{rsf.Axis{N: n[0]}, "third axis"}, {rsf.Axis{N: n[1]}, "third axis"}, depth}
	}
	storage, err := d.Source.storage(len(axes))
	if err != nil {
		return err
	}
	d.Storage = storage
	return d.setGridFromAxes(axes)
}

// shortestDecimal widens v to the number that a user typed, such as 0.0075 and not 0.007499999832.
func shortestDecimal(v float32) float64 {
	typed, _ := strconv.ParseFloat(fmt.Sprint(v), 64)
	return typed
}
