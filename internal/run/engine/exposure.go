package engine

import (
	"context"
	"errors"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/active"
	"rtm.example/rtm/internal/wave/replay"
)

// An exposure is the backward pass of one shot on one rank, and the sums that it makes.
type exposure struct {
	shot     plan.Shot
	film     replay.SnapshotSchedule
	echoes   []echo
	energy   device.Field // of the source
	gradient device.Op    // on the lines of angle gathers; its box is empty without them
	ops      []device.Op

	interval float64 // between frames, which makes the sums integrals over time
	unit     float64 // of the receiver wavefields
}

// An echo is a receiver wavefield and its image. A shot has one, or with offset gathers one for each bin that it has traces in.
type echo struct {
	*wave.Propagator
	traces *wave.Injector
	trace  int // of a gather
	image  device.Field
}

// expose prepares to send the records backward, the first of them through p.
func (w *worker) expose(p *wave.Propagator, shot plan.Shot, film replay.SnapshotSchedule, r records, heard *active.Regions, energy device.Field) (_ *exposure, err error) {
	e := &exposure{
		shot: shot, film: film, energy: energy,
		interval: float64(film.Every) * shot.Clock.Step, unit: r.unit * w.Mirror.Sign(),
	}
	p.Reset()
	all := w.signals(shot, r)
	for trace, members := range w.classes(r) {
		if len(members) == 0 && (trace > 0 || len(r.Traces) > 0) { // a shot that data.offsets has emptied keeps one, silent
			continue
		}
		if len(e.echoes) > 0 {
			if p, err = p.Propagator(); err != nil {
				return nil, err
			}
		}
		p.Confine(heard)
		traces, err := p.Injector(only(all, members))
		if err != nil {
			return nil, err
		}
		e.echoes = append(e.echoes, echo{p, traces, trace, p.Zeros(film.Box)})
	}
	if set := w.Manifest.Gathers; set != nil && set.Kind == gathers.Angle {
		e.gradient, err = w.gradient(p.Medium, *set, film.Box)
	}
	return e, errors.Join(err, w.rig.Arena.Err())
}

// classes lists the records that travel together, by their trace in an offset gather.
func (w *worker) classes(r records) [][]int {
	set, classes := w.Manifest.Gathers, make([][]int, 1)
	if set != nil && set.Kind == gathers.Offset {
		classes = make([][]int, set.Traces()+1)
	}
	for i, t := range r.Traces {
		class := 0
		if len(classes) > 1 {
			class = set.ByOffset(r.Source, t.Unprojected())
		}
		classes[class] = append(classes[class], i)
	}
	return classes
}

// only returns the signals of some of the points.
func only(all wave.Signals, members []int) wave.Signals {
	some := all
	some.Points = chosen(all.Points, members)
	some.Fill = func(points []int, samples [][]float32) { all.Fill(chosen(members, points), samples) }
	return some
}

func chosen[T any](from []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, j := range indices {
		picked[i] = from[j]
	}
	return picked
}

// gradient returns the op that sums S∇R on the lines in a box, but for S and R.
func (w *worker) gradient(m *wave.Medium, set gathers.Set, b grid.Box) (device.Op, error) {
	g := w.Scheme.Grid
	lines, table := set.Within(g, b), set.Table(g)
	if lines.Empty() {
		return device.Op{}, nil
	}
	op := device.Op{Kind: kernel.CorrelateGradient, On: b, Stencil: m.System.Stencil, Fields: device.Fields{5: m.Zeros(table.Box)}}
	for _, a := range grid.Axes(g.Dims) {
		op.Fields[a] = m.Zeros(lines)
	}
	if err := w.rig.Arena.Err(); err != nil {
		return op, err
	}
	w.rig.Stream.Write(op.Fields[5].Span(), table.Data)
	return op, nil
}

// step takes each receiver wavefield one level back from n, and correlates it with the source's frame, if there is one.
func (e *exposure) step(ctx context.Context, n int, frame replay.Snapshot) error {
	for i := range e.echoes {
		r := &e.echoes[i]
		if e.ops = e.ops[:0]; frame.Buffer != nil {
			e.ops = append(append(e.ops, frame.Ops...), device.Op{Kind: kernel.Correlate, On: e.film.Box, Fields: device.Fields{r.image, frame.Field, r.Now()}})
			frame.Ops = nil // the next echoes find it made
			if !e.gradient.On.Empty() {
				e.gradient.Fields[3], e.gradient.Fields[4] = frame.Field, r.Now()
				e.ops = append(e.ops, e.gradient)
			}
		}
		if err := r.Step(ctx, n, r.traces, e.ops...); err != nil {
			return err
		}
	}
	return nil
}

// check returns an error if a receiver wavefield has diverged.
func (e *exposure) check() error {
	for _, r := range e.echoes {
		if err := r.Check(r.traces); err != nil {
			return err
		}
	}
	return nil
}
