package boxes

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
)

const tag = 7

// A network runs ranks whose messages each take a while, and counts their requests.
type network struct {
	latency func() time.Duration
	sends   []atomic.Int64 // by rank
	pending atomic.Int64
}

func (n *network) run(size int, body func(rank int, c comm.Comm)) {
	n.sends = make([]atomic.Int64, size)
	var ranks sync.WaitGroup
	for rank, c := range comm.Local(size) {
		ranks.Go(func() { body(rank, link{c, n}) })
	}
	ranks.Wait()
}

type link struct {
	comm.Comm
	*network
}

type request func(context.Context) (comm.Message, error)

func (r request) Wait(ctx context.Context) (comm.Message, error) { return r(ctx) }

const stamp = 15 // bytes of a marshalled time

func (l link) Send(to, tag int, b []byte) comm.Request {
	rank, _ := l.Place()
	l.sends[rank].Add(1)
	l.pending.Add(1)
	due, _ := time.Now().Add(l.latency()).UTC().MarshalBinary()
	r := l.Comm.Send(to, tag, append(due, b...))
	return request(func(ctx context.Context) (comm.Message, error) {
		defer l.pending.Add(-1)
		return r.Wait(ctx)
	})
}

func (l link) Recv(from, tag int, b []byte) comm.Request {
	r := l.Comm.Recv(from, tag, b)
	return request(func(ctx context.Context) (comm.Message, error) {
		m, err := r.Wait(ctx)
		if err != nil {
			return m, err
		}
		var due time.Time
		err = due.UnmarshalBinary(m.Data[:stamp])
		time.Sleep(time.Until(due))
		m.Data = m.Data[stamp:]
		return m, err
	})
}

// randomParts cuts b unevenly, and leaves some parts empty.
func randomParts(rng *rand.Rand, b grid.Box, n int) []grid.Box {
	parts := []grid.Box{b}
	for len(parts) < n {
		i, a := rng.IntN(len(parts)), rng.IntN(3)
		p := parts[i]
		at := p.Min[a] + rng.IntN(p.Size()[a]+1)
		parts[i] = p.Slab(a, p.Min[a], at)
		parts = append(parts, p.Slab(a, at, p.Max[a]))
	}
	return parts
}

func near(all []grid.Box, part grid.Box) []grid.Box {
	return slices.DeleteFunc(slices.Clone(all), func(b grid.Box) bool {
		return part.Empty() || b.Intersect(part.Grow(grid.Index{1, 1, 1})).Empty()
	})
}

// The calls follow each other with no barrier, so fast ranks run into the next one.
// synctest fails the test on a deadlock.
func TestAnyRankCountGivesTheSameBoxes(t *testing.T) {
	type shot struct {
		parts []grid.Box
		flags []Flags
		want  [][]grid.Box
	}
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 2))
		size, rule, shots := 1+int(seed), randomRule(rng), make([]shot, 3)
		for i := range shots {
			b, s := randomBox(rng), &shots[i]
			s.parts = randomParts(rng, b, size)
			for range rng.IntN(5) {
				f := randomFlags(rng, b)
				s.flags, s.want = append(s.flags, f), append(s.want, clusterSerially(f, rule))
			}
		}
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			n := network{latency: func() time.Duration {
				mu.Lock()
				defer mu.Unlock()
				return time.Duration(rng.IntN(100))
			}}
			n.run(size, func(rank int, c comm.Comm) {
				for _, s := range shots {
					var own []Flags
					var want [][]grid.Box
					for i, f := range s.flags {
						own, want = append(own, flagged(s.parts[rank], f.at)), append(want, near(s.want[i], s.parts[rank]))
					}
					got, err := ClusterDistributed(t.Context(), c, tag, s.parts, own, rule)
					if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
						t.Errorf("seed %d, rank %d: got %v, %v; want %v", seed, rank, got, err, want)
					}
				}
			})
			if left := n.pending.Load(); left != 0 {
				t.Errorf("seed %d: nobody waited for %d sends", seed, left)
			}
		})
	}
}

func TestASubtreeWithinOneRankSendsNothing(t *testing.T) {
	parts := []grid.Box{box(-12, 12, -12, 12, -12, 12), box(12, 20, -12, 12, -12, 12)}
	n := network{latency: func() time.Duration { return 0 }}
	n.run(2, func(rank int, c comm.Comm) {
		got, err := ClusterDistributed(t.Context(), c, tag, parts, []Flags{flagged(parts[rank], shell(6, 9))}, usual())
		if err != nil || rank == 0 && len(got[0]) < 10 {
			t.Errorf("rank %d got %v, %v", rank, got, err)
		}
	})
	if a, b := n.sends[0].Load(), n.sends[1].Load(); a != 1 || b != 1 {
		t.Errorf("the ranks sent %d and %d messages, want one each for the root", a, b)
	}
}

func TestAMissingRankDoesNotOutlastTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parts := []grid.Box{box(-9, 0, 0, 9, 0, 9), box(0, 9, 0, 9, 0, 9)}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		own := slices.Repeat([]Flags{flagged(parts[0], shell(4, 8))}, 4)
		if _, err := ClusterDistributed(ctx, comm.Local(2)[0], tag, parts, own, usual()); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}
