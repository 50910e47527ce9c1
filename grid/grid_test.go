package grid_test

import (
	"fmt"
	"math"
	"testing"

	"rtm.example/rtm/grid"
)

func TestMinusCoversEachRemainingCellOnce(t *testing.T) {
	b := grid.Box{Min: grid.Index{-2, 0, 1}, Max: grid.Index{3, 4, 6}}
	for corner := range b.Grow(grid.Index{3, 3, 3}).All() {
		hole := grid.Box{Min: corner, Max: corner}.Grow(grid.Index{1, 2, 1})
		count := map[grid.Index]int{}
		for _, part := range append(b.Minus(hole), b.Intersect(hole)) {
			for i := range part.All() {
				count[i]++
			}
		}
		for i := range b.All() {
			if count[i] != 1 || len(count) != b.Cells() {
				t.Fatalf("%v minus %v: cell %v is covered %d times, of %d cells", b, hole, i, count[i], len(count))
			}
		}
	}
}

func TestLeftHandedFrameRoundTrips(t *testing.T) {
	f := grid.Frame{Origin: grid.Point{431000, 6477000, -50}, X: [2]float64{0.6, 0.8}, Y: [2]float64{0.8, -0.6}}
	onMap := f.Map(grid.Point{100, 50, 70})
	back := f.Local(onMap)
	for a, want := range [][2]float64{{431100, 100}, {6477050, 50}, {20, 70}} {
		if math.Abs(onMap[a]-want[0]) > 1e-8 || math.Abs(back[a]-want[1]) > 1e-8 {
			t.Errorf("axis %d: map %v, local %v, want %v", a, onMap[a], back[a], want)
		}
	}
}

func ExampleGrid_Respaced() {
	model := grid.Grid{Dims: 2, Shape: grid.Index{101, 1, 51}, Spacing: grid.Point{10, 1, 10}}
	fmt.Println(model.Respaced(grid.Point{12.5, 1, 7}))
	// Output: 81 × 72 cells of 12.5 × 7 m
}

func ExampleBlock_Copy() {
	row := grid.NewBlock(grid.Box{Max: grid.Index{1, 1, 4}})
	row.Copy(grid.Block{Box: row.Box.Slab(grid.Z, 2, 5), Data: []float32{7, 8, 9}})
	fmt.Println(row.Data)
	// Output: [0 0 7 8]
}
