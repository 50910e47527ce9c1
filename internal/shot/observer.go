package shot

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/image/stack"
)

// An Observer watches an operator, in order to time it, report its progress or show its wavefields.
// It cannot change the result.
type Observer interface {
	// Begin says that the operator has entered a stage.
	Begin(Stage)
	// Wavefields is called at each time that is imaged. An error ends the shot.
	Wavefields(Wavefields) error
	// Image is given this rank's cells of the finished image, on the mesh, in slabs of whole x planes.
	Image(grid.Block)
}

// A Stage is a part of an operator's work. An operator starts by loading the medium.
type Stage int

// These are the stages.
const (
	// Forward propagates the source wavefield forward in time.
	Forward Stage = iota
	// FilteringTraces conditions and filters the traces for the backward pass.
	FilteringTraces
	// Backward propagates the receiver wavefield backward in time, and applies the imaging condition.
	Backward
	// Replaying gets back one snapshot of the source wavefield. It alternates with Backward.
	Replaying
	// Collecting sums the ranks' shares of the modelled traces.
	Collecting
)

type noObserver struct{}

func (noObserver) Begin(Stage)                 {}
func (noObserver) Wavefields(Wavefields) error { return nil }
func (noObserver) Image(grid.Block)            {}

// Wavefields gives an observer the source and receiver wavefields at one imaged time, on the cells
// that this rank images. It costs nothing unless they are read. With Spec.ActiveRegions, only the
// cells that contribute to the image hold true values.
type Wavefields struct {
	// Snapshot is the number of this time in Spec.Snapshots, and Time is in seconds.
	Snapshot int
	Time     float64

	source   device.Field
	backward *backwardPass
}

// ReadSource passes the source wavefield to use, in slabs of whole x planes.
func (w Wavefields) ReadSource(use func(grid.Block) error) error {
	return w.readSum([]device.Field{w.source}, w.backward.op.spec.Wavelet.Amplitude, use)
}

// ReadReceiver passes the receiver wavefield to use, in slabs of whole x planes and in the traces' unit.
func (w Wavefields) ReadReceiver(use func(grid.Block) error) error {
	spec, scale := &w.backward.op.spec, w.backward.unit
	if spec.Imaging.Reflectivity {
		scale *= spec.secondDifferenceScale()
	}
	var fields []device.Field
	for _, receiver := range w.backward.wavefields {
		_, field := receiver.Levels(0) // The step from this time has been taken.
		if spec.Imaging.Reflectivity {
			field = receiver.difference
		}
		fields = append(fields, field)
	}
	return w.readSum(fields, scale, use)
}

func (w Wavefields) readSum(fields []device.Field, scale float64, use func(grid.Block) error) error {
	op := w.backward.op
	stream := op.resources.Runtime.Stream
	return device.Drain(stream, fields[0], op.Imaged(), func(sum grid.Block) error {
		for _, f := range fields[1:] {
			term, err := device.Fetch(stream, f, sum.Box)
			if err != nil {
				return err
			}
			stack.Accumulate(sum, term)
		}
		multiply(sum.Data, scale)
		return use(sum)
	})
}
