package findings_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/internal/perf/findings"
	"rtm.example/rtm/rtm/result"
)

// lateSenders returns a trace in which the first ranks caused those seconds of waiting, on the
// given ranks.
func lateSenders(waiting []int, seconds ...float64) *result.Trace {
	var t result.Trace
	for rank, s := range seconds {
		d := result.Delay{Kind: "late sender", Origin: rank, Ranks: waiting, Count: 900, Seconds: s}
		t.Delays = append(t.Delays, d)
	}
	slices.SortFunc(t.Delays, func(a, b result.Delay) int { return int(b.Seconds - a.Seconds) })
	return &t
}

func kindsAndRanks(found []result.Finding) (all []string) {
	for _, f := range found {
		all = append(all, fmt.Sprint(f.Kind, f.Ranks))
	}
	return all
}

// A rank that is paused while it waits seems, by the counters, to wait nearly as long as the rest.
func TestAPausedRankIsFoundAmongRanksThatAllWait(t *testing.T) {
	j := healthy(4)
	j.stall(60, 80)
	j.wait(3, 2, -20)
	j.wait(2, 3, 49)
	j.wait(2, 1, -49)
	trace := lateSenders([]int{0, 1, 2, 3, 4, 8, 12}, 7, 6, 5, 45)
	trace.Delays = append(trace.Delays, result.Delay{Kind: "late receiver", Origin: 3, Ranks: []int{2}, Seconds: 2})
	found := findings.Find(j.Report, trace)
	if got := fmt.Sprint(kindsAndRanks(found)); got != "[border-wait[0 1 2 3] late-sender[3]]" {
		t.Fatalf("got %+v", found)
	}
	if text := found[0].Text; strings.Contains(text, "to blame") || !strings.Contains(text, "only part") {
		t.Errorf("beside a late rank, the other finding says: %s", text)
	}
	if text := found[1].Text; !strings.Contains(text, " 45 s") {
		t.Errorf("the finding does not quote the delay's 45 s: %s", text)
	}
}

// Few cells make both ranks of the paused one's group seem slow, by different factors.
func TestAPausedRankIsFoundInAGroupThatSeemsSlow(t *testing.T) {
	j := healthy(4)
	j.stall(150, 80)
	j.wait(2, 3, 175)
	j.wait(2, 1, -150)
	for rank, fraction := range []float32{0.5, 0.5, 0.5, 0.38} {
		r := &j.Counters.Ranks[rank]
		r.Cells, r.Work, r.Pace = int(float32(r.Cells)*fraction), r.Work*fraction, r.Work/2
	}
	found := kindsAndRanks(findings.Find(j.Report, lateSenders([]int{2, 3}, 7, 6, 5, 45)))
	if !slices.Contains(found, "late-sender[3]") {
		t.Errorf("got %v", found)
	}
}

func TestNoRankIsBlamedForWhatItsPeersDoToo(t *testing.T) {
	for name, c := range map[string]struct {
		change func(job)
		trace  *result.Trace
	}{
		"similar delays": {func(job) {}, lateSenders([]int{0, 1, 2, 3}, 57, 50, 32, 29)},
		"more work": {func(j job) {
			for i := range 4 {
				j.Counters.Ranks[i].Pace = 1.32e11
			}
			r := &j.Counters.Ranks[0]
			r.Cells, r.Work, r.Seconds[result.Forward] = 9.9e10, 1.32e11, 39
		}, lateSenders([]int{0, 1, 2, 3}, 57, 15, 14, 12)},
		"peers that the trace's list omits": {func(job) {}, func() *result.Trace {
			t := lateSenders([]int{0, 1, 2, 3}, 57)
			for i := range 15 {
				t.Delays = append(t.Delays, result.Delay{Kind: "late receiver", Origin: i, Seconds: 50})
			}
			return t
		}()},
	} {
		j := healthy(4)
		j.stall(60, 80)
		j.wait(1, 0, 80)
		c.change(j)
		if got := fmt.Sprint(kindsAndRanks(findings.Find(j.Report, c.trace))); got != "[border-wait[0 1 2 3]]" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
