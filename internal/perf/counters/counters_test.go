package counters_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"rtm.example/rtm/internal/perf/counters"
	"rtm.example/rtm/internal/sys/energy"
	"rtm.example/rtm/rtm/result"
)

// A card is the clock of a simulated GPU, whose work takes no time on the host. It runs some marks
// behind the host, and counts the times that the host would have had to wait for it.
type card struct {
	clock         time.Duration
	marks, stalls int
}

type stamp struct {
	*card
	at     time.Duration
	number int
}

func (c *card) NewStamp() counters.Stamp { return &stamp{card: c} }

func (s *stamp) Mark() {
	s.marks++
	s.at, s.number = s.clock, s.marks
}

func (s *stamp) Since(earlier counters.Stamp) time.Duration {
	const lag = 64 * 10 // steps, and the most marks in one
	if s.number > s.marks-lag {
		s.stalls++
	}
	return s.at - earlier.(*stamp).at
}

func TestPhasesAreTimedOnTheDeviceWithNoWaitOrAllocation(t *testing.T) {
	const steps = 5000
	c := new(card)
	watch := counters.NewStopwatch(c)
	borders := counters.Borders{Watch: watch}
	watch.Enter(result.Backward)
	allocations := testing.AllocsPerRun(steps-1, func() {
		c.clock += 5
		was := watch.Enter(result.Replay)
		borders.Post()
		c.clock += 3
		borders.Await()
		borders.Arrive(1, 100, 0)
		c.clock += 2
		borders.Resume()
		c.clock++
		watch.Enter(was)
	})
	if allocations != 0 || c.stalls != 0 {
		t.Errorf("a step makes %g allocations, and the host waited %d times", allocations, c.stalls)
	}
	want := [result.Phases]time.Duration{result.Backward: 5 * steps, result.Replay: 4 * steps, result.Wait: 2 * steps}
	if got := watch.Lap(); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	c.clock += 7
	if got := watch.Lap(); got != [result.Phases]time.Duration{result.Backward: 7} {
		t.Errorf("the next lap is %v", got)
	}
}

func TestTheTraceGetsUnbrokenPhasesWithoutWaits(t *testing.T) {
	var names []string
	var last time.Time
	watch := counters.NewStopwatch(new(card))
	watch.Trace = func(name string, began, ended time.Time) {
		if len(names) > 0 && !began.Equal(last) {
			t.Errorf("there is a gap before %s", name)
		}
		names, last = append(names, name), ended
	}
	for _, p := range []result.Phase{result.Forward, result.Wait, result.Forward, result.Save} {
		watch.Enter(p)
	}
	watch.Lap()
	if !slices.Equal(names, []string{"idle", "forward", "save"}) {
		t.Errorf("got %v", names)
	}
}

func TestALinksRateIsSeenThroughLateNeighbours(t *testing.T) {
	const exchanges, bytes, transit = 800, 125_000, time.Millisecond // 1 Gb/s
	b := counters.Borders{Watch: counters.NewStopwatch(new(card))}
	for i := range exchanges {
		b.Arrive(0, bytes, transit)
		b.Arrive(1, bytes, time.Duration(i%2)*2*transit)           // the ends take turns at being late
		b.Arrive(2, bytes, transit*time.Duration(1+9*(i/400)))     // late for half the run
		b.Arrive(3, 1+bytes*(i/400), transit*time.Duration(i/400)) // all but idle for half of it
	}
	for i, n := range b.Neighbours([]int{10, 11, 12, 13}) {
		wait, sent := []float32{0.8, 0.8, 4.4, 0.4}[i], []int{1e8, 1e8, 1e8, 5e7 + exchanges}[i]
		if n.Rank != 10+i || n.Bytes != sent || n.Wait != wait || math.Abs(float64(n.Gbps)-1) > 0.05 {
			t.Errorf("got %+v, want %d bytes at 1 Gb/s, and a wait of %g s", n, sent, wait)
		}
	}
}

func TestTimeAfterTheLastShotIsSaving(t *testing.T) {
	share := func(group int, start, seconds float32) counters.Share {
		return counters.Share{
			Rank:  result.Rank{Group: group, Seconds: [result.Phases]float32{result.Forward: seconds, result.Idle: 10 - seconds}},
			Shots: []result.Shot{{Start: start, Seconds: seconds}},
		}
	}
	c := &result.Counters{Start: 100, Seconds: 10}
	shares := []counters.Share{share(0, 1, 6), share(1, 0, 2)}
	shares[0].BusyAfterShots = 2
	counters.Join(c, shares)
	if got := c.Ranks[1].Storage.Save; got != 1 {
		t.Errorf("%g s of the save is put down to storage, though rank 0 computed for 2 of its 3 s", got)
	}
	if got := c.Ranks[1].Seconds; got != [result.Phases]float32{result.Forward: 2, result.Save: 3, result.Idle: 5} {
		t.Errorf("the seconds are %v", got)
	}
	if s := c.Shots; s[0].Group != 1 || s[0].Start != 100 || s[1].Start != 101 {
		t.Errorf("the shots are %+v", s)
	}
}

func TestEnergyCountsEachMeterOnceAndNoPartialSum(t *testing.T) {
	shares := func(second energy.Reading) []counters.Share {
		return []counters.Share{
			{Rank: result.Rank{Host: "n1", Device: "a"}, Card: &energy.Reading{Joules: 400}, Processors: &energy.Reading{Joules: 90}},
			{Rank: result.Rank{Host: "n1", Device: "a"}},
			{Rank: result.Rank{Host: "n1", Device: "b"}, Card: &energy.Reading{Joules: 300}},
			{Rank: result.Rank{Host: "n2", Device: "c"}, Card: &energy.Reading{Joules: 100}, Processors: &second},
		}
	}
	for _, c := range []struct {
		second           energy.Reading
		perShot          float64
		ranks            [4]float32
		sources, unknown string
	}{
		{energy.Reading{Joules: 110}, 100, [4]float32{230, 230, 330, 210}, "nvml rapl", ""},
		{energy.Reading{Unknown: "denied"}, 80, [4]float32{200, 200, 300, 100}, "nvml", "the processors of n2: denied"},
	} {
		all := shares(c.second)
		e := counters.Energy(all, 10)
		if e.JoulesPerShot != c.perShot || e.Joules != 10*c.perShot || strings.Join(e.Sources, " ") != c.sources || e.Unknown != c.unknown {
			t.Errorf("got %+v, want %+v", e, c)
		}
		for i, s := range all {
			if s.Rank.Joules != c.ranks[i] {
				t.Errorf("rank %d drew %g J, want %g", i, s.Rank.Joules, c.ranks[i])
			}
		}
	}
	if e := counters.Energy(shares(energy.Reading{Joules: 1}), 0); e.JoulesPerShot != 0 || e.Unknown == "" {
		t.Errorf("with no shots, got %+v", e)
	}
}
