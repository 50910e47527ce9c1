package shot

import (
	"context"
	"errors"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/active"
	"rtm.example/rtm/internal/wave/replay"
)

// Migrate is the reverse time migration of one shot. It propagates the source wavefield forward in
// time, and then the traces backward in time from their receivers. At each snapshot on the way back,
// the imaging condition combines the two wavefields.
//
// The sums stay on the device. Once every rank of the group has succeeded, [Image.Finish] hands them over.
func (op *Operator) Migrate(ctx context.Context, traces Traces, condition ImagingCondition) (_ *Image, err error) {
	live := traces.withoutDead()
	stations := op.spec.layOutStations(live.Gather)
	source, err := op.prepareSource(ctx, traces.Gather, stations.added())
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	if err := source.Forward(ctx); err != nil {
		return nil, err
	}

	op.observer.Begin(FilteringTraces)
	injected, acquired, err := op.asSources(live, stations)
	if err != nil {
		return nil, err
	}
	receivers, err := op.newBackwardPass(source, traces, stations.Gather, injected, condition)
	if err != nil {
		return nil, err
	}
	op.observer.Begin(Backward)
	every := op.spec.snapshotsEvery()
	for n := op.lastLevel(); n >= every; n-- {
		if n%every == 0 {
			err = receivers.imageAndStep(ctx, n, source)
		} else {
			err = receivers.step(ctx, n)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := receivers.checkBounded(); err != nil {
		return nil, err
	}
	return &Image{backwardPass: receivers, illuminationSums: source.Illumination(), acquisition: acquired}, nil
}

// lastLevel returns the time level at which the backward pass starts. Even the shortest record is
// imaged at one snapshot.
func (op *Operator) lastLevel() int { return max(op.spec.Clock.Last, op.spec.snapshotsEvery()) }

// A sourceWavefield is a shot's source wavefield, which can be replayed in reverse time.
type sourceWavefield struct {
	replay.Replay
	// propagator is free for the receiver wavefield once the forward pass has ended.
	propagator *wave.Propagator
	// receiverActive is the cells that the source has reached and from which a wave can still reach
	// a receiver. Only they contribute to the image.
	receiverActive *active.Regions
}

// sourceSteps returns for how many steps after its first arrival the source wavefield is followed, where it can no
// longer be recorded. The illumination needs the whole wavelet. Running backward needs the whole wavefield.
func (op *Operator) sourceSteps() int {
	if op.resources.Replay.Kind == replay.Boundaries {
		return math.MaxInt32
	}
	return int(op.spec.Wavelet.Duration() / op.spec.Clock.Step)
}

// prepareSource loads the medium, finds the active regions, and sets up the forward pass. The
// backward pass will inject at the gather's receivers, and at the stations that are added between them.
func (op *Operator) prepareSource(ctx context.Context, gather *survey.Gather, added []grid.Point,
) (*sourceWavefield, error) {
	receivers := append(gather.Receivers(), added...)
	propagator, err := op.loadMedium(ctx, gather)
	if err != nil {
		return nil, err
	}
	sourceActive, receiverActive, err := op.medium.ActiveRegions(ctx, active.Shot{
		Source: gather.Source, Receivers: receivers, Last: op.spec.Clock.Last, SourceSteps: op.sourceSteps(),
	})
	if err != nil {
		return nil, err
	}
	wavelet, err := op.wavelet(gather.Source, op.spec.migrationSampling())
	if err != nil {
		return nil, err
	}
	op.observer.Begin(Forward)
	source := replay.Source{
		Propagator:     propagator,
		Wavelet:        wavelet,
		SourceActive:   sourceActive,
		ReceiverActive: receiverActive,
	}
	schedule := op.spec.snapshotSchedule(op.spec.Clock, op.imagedOnMeshBy(op.rank))
	replayed, err := replay.New(op.resources.Replay, source, schedule, op.resources.Scratch)
	if err != nil {
		return nil, err
	}
	return &sourceWavefield{replayed, propagator, receiverActive}, nil
}
