package wave

import (
	"context"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

// Record runs p from level 0 with the sources of e, and samples it at the points
// on frames levels, every so many apart. It passes the series of each point that
// touches this rank's cells to use. Where a point lies on a border, the series of
// the ranks add up to its trace.
func (p *Propagator) Record(ctx context.Context, e *Injector, points []grid.Point, every, frames int, use func(point int, series []float32)) error {
	spots, numbers := touching(p.system.Scheme, points, p.Own)
	probes := p.Runtime.table(probeTable(spots, p.Own))
	values := p.Runtime.Arena.Field(device.Dense(grid.Box{Max: grid.Index{frames, 1, len(spots)}}))
	if err := p.Runtime.Arena.Err(); err != nil {
		return err
	}
	for k := range frames {
		if err := p.Advance(ctx, max(k-1, 0)*every, k*every, e); err != nil {
			return err
		}
		p.Run(device.Op{
			Kind: kernel.Sample, On: grid.Box{Max: grid.Index{len(spots), 1, 1}},
			Fields: device.Fields{values.Plane(k), p.Now(), probes},
		})
	}
	if err := p.Check(e); err != nil {
		return err
	}
	all, err := device.Fetch(p.Runtime.Stream, values, values.Box)
	if err != nil {
		return err
	}
	series := make([]float32, frames)
	for i, point := range numbers {
		for k := range series {
			series[k] = all.Data[k*len(spots)+i]
		}
		use(point, series)
	}
	return nil
}

// Advance steps p forward from one level to a later one.
func (p *Propagator) Advance(ctx context.Context, from, to int, e *Injector) error {
	for n := from; n < to; n++ {
		if err := p.Step(ctx, n, e); err != nil {
			return err
		}
	}
	return nil
}
