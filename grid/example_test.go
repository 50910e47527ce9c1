package grid_test

import (
	"fmt"

	"rtm.example/rtm/grid"
)

// A shot's window is the part of the model within an aperture around its spread.
func ExampleBox() {
	model := grid.Box{Max: grid.Index{400, 1, 150}}
	source := grid.Box{Min: grid.Index{30, 0, 2}, Max: grid.Index{31, 1, 3}}
	receivers := grid.Box{Min: grid.Index{40, 0, 2}, Max: grid.Index{160, 1, 3}}

	aperture := source.Union(receivers).Grow(grid.Index{50, 0, 0}).Slab(grid.Z, 0, 150)
	window := aperture.Intersect(model)
	fmt.Println(aperture.String(), "is in the model:", aperture.In(model))
	fmt.Println(window, "has", window.Size(), "cells along the axes, and", window.Cells(), "in all")
	fmt.Println(window.Contains(grid.Index{209, 0, 0}), window.Contains(grid.Index{210, 0, 0}))
	fmt.Println(model.Minus(window), source.Intersect(receivers).Empty())
	// Output:
	// [-20:210, 0:1, 0:150] is in the model: false
	// [0:210, 0:1, 0:150] has [210 1 150] cells along the axes, and 31500 in all
	// true false
	// [[210:400, 0:1, 0:150]] true
}

// This fills a block with a velocity that rises with depth, and reads it back trace by trace.
func ExampleBlock() {
	g := grid.Grid{Dims: 2, Shape: grid.Index{2, 1, 3}, Spacing: grid.Point{10, 1, 100}}
	velocity := grid.NewBlock(g.Box())
	for i := range velocity.Box.All() {
		p := g.Position(i)
		velocity.Data[velocity.Offset(i)] = float32(1500 + p[grid.X] + 0.5*p[grid.Z])
	}
	for top := range velocity.Box.Rows() {
		fmt.Println(top, velocity.Row(top, g.Shape[grid.Z]))
	}
	fmt.Println(velocity.At(grid.Index{1, 0, 2}))
	// Output:
	// [0 0 0] [1500 1550 1600]
	// [1 0 0] [1510 1560 1610]
	// 1610
}

// The local x axis of this survey points north, and its y axis points west.
func ExampleFrame() {
	f := grid.Frame{Origin: grid.Point{431000, 6477000, 0}, X: [2]float64{0, 1}, Y: [2]float64{-1, 0}}
	onMap := f.Map(grid.Point{2000, 500, 80})
	fmt.Printf("east %.0f, north %.0f, depth %.0f\n", onMap[grid.X], onMap[grid.Y], onMap[grid.Z])
	fmt.Println(f.Local(onMap))
	// Output:
	// east 430500, north 6479000, depth 80
	// [2000 500 80]
}

// Settings and reports list two values for a 2D grid, where a Grid has three.
func ExampleGrid() {
	g := grid.Grid{
		Dims:    2,
		Shape:   grid.FromAxes([]int{1601, 401}),
		Spacing: grid.FromAxes([]float64{7.5, 7.5}),
		Frame:   grid.Aligned(grid.Point{3000, 0, 0}),
	}
	fmt.Println(g.String(), g.Shape, grid.PerAxis(g.Dims, g.Shape))
	for _, axis := range grid.Axes(g.Dims) {
		first, _ := g.First(axis)
		fmt.Printf("%c runs from %g to %g m\n", "xyz"[axis], first, first+g.Extent()[axis])
	}
	// Output:
	// 1601 × 401 cells of 7.5 × 7.5 m [1601 1 401] [1601 401]
	// x runs from 3000 to 15000 m
	// z runs from 0 to 3000 m
}

// A sea floor that was picked every 1000 m gives the water depth on a finer grid.
func ExampleSurface() {
	frame := grid.Aligned(grid.Point{})
	picks := grid.Grid{Dims: 2, Shape: grid.Index{3, 1, 1}, Spacing: grid.Point{1000, 1, 1}, Frame: frame}
	seaFloor := grid.Surface{Grid: picks, Depths: []float32{100, 150, 400}}
	image := grid.Grid{Dims: 2, Shape: grid.Index{201, 1, 101}, Spacing: grid.Point{10, 1, 10}, Frame: frame}

	column := grid.Index{50, 0, 0}
	fmt.Println(seaFloor.Valid())
	fmt.Println(seaFloor.Under(image, column), "m, or", seaFloor.Above(image, column), "samples of water")
	// Output:
	// true
	// 125 m, or 13 samples of water
}
