package replay

import (
	"context"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave"
)

// A forwardPass steps the source wavefield forward for any method. The first time that it passes
// each snapshot, it adds the square of the wavefield to the source illumination.
type forwardPass struct {
	schedule     SnapshotSchedule
	source       *wave.Propagator
	wavelet      *wave.Injector
	illumination []device.Field
	// illuminated is the number of snapshots that the illumination holds so far.
	illuminated int
	// These are reused from step to step.
	ops      []device.Op
	pressure []device.Field
}

func allocateIllumination(arena *device.Arena, schedule SnapshotSchedule) (fields []device.Field) {
	for _, b := range schedule.Boxes {
		fields = append(fields, arena.Field(device.Dense(b)))
	}
	return fields
}

// ForwardWords returns the device memory of the forward pass, which every method has, apart from
// its wavefield and its wavelet.
func ForwardWords(schedule SnapshotSchedule) int {
	return device.CountWords(func(arena *device.Arena) { allocateIllumination(arena, schedule) })
}

func newForwardPass(source Source, schedule SnapshotSchedule) (*forwardPass, error) {
	wavelet, err := source.NewInjector(source.Wavelet)
	if err != nil {
		return nil, err
	}
	illumination := allocateIllumination(source.Runtime.Arena, schedule)
	if err := source.Runtime.Arena.Err(); err != nil {
		return nil, err
	}
	source.Zero(illumination...)
	source.Confine(source.SourceActive)
	return &forwardPass{schedule: schedule, source: source.Propagator, wavelet: wavelet, illumination: illumination}, nil
}

// Illumination implements Replay.
func (f *forwardPass) Illumination() []device.Field { return f.illumination }

// withIllumination returns the operations, followed by one that adds time level n to the
// illumination if that is the next snapshot which it lacks.
func (f *forwardPass) withIllumination(n int, ops []device.Op) []device.Op {
	if f.illuminated == f.schedule.Count || n != (f.illuminated+1)*f.schedule.Every {
		return ops
	}
	f.illuminated++
	f.ops = append(f.ops[:0], ops...)
	for block, illumination := range f.illumination {
		f.ops = append(f.ops, device.Op{Kind: kernel.Correlate, On: illumination.Box, Fields: device.Fields{
			kernel.CorrelateImage:    illumination,
			kernel.CorrelateSource:   f.source.Now(block),
			kernel.CorrelateReceiver: f.source.Now(block),
		}})
	}
	return f.ops
}

// snapshotOf returns the present pressure of a wavefield as a snapshot, which is valid until the next call.
func (f *forwardPass) snapshotOf(p *wave.Propagator) Snapshot {
	f.pressure = f.pressure[:0]
	for block := range f.schedule.Boxes {
		f.pressure = append(f.pressure, p.Now(block))
	}
	return Snapshot{Fields: f.pressure}
}

// step takes the step from time level n, with some extra operations fused into it.
func (f *forwardPass) step(ctx context.Context, n int, extra ...device.Op) error {
	return f.source.Step(ctx, n, f.wavelet, f.withIllumination(n, extra)...)
}

// advance steps from one time level to a later one.
func (f *forwardPass) advance(ctx context.Context, from, to int) error {
	for n := from; n < to; n++ {
		if err := f.step(ctx, n); err != nil {
			return err
		}
	}
	return nil
}

// finish ends the forward pass at time level n, where it runs the extra operations without a step.
func (f *forwardPass) finish(n int, extra ...device.Op) error {
	f.source.Apply(n, f.withIllumination(n, extra)...)
	return f.source.CheckBounded(f.wavelet)
}
