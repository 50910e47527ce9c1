package wave

import (
	"errors"
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/signal"
)

// A Clock ties levels to times: level n is at Start + n·Step, for n from 0 to Last.
type Clock struct {
	Start, Step float64
	Last        int
}

// Axis returns the times of a series that is sampled every so many levels,
// with the samples beyond each end that interpolation needs.
func (c Clock) Axis(every int) signal.Axis {
	interval := float64(every) * c.Step
	return signal.Axis{Start: c.Start - signal.TapRadius*interval, Interval: interval, Count: c.Last/every + kernel.Taps + 1}
}

// lane is how many points' samples lie side by side in a row.
const lane = 256

// Signals are the strengths of point sources over time.
type Signals struct {
	Points []grid.Point
	Clock  Clock
	Every  int     // levels between samples; the device interpolates
	Peak   float64 // about the largest magnitude of any sample
	// Fill writes each listed point's samples on Clock.Axis(Every).
	// It is asked only for points that touch this rank's cells.
	Fill func(points []int, samples [][]float32)
}

// Wavelet returns the signals of a wavelet fired at the points.
func Wavelet(w signal.Wavelet, d signal.Dispersion, c Clock, points ...grid.Point) Signals {
	return Signals{Points: points, Clock: c, Every: 1, Peak: 1, Fill: func(_ []int, samples [][]float32) {
		for _, series := range samples {
			w.Fill(series, c.Axis(1), d)
		}
	}}
}

// An Injector injects signals into a wavefield. A nil one is silent.
type Injector struct {
	rig       *Runtime
	blend     device.Op
	series    device.Field
	injection device.Op
	taps      []signal.Taps
	limit     float32 // more than these signals can make of a stable wavefield
}

// Injector puts signals on the device, for p and for others of the same system.
func (p *Propagator) Injector(s Signals) (*Injector, error) {
	g, r := p.system.Grid, p.Runtime
	density := 1 / (g.Spacing[grid.X] * g.Spacing[grid.Y] * g.Spacing[grid.Z]) // of a unit impulse on the grid
	travel := p.system.Fastest * p.system.Step
	injected := float64(len(s.Points)*(s.Clock.Last+1)) * s.Peak * density * travel * travel
	e := &Injector{rig: r, taps: signal.PolyphaseTaps(s.Every), limit: float32(min(100*injected, math.MaxFloat32))}
	spots, numbers := touching(p.system.Scheme, s.Points, p.Own.Intersect(p.system.Domain))
	if len(spots) == 0 {
		return e, nil
	}
	width := min(len(spots), lane)
	all := grid.Box{Max: grid.Index{(len(spots) + width - 1) / width, s.Clock.Axis(s.Every).Count, width}}
	e.series = r.Arena.Field(device.Dense(all))
	amplitudes := r.Arena.Field(device.Dense(all.Slab(grid.Y, 0, 1)))
	e.blend = device.Op{Kind: kernel.Interpolate, On: amplitudes.Box, Fields: device.Fields{amplitudes}, Stride: width}

	var touched grid.Box
	for _, s := range spots {
		touched = touched.Union(s.box)
	}
	touched = touched.Intersect(p.Own).Intersect(p.system.Domain)
	rows, strips, entries := stripTables(spots, touched)
	e.injection = device.Op{Kind: kernel.Inject, On: touched, Fields: device.Fields{
		2: amplitudes, r.table(rows).Span().Place(device.Dense(touched.Slab(grid.Z, 0, 1)), 0),
		r.table(strips), r.table(entries), r.table(depthTable(spots, density)),
	}}
	if err := r.Arena.Err(); err != nil {
		return nil, err
	}
	return e, device.Fill(r.Stream, e.series, all, e.transposer(s, numbers))
}

// transposer returns what fills the series: x counts lanes of points, and y time.
func (e *Injector) transposer(s Signals, numbers []int) func(grid.Block) error {
	size := e.series.Box.Size()
	samples := make([][]float32, size[grid.Z])
	for i := range samples {
		samples[i] = make([]float32, size[grid.Y])
	}
	return func(b grid.Block) error {
		clear(b.Data)
		for x := b.Box.Min[grid.X]; x < b.Box.Max[grid.X]; x++ {
			points := numbers[x*size[grid.Z] : min((x+1)*size[grid.Z], len(numbers))]
			s.Fill(points, samples[:len(points)])
			plane := b.Data[b.Offset(grid.Index{x}):]
			for z := range points {
				for y, v := range samples[z] {
					plane[y*size[grid.Z]+z] = v
				}
			}
		}
		e.rig.Heartbeat.Advance(0, 4*len(b.Data))
		return nil
	}
}

// table puts words on the device.
func (r *Runtime) table(words []float32) device.Field {
	f := r.Arena.Field(device.Dense(device.Row(len(words))))
	if f.Buffer != nil {
		r.Stream.Write(f.Span(), words)
	}
	return f
}

// tune interpolates the amplitudes at level n.
func (e *Injector) tune(s device.Stream, n int) {
	if e == nil {
		return
	}
	every := len(e.taps)
	e.blend.Taps, e.blend.Fields[1] = e.taps[n%every], e.series
	e.blend.Fields[1].Base += (n/every + 1) * e.series.SY
	e.rig.single.run(s, e.blend)
}

// inject appends to ops what adds the sources to p's next level.
func (e *Injector) inject(ops []device.Op, p *Propagator) []device.Op {
	if e == nil {
		return ops
	}
	_, e.injection.Fields[0] = p.Levels(0)
	e.injection.Fields[1] = p.UpdateCoefficient()
	return append(ops, e.injection)
}

// ErrDiverged says that a wavefield is not finite, or has outgrown its sources.
var ErrDiverged = errors.New("the wavefield diverged")

// Check returns ErrDiverged if the wavefield is larger than all that e injects, added up.
func (p *Propagator) Check(e *Injector) error {
	return device.Drain(p.Runtime.Stream, p.Now(), p.Own, func(b grid.Block) error {
		for _, v := range b.Data {
			if !(v <= e.limit && v >= -e.limit) {
				return fmt.Errorf("%w: it reached %.3g; lower propagation.time_step, or smooth the model", ErrDiverged, v)
			}
		}
		return nil
	})
}
