package engine

import (
	"math"
	"testing"
)

func TestProgressFollowsTheWork(t *testing.T) {
	for _, groups := range []int{1, 2, 4} {
		const shots, steps = 4, 100
		var shown float64
		p := progressEstimator{shots: shots, groups: groups, report: func(done, total int, fraction float64) {
			if fraction < shown || (fraction == 1) != (done == total) {
				t.Errorf("%d groups: the fraction went from %g to %g, at %d of %d shots",
					groups, shown, fraction, done, total)
			}
			shown = fraction
		}}
		for round := range shots / groups {
			p.beginShot(round*steps, steps)
			p.setStep(round*steps + steps/2)
			if want := (float64(round) + 0.5) * float64(groups) / shots; math.Abs(shown-want) > 1e-9 {
				t.Errorf("%d groups: midway through round %d the fraction is %g, want %g", groups, round, shown, want)
			}
			p.setStep(round*steps + 2*steps) // A shot may take more steps than the plan expects.
			p.setShotsDone((round + 1) * groups)
		}
	}
}
