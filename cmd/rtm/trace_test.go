package main

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"rtm.example/rtm/internal/perf/pattern"
	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/internal/testutil/mpitest"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/result"
)

// The tags that the program happens to use. The analysis does not know them.
const borderTag, queueTag, saveTag = 10, 101, 113

func analysed(t *testing.T, j rtmtest.Job) *result.Trace {
	t.Helper()
	read, err := trace.Read(j.Path("trace"))
	rtmtest.Must(t, err)
	return pattern.Analyse(read)
}

func withTag(t *testing.T, found *result.Trace, tag int) result.Pattern {
	t.Helper()
	has := func(p result.Pattern) bool { return slices.Contains(p.Tags, tag) }
	i := slices.IndexFunc(found.Patterns, has)
	if i < 0 || slices.ContainsFunc(found.Patterns[i+1:], has) {
		t.Fatalf("not exactly one pattern has tag %d: %+v", tag, found.Patterns)
	}
	return found.Patterns[i]
}

func TestTheExchangeIsFoundInARealTrace(t *testing.T) {
	mpitest.Each(t, mpitest.System(), func(t *testing.T, l mpitest.Launcher) {
		if l.Family != mpitest.OpenMPI {
			rtmtest.Long(t)
		}
		j := rtmtest.New(t, 2, rtmtest.Line(1)...)
		start(t, j, l.Command(t, 3, "rtm", arguments("compute.ranks_per_shot=3", "output.trace=trace")...)).want(0)
		found := analysed(t, j)
		r, err := rtm.Plan(t.Context(), j.Config(), 1, rtm.Options{})
		rtmtest.Must(t, err)
		p := found.Patterns[0]
		for _, other := range found.Patterns {
			if other.Count > p.Count {
				p = other
			}
		}
		// There are two passes, and a step may skip borders that the waves have not reached.
		if p.Kind != "chain" || !slices.Equal(p.Ranks, []int{0, 1, 2}) || len(p.Tags) != 2 || p.Tags[0] < borderTag || p.Tags[1] >= queueTag ||
			p.Messages != 4 || p.Count < r.Steps/2 || p.Count > 2*r.Steps+10 || p.Phase == "" {
			t.Errorf("in %d steps the commonest pattern is %+v", r.Steps, p)
		}
		if len(found.Cut)+len(found.Missing) > 0 || found.ClockSeconds <= 0 {
			t.Errorf("cut %v, missing %v, clocks within %g s", found.Cut, found.Missing, found.ClockSeconds)
		}
	})
}

func TestTheQueueAndTheReductionAreFoundInARealTrace(t *testing.T) {
	mpitest.Each(t, mpitest.System()[:1], func(t *testing.T, l mpitest.Launcher) {
		rtmtest.Long(t)
		j := rtmtest.New(t, 2, rtmtest.Line(20)...)
		start(t, j, l.Command(t, 4, "rtm", arguments(whole, "output.save_every=0s", "output.trace=trace")...)).want(0)
		found := analysed(t, j)
		if p := withTag(t, found, queueTag); len(p.Ranks) != 4 || p.Count < 20 {
			t.Errorf("the queue is %+v", p)
		}
		if p := withTag(t, found, saveTag); len(p.Ranks) != 4 || slices.Contains(p.Tags, queueTag) {
			t.Errorf("the reduction is %+v", p)
		}
	})
}

func TestAKilledJobLeavesATrace(t *testing.T) {
	mpitest.Each(t, mpitest.System()[:1], func(t *testing.T, l mpitest.Launcher) {
		rtmtest.Long(t)
		j := rtmtest.New(t, 2, rtmtest.Line(400)...)
		job := tracked(t, j, l, 2, `exec "$@"`, halved, "output.trace=trace")
		job.until(func() bool {
			return !slices.ContainsFunc([]int{0, 1}, func(rank int) bool {
				info, err := os.Stat(j.Path("trace/" + trace.FileName(rank)))
				return err != nil || info.Size() < 20<<10
			})
		})
		rtmtest.Must(t, rankProcess(t, j, 1).Kill())
		job.wantFailure()
		found := explained(t, j, "-trace", "trace")
		if !slices.Contains(found.Cut, trace.FileName(1)) || !slices.ContainsFunc(found.Patterns, func(p result.Pattern) bool { return p.Count > 100 && p.Messages == 2 }) {
			t.Errorf("found %+v", found)
		}
	})
}

// BenchmarkTracingASplitRun migrates on two ranks with and without a trace, in turns, and gives the median slowdown.
// The grids are tiny, so there is little computation for each message.
func BenchmarkTracingASplitRun(b *testing.B) {
	for dims, shots := range map[int][]rtmtest.Shot{2: rtmtest.Line(40), 3: {rtmtest.Reflection(3, 1, 300)}} {
		b.Run(fmt.Sprint(dims, "D"), func(b *testing.B) {
			j := rtmtest.New(b, dims, shots...)
			seconds := func(sets ...string) float64 {
				cmd := mpitest.System()[0].Command(b, 2, "rtm", arguments(append(sets, halved)...)...)
				cmd.Dir = j.Dir
				if out, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, out)
				}
				return report(b, j).Seconds
			}
			var ratios []float64
			for b.Loop() {
				ratios = append(ratios, seconds("output.trace=trace")/seconds())
			}
			slices.Sort(ratios)
			b.ReportMetric(100*(ratios[len(ratios)/2]-1), "%-slower")
		})
	}
}
