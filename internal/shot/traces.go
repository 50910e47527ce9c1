package shot

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/wave"
)

// Traces are a shot's recorded traces, as migration takes them.
type Traces struct {
	// Gather gives the positions of the source and the receivers.
	Gather *survey.Gather
	// Record returns trace i of the gather, with its weight and its mute. It is called from several threads.
	Record func(i int) signal.Record
	// Conditioning is applied to every trace, between the band-pass and the low-pass of Spec.Band.
	Conditioning signal.Conditioning
	// Unit is the factor by which the image is multiplied in the end. A caller divides the weights of
	// the records by it, so that their samples are about 1 at most and any scale of data fits float32.
	Unit float64
}

func receiverPositions(g *survey.Gather) []grid.Point {
	points := make([]grid.Point, len(g.Traces))
	for i, t := range g.Traces {
		points[i] = t.Receiver
	}
	return points
}

// asSources returns the traces as sources at their receivers: conditioned, filtered, and resampled to
// the propagator's clock.
func (op *Operator) asSources(traces Traces) wave.Sources {
	sampling := op.spec.migrationSampling()
	clock := sampling.clock
	clock.Last = op.lastLevel()
	conditioner := signal.NewConditioner(traces.Conditioning, op.spec.Band, op.spec.Dispersion,
		clock.Axis(sampling.every), op.resources.Threads)

	// A time derivative multiplies a sample by at most 2πf, and the gain is largest at the end.
	derivative := 2 * math.Pi * op.spec.Band.Limit
	gain := traces.Conditioning.Gain(clock.Start + float64(clock.Last)*clock.Step)
	return wave.Sources{
		Points: receiverPositions(traces.Gather),
		Clock:  clock,
		Every:  sampling.every,
		Peak:   max(1, derivative) * max(1, gain),
		Fill: func(points []int, samples [][]float32) {
			conditioner.Apply(samples, func(i int) signal.Record { return traces.Record(points[i]) })
		},
	}
}
