package plan

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/model/earth"
)

// A gainFunc returns the [signal.Record.Gain] of a trace.
type gainFunc func(*survey.Trace) func(time float64) float64

// spreadingGain completes data.point_source for true amplitudes. The wave of a point source spreads across the
// line by √(2π·V²·t), with the RMS velocity V down to the reflector. Conditioning.Spreading applies that with the
// model's lowest velocity, so this gain is V over that one. V comes from the model under the source.
func (p *Plan) spreadingGain(model *earth.Reader, g *survey.Gather) (gainFunc, error) {
	if !p.Reflectivity || p.Conditioning.Spreading == 0 {
		return func(*survey.Trace) func(float64) float64 { return nil }, nil
	}
	mesh := p.Scheme.Grid
	x, top := int(g.Source[grid.X]/mesh.Spacing[grid.X]), int(g.Source[grid.Z]/mesh.Spacing[grid.Z])
	column := grid.NewBlock(grid.Box{Min: grid.Index{x, 0, top}, Max: grid.Index{x + 1, 1, max(mesh.Shape[grid.Z], top+1)}})
	if err := model.Velocity(mesh, column); err != nil {
		return nil, err
	}
	interval := 1 / p.Wavelet.Frequency / 4
	speeds := rmsVelocities(column.Data, mesh.Spacing[grid.Z], interval)
	rms := func(verticalTime float64) float64 {
		i, fraction := math.Modf(min(verticalTime/interval, float64(len(speeds)-1)))
		before, after := speeds[int(i)], speeds[min(int(i)+1, len(speeds)-1)]
		return before + fraction*(after-before)
	}
	return func(t *survey.Trace) func(float64) float64 {
		offset := g.Offset(t)
		return func(time float64) float64 {
			// One step of normal moveout finds the vertical time of the reflection.
			travelTime := max(time-p.Wavelet.Delay, 0)
			moveout := offset / rms(travelTime)
			return rms(math.Sqrt(max(travelTime*travelTime-moveout*moveout, 0))) / p.Conditioning.Spreading
		}
	}, nil
}

// rmsVelocities returns the RMS velocity at every interval seconds of two-way time, down to the end of a column of
// velocities that are dz metres apart.
func rmsVelocities(column []float32, dz, interval float64) []float64 {
	speeds := []float64{float64(column[0])}
	var time, integral float64 // The integral is that of v² over time.
	for _, v := range column {
		time += 2 * dz / float64(v)
		integral += 2 * dz * float64(v)
		for float64(len(speeds))*interval <= time {
			speeds = append(speeds, math.Sqrt(integral/time))
		}
	}
	return speeds
}
