package crew_test

import (
	"math"
	"os"
	"testing"

	"rtm.example/rtm/grid"
)

func TestBusiestRankGrowsNoFasterThanTheSquareRoot(t *testing.T) {
	small, large := 64, 576
	if os.Getenv("RTM_TEST_LONG") == "1" {
		large = 4096
	}
	busiest := func(ranks int) float64 {
		s := newSurvey(1, 3*ranks)
		s.Tile = grid.Index{3, 4, 5}
		g := newRig(t, s, cluster(ranks, 1))
		_, err := g.resume(t)
		must(t, err)
		g.expect(t, g.dir, g.all())
		t.Logf("%d ranks: the busiest sent and received %d messages", ranks, g.busiest)
		return float64(g.busiest)
	}
	if growth, bound := busiest(large)/busiest(small), math.Sqrt(float64(large/small)); growth > bound {
		t.Errorf("from %d to %d ranks the count grew %.2f times, over %.2f", small, large, growth, bound)
	}
}
