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

// Under mpirun this prints a line such as "rank 0 of 4 uses Open MPI".
func ExampleWorld_Library() {
	world, err := mpi.Open()
	if err != nil {
		fmt.Println(err)
		return
	}
	defer world.Close()
	rank, size := world.Place()
	fmt.Println("rank", rank, "of", size, "uses", world.Library().Family)
	// Output: this process was not started by an MPI launcher: run it under mpirun or srun
}
