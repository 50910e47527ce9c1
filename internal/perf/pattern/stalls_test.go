package pattern

import (
	"math"
	"reflect"
	"testing"
	"time"

	"rtm.example/rtm/rtm/result"
)

func wantDelays(t *testing.T, s *sim, want ...result.Delay) {
	t.Helper()
	var got []result.Delay
	for i, d := range Analyse(s.read(t)).Delays {
		if i < len(want) && math.Abs(d.Seconds-want[i].Seconds) < 1e-4 {
			d.Seconds = want[i].Seconds
		}
		if d.Seconds > 1e-4 {
			got = append(got, d)
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestALateSenderIsFollowedBackAlongAPipeline(t *testing.T) {
	s := newSim(4, 1)
	s.work(0, "read", time.Second)
	for rank := range 3 {
		s.pass(rank, rank+1, 1)
	}
	wantDelays(t, s, result.Delay{Kind: "late sender", Origin: 0, Host: "n0", Phase: "read", Ranks: []int{1, 2, 3}, Count: 3, Seconds: 3, Path: []int{3, 2, 1, 0}})
}

func TestARankThatIsLateByItsOwnWorkKeepsTheBlame(t *testing.T) {
	s := newSim(3, 1)
	s.work(0, "read", time.Second)
	s.pass(0, 1, 1)
	s.work(1, "compute", 5*time.Second)
	s.pass(1, 2, 1)
	wantDelays(t, s,
		result.Delay{Kind: "late sender", Origin: 1, Host: "n1", Phase: "compute", Ranks: []int{2}, Count: 1, Seconds: 6, Path: []int{2, 1}},
		result.Delay{Kind: "late sender", Origin: 0, Host: "n0", Phase: "read", Ranks: []int{1}, Count: 1, Seconds: 1, Path: []int{1, 0}})
}

func TestALateReceiverDelaysOnlyASendThatIsNotBuffered(t *testing.T) {
	for _, buffered := range []bool{false, true} {
		s := newSim(2, 1)
		s.buffered = buffered
		s.work(1, "save", time.Second)
		s.pass(0, 1, 1)
		if buffered {
			wantDelays(t, s)
		} else {
			wantDelays(t, s, result.Delay{Kind: "late receiver", Origin: 1, Host: "n1", Phase: "save", Ranks: []int{0}, Count: 1, Seconds: 1, Path: []int{0, 1}})
		}
	}
}

func TestABackgroundThreadThatListensIsNotDelayed(t *testing.T) {
	s := newSim(2, 1)
	s.thread = "server"
	for range 3 {
		s.work(1, "compute", time.Second)
		s.pass(1, 0, 1)
	}
	if found := Analyse(s.read(t)); len(found.Delays) > 0 || tagged(t, found, 1).Seconds > 1e-4 {
		t.Errorf("found %+v", found)
	}
}

func TestOneSlowRankOfAStencilGetsTheBlameForAll(t *testing.T) {
	for slow := range 16 {
		s := newSim(16, uint64(slow))
		s.buffered = slow%2 == 0
		for range 60 {
			s.exchange(lattice(4, 4, 1), 2, func(rank int) time.Duration {
				if rank == slow {
					return 2 * s.jitter(rank)
				}
				return s.jitter(rank)
			})
		}
		ranks, blamed, all := map[int]bool{}, 0.0, 0.0
		for _, d := range Analyse(s.read(t)).Delays {
			all += d.Seconds
			if d.Origin == slow && d.Phase == "compute" && d.Path[len(d.Path)-1] == slow {
				blamed += d.Seconds
				for _, rank := range d.Ranks {
					ranks[rank] = true
				}
			}
		}
		if blamed < 0.9*all || all < 15*50e-3 || len(ranks) < 15 {
			t.Errorf("rank %d is blamed for %.3g of %.3g s, by %d ranks", slow, blamed, all, len(ranks))
		}
	}
}
