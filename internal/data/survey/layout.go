package survey

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
)

// A Layout is the [survey] table: regular arrays of sources and of receivers. Each trace runs from
// time 0 to Duration with the sample interval Interval, in seconds.
type Layout struct {
	Sources, Receivers Array
	Duration, Interval float64
}

// An Array is a line or a rectangular grid of stations at one depth, in map positions. On a 2D model
// whose line does not run along map x, its x is the distance along the line from the first sample.
type Array struct {
	// First is the position of the first station: [x, z] or [x, y, z].
	First []float64
	// Step is the distance between stations, and Count their number, on each horizontal axis.
	Step  []float64
	Count []int
	// Moving is set if the horizontal part of First is measured from the source.
	Moving bool
}

// sampling returns the sampling of every trace.
func (l *Layout) sampling() Sampling {
	const rounding = 1e-6 // This keeps the last sample where Duration is a multiple of Interval.
	return Sampling{Count: int(l.Duration/l.Interval+rounding) + 1, Interval: l.Interval}
}

// receiversOf returns the receivers of the shot at a map position.
func (l *Layout) receiversOf(source grid.Point, r region) lattice {
	receivers := l.Receivers.lattice(r)
	if l.Receivers.Moving {
		receivers.first[grid.X] += source[grid.X]
		receivers.first[grid.Y] += source[grid.Y]
	}
	return receivers
}

// lattice returns the array's map positions. Those of a moving array are relative to the source.
func (a Array) lattice(r region) lattice {
	if r.dims == 3 {
		return lattice{
			first: grid.Point(a.First),
			step:  [2]grid.Point{{a.Step[0], 0}, {0, a.Step[1]}},
			count: [2]int(a.Count),
		}
	}
	along := r.frame.X // the direction of the line on the map
	first := grid.Point{a.First[0] * along[0], a.First[0] * along[1], a.First[1]}
	if !a.Moving {
		first[grid.Y] += r.frame.Origin[grid.Y]
		if along != [2]float64{1, 0} { // Otherwise x is already a map x.
			first[grid.X] += r.frame.Origin[grid.X]
		}
	}
	return lattice{
		first: first,
		step:  [2]grid.Point{{a.Step[0] * along[0], a.Step[0] * along[1]}},
		count: [2]int{a.Count[0], 1},
	}
}

// check refuses a layout that is invalid, too large, or made for a model of other dimensions.
func (l *Layout) check(dims int) error {
	validDuration := l.Duration >= l.Interval && l.Duration/l.Interval < maxSamples
	switch {
	case l.Sources.Moving:
		return errors.New("survey.sources: only receivers can be moving; remove that key")
	case l.Interval <= 0 || !finite(l.Interval):
		return fmt.Errorf("survey.interval is %g; give the time between samples in seconds, such as 0.004",
			l.Interval)
	case !validDuration:
		return fmt.Errorf("survey.duration is %g; give the record length in seconds, "+
			"from 1 to %d times survey.interval (%g)", l.Duration, maxSamples, l.Interval)
	}
	if err := l.Sources.check("survey.sources", dims, maxShots); err != nil {
		return err
	}
	return l.Receivers.check("survey.receivers", dims, maxReceivers)
}

func (a Array) check(key string, dims, maxPoints int) error {
	if len(a.First) != dims || len(a.Step) != dims-1 || len(a.Count) != dims-1 {
		return fmt.Errorf("%s has first = %v, step = %v and count = %v; on a %dD model "+
			"give %d numbers for first, the last being the depth, and %d each for step and count",
			key, a.First, a.Step, a.Count, dims, dims, dims-1)
	}
	const maxMetres = 1e9
	outOfRange := func(v float64) bool { return math.IsNaN(v) || math.Abs(v) >= maxMetres }
	if slices.ContainsFunc(slices.Concat(a.First, a.Step), outOfRange) {
		return fmt.Errorf("%s has first = %v and step = %v; give finite positions in metres", key, a.First, a.Step)
	}
	points := 1
	for axis, n := range a.Count {
		if n < 1 || n > maxPoints/points {
			return fmt.Errorf("%s has count = %v; give positive counts, for at most %d points",
				key, a.Count, maxPoints)
		}
		if n > 1 && a.Step[axis] == 0 {
			return fmt.Errorf("%s has step = %v, which puts %d points in one place; give a step that is not 0",
				key, a.Step, n)
		}
		points *= n
	}
	return nil
}
