package mesh

import (
	"math"
	"testing"
)

// The heights are those of the depth z = 10·k + 0.1·k², and so 10 + 0.2·k.
func parabolicDepths() *Depths {
	heights := make([]float64, 30)
	for k := range heights {
		heights[k] = 10 + 0.2*float64(k)
	}
	return NewDepths(heights)
}

func TestDepthIsTheIntegralOfTheHeights(t *testing.T) {
	d := parabolicDepths()
	for row, want := range map[int]float64{-3: -30, 0: 0, 10: 110, 29: 374.1, 31: 374.1 + 2*15.8} {
		if got := d.Depth(row); !(math.Abs(got-want) < 0.01) {
			t.Errorf("row %d lies at %g m, want %g", row, got, want)
		}
	}
}

func TestRowIsTheInverseOfDepth(t *testing.T) {
	d := parabolicDepths()
	for k := -3; k < 35; k++ {
		if row, height := d.Row(d.Depth(k)); !(math.Abs(row-float64(k)) < 1e-9 && math.Abs(height-d.Height(k)) < 0.01) {
			t.Errorf("row %d is found at %g, with a height of %g m", k, row, height)
		}
	}
	const between = 12.3
	if row, height := d.Row(10*between + 0.1*between*between); !(math.Abs(row-between) < 1e-3 && math.Abs(height-12.46) < 1e-3) {
		t.Errorf("row %g is found at %g, with a height of %g m", between, row, height)
	}
}

func TestTheEndsOfAMeshStandForTheRowsBeyondThem(t *testing.T) {
	m := Mesh{Blocks: []Block{{}, {FirstRow: 2}, {FirstRow: 4}}, Limits: []Limits{{VP: 1500}, {VP: 1600}, {VP: 1700}}}
	for _, c := range []struct {
		row, block int
		vp         float64
	}{{-5, 0, 1500}, {1, 0, 1600}, {2, 1, 1700}, {3, 1, 1700}, {4, 2, 1700}, {99, 2, 1700}} {
		if block, vp := m.BlockAt(c.row), m.LimitsOf(c.row).VP; block != c.block || vp != c.vp {
			t.Errorf("row %d is in block %d, with up to %g m/s; want %+v", c.row, block, vp, c)
		}
	}
}
