package mpi_test

import (
	"context"
	"fmt"
	"log"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/comm/mpi"
)

// The same program runs alone and under mpirun.
func Example() {
	c := comm.Local(1)[0]
	if _, _, ok := mpi.Launched(); ok {
		world, err := mpi.Open()
		if err != nil {
			log.Fatal(err)
		}
		defer world.Close()
		c = world
	}
	rank, _ := c.Place()
	ranks, err := comm.Gather(context.Background(), c, 1, rank)
	if err != nil {
		log.Print(err)
		c.Abort(err)
	}
	if rank == 0 {
		fmt.Println(ranks)
	}
	// Output: [0]
}
