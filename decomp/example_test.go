package decomp_test

import (
	"errors"
	"fmt"
	"log"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
)

// twoHosts is a network of four ranks. The even ranks are on host 0, and the odd ones on host 1.
// Its only parts are the two hosts.
type twoHosts struct{}

func (twoHosts) Ranks() int          { return 4 }
func (twoHosts) Path(rank int) []int { return []int{rank % 2} }
func (twoHosts) Outlet(int) float64  { return 1e9 }

func (twoHosts) Link(a, b int) decomp.Link {
	if a%2 == b%2 {
		return decomp.Link{Bandwidth: 2e10, Kind: "memory"}
	}
	return decomp.Link{Bandwidth: 1e9, Latency: 1e-5, Kind: "Ethernet"}
}

// These shots are too large for one rank. Each is split in two, and stays within a host.
func ExampleNetwork() {
	var network decomp.Network = twoHosts{}
	box := grid.Box{Max: grid.Index{600, 400, 300}}
	shot := decomp.Shot{Domain: decomp.Domain{Box: box, Interior: box, Reach: 4}, Seconds: 900, Steps: 8000}
	choice, err := decomp.Choose(network, decomp.Job{
		Shots: []decomp.Shot{shot, shot, shot, shot},
		Memory: func(c decomp.Cuts) error {
			if shot.Domain.Largest(c).Cells() > 40e6 {
				return errors.New("a rank holds only 40 million cells")
			}
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(choice.Groups, choice.Bottleneck.Kind)
	// Output: [[0 2] [1 3]] memory
}

func ExampleCuts() {
	cuts := decomp.Cuts{3, 2, 1}
	fmt.Println(cuts.String(), "makes", cuts.Pieces(), "pieces, and piece 3 is at", cuts.Index(3))
	fmt.Println(cuts.Neighbour(3, grid.X, +1))
	fmt.Println(cuts.Neighbour(3, grid.Y, +1))
	// Output:
	// 3 × 2 × 1 makes 6 pieces, and piece 3 is at [1 1 0]
	// 5 true
	// 0 false
}
