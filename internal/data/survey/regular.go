package survey

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/host"
)

// maxCount bounds the receivers of a shot and the samples of a trace, far above real surveys.
const maxCount = 10_000_000

// A Layout is the [survey] table: regular arrays of sources and receivers.
// Records run from time 0 to Duration, in seconds.
type Layout struct {
	Sources, Receivers Array
	Duration, Interval float64
}

// An Array is a line or rectangle of points at one depth, in map coordinates.
// On a 2D model that does not lie along map x, x is the distance along it from its first sample.
type Array struct {
	First  []float64 // [x, z] or [x, y, z]
	Step   []float64 // per horizontal axis
	Count  []int     // per horizontal axis
	Moving bool      // First is horizontally relative to the source
}

// Regular lays out a survey without listing its receivers. Shots are numbered from 1,
// with y fastest, and selected as by [Options.Shots].
func Regular(l Layout, shots string, model grid.Grid) (*Survey, error) {
	chosen, err := parseSelection(shots)
	if err != nil {
		return nil, err
	}
	if err := l.check(model.Dims); err != nil {
		return nil, err
	}
	s := &Survey{Model: model, Layout: &l, Samplings: []Sampling{{int(l.Duration/l.Interval+1e-6) + 1, l.Interval}}}
	r := regionOf(model)
	sources, records := l.Sources.lattice(r), map[int]bool{}
	if err := checkPlanningMemory(sources.size(), chosen); err != nil {
		return nil, err
	}
	var c coverage
	var kept []Shot
	var spread footprint
	selected := 0
	for k := range sources.size() {
		if records[k+1] = true; !chosen.has(k + 1) {
			continue
		}
		source := sources.at(k/sources.count[1], k%sources.count[1])
		if selected++; selected == 1 || l.Receivers.Moving {
			spread = l.receivers(r, source).footprint(r)
		}
		if shot, ok := s.regularShot(k+1, source, spread, &c); ok {
			kept = append(kept, shot)
		}
	}
	if err := chosen.check(records); err != nil {
		return nil, err
	}
	s.adopt(kept)
	if err := s.judge(c, selected, cures{"survey.sources, survey.receivers and model.origin", "the last entry of first in survey.sources and survey.receivers"}); err != nil {
		return nil, err
	}
	return s, nil
}

// checkPlanningMemory refuses more chosen sources than this process can plan for.
func checkPlanningMemory(sources int, chosen selection) error {
	const bytesPerShot = 1400
	shots := 0
	for number := 1; number <= sources; number++ {
		if chosen.has(number) {
			shots++
		}
	}
	if err := host.CheckAllocatable(shots * bytesPerShot); err != nil {
		return fmt.Errorf("survey.sources: planning %d shots %w; take some at a time, with data.shots", shots, err)
	}
	return nil
}

// regularShot adds a shot to the coverage, and reports whether it has a trace in the model.
func (s *Survey) regularShot(number int, source grid.Point, spread footprint, c *coverage) (Shot, bool) {
	r := regionOf(s.Model)
	c.merge(coverage{Receivers: spread.all, Traces: spread.size})
	c.Sources.include(source)
	local := r.frame.Local(source)
	if !r.holds(local) || spread.inside == 0 {
		return Shot{}, false
	}
	c.Kept.include(local)
	c.Kept.merge(spread.kept)
	shot, sampling := newShot(number, source, r), s.Samplings[0]
	shot.Traces = spread.inside
	shot.include(r.clamp(spread.kept.Low))
	shot.include(r.clamp(spread.kept.High))
	shot.cover(0, float64(sampling.Count-1)*sampling.Interval, sampling.Interval)
	return shot, true
}

func (s *Survey) regularTraces(shot *Shot) []Trace {
	r, sampling := regionOf(s.Model), s.Samplings[0]
	receivers := s.Layout.receivers(r, shot.MapSource)
	traces := make([]Trace, 0, shot.Traces)
	for p := range receivers.patches(r) {
		for i := p.low[0]; i <= p.high[0]; i++ {
			for j := p.low[1]; j <= p.high[1]; j++ {
				traces = append(traces, Trace{Receiver: receivers.at(i, j), Interval: sampling.Interval, Count: sampling.Count})
			}
		}
	}
	return traces
}

// receivers returns the receivers of the shot at a map position.
func (l *Layout) receivers(r region, source grid.Point) lattice {
	receivers := l.Receivers.lattice(r)
	if l.Receivers.Moving {
		receivers.first[grid.X] += source[grid.X]
		receivers.first[grid.Y] += source[grid.Y]
	}
	return receivers
}

func (a Array) lattice(r region) lattice {
	if r.dims == 3 {
		return lattice{grid.Point(a.First), [2]grid.Point{{a.Step[0], 0}, {0, a.Step[1]}}, [2]int(a.Count)}
	}
	along := r.frame.X
	first := grid.Point{a.First[0] * along[0], a.First[0] * along[1], a.First[1]}
	if !a.Moving {
		first[grid.Y] += r.frame.Origin[grid.Y]
		if along != [2]float64{1, 0} {
			first[grid.X] += r.frame.Origin[grid.X]
		}
	}
	return lattice{first, [2]grid.Point{{a.Step[0] * along[0], a.Step[0] * along[1]}}, [2]int{a.Count[0], 1}}
}

func (l *Layout) check(dims int) error {
	switch {
	case l.Sources.Moving:
		return errors.New("survey.sources: only receivers can be moving; remove that key")
	case !(l.Interval > 0) || !finite(l.Interval):
		return fmt.Errorf("survey.interval is %g; give the time between samples in seconds, such as 0.004", l.Interval)
	case !(l.Duration >= l.Interval && l.Duration/l.Interval < maxCount):
		return fmt.Errorf("survey.duration is %g; give the record length in seconds, from 1 to %d times survey.interval (%g)", l.Duration, maxCount, l.Interval)
	}
	if err := l.Sources.check("survey.sources", dims, maxShots); err != nil {
		return err
	}
	return l.Receivers.check("survey.receivers", dims, maxCount)
}

func (a Array) check(key string, dims, mostPoints int) error {
	if len(a.First) != dims || len(a.Step) != dims-1 || len(a.Count) != dims-1 {
		return fmt.Errorf("%s has first = %v, step = %v and count = %v; on a %dD model give %d numbers for first, the last being the depth, and %d each for step and count",
			key, a.First, a.Step, a.Count, dims, dims, dims-1)
	}
	const farthest = 1e9
	if slices.ContainsFunc(slices.Concat(a.First, a.Step), func(v float64) bool { return !(math.Abs(v) < farthest) }) {
		return fmt.Errorf("%s has first = %v and step = %v; give finite positions in metres", key, a.First, a.Step)
	}
	points := 1
	for k, n := range a.Count {
		if n < 1 || n > mostPoints/points {
			return fmt.Errorf("%s has count = %v; give positive counts, for at most %d points", key, a.Count, mostPoints)
		}
		if points *= n; n > 1 && a.Step[k] == 0 {
			return fmt.Errorf("%s has step = %v, which puts %d points in one place; give a step that is not 0", key, a.Step, n)
		}
	}
	return nil
}
