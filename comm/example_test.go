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
