//go:build !race

// The race detector makes sync.Pool drop items at random.

package comm_test

import (
	"testing"

	"rtm.example/rtm/comm"
)

func TestExchangeDoesNotAllocate(t *testing.T) {
	ranks, order := comm.Local(2), []int{1, 0}
	a, b := comm.Subset(ranks[0], order), comm.Subset(ranks[1], order)
	out, in := make([]float32, 100), make([]float32, 100)
	allocations := testing.AllocsPerRun(100, func() {
		for _, r := range [...]comm.Request{a.Send(0, 1, comm.Bytes(out)), b.Recv(1, 1, comm.Bytes(in))} {
			if _, err := r.Wait(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations per exchange", allocations)
	}
}
