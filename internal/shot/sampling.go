package shot

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/replay"
)

// This file chooses how often things are sampled in time. The time step is far shorter than the
// band needs, so traces and snapshots are kept only at every so many time levels.

// These are numbers of samples in the shortest period of the band.
const (
	// snapshotsPerPeriod is the Nyquist rate, at which a sum of products equals the time integral.
	snapshotsPerPeriod = 2
	// Saved boundaries and traces need more, because they are interpolated.
	boundariesPerPeriod = 3
	injectionPerPeriod  = 4
	// A recorded wavefield needs still more, because it has not been low-passed.
	recordingPerPeriod = 8
)

// overrunPeriods is how many dominant periods modelling runs past the end of the traces.
// The recording is tapered over the later half of them, so that filtering it does not ring.
const overrunPeriods = 2

// NewClock returns the clock of a shot whose traces end at that time, in seconds.
func NewClock(w signal.Wavelet, step, end float64) wave.Clock {
	start := w.Start()
	return wave.Clock{Start: start, Step: step, Last: int(math.Ceil((end - start) / step))}
}

// levelsBetween returns the most time levels between samples that give so many in the shortest period.
func (s *Spec) levelsBetween(samplesPerPeriod float64) int {
	return max(int(1/(samplesPerPeriod*s.Band.Limit*s.Clock.Step)), 1)
}

// A traceSampling is the clock of one operator, and the time levels between its samples of traces.
type traceSampling struct {
	clock wave.Clock
	every int
}

func (s *Spec) migrationSampling() traceSampling {
	return traceSampling{s.Clock, s.levelsBetween(injectionPerPeriod)}
}

func (s *Spec) modellingSampling() traceSampling {
	clock := s.Clock
	clock.Last = s.ModellingSteps()
	return traceSampling{clock, s.levelsBetween(recordingPerPeriod)}
}

// ModellingSteps returns the number of time steps that modelling takes, which is a few more than Clock.Last.
func (s *Spec) ModellingSteps() int {
	return s.Clock.Last + int(overrunPeriods/s.Wavelet.Frequency/s.Clock.Step)
}

// snapshotsEvery returns the number of time levels between snapshots.
func (s *Spec) snapshotsEvery() int { return s.levelsBetween(snapshotsPerPeriod) }

// snapshotSchedule returns the snapshots at which some cells of each block are imaged, up to the end of a clock.
func (s *Spec) snapshotSchedule(clock wave.Clock, imaged []grid.Box) replay.SnapshotSchedule {
	every := s.snapshotsEvery()
	return replay.SnapshotSchedule{
		Boxes:         imaged,
		Every:         every,
		Count:         max(clock.Last/every, 1),
		BoundaryEvery: s.levelsBetween(boundariesPerPeriod),
	}
}

// Snapshots returns the times at which the imaging condition is applied, over the whole window.
func (s *Spec) Snapshots() replay.SnapshotSchedule {
	return s.snapshotSchedule(s.Clock, s.imagedOnMesh(s.Mesh.Layout()))
}

// waveletAt returns the wavelet fired at a point, for as long as any propagation may need it.
func (s *Spec) waveletAt(source grid.Point, sampling traceSampling) wave.Sources {
	clock := sampling.clock
	clock.Last = max(s.snapshotSchedule(clock, nil).LastLevel(), clock.Last+2*sampling.every)
	return wave.Wavelet(s.Wavelet, s.Dispersion, clock, source)
}

// recordingAxis returns the times at which modelling samples the wavefield.
func (s *Spec) recordingAxis() signal.Axis {
	sampling := s.modellingSampling()
	return signal.Axis{
		Start:    s.Clock.Start,
		Interval: float64(sampling.every) * s.Clock.Step,
		Count:    sampling.clock.Last/sampling.every + 2,
	}
}
