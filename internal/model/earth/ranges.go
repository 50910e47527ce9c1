package earth

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/grading"
)

// This file summarises a model so that each shot's mesh can be designed without reading the model again.

// Ranges holds the least and the greatest value in each tile of a volume. Tile 0 starts at its first sample.
type Ranges struct {
	// Side is the number of samples of a tile along each axis.
	Side            grid.Index
	Least, Greatest grid.Block
}

// tileSides returns Ranges.Side for a volume of that shape.
func tileSides(shape grid.Index) (sides grid.Index) {
	most := grid.Index{16, 16, 256}
	if shape[grid.Y] == 1 {
		most = grid.Index{128, 1, 512}
	}
	for a, n := range shape {
		sides[a] = (n + most[a] - 1) / most[a]
	}
	return sides
}

// newRanges returns those of no values yet, for a volume of that shape.
func newRanges(shape grid.Index) Ranges {
	r := Ranges{Side: tileSides(shape)}
	var tiles grid.Box
	for a, n := range shape {
		tiles.Max[a] = (n + r.Side[a] - 1) / r.Side[a]
	}
	r.Least = grid.Block{Box: tiles, Data: slices.Repeat([]float32{math.MaxFloat32}, tiles.Cells())}
	r.Greatest = grid.Block{Box: tiles, Data: slices.Repeat([]float32{-math.MaxFloat32}, tiles.Cells())}
	return r
}

// add takes in some columns of the volume, which start at its top.
func (r Ranges) add(columns grid.Block) {
	for top := range columns.Box.Rows() {
		first := r.Least.Offset(grid.Index{top[grid.X] / r.Side[grid.X], top[grid.Y] / r.Side[grid.Y]})
		least, greatest := r.Least.Data[first:], r.Greatest.Data[first:]
		tile, left := 0, r.Side[grid.Z]
		for _, v := range columns.Row(top, columns.Box.Size()[grid.Z]) {
			if v < least[tile] {
				least[tile] = v
			}
			if v > greatest[tile] {
				greatest[tile] = v
			}
			if left--; left == 0 {
				tile, left = tile+1, r.Side[grid.Z]
			}
		}
	}
}

func (r Ranges) merge(other Ranges) {
	for i, v := range other.Least.Data {
		r.Least.Data[i] = min(r.Least.Data[i], v)
	}
	keepGreater(r.Greatest.Data, other.Greatest.Data)
}

// tilesAround returns the first tile and the end of those that the model is interpolated from between two
// positions along an axis, which count samples.
func (r Ranges) tilesAround(axis int, from, to float64) (first, end int) {
	tileOf := func(sample float64) int {
		return int(min(max(math.Floor(sample/float64(r.Side[axis])), 0), float64(r.Least.Box.Max[axis]-1)))
	}
	return tileOf(math.Floor(from)), tileOf(math.Ceil(to)) + 1
}

// A Window is a part of the model in plan view: its first and last position along x and y, in metres.
type Window [2][2]float64

// InWholeTiles returns a window grown to the edges of the velocity's tiles. Many shots then share one.
func (m Model) InWholeTiles(w Window) Window {
	g, tiles := m.Volume.Grid, tileSides(m.Volume.Grid.Shape)
	for a := range w {
		width := float64(tiles[a]) * g.Spacing[a]
		w[a][0] = max(math.Floor(w[a][0]/width)*width, 0)
		w[a][1] = min((math.Floor(w[a][1]/width)+1)*width-g.Spacing[a]/2, g.Extent()[a])
	}
	return w
}

// ProfileUnder returns the ranges of the parameters at each depth under a window.
func (m Model) ProfileUnder(w Window) grading.Profile {
	leastDelta := min(m.Delta.Min, m.Epsilon.Min)
	return grading.Profile{
		VP:           m.rangeUnder(m.Property, w),
		Density:      m.rangeUnder(m.Density, w),
		Epsilon:      m.rangeUnder(m.Epsilon, w),
		SlowestShare: math.Sqrt(slowestPhaseFactor(m.Epsilon.Min, leastDelta)),
		Slowest:      m.Slowest,
	}
}

// rangeUnder returns the range of one parameter under a window. That takes in all that smoothing draws on.
func (m Model) rangeUnder(p Property, w Window) grading.Range {
	if !p.varies() {
		return func(float64, float64) (float64, float64) { return p.Min, p.Max }
	}
	g, r := p.Volume.Grid, p.Ranges
	origin := g.Frame.Local(m.Volume.Grid.Frame.Origin)
	tilesAround := func(a int, from, to float64) (first, end int) {
		reach := gaussianCutoff * m.Smoothing.Sigma[a]
		return r.tilesAround(a, (origin[a]+from-reach)/g.Spacing[a], (origin[a]+to+reach)/g.Spacing[a])
	}
	tiles := r.Least.Box
	for a := range w {
		first, end := tilesAround(a, w[a][0], w[a][1])
		tiles = tiles.Slab(a, first, end)
	}
	n := tiles.Size()[grid.Z]
	least, greatest := slices.Clone(r.Least.Row(tiles.Min, n)), slices.Clone(r.Greatest.Row(tiles.Min, n))
	for top := range tiles.Rows() {
		for z, v := range r.Least.Row(top, n) {
			least[z] = min(least[z], v)
		}
		keepGreater(greatest, r.Greatest.Row(top, n))
	}
	return func(top, bottom float64) (float64, float64) {
		first, end := tilesAround(grid.Z, top, bottom)
		return float64(scaled(slices.Min(least[first:end]), p.Scale)), float64(scaled(slices.Max(greatest[first:end]), p.Scale))
	}
}
