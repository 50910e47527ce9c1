package boxes

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
)

var sides = flag.Int("side", 4, "TestSimulatedWaiting runs on the cube of this many ranks; it must divide 64")

type algorithm func(context.Context, comm.Comm, int, []grid.Box, []Flags, Rule) ([][]grid.Box, error)

// synchronous is what ClusterDistributed is compared with. All ranks reduce at every node
// in turn, with the same messages.
func synchronous(ctx context.Context, c comm.Comm, tag int, parts []grid.Box, own []Flags, r Rule) ([][]grid.Box, error) {
	rank, size := c.Place()
	everyone, whole := team{make([]int, size), size, rank}, grid.Box{}
	for i, part := range parts {
		everyone.ranks[i], whole = i, whole.Union(part)
	}
	found := make([][]grid.Box, len(own))
	var solve func(n node, own runs) error
	solve = func(n node, own runs) error {
		f := solver{mailbox: newMailbox(c, tag), rule: r}
		v, err := f.agree(ctx, n, everyone, own)
		if err != nil {
			return err
		}
		if err := f.flush(ctx); err != nil || !v.cut {
			found[n.problem] = sorted(append(found[n.problem], near(v.boxes, parts[rank])...))
			return err
		}
		for i, half := range own.split(v.boxes[0], v.boxes[1]) {
			if err := solve(node{n.problem, v.boxes[i]}, half); err != nil {
				return err
			}
		}
		return nil
	}
	for i, f := range own {
		if err := solve(node{i, whole}, f.runs()); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// A front is a spherical shell in 64³ bricks, on a cube of ranks.
type front struct {
	parts []grid.Box
	flags []Flags
	want  []grid.Box
}

func newFront(side int) (f front) {
	n, set := 64/side, shell(20, 30)
	for i := range box(0, side, 0, side, 0, side).All() {
		x, y, z := i[0]*n-32, i[1]*n-32, i[2]*n-32
		part := box(x, x+n, y, y+n, z, z+n)
		f.parts, f.flags = append(f.parts, part), append(f.flags, flagged(part, set))
	}
	f.want = clusterSerially(flagged(box(-32, 32, -32, 32, -32, 32), set), usual())
	return f
}

// wait returns how long a rank takes to get its boxes.
func (f front) wait(t testing.TB, solve algorithm, c comm.Comm) time.Duration {
	rank, _ := c.Place()
	began := time.Now()
	got, err := solve(t.Context(), c, tag, f.parts, f.flags[rank:rank+1], usual())
	took := time.Since(began)
	if err != nil || !slices.Equal(got[0], near(f.want, f.parts[rank])) {
		t.Errorf("rank %d got %v, %v", rank, got, err)
	}
	return took
}

// On synctest's clock a message takes one tick and computing takes none,
// so the time is the critical path in hops.
func TestSimulatedWaiting(t *testing.T) {
	f := newFront(*sides)
	hops := func(name string, solve algorithm) (longest time.Duration) {
		synctest.Test(t, func(t *testing.T) {
			n, waits := network{latency: func() time.Duration { return 1 }}, make([]time.Duration, len(f.parts))
			n.run(len(f.parts), func(rank int, c comm.Comm) { waits[rank] = f.wait(t, solve, c) })
			var sum, sends int64
			for rank, w := range waits {
				sum, sends = sum+int64(w), sends+n.sends[rank].Load()
			}
			longest = slices.Max(waits)
			t.Logf("simulated, %s, %d ranks, %d boxes: the last rank waits %d hops, the mean rank %d; %d messages",
				name, len(waits), len(f.want), longest, sum/int64(len(waits)), sends)
		})
		return longest
	}
	if tasks, turns := hops("task-parallel", ClusterDistributed), hops("synchronous", synchronous); 10*tasks > turns {
		t.Errorf("the critical path has %d hops, against %d in turn", tasks, turns)
	}
}

// The ranks share this machine's cores, so their waiting here mostly measures the total work.
func BenchmarkWaiting(b *testing.B) {
	for _, side := range []int{4, 8, 16} {
		f := newFront(side)
		for i, solve := range []algorithm{ClusterDistributed, synchronous} {
			b.Run(fmt.Sprintf("ranks=%d/%s", len(f.parts), []string{"task-parallel", "synchronous"}[i]), func(b *testing.B) {
				var waited atomic.Int64
				for b.Loop() {
					var ranks sync.WaitGroup
					for _, c := range comm.Local(len(f.parts)) {
						ranks.Go(func() { waited.Add(int64(f.wait(b, solve, c))) })
					}
					ranks.Wait()
				}
				b.ReportMetric(float64(waited.Load())/1e6/float64(b.N*len(f.parts)), "ms-waited/rank")
			})
		}
	}
}
