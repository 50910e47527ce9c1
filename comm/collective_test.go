package comm_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"rtm.example/rtm/comm"
)

func onEveryRank(t *testing.T, ranks []comm.Comm, work func(c comm.Comm, rank int) error) {
	t.Helper()
	var all sync.WaitGroup
	for rank, c := range ranks {
		all.Go(func() {
			if err := work(c, rank); err != nil && !errors.Is(err, context.Canceled) {
				t.Errorf("rank %d of %d: %v", rank, len(ranks), err)
				c.Abort(context.Canceled)
			}
		})
	}
	all.Wait()
}

// counted counts the messages that one rank sends and receives.
type counted struct {
	comm.Comm
	messages int
}

func (c *counted) Send(to, tag int, b []byte) comm.Request {
	c.messages++
	return c.Comm.Send(to, tag, b)
}

func (c *counted) Recv(from, tag int, b []byte) comm.Request {
	c.messages++
	return c.Comm.Recv(from, tag, b)
}

func TestAllReduceMergesInRankOrder(t *testing.T) {
	const letters = "abcdefghijklmnopq"
	for size := 1; size <= len(letters); size++ {
		onEveryRank(t, comm.Local(size), func(c comm.Comm, rank int) error {
			got, err := comm.AllReduce(t.Context(), c, 1, letters[rank:rank+1], func(a, b string) string { return a + b })
			if err == nil && got != letters[:size] {
				return fmt.Errorf("got %q", got)
			}
			return err
		})
	}
}

func TestThousandsOfRanksEachHandleFewMessages(t *testing.T) {
	const size, depth = 4096, 12
	onEveryRank(t, comm.Local(size), func(c comm.Comm, rank int) error {
		counter := &counted{Comm: c}
		sum, err := comm.AllReduce(t.Context(), counter, 1, rank, func(a, b int) int { return a + b })
		if err == nil && (sum != size*(size-1)/2 || counter.messages > 2*depth) {
			return fmt.Errorf("sum %d by %d messages", sum, counter.messages)
		}
		return err
	})
}

func TestGatherCarriesNilPointers(t *testing.T) {
	onEveryRank(t, comm.Local(5), func(c comm.Comm, rank int) error {
		var v *int
		if rank%2 == 1 {
			v = &rank
		}
		all, err := comm.Gather(t.Context(), c, 1, v)
		var got []int
		for _, p := range all {
			if p == nil {
				p = new(-1)
			}
			got = append(got, *p)
		}
		want := map[int][]int{0: {-1, 1, -1, 3, -1}}[rank]
		if err == nil && !slices.Equal(got, want) {
			return fmt.Errorf("got %v, want %v", got, want)
		}
		return err
	})
}

func TestBarrierHoldsEveryRankForTheLast(t *testing.T) {
	for late := range 6 {
		synctest.Test(t, func(t *testing.T) {
			passed := make(chan error, 6)
			ranks := comm.Local(6)
			for rank, c := range ranks {
				if rank != late {
					go func() { passed <- comm.Barrier(t.Context(), c, 1) }()
				}
			}
			synctest.Wait()
			if len(passed) > 0 {
				t.Errorf("%d ranks passed without rank %d", len(passed), late)
			}
			passed <- comm.Barrier(t.Context(), ranks[late], 1)
			for range ranks {
				if err := <-passed; err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestValueOfTheWrongTypeIsAnError(t *testing.T) {
	onEveryRank(t, comm.Local(2), func(c comm.Comm, rank int) error {
		if rank == 1 {
			return comm.SendValue(t.Context(), c, 0, 1, "text")
		}
		if _, _, err := comm.RecvValue[int](t.Context(), c, comm.Any, 1); err == nil || !strings.Contains(err.Error(), "rank 1") {
			t.Errorf("got error %v", err)
		}
		return nil
	})
}
