package plan

import (
	"math"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/active"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/replay"
)

// A Shot is the extent in space and time of one shot's propagations.
type Shot struct {
	Aperture grid.Box // the cells within the aperture
	Window   grid.Box // those of them that are imaged
	Rock     grid.Box // the aperture, with the cells that its stations touch
	Clock    wave.Clock
	Every    int // levels between the samples of traces on the device
}

// Shot returns the extent of p.Survey.Shots[i].
func (p *Plan) Shot(i int) Shot { return p.extent(p.Survey.Shots[i]) }

func (p *Plan) extent(s survey.Shot) Shot {
	if p.Task == Model { // its receivers stand at their true offsets
		s.Low[grid.X], s.High[grid.X] = s.Low[grid.X]-s.Aside, s.High[grid.X]+s.Aside
	}
	g := p.Scheme.Grid
	window := g.Box()
	for _, a := range grid.Axes(g.Dims)[:g.Dims-1] {
		last := float64(g.Shape[a] - 1)
		low, high := p.span(s, a)
		lo := min(max(math.Floor(low/g.Spacing[a]), 0), last)
		hi := min(math.Ceil(high/g.Spacing[a]), last)
		window = window.Slab(a, int(lo), int(hi)+1)
	}
	start := p.Wavelet.Start()
	shot := Shot{
		Aperture: window, Window: window.Intersect(p.Target), Rock: window.Union(wave.Reach(g, p.Mirror.above(s), s.High)),
		Clock: wave.Clock{Start: start, Step: p.Scheme.Step, Last: int(math.Ceil((s.End - start) / p.Scheme.Step))},
		Every: p.levels(4),
	}
	if p.Task == Model {
		shot.Every = p.levels(8) // what is recorded has not been low-passed
		shot.Clock.Last += int(overrun / p.Wavelet.Frequency / p.Scheme.Step)
	}
	return shot
}

// levels returns the most time steps between samples that gives so many samples in the shortest period.
func (p *Plan) levels(samplesPerPeriod float64) int {
	return max(int(1/(samplesPerPeriod*p.Band.Limit*p.Scheme.Step)), 1)
}

// System returns the equations on a shot's domain.
func (p *Plan) System(s Shot) physics.System { return p.Scheme.System(s.Rock) }

// Finder returns what finds the active regions of a shot with those parts, or nil if every cell is to be updated.
func (p *Plan) RegionFinder(parts []wave.Part, group comm.Comm) *active.Finder {
	if !p.Active {
		return nil
	}
	var boxes []grid.Box
	for _, part := range parts {
		boxes = append(boxes, part.Own)
	}
	return active.NewFinder(parts[0].System, p.grain(p.Summary.Device), group, boxes)
}

func (p *Plan) grain(device string) active.Granularity {
	return active.GranularityFor(p.Scheme.Grid.Dims, device != "cpu")
}

// SnapshotSchedule returns the frames of a shot that a rank images: one at the Nyquist rate of the band.
func (p *Plan) SnapshotSchedule(s Shot, own grid.Box) replay.SnapshotSchedule {
	every := p.levels(2)
	return replay.SnapshotSchedule{Box: s.Window.Intersect(own), Every: every, Count: max(s.Clock.Last/every, 1), EdgeEvery: p.levels(3)}
}

// overrun is how many dominant periods modelling runs past the traces' end. The recording
// is faded out over the later half of them, so that filtering it does not ring.
const overrun = 2

// Recording returns the times at which modelling samples the wavefield, and the weight of each,
// which also restores the wavelet's height.
func (p *Plan) Recording(s Shot) (signal.Axis, func(t float64) float64) {
	axis := signal.Axis{Start: s.Clock.Start, Interval: float64(s.Every) * s.Clock.Step, Count: s.Clock.Last/s.Every + 2}
	end := axis.Time(axis.Count)
	return axis, func(t float64) float64 {
		return p.Wavelet.Amplitude * (1 - signal.Ramp(t, end-overrun/p.Wavelet.Frequency/2, end))
	}
}

// Source returns the wavelet at a point, for as long as any propagation of the shot needs it.
func (p *Plan) Source(s Shot, at grid.Point) wave.Signals {
	clock := s.Clock
	clock.Last = max(p.SnapshotSchedule(s, s.Window).Last(), s.Clock.Last+2*s.Every)
	return wave.Wavelet(p.Wavelet, p.Dispersion, clock, at)
}

// largest returns a shot that is at least as large as every other, on each axis and in time.
func (p *Plan) largest() (s Shot, traces, samples int) {
	s = p.Shot(0)
	for i, recorded := range p.Survey.Shots {
		t := p.Shot(i)
		for a := range s.Window.Max {
			s.Window.Max[a] = max(s.Window.Max[a], s.Window.Min[a]+t.Window.Size()[a])
			s.Rock.Max[a] = max(s.Rock.Max[a], s.Rock.Min[a]+t.Rock.Size()[a])
		}
		s.Clock.Last = max(s.Clock.Last, t.Clock.Last)
		traces, samples = max(traces, recorded.Traces), max(samples, int((recorded.End-recorded.Start)/recorded.Interval)+2)
	}
	return s, traces, samples
}
