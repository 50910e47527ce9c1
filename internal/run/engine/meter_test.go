package engine

import (
	"math"
	"testing"
)

func TestTheMeterFollowsTheWork(t *testing.T) {
	for _, groups := range []int{1, 2, 4} {
		const shots, steps = 4, 100
		var shown float64
		m := meter{shots: shots, groups: groups, show: func(done, total int, fraction float64) {
			if fraction < shown || (fraction == 1) != (done == total) {
				t.Errorf("%d groups: the fraction went from %g to %g, at %d of %d shots", groups, shown, fraction, done, total)
			}
			shown = fraction
		}}
		for round := range shots / groups {
			m.begin(round*steps, steps)
			m.stepped(round*steps + steps/2)
			if want := (float64(round) + 0.5) * float64(groups) / shots; math.Abs(shown-want) > 1e-9 {
				t.Errorf("%d groups: midway through round %d the fraction is %g, want %g", groups, round, shown, want)
			}
			m.stepped(round*steps + 2*steps) // the plan's count of steps is an estimate
			m.finished((round + 1) * groups)
		}
	}
}
