package comm_test

import (
	"context"
	"fmt"
	"sync"

	"rtm.example/rtm/comm"
)

func Example() {
	const tag = 1
	var ranks sync.WaitGroup
	for rank, c := range comm.Local(4) {
		ranks.Go(func() {
			shots := 10 + rank
			total, err := comm.Reduce(context.Background(), c, tag, shots, func(a, b int) int { return a + b })
			if rank == 0 {
				fmt.Println(total, err)
			}
		})
	}
	ranks.Wait()
	// Output: 46 <nil>
}

// onRanks runs f on each of that many ranks, as mpirun would on processes.
func onRanks(size int, f func(c comm.Comm) error) {
	var ranks sync.WaitGroup
	for _, c := range comm.Local(size) {
		ranks.Go(func() {
			if err := f(c); err != nil {
				fmt.Println(err)
				c.Abort(err)
			}
		})
	}
	ranks.Wait()
}

// Two ranks swap the borders of their wavefields. Each starts both transfers before it waits, so
// it can compute in between, and neither blocks the other.
func ExampleComm() {
	const tag = comm.MaxTag // any from 0 up to this
	onRanks(2, func(c comm.Comm) error {
		rank, _ := c.Place()
		peer := 1 - rank
		border := []float32{float32(rank), 0.5}
		halo := make([]float32, len(border))
		requests := []comm.Request{c.Recv(peer, tag, comm.Bytes(halo)), c.Send(peer, tag, comm.Bytes(border))}
		for _, r := range requests {
			if _, err := r.Wait(context.Background()); err != nil {
				return err
			}
		}
		if rank == 0 {
			fmt.Println(halo)
		}
		return nil
	})
	// Output: [1 0.5]
}

// Rank 0 takes a value from whichever rank sends one.
func ExampleRecvValue() {
	const tag = 1
	type failure struct{ Shot int }
	ctx := context.Background()
	onRanks(4, func(c comm.Comm) error {
		switch rank, _ := c.Place(); rank {
		case 0:
			f, sender, err := comm.RecvValue[failure](ctx, c, comm.Any, tag)
			fmt.Println("shot", f.Shot, "failed on rank", sender)
			return err
		case 2:
			return comm.SendValue(ctx, c, 0, tag, failure{Shot: 117})
		}
		return nil
	})
	// Output: shot 117 failed on rank 2
}

// Four ranks form two groups. Each group takes a shot from its first rank, and sums over itself.
func ExampleSubset() {
	const groupTag, worldTag = 1, 2
	ctx := context.Background()
	groups := [][]int{{0, 1}, {2, 3}}
	onRanks(4, func(world comm.Comm) error {
		rank, _ := world.Place()
		group := comm.Subset(world, groups[rank/2])
		shot, err := comm.Broadcast(ctx, group, groupTag, 100+rank)
		if err != nil {
			return err
		}
		traces, err := comm.AllReduce(ctx, group, groupTag, 10*rank, func(a, b int) int { return a + b })
		if err != nil {
			return err
		}
		if rank == 3 {
			fmt.Println("shot", shot, "has", traces, "traces")
		}
		return comm.Barrier(ctx, world, worldTag)
	})
	// Output: shot 102 has 50 traces
}
