package volume_test

import (
	"math/rand/v2"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/io/segy"
)

// rough returns a model whose coordinates are each up to so many decimetres off.
func rough(g grid.Grid, decimetres int, seed uint64) model {
	random := rand.New(rand.NewPCG(seed, 1))
	return model{grid: g, edit: func(_ grid.Index, f fields) {
		f[segy.CDPX] += random.IntN(2*decimetres+1) - decimetres
		f[segy.CDPY] += random.IntN(2*decimetres+1) - decimetres
	}}
}

func TestCoordinatesWithinASmallFractionOfABinAreRegular(t *testing.T) {
	for seed, f := range []grid.Frame{turned(0, 1), turned(31, 1), turned(135, -1), turned(270.4, -1)} {
		for _, g := range []grid.Grid{line(f), cube(f)} {
			d := checkSource(t, rough(g, 5, uint64(seed)).source(t), g, 0.7)
			if len(d.Warnings)+len(d.Ambiguities) > 0 {
				t.Errorf("%v draws %q and %q", g, d.Warnings, d.Ambiguities)
			}
			_, err := volume.Describe(rough(g, 40, uint64(seed)).source(t))
			wantError(t, err, "irregular")
		}
	}
}

func TestARoughLineAlongMapXStaysAlongIt(t *testing.T) {
	g := line(grid.Aligned(grid.Point{}))
	checkSource(t, rough(g, 5, 1).source(t), g, 0)
}

func TestKeysThatAgreeWithRoughCoordinatesPlaceTheModelExactly(t *testing.T) {
	s := rough(line(grid.Aligned(grid.Point{2, 1, 0})), 5, 1).source(t)
	s.Spacing = []float64{7.5, 6.25}
	checkSource(t, s, line(grid.Aligned(grid.Point{})), 0)

	g := cube(turned(31, -1))
	s = rough(g, 5, 1).source(t)
	s.Spacing = g.Spacing[:]
	if d := checkSource(t, s, g, 0.7); len(d.Ambiguities) > 0 {
		t.Errorf("the spacing alone draws %q", d.Ambiguities)
	}
}
