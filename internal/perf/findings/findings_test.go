package findings_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/internal/perf/findings"
	"rtm.example/rtm/rtm/result"
)

// A job is the simulated report of a run, in which each group of four ranks lies along a line, two on each host.
type job struct{ *result.Report }

// healthy takes 100 s, for ten shots in each group.
func healthy(groups int) job {
	c := &result.Counters{Start: 1, Seconds: 98}
	for i := range 4 * groups {
		r := result.Rank{
			Host: fmt.Sprint("n", 1+i/2), Switch: fmt.Sprint("leaf", i/2), Group: i / 4, Cells: 9e10, Work: 1.2e11,
			Storage: new(result.StorageWaits),
			Seconds: [result.Phases]float32{result.Read: 4, result.Forward: 30, result.Backward: 35, result.Replay: 25, result.Wait: 2, result.Save: 1, result.Idle: 1},
		}
		for _, n := range []int{i - 1, i + 1} {
			if n >= 0 && n/4 == i/4 {
				r.Neighbours = append(r.Neighbours, result.Neighbour{Rank: n, Bytes: 1e10, Wait: 1, Gbps: 80})
			}
		}
		c.Ranks = append(c.Ranks, r)
	}
	for i := range 10 * groups {
		c.Shots = append(c.Shots, result.Shot{Number: i + 1, Group: i % groups, Start: 1 + 9.7*float32(i/groups), Seconds: 9.7, Work: 1e9})
	}
	return job{&result.Report{Setup: result.Setup{Wavefield: "checkpoints"}, Seconds: 100, Counters: c}}
}

// prolong makes one group's shots take so much longer in all. The other groups stand idle.
func (j job) prolong(group int, seconds float32) {
	j.Seconds, j.Counters.Seconds = j.Seconds+float64(seconds), j.Counters.Seconds+float64(seconds)
	for i := range j.Counters.Shots {
		if s := &j.Counters.Shots[i]; s.Group == group {
			s.Start, s.Seconds = 1+(s.Start-1)*(97+seconds)/97, s.Seconds+seconds/10
		}
	}
}

// hold has one rank spend more on a phase, while the rest of its group wait for their neighbours on its side.
func (j job) hold(rank int, p result.Phase, seconds float32) {
	j.prolong(rank/4, seconds)
	j.Counters.Ranks[rank].Seconds[p] += seconds
	for i := rank / 4 * 4; i < rank/4*4+4; i++ {
		if i != rank {
			j.wait(i, i+min(max(rank-i, -1), 1), seconds)
		}
	}
}

func (j job) wait(rank, other int, seconds float32) *result.Neighbour {
	r := &j.Counters.Ranks[rank]
	n := &r.Neighbours[slices.IndexFunc(r.Neighbours, func(n result.Neighbour) bool { return n.Rank == other })]
	r.Seconds[result.Wait], n.Wait = r.Seconds[result.Wait]+seconds, n.Wait+seconds
	return n
}

// stall has every rank of the first group wait, and gives the middle link a rate.
func (j job) stall(seconds, gbps float32) {
	j.prolong(0, seconds)
	j.wait(0, 1, seconds)
	j.wait(3, 2, seconds)
	j.wait(1, 2, seconds).Gbps, j.wait(2, 1, seconds).Gbps = gbps, gbps
}

// takeTurns gives each rank of the first group so long with no active cells. Its middle link is slow, but hidden.
func (j job) takeTurns(seconds float32) {
	j.stall(seconds, 2)
	for i := range 4 {
		r := &j.Counters.Ranks[i]
		r.Pace = r.Work * (90 + seconds) / 90
	}
}

func (j job) extraShot(times float32) {
	j.Seconds, j.Counters.Seconds = j.Seconds+9.7*float64(times), j.Counters.Seconds+9.7*float64(times)
	j.Counters.Shots = append(j.Counters.Shots, result.Shot{Number: 777, Group: 1, Start: 98, Seconds: 9.7 * times, Work: 1e9 * times})
}

func TestEachCauseIsTheOnlyFinding(t *testing.T) {
	late := []result.Delay{{Kind: "late sender", Origin: 5, Phase: "idle", Ranks: []int{4, 6, 7}, Count: 30, Seconds: 3 * 40}}
	for name, c := range map[string]struct {
		plant      func(job)
		delays     []result.Delay
		kind, text string
		ranks      []int
		seconds    float64
	}{
		"a slow rank": {func(j job) { j.hold(5, result.Forward, 99) }, nil,
			"slow-rank",
			"rank 5 on n3 computes 2.1× slower than its group, at 476 million cells/s against 1 billion cells/s",
			[]int{5}, 99},
		"a slow rank in the trace": {func(j job) { j.hold(5, result.Forward, 99) }, late,
			"slow-rank", "shows that rank 5 made others wait for 120 s in all. Removing", []int{5}, 99},
		"a slow rank that is slow to wait too": {func(j job) { j.hold(1, result.Forward, 900); j.stall(200, 0.4) }, nil,
			"slow-rank", "rank 1 on n1 computes 11.0× slower", []int{1}, 900},
		"a rank that is paused as it reads too": {func(j job) {
			for i := range j.Counters.Ranks {
				j.Counters.Ranks[i].Seconds[result.Read] = 30
			}
			j.hold(5, result.Forward, 360)
			j.hold(5, result.Read, 120)
			j.Counters.Ranks[5].Storage.Read = 120
		}, nil, "slow-rank", "rank 5 on n3 computes 5.0× slower", []int{5}, 360},
		"a slow group": {func(j job) {
			j.prolong(2, 90)
			for i := 8; i < 12; i++ {
				j.Counters.Ranks[i].Seconds[result.Backward] += 90
			}
		}, nil, "slow-rank", "4 ranks on n5 and n6 compute up to 2.0× slower than the others", []int{8, 9, 10, 11}, 90},
		"more cells at the same speed": {func(j job) {
			j.hold(5, result.Forward, 90)
			j.Counters.Ranks[5].Cells, j.Counters.Ranks[5].Work = 18e10, 2.4e11
		}, nil, "uneven-split", "rank 5 on n3 computes for 180 s, where a fair share of the work takes 113 s",
			[]int{5}, 67.5},
		"ranks that take turns": {func(j job) { j.takeTurns(60) }, nil,
			"uneven-split", "take turns, and wait for up to 62 s: in a time step the busiest has 1.7× a fair share",
			[]int{0, 1, 2, 3}, 60},
		"a slow link": {func(j job) { j.stall(60, 1) }, nil, "slow-link",
			"between rank 1 on n1 and rank 2 on n2, from the switch leaf0 to leaf1, " +
				"carries borders at 1 Gbit/s, 80× slower than most. ", []int{1, 2}, 60},
		"waits on quick links": {func(j job) { j.stall(60, 80) }, nil, "border-wait",
			"wait for each other's borders, for up to 62 s", []int{0, 1, 2, 3}, 60},
		"a rank that pauses": {func(j job) { j.hold(5, result.Idle, 40) }, late, "late-sender",
			"rank 5 on n3 sends its borders late, mostly in its idle phase, and makes others wait for 120 s",
			[]int{5}, 40},
		"slow reads": {func(j job) { j.hold(6, result.Read, 50); j.Counters.Ranks[6].Storage.Read = 51 }, nil,
			"slow-input",
			"rank 6 on n4 spends 54 s reading and preparing traces and the model, of which 51 s is waiting",
			[]int{6}, 51},
		"slow planning": {func(j job) {
			j.Counters.Start, j.Seconds, j.Counters.Ranks[0].Storage.Start = 51, 150, 49
		}, nil,
			"slow-input", "spends 51 s starting and planning, of which 49 s is waiting for storage", []int{0}, 49},
		"slow saves": {func(j job) { j.hold(6, result.Save, 50); j.Counters.Ranks[6].Storage.Save = 48 }, nil,
			"slow-output", "spends 51 s saving the stack, of which 48 s is waiting for storage", []int{6}, 48},
		"an oversized shot": {func(j job) { j.extraShot(10) }, nil, "oversized-shot",
			"shot 777 has 10.0× the work of most, takes 97 s", []int{4, 5, 6, 7}, 72.75},
		"one shot too many": {func(j job) {
			j.Counters.Shots, j.Seconds, j.Counters.Seconds = j.Counters.Shots[:5], 21, 19.4
			j.free(result.Read)
			j.Counters.Ranks[4].Seconds[result.Idle] = 9.7
		}, nil,
			"few-shots", "idle for up to 9.7 s until shot 5 ends",
			[]int{4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, 7.275},
		"slow views": {func(j job) {
			for i := range j.Counters.Ranks {
				j.Counters.Ranks[i].Seconds[result.View] = 50
			}
			j.Seconds, j.Counters.Seconds = j.Seconds+50, j.Counters.Seconds+50
		}, nil, "slow-views", "output.shot_images and output.snapshots", []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, 50},
		"a slow image": {func(j job) { j.Seconds += 30; j.Counters.Ranks[0].Storage.Finish = 29 }, nil,
			"slow-output", "spends 31 s filtering and writing the image, of which 29 s is waiting", []int{0}, 29},
		"recomputing": {func(j job) {
			j.prolong(0, 65)
			for i := range 4 {
				r := &j.Counters.Ranks[i]
				r.Seconds[result.Replay], r.Cells, r.Work = 90, 15.5e10, 2.07e11
			}
		}, nil, "slow-replay", "from checkpoints takes up to 90 s, against 30 s", []int{0, 1, 2, 3}, 60},
	} {
		j := healthy(4)
		c.plant(j)
		got := findings.Find(j.Report, &result.Trace{Delays: c.delays})
		if len(got) != 1 || got[0].Kind != c.kind || !strings.Contains(got[0].Text, c.text) || got[0].Cure == "" ||
			!slices.Equal(got[0].Ranks, c.ranks) || math.Abs(got[0].Seconds-c.seconds) > 0.03*c.seconds {
			t.Errorf("%s: got %+v, want only %s with %q, of %g s on the ranks %v", name, got, c.kind, c.text, c.seconds, c.ranks)
		}
	}
}

func (j job) free(p result.Phase) {
	for i := range j.Counters.Ranks {
		j.Counters.Ranks[i].Seconds[p] = 0
	}
}

func TestWhatCostsNothingIsNoFinding(t *testing.T) {
	saver := &result.Trace{Delays: []result.Delay{{Kind: "late sender", Ranks: []int{1, 2, 3}, Count: 3, Seconds: 290}, {Kind: "late sender", Origin: 99}}}
	for name, change := range map[string]func(job){
		"a healthy run":               func(job) {},
		"no counters":                 func(j job) { j.Counters = nil },
		"nothing left to migrate":     func(j job) { j.Counters.Shots, j.Counters.Ranks = nil, make([]result.Rank, 4) },
		"a rank of costly cells":      func(j job) { j.Counters.Ranks[0].Cells /= 2; j.Counters.Ranks[1].Seconds[result.Wait] = 45 },
		"a slow rank that none await": func(j job) { j.Counters.Ranks[0].Cells, j.Counters.Ranks[0].Work = 4e10, 5e10 },
		"a rank with few active cells": func(j job) {
			r := &j.Counters.Ranks[3]
			r.Cells, r.Work, r.Seconds = 1e8, 1e8, [result.Phases]float32{result.Forward: 3, result.Idle: 95}
		},
		"ranks that take short turns": func(j job) { j.takeTurns(12) },
		"a rank with half the cells, and all of a step's fixed costs": func(j job) {
			j.takeTurns(10)
			r := &j.Counters.Ranks[3]
			r.Cells, r.Work = r.Cells/2, r.Work/2
			r.Seconds[result.Forward], r.Seconds[result.Wait] = 10, r.Seconds[result.Wait]+20
		},
		"a rank with a few more active cells": func(j job) {
			j.hold(0, result.Forward, 9)
			j.Counters.Ranks[0].Cells, j.Counters.Ranks[0].Work = 9.9e10, 1.32e11
			for i := range 4 {
				j.Counters.Ranks[i].Pace = 1.32e11
			}
		},
		"a GPU that works while its host waits": func(j job) {
			j.stall(0, 1)
			j.wait(1, 2, 0).Wait, j.wait(2, 1, 0).Wait = 80, 80
		},
	} {
		j := healthy(4)
		change(j)
		if got := findings.Find(j.Report, saver); got == nil || len(got) > 0 {
			t.Errorf("%s: got %#v", name, got)
		}
	}
}

func TestStorageIsNotBlamedForComputing(t *testing.T) {
	for name, spend := range map[string]func(j job, seconds float32){
		"start":  func(j job, s float32) { j.Counters.Start += float64(s); j.Seconds += float64(s) },
		"read":   func(j job, s float32) { j.hold(0, result.Read, s) },
		"reduce": func(j job, s float32) { j.hold(0, result.Reduce, s) },
		"save":   func(j job, s float32) { j.hold(0, result.Save, s) },
		"finish": func(j job, s float32) { j.Seconds += float64(s) },
	} {
		for _, modelled := range []int{0, 10} {
			j := healthy(1)
			j.ShotsModelled = modelled
			spend(j, 28) // This is the share of the demo's that goes into preparing, or filtering, traces.
			if got := findings.Find(j.Report, nil); len(got) > 0 {
				t.Errorf("a fifth of the run in %s: got %+v", name, got)
			}
			spend(j, 100)
			got := findings.Find(j.Report, nil)
			if len(got) != 1 || got[0].Kind != "slow-processing" || got[0].Phase != name ||
				strings.Contains(got[0].Text+got[0].Cure, "storage") {
				t.Errorf("over half of the run in %s: got %+v", name, got)
			}
		}
	}
}

func TestAReportWithoutStorageWaitsSaysThatItCannotTell(t *testing.T) {
	j := healthy(1)
	j.hold(0, result.Read, 50)
	for i := range j.Counters.Ranks {
		j.Counters.Ranks[i].Storage = nil
	}
	got := findings.Find(j.Report, nil)
	if len(got) != 1 || got[0].Kind != "slow-input" || !strings.Contains(got[0].Cure, "does not tell") {
		t.Errorf("got %+v", got)
	}
}

func TestASlowRankDoesNotHideItsSlowInput(t *testing.T) {
	j := healthy(4)
	j.hold(5, result.Forward, 360) // 5 times slower, which explains 16 s more of reading
	j.hold(5, result.Read, 16+500)
	j.Counters.Ranks[5].Storage.Read = 16 + 500
	if got := findings.Find(j.Report, nil); len(got) != 2 || got[0].Kind != "slow-input" || math.Abs(got[0].Seconds-500) > 1 {
		t.Errorf("got %+v", got)
	}
}

func TestTheCostliestComesFirst(t *testing.T) {
	for want, seconds := range map[string][2]float32{"slow-rank slow-link": {200, 70}, "slow-link slow-rank": {70, 200}} {
		j := healthy(1)
		j.hold(3, result.Forward, seconds[0])
		j.stall(seconds[1], 0.2)
		var kinds []string
		for _, f := range findings.Find(j.Report, nil) {
			kinds = append(kinds, f.Kind)
		}
		if strings.Join(kinds, " ") != want {
			t.Errorf("got %v, want %s", kinds, want)
		}
	}
}

func TestAnyCountersGiveFiniteFindings(t *testing.T) {
	for seed := range uint64(300) {
		random, j := rand.New(rand.NewPCG(seed, 0)), healthy(2)
		some := func() float32 { return float32(random.IntN(3) * random.IntN(100)) }
		for i := range j.Counters.Ranks {
			r := &j.Counters.Ranks[i]
			r.Cells, r.Work, r.Pace, r.Neighbours[0].Wait, r.Neighbours[0].Gbps = int(some()), some(), some(), some(), some()
			r.Storage = &result.StorageWaits{Start: some(), Read: some(), Save: some(), Finish: some()}
			for p := range r.Seconds {
				r.Seconds[p] = some()
			}
			j.Counters.Shots[i].Seconds, j.Counters.Shots[i].Work = some(), some()
		}
		for _, f := range findings.Find(j.Report, nil) {
			if !(f.Seconds > 0 && f.Seconds <= j.Seconds) || len(f.Ranks) == 0 || strings.Contains(f.Text, "NaN") || strings.Contains(f.Text, "Inf") {
				t.Fatalf("seed %d: %+v", seed, f)
			}
		}
	}
}

func TestTheCureForProcessingFitsTheHardware(t *testing.T) {
	for _, c := range []struct {
		device            string
		threads           int
		fewerThreads, gpu bool
	}{{"cpu", 1, false, false}, {"cpu", 8, true, false}, {"cuda", 1, false, true}, {"cuda", 8, false, true}} {
		j := healthy(1)
		j.Device, j.Threads = c.device, c.threads
		j.hold(0, result.Read, 100)
		cure := findings.Find(j.Report, nil)[0].Cure
		if strings.Contains(cure, "fewer compute.threads") != c.fewerThreads || strings.Contains(cure, "GPU") != c.gpu {
			t.Errorf("%d threads and %s: %s", c.threads, c.device, cure)
		}
	}
}

func TestAFindingNamesItsKindAndItsSavingAndNoFigureTwice(t *testing.T) {
	j := healthy(1)
	j.hold(0, result.Read, 100)
	const want = "rank 0 on n1 spends 104 s reading and preparing traces and the model, nearly all of which is " +
		"processing. Removing this cause (slow-processing) would save about 52% of the run"
	if got := findings.Find(j.Report, nil)[0].Text; got != want {
		t.Errorf("got %q", got)
	}
}
