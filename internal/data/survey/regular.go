package survey

import (
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/host"
)

// Regular returns the survey of a regular layout, without listing its receivers. The shots are
// numbered from 1 with y fastest, and shots selects among them as [Options.Shots] does.
func Regular(l Layout, shots string, model grid.Grid) (*Survey, error) {
	chosen, err := parseSelection(shots)
	if err != nil {
		return nil, err
	}
	if err := l.check(model.Dims); err != nil {
		return nil, err
	}
	sources := l.Sources.lattice(regionOf(model))
	selected := 0
	for number := 1; number <= sources.size(); number++ {
		if chosen.has(number) {
			selected++
		}
	}
	if err := checkPlanningMemory(selected); err != nil {
		return nil, err
	}
	numbers := make([]int, sources.size())
	for i := range numbers {
		numbers[i] = i + 1
	}
	if err := chosen.check(numbers); err != nil {
		return nil, err
	}

	s := &Survey{Model: model, Layout: &l, Samplings: []Sampling{l.sampling()}}
	s.Headers.Interval.include(l.Interval)
	s.Headers.Duration.include(l.Duration)
	c := s.layOutShots(sources, chosen)
	keys := positionKeys{
		horizontal: "survey.sources, survey.receivers and model.origin",
		vertical:   "the last entry of first in survey.sources and survey.receivers",
	}
	if err := s.checkCoverage(c, selected, keys); err != nil {
		return nil, err
	}
	return s, nil
}

// checkPlanningMemory refuses more shots than this process has the memory to plan for.
func checkPlanningMemory(shots int) error {
	const bytesPerShot = 1400
	if err := host.CheckAllocatable(shots * bytesPerShot); err != nil {
		return fmt.Errorf("survey.sources: planning %d shots %w; take some at a time, with data.shots", shots, err)
	}
	return nil
}

// layOutShots makes the chosen sources that have a trace in the model the survey's shots. It returns
// the coverage of all the chosen ones.
func (s *Survey) layOutShots(sources lattice, chosen selection) coverage {
	r := regionOf(s.Model)
	var c coverage
	var shots []Shot
	var spread footprint
	for k := range sources.size() {
		number := k + 1
		if !chosen.has(number) {
			continue
		}
		source := sources.at(k/sources.count[1], k%sources.count[1])
		if spread.size == 0 || s.Layout.Receivers.Moving { // A fixed spread is measured only once.
			spread = s.Layout.receiversOf(source, r).footprint(r)
		}
		c.Traces += spread.size
		c.Sources.include(source)
		c.Receivers.merge(spread.all)

		local := r.frame.Local(source)
		if !r.contains(local) || spread.inside == 0 {
			continue
		}
		c.Kept.include(local)
		c.Kept.merge(spread.kept)

		shot := newShot(number, source, r)
		shot.Traces = spread.inside
		shot.includePoint(r.clamp(spread.kept.Low))
		shot.includePoint(r.clamp(spread.kept.High))
		shot.includeTimes(0, s.Samplings[0])
		shots = append(shots, shot)
	}
	s.setShots(shots)
	return c
}

// regularTraces lists the traces of a shot that are in the model, with their receivers' map positions.
func (s *Survey) regularTraces(shot *Shot) []Trace {
	r := regionOf(s.Model)
	sampling := s.Samplings[0]
	receivers := s.Layout.receiversOf(shot.MapSource, r)
	traces := make([]Trace, 0, shot.Traces)
	for p := range receivers.patchesIn(r) {
		for i := p.low[0]; i <= p.high[0]; i++ {
			for j := p.low[1]; j <= p.high[1]; j++ {
				traces = append(traces,
					Trace{Receiver: receivers.at(i, j), Interval: sampling.Interval, Count: sampling.Count})
			}
		}
	}
	return traces
}
