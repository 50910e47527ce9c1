package report

import (
	"fmt"
	"slices"
	"testing"

	"rtm.example/rtm/internal/perf/findings"
	"rtm.example/rtm/rtm/result"
)

// planted returns a run of two groups of two ranks, with the findings of a change to its counters.
func planted(change func(*result.Report)) *result.Report {
	r := simulate(2, []int{2, 1}, 4, 0)
	r.Seconds, r.Counters.Start, r.Counters.Seconds = 102, 1, 100
	for i := range r.Counters.Ranks {
		rank := &r.Counters.Ranks[i]
		rank.Cells, rank.Work, rank.Storage = 9e10, 1e11, new(result.StorageWaits)
		rank.Seconds = [result.Phases]float32{result.Read: 4, result.Forward: 30, result.Backward: 60, result.Wait: 6}
		rank.Neighbours[0].Wait = 1
	}
	for i := range r.Counters.Shots {
		s := &r.Counters.Shots[i]
		s.Start, s.Seconds, s.Work = 1+50*float32(i/2), 50, 1e12
	}
	change(r)
	r.Findings = findings.Find(r, nil)
	return r
}

// spend has some ranks spend longer in a phase, and the others stand idle meanwhile.
func spend(r *result.Report, p result.Phase, seconds float32, ranks ...int) {
	r.Seconds += float64(seconds)
	r.Counters.Seconds += float64(seconds)
	for i := range r.Counters.Ranks {
		if slices.Contains(ranks, i) {
			r.Counters.Ranks[i].Seconds[p] += seconds
		} else {
			r.Counters.Ranks[i].Seconds[result.Idle] += seconds
		}
	}
}

// slowDown has rank 1 compute for longer, while rank 0 waits for it.
func slowDown(r *result.Report) {
	spend(r, result.Forward, 123.45, 1)
	r.Counters.Ranks[0].Seconds[result.Wait] += 123.45
	r.Counters.Ranks[0].Seconds[result.Idle] = 0
}

// shownFigures gives the table's first row, from the metric to the last of its details.
const shownFigures = `texts("#ranks tr:nth-child(2) :is(.shown, .detail)")`

// The button of each finding shows a metric under which the table begins with the finding's figures.
func testFigures(t *testing.T, chromium browser) {
	for _, c := range []struct {
		metric, figures string
		// quoted is how many of the figures the finding gives.
		quoted int
		plant  func(*result.Report)
	}{
		{"speed", "422 million cells/s", 1, slowDown},
		{"computing", "5.62 min", 1, func(r *result.Report) {
			slowDown(r)
			slowDown(r)
			r.Counters.Ranks[1].Cells, r.Counters.Ranks[1].Work = 33.7e10, 3.74e11
		}},
		{"wait", "10.3 min", 1, func(r *result.Report) {
			spend(r, result.Wait, 500, 0, 1, 2, 3)
			r.Counters.Ranks[2].Seconds[result.Wait] = 615
		}},
		{"link rate", "18.5 Mbit/s", 1, func(r *result.Report) {
			spend(r, result.Wait, 80, 0, 1)
			for i := range 2 {
				rank := &r.Counters.Ranks[i]
				rank.Host, rank.Neighbours[0].Wait, rank.Neighbours[0].Gbps = fmt.Sprint("n", i), 80, 0.018467
			}
		}},
		{"idle", "50 s", 1, func(r *result.Report) {
			r.Counters.Shots = r.Counters.Shots[:3]
			r.Counters.Ranks[2].Seconds[result.Idle], r.Counters.Ranks[3].Seconds[result.Idle] = 50, 50
		}},
		{"shot time", "250 s,104", 2, func(r *result.Report) {
			spend(r, result.Idle, 200)
			r.Counters.Shots[3].Seconds, r.Counters.Shots[3].Work = 250, 5e12
		}},
		{"start", "78 s,70 s,8 s,0 s", 2, func(r *result.Report) {
			r.Seconds, r.Counters.Start, r.Counters.Ranks[0].Storage.Start = 179, 78, 70
		}},
		{"read", "94 s,88.8 s,5.2 s", 2, func(r *result.Report) {
			spend(r, result.Read, 90, 2)
			r.Counters.Ranks[2].Storage.Read = 88.8
		}},
		{"reduce", "90 s", 1, func(r *result.Report) { spend(r, result.Reduce, 90, 0, 2) }},
		{"finish", "77 s,60 s,17 s,0 s", 2, func(r *result.Report) {
			r.Seconds, r.Counters.Ranks[0].Storage.Finish = 178, 60
		}},
	} {
		t.Run(c.metric, func(t *testing.T) {
			b := newTab(t, chromium, opened(t, planted(c.plant))).open()
			b.click(first("#findings button"))
			b.screenshot("")
			b.want(pressed, c.metric)
			b.want(shownFigures, c.figures)
			b.want(fmt.Sprintf(`%s.slice(0, %d).filter(f => !texts("#findings p")[0].includes(" " + f))`,
				shownFigures, c.quoted), "")
		})
	}
}

// An earlier release names no phase in its findings. Here the image took 43% of the run to write.
func testWholeRun(t *testing.T, chromium browser) {
	r := planted(func(r *result.Report) { r.Seconds, r.Counters.Start = 200, 14 })
	r.Findings = []result.Finding{{Kind: "slow-output", Ranks: []int{0}, Seconds: 86}}
	b := newTab(t, chromium, opened(t, r)).open()
	b.click(first("#findings button"))
	b.want(pressed, "finish")
	b.want(`texts("#ranks td.shown")`, "86 s")
	b.want(`texts(".bar:first-of-type span").filter(Boolean)`, "start 7%,2%,forward 15%,backward 30%,3%,finish 43%")
	b.want(sumOfShares, "100")
	b.click(labelled("graph", "1"))
	b.want(`texts("#ranks .detail")`, "storage,processing,waiting for rank 0,0 s,0 s,86 s")
}

// The table gives a late sender's waiting apart from what the same rank caused as a late receiver.
func testWaitingCaused(t *testing.T, chromium browser) {
	run := opened(t, planted(func(r *result.Report) {
		spend(r, result.Wait, 40, 0)
		r.Counters.Ranks[0].Neighbours[0].Wait = 41
	}))
	run.Trace = &result.Trace{Delays: []result.Delay{
		{Kind: result.LateSender, Origin: 1, Ranks: []int{0}, Seconds: 38},
		{Kind: result.LateReceiver, Origin: 1, Ranks: []int{0}, Seconds: 2},
	}}
	run.Findings = findings.Find(&run.Report, run.Trace)
	b := newTab(t, chromium, run).open()
	b.click(first("#findings button"))
	b.want(shownFigures, "40 s,38 s,2 s")
	b.want(`texts("#findings p")[0].includes(" 38 s ")`, "true")
}

// sumOfShares adds up the percentages on the buttons of the phases.
const sumOfShares = `texts("#metrics .share").reduce((sum, text) => sum + parseInt(text), 0)`

// outlined counts the ranks' circles that are drawn as selected.
const outlined = `all("#graph circle").filter(c => parseFloat(getComputedStyle(c).strokeWidth) >= 2).length`

func testAllRanks(t *testing.T, chromium browser) {
	for name, c := range map[string]struct {
		groups int
		ranks  []int
	}{"one": {1, []int{0}}, "four": {4, []int{0, 1, 2, 3}}, "unnamed": {4, nil}} {
		t.Run(name, func(t *testing.T) {
			r := simulate(c.groups, []int{1, 1}, 8, 0)
			r.Findings[0].Ranks = c.ranks
			b := newTab(t, chromium, opened(t, r)).open()
			b.want(outlined, "0")
			b.click(first("#findings button"))
			b.screenshot("")
			b.want(outlined, fmt.Sprint(c.groups))
		})
	}
}
