package shot

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/infill"
	"rtm.example/rtm/internal/data/spread"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/wave"
)

// This file adds stations between receivers that are too sparse for the band. See package infill.

// injectionStations are where the backward pass injects a shot's traces.
type injectionStations struct {
	// Gather lists the receivers, and after them the new stations, which have no samples.
	*survey.Gather

	// The remaining fields are set only with Imaging.Reflectivity.

	// patches holds that of each station, and recorded is the spread of the receivers alone.
	patches  []spread.Patch
	recorded *spread.Spread
	layout   *infill.Layout
}

// receiverSampling returns how densely the receivers must sample the wavefield, if they lie at that depth in
// metres. It depends on nothing that differs between the ranks of a group.
func (s *Spec) receiverSampling(depth float64) infill.Sampling {
	mesh := s.Mesh.Scheme.PropagationMesh()
	row, _ := mesh.Depths.Row(depth)
	g := s.Mesh.Layout().Blocks[mesh.BlockAt(int(row))].Grid
	// For a Ricker wavelet this is twice the peak frequency, above which lies 0.7% of its energy.
	top := 0.8 * s.Band.Limit
	return infill.Sampling{Grid: g, Velocity: s.Slowest, Dominant: min(s.Wavelet.Frequency, top), Top: top}
}

// layOutStations returns the stations for the live traces of a gather.
func (s *Spec) layOutStations(g *survey.Gather) injectionStations {
	if !s.Imaging.Reflectivity {
		return injectionStations{Gather: g}
	}
	recorded := spread.New(g.Receivers(), s.grid().Dims, s.Slowest/s.Wavelet.Frequency)
	var meanDepth float64
	for _, t := range g.Traces {
		meanDepth += t.Receiver[grid.Z] / float64(len(g.Traces))
	}
	layout := infill.New(recorded, s.receiverSampling(meanDepth))
	all, patches := slices.Clip(g.Traces), slices.Clip(recorded.Patches)
	for k, station := range layout.Stations {
		aside := layout.Interpolate(k, func(i int) float64 { return g.Traces[i].Aside })
		all = append(all, survey.Trace{Receiver: station.At, Aside: aside})
		patches = append(patches, station.Patch)
	}
	return injectionStations{&survey.Gather{Source: g.Source, Traces: all}, patches, recorded, layout}
}

// added returns the positions of the new stations.
func (s injectionStations) added() []grid.Point {
	if s.layout == nil {
		return nil
	}
	return s.Receivers()[len(s.recorded.Patches):]
}

// firstLive returns the function from a station to the time at which its top mute ends.
func (s injectionStations) firstLive(traces Traces, threads int) func(station int) float64 {
	receivers := len(traces.Gather.Traces)
	times := make([]float64, receivers)
	signal.ForEachTrace(threads, receivers, func(_, i int) { times[i] = traces.Conditioning.FirstLive(traces.Record(i)) })
	ofReceiver := func(i int) float64 { return times[i] }
	return func(station int) float64 {
		if station < receivers {
			return ofReceiver(station)
		}
		return s.layout.Interpolate(station-receivers, ofReceiver)
	}
}

// interpolated takes the sources at the receivers, and returns those at all the stations.
func (op *Operator) interpolated(s wave.Sources, stations injectionStations) wave.Sources {
	if len(stations.layout.Stations) == 0 {
		return s
	}
	recorded := infill.Recorded{
		Source:     stations.Source,
		SourceTime: op.spec.Wavelet.Delay,
		Axis:       s.Clock.Axis(s.Every),
		Fill:       s.Fill,
	}
	s.Points = stations.Receivers()
	s.Fill = stations.layout.Interpolator(recorded, op.resources.Threads).Fill
	return s
}

// An infillCost bounds what the new stations add to the cost of a rank's part.
type infillCost struct{ stations, deviceWords, hostBytes int }

// infillCost takes the receivers to be sparse, because their positions are not read until the shot begins.
func (s *Spec) infillCost(in CostInputs, part wave.Part) infillCost {
	if !s.Imaging.Reflectivity {
		return infillCost{}
	}
	sampling := s.receiverSampling(0)
	onLines, onColumns := sampling.MostStations(in.Traces, r2.Vec{X: in.SpreadSize[grid.X], Y: in.SpreadSize[grid.Y]})
	within := func(a int) float64 {
		return min(in.SpreadSize[a], float64(part.Own[0].Size()[a]+kernel.Taps)*sampling.Grid.Spacing[a])
	}
	_, onOwnColumns := sampling.MostStations(in.Traces, r2.Vec{X: within(grid.X), Y: within(grid.Y)})
	words := func(samples int) int {
		if onOwnColumns == 0 {
			return part.StationWords(onLines, samples)
		}
		return part.StationWords(onLines, samples) + part.ColumnStationWords(onOwnColumns, samples)
	}
	times := s.migrationSampling()
	samples := times.clock.Axis(times.every).Count
	return infillCost{
		stations:    onLines + onColumns,
		deviceWords: words(samples),
		hostBytes:   4*words(0) + infill.HostBytes(in.Traces, onLines+onColumns, samples),
	}
}
