package crosscheck

import (
	"context"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/ranges"
)

// A station is a source or a receiver, in the model's local coordinates.
type station struct {
	grid.Point
	// waterDepth is that in its header, in metres, or 0.
	waterDepth float64
}

// hasWaterDepth reports whether the station's header gives a depth that a sea can have.
func (s station) hasWaterDepth() bool {
	const deepestSea = 11_000 // m
	return 0 < s.waterDepth && s.waterDepth < deepestSea
}

// A stationSample holds some stations from all over a survey. They are its real sources and receivers,
// even if it is migrated as receiver gathers.
type stationSample struct{ sources, receivers []station }

// sampleStations reads the headers of a few shots.
func (in Inputs) sampleStations(ctx context.Context) (stationSample, error) {
	const sampledShots, sampledReceivers = 16, 128
	var s stationSample
	shots := ranges.Sample(len(in.Survey.Shots), sampledShots)
	for _, i := range shots {
		if err := ctx.Err(); err != nil {
			return stationSample{}, err
		}
		g, err := in.Survey.Geometry(i)
		if err != nil {
			return stationSample{}, err
		}
		s.sources = append(s.sources, station{g.Source, float64(g.Traces[0].Water.Source)})
		// Each shot starts at another place, so that a fixed spread is not sampled at the same few.
		for _, k := range ranges.Sample(len(g.Traces), sampledReceivers/len(shots)) {
			t := g.Traces[(k+len(s.sources))%len(g.Traces)]
			s.receivers = append(s.receivers, station{t.Receiver, float64(t.Water.Receiver)})
		}
	}
	if in.Survey.Reciprocal {
		s.sources, s.receivers = s.receivers, s.sources
	}
	return s, nil
}

// hasWaterDepths reports whether any header gives a water depth.
func (s stationSample) hasWaterDepths() bool {
	return slices.ContainsFunc(slices.Concat(s.sources, s.receivers), station.hasWaterDepth)
}

// checksPlacement reports whether the model is to be compared with the survey. A survey that [survey]
// lays out says nothing about the earth.
func (in Inputs) checksPlacement() bool {
	return !in.Config.Model.TrustPlacement && in.Survey.Layout == nil
}

// seaLevel returns the local z of the elevation 0.
func (in Inputs) seaLevel() float64 {
	return in.Config.Data.Datum - in.Earth.Volume.Grid.Frame.Origin[grid.Z]
}

// horizonsAgainstStations compares the sea floor and the ground of the model with those in the headers.
func horizonsAgainstStations(ctx context.Context, in Inputs) error {
	if !in.checksPlacement() {
		return nil
	}
	stations, err := in.sampleStations(ctx)
	if err != nil {
		return err
	}
	return withColumns(in.Earth.Property, func(vp *columnReader) error {
		for _, compare := range []func(stationSample, *columnReader) error{
			in.compareWaterDepths, in.compareTopLayer, in.compareTopography, in.compareTowDepths,
		} {
			if err := compare(stations, vp); err != nil {
				return err
			}
		}
		return nil
	})
}
