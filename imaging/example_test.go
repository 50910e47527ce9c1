package imaging_test

import (
	"fmt"
	"log"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
)

// Two equal reflectors, the deeper one lit half as brightly, come out equal.
func Example() {
	g := grid.Grid{Dims: 2, Shape: grid.Index{1, 1, 41}, Spacing: grid.Point{10, 1, 10}}
	image, energy := grid.NewBlock(g.Box()), grid.NewBlock(g.Box())
	for z := range energy.Data {
		energy.Data[z] = 20 / float32(z+10)
	}
	image.Data[10], image.Data[30] = 1, 0.5
	inMemory := func(whole grid.Block) imaging.Source {
		return func(b grid.Block) error { b.Copy(whole); return nil }
	}

	s, err := imaging.Compensate(g, imaging.Laplacian(g, inMemory(image)), inMemory(energy))
	if err != nil {
		log.Fatal(err)
	}
	fine := g.Respaced(grid.Point{10, 1, 5})
	s = imaging.Resample(g, fine, s)

	out := grid.NewBlock(fine.Box())
	if err := s(out); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f at 100 m, %.3f at 300 m\n", out.Data[20], out.Data[60])
	// Output: 0.027 at 100 m, 0.027 at 300 m
}
