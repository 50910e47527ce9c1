package maxima

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"rtm.example/rtm/comm"
)

// onEachRank runs a function on the tables of three ranks, which start with different values.
func onEachRank(run func(rank int, table *Table)) {
	var ranks sync.WaitGroup
	for rank, c := range comm.Local(3) {
		r := float32(rank)
		ranks.Go(func() { run(rank, &Table{Values: []float32{r, -r, r * (2 - r)}, Group: c}) })
	}
	ranks.Wait()
}

func TestEveryRankGetsTheGreatestValues(t *testing.T) {
	onEachRank(func(rank int, table *Table) {
		err := table.Combine(t.Context())
		if rank == 1 {
			err = errors.Join(err, table.Withdraw(t.Context())) // This must not wait for the others.
		}
		if err != nil || !slices.Equal(table.Values, []float32{2, 0, 1}) {
			t.Errorf("rank %d has %v, with the error %v", rank, table.Values, err)
		}
	})
}

func TestAnyRankThatWithdrawsReleasesTheOthers(t *testing.T) {
	for quitter := range 3 {
		onEachRank(func(rank int, table *Table) {
			join, want := table.Combine, ErrWithdrawn
			if rank == quitter {
				join, want = table.Withdraw, nil
			}
			if err := join(t.Context()); !errors.Is(err, want) {
				t.Errorf("when rank %d withdraws, rank %d gets %v", quitter, rank, err)
			}
		})
	}
}
