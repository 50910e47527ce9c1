package separable_test

import (
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
)

// The volume takes several reads, with planes both smaller and larger than one.
func TestFilterMatchesTheDirectSum(t *testing.T) {
	value := func(i grid.Index) float32 { return float32((7*i[0] + 3*i[1] + i[2]*i[2]) % 11) }
	pair := func(i int) separable.Taps { return separable.Taps{First: i - 1, Weights: []float32{2, -1}} }
	for _, shape := range []grid.Index{{40, 30, 500}, {3, 520, 520}} {
		cells := 0
		f := separable.New([3]separable.Axis{pair, pair, separable.Copy}, func(b grid.Block) error {
			cells += b.Box.Cells()
			for i := range b.Box.All() {
				b.Data[b.Offset(i)] = value(i)
			}
			return nil
		})
		for _, x := range [][2]int{{0, 1}, {1, shape[0]}} {
			b := grid.NewBlock(grid.Box{Max: shape}.Slab(grid.X, x[0], x[1]))
			if err := f.Read(b); err != nil {
				t.Fatal(err)
			}
			for i := range b.Box.All() {
				back := func(dx, dy int) float32 { return value(grid.Index{i[0] - dx, i[1] - dy, i[2]}) }
				if want := 4*back(1, 1) - 2*back(1, 0) - 2*back(0, 1) + back(0, 0); b.At(i) != want {
					t.Fatalf("shape %v, cell %v: %g, want %g", shape, i, b.At(i), want)
				}
			}
		}
		if want := (shape[0] + 1) * (shape[1] + 1) * shape[2]; cells != want {
			t.Errorf("shape %v: read %d cells, want %d", shape, cells, want)
		}
	}
}
