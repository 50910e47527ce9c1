package scheduler_test

import (
	"context"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/need"
)

// inWaves holds each shot until the next of these counts of shots has started, as if all took
// equally long. Shots that took no time would go to whichever groups the scheduler favours.
func inWaves(counts ...int) func(context.Context, int, int) error {
	var started atomic.Int64
	gates := make([]chan struct{}, len(counts))
	for i := range gates {
		gates[i] = make(chan struct{})
	}
	return func(context.Context, int, int) error {
		n := int(started.Add(1))
		if wave, last := slices.BinarySearch(counts, n); last {
			close(gates[wave])
		} else if wave < len(gates) {
			<-gates[wave]
		}
		return nil
	}
}

func TestBusiestRankGrowsNoFasterThanTheSquareRoot(t *testing.T) {
	small, large := 64, 576
	if need.Long() {
		large = 4096
	}
	busiest := func(ranks int) float64 {
		s := newSurvey(1, 3*ranks)
		s.Tile = grid.Index{3, 4, 5}
		f := newFixture(t, s, cluster(ranks, 1))
		f.before(inWaves(ranks, 2*ranks, 2*ranks+ranks/2))
		_, err := f.resume(t)
		must(t, err)
		f.expect(t, f.dir, f.all())
		t.Logf("%d ranks: the busiest sent and received %d messages", ranks, f.busiest)
		return float64(f.busiest)
	}
	if growth, bound := busiest(large)/busiest(small), math.Sqrt(float64(large/small)); growth > bound {
		t.Errorf("from %d to %d ranks the count grew %.2f times, over %.2f", small, large, growth, bound)
	}
}
