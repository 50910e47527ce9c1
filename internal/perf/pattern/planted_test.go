package pattern

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"rtm.example/rtm/rtm/result"
)

func ring(s *sim) {
	for rank := range s.out {
		s.pass(rank, (rank+1)%len(s.out), 1)
	}
}

// allReduce goes up a tree and down again.
func allReduce(parent func(rank int) int, tag int) func(*sim) {
	return func(s *sim) {
		for rank := len(s.out) - 1; rank > 0; rank-- {
			s.pass(rank, parent(rank), tag)
		}
		for rank := 1; rank < len(s.out); rank++ {
			s.pass(parent(rank), rank, tag)
		}
	}
}

func binomial(rank int) int { return rank & (rank - 1) }

func stencil(nx, ny, nz, pieces int) func(*sim) {
	return func(s *sim) { s.exchange(lattice(nx, ny, nz), pieces, s.jitter) }
}

// tagged returns the one pattern that has a tag.
func tagged(t *testing.T, found *result.Trace, tag int) result.Pattern {
	t.Helper()
	with := slices.DeleteFunc(slices.Clone(found.Patterns), func(p result.Pattern) bool { return !slices.Contains(p.Tags, tag) })
	if len(with) != 1 {
		t.Fatalf("%d patterns have tag %d: %+v", len(with), tag, with)
	}
	return with[0]
}

func wantPattern(t *testing.T, p result.Pattern, kind string, ranks, count, messages int) {
	t.Helper()
	if p.Kind != kind || len(p.Ranks) != ranks || p.Count != count || p.Messages != messages || p.Bytes != 100*messages || len(p.Tags) != 1 {
		t.Errorf("found %d of a %s of %d messages and %d bytes with tags %v on ranks %v; planted %d of a %s of %d on %d",
			p.Count, p.Kind, p.Messages, p.Bytes, p.Tags, p.Ranks, count, kind, messages, ranks)
	}
}

func TestPlantedPatternsAreRecoveredFromNoise(t *testing.T) {
	for _, c := range []struct {
		kind            string
		ranks, messages int
		step            func(*sim)
	}{
		{"ring", 7, 7, ring},
		{"stencil", 12, 34, stencil(4, 3, 1, 1)},
		{"stencil", 27, 216, stencil(3, 3, 3, 2)},
		{"tree", 16, 30, allReduce(binomial, 1)},
		{"star", 6, 10, allReduce(func(int) int { return 0 }, 1)},
		{"chain", 5, 8, stencil(5, 1, 1, 1)},
		{"graph", 4, 8, func(s *sim) { s.exchange([][2]int{{0, 1}, {1, 2}, {0, 2}, {2, 3}}, 1, s.jitter) }},
	} {
		for seed, noise := range []float64{0, 0.02, 0.1, 0.1} {
			t.Run(fmt.Sprint(c.kind, c.ranks, "/", noise), func(t *testing.T) {
				s := newSim(c.ranks, uint64(seed))
				s.noise = noise
				for range 60 {
					c.step(s)
				}
				p := tagged(t, Analyse(s.read(t)), 1)
				wantPattern(t, p, c.kind, c.ranks, 60, c.messages)
				drawn := p.Shape.Omitted
				for _, r := range p.Shape.Rows {
					drawn += r.Alike
				}
				if drawn != c.ranks || len(p.Shape.Rows) > 16 || c.ranks <= 16 && len(p.Shape.Arrows) != c.messages {
					t.Errorf("%d rows stand for %d ranks, with %d arrows", len(p.Shape.Rows), drawn, len(p.Shape.Arrows))
				}
				for _, a := range p.Shape.Arrows {
					from, to := p.Shape.Rows[a.From[0]], p.Shape.Rows[a.To[0]]
					if send, receive := from.Steps[a.From[1]], to.Steps[a.To[1]]; send.Kind != "send" || receive.Kind != "receive" || send.Peer != to.Rank || receive.Peer != from.Rank {
						t.Errorf("an arrow joins %+v of rank %d to %+v of rank %d", send, from.Rank, receive, to.Rank)
					}
				}
			})
		}
	}
}

func TestAnOuterLoopIsAPatternOfItsOwn(t *testing.T) {
	s := newSim(8, 1)
	for range 5 {
		for range 30 {
			stencil(2, 2, 2, 1)(s)
		}
		allReduce(binomial, 2)(s)
	}
	found := Analyse(s.read(t))
	wantPattern(t, tagged(t, found, 1), "stencil", 8, 150, 24)
	wantPattern(t, tagged(t, found, 2), "tree", 8, 5, 14)
	if p := found.Patterns; p[0].WaitSeconds < p[1].WaitSeconds {
		t.Errorf("the first pattern waits for %g s, and the second for %g s", p[0].WaitSeconds, p[1].WaitSeconds)
	}
}

func TestAnExchangeThatSkipsIdleBordersIsOnePattern(t *testing.T) {
	s, links := newSim(16, 1), lattice(4, 4, 1)
	for shot := range 3 {
		for step := range 40 { // a wave spreads from a rank, and wakes the borders that it reaches
			s.exchange(slices.DeleteFunc(slices.Clone(links), func(l [2]int) bool {
				far := func(rank int) int { return max(rank%4-shot, shot-rank%4) + rank/4 }
				return min(far(l[0]), far(l[1])) > step/4
			}), 2, s.jitter)
		}
	}
	wantPattern(t, tagged(t, Analyse(s.read(t)), 1), "stencil", 16, 120, 96)
}

func TestGroupsThatDoTheSameAreCopiesOfOnePattern(t *testing.T) {
	s := newSim(6, 1)
	for range 10 {
		s.exchange([][2]int{{0, 1}, {2, 3}, {4, 5}}, 1, s.jitter)
	}
	p := tagged(t, Analyse(s.read(t)), 1)
	wantPattern(t, p, "pair", 6, 30, 2)
	if p.Copies != 3 {
		t.Errorf("%d copies", p.Copies)
	}
}

func TestTheRestIsAnalysedWithoutARank(t *testing.T) {
	s := newSim(9, 1)
	for range 20 {
		stencil(3, 3, 1, 1)(s)
	}
	found := Analyse(s.read(t, 4))
	wantPattern(t, tagged(t, found, 1), "stencil", 9, 20, 24)
	if !slices.Equal(found.Missing, []string{"rank-00004.trace"}) {
		t.Errorf("missing %v", found.Missing)
	}
}

func TestASlowInstanceStraysAndNamesItsOrigin(t *testing.T) {
	s := newSim(6, 1)
	for step := range 50 {
		if step == 31 {
			s.work(4, "read", 20*time.Millisecond)
		}
		s.exchange(lattice(6, 1, 1), 1, s.jitter)
	}
	p := tagged(t, Analyse(s.read(t)), 1)
	var instances []int
	for _, stray := range p.Strays {
		instances = append(instances, stray.Instance)
		if stray.Origin != 4 || stray.Seconds < 0.015 {
			t.Errorf("stray %+v", stray)
		}
	}
	// The delay crosses one rank in each step.
	slices.Sort(instances)
	if p.StrayCount != 4 || !slices.Equal(instances, []int{31, 32, 33, 34}) || p.TypicalSeconds > 0.0013 {
		t.Errorf("%d strays from a typical %g s: %+v", p.StrayCount, p.TypicalSeconds, p.Strays)
	}
	if d := p.Delays[0]; d.Origin != 4 || d.Phase != "read" || !slices.Equal(d.Ranks, []int{0, 1, 2, 3, 5}) {
		t.Errorf("delay %+v", d)
	}
}
