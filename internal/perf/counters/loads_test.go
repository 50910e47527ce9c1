package counters_test

import (
	"math"
	"testing"

	"rtm.example/rtm/internal/perf/counters"
	"rtm.example/rtm/rtm/result"
)

func TestThePaceIsThatOfEachStepsBusiestRank(t *testing.T) {
	for name, c := range map[string]struct {
		work      func(rank, step int) float64
		tolerance float64
	}{
		"one always leads": {func(rank, step int) float64 { return float64((1 + rank) * (step % 1000)) }, 1e-4},
		"a front crosses":  {func(rank, step int) float64 { return math.Abs(float64(1024*rank - step%1024)) }, 0.1},
		"a late turn":      {func(rank, step int) float64 { return float64(1 + 3*((rank+step/50_000)%2)) }, 0.1},
	} {
		shares, want := []counters.Share{{Loads: &counters.Loads{}}, {Loads: &counters.Loads{}}, {Rank: result.Rank{Group: 1, Work: 1}}}, 0.0
		var sums [2]float64
		for step := range 100_000 {
			for rank := range 2 {
				shares[rank].Loads.Add(c.work(rank, step))
				sums[rank] += c.work(rank, step)
				shares[rank].Rank.Work = float32(sums[rank])
			}
			want += max(c.work(0, step), c.work(1, step))
		}
		var whole, parted result.Counters
		counters.Join(&whole, shares)
		if r := whole.Ranks; math.Abs(float64(r[0].Pace)/want-1) > c.tolerance || r[1].Pace != r[0].Pace || r[2].Pace != 0 {
			t.Errorf("%s: got %+v, want a pace of %g in the first group", name, r, want)
		}
		shares[1].Loads.Add(1)
		counters.Join(&parted, shares)
		if parted.Ranks[0].Pace != 0 {
			t.Errorf("%s: ranks that took different steps have a pace of %g", name, parted.Ranks[0].Pace)
		}
	}
}
