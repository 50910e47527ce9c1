package crosscheck

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/model/volume"
)

// A columnReader reads single columns of one parameter as its file holds them: unsmoothed, with any
// air, and down to the bottom whatever propagation.max_depth is. The checks read only a few hundred, so
// their cost does not grow with the model. It keeps the columns that it has read, and the first error.
type columnReader struct {
	grid   grid.Grid
	scale  float64
	volume *volume.Volume
	read   map[[2]int][]float32
	err    error
}

// withColumns calls use with a reader of a parameter. An error in reading replaces the result of use.
func withColumns(p earth.Property, use func(*columnReader) error) error {
	d := p.Volume
	d.Grid.Shape[grid.Z] += d.SamplesBelow
	d.SamplesBelow, d.Ground = 0, nil
	v, err := volume.Open(d)
	if err != nil {
		return err
	}
	defer v.Close()
	r := &columnReader{grid: d.Grid, scale: p.Scale, volume: v, read: map[[2]int][]float32{}}
	finding := use(r)
	if r.err != nil {
		return r.err
	}
	return finding
}

// column returns the values of a column in SI units.
func (r *columnReader) column(x, y int) []float32 {
	if values, ok := r.read[[2]int{x, y}]; ok {
		return values
	}
	b := grid.NewBlock(r.grid.Box().Slab(grid.X, x, x+1).Slab(grid.Y, y, y+1))
	if r.err == nil {
		r.err = r.volume.Read(b)
	}
	for z, v := range b.Data {
		b.Data[z] = float32(float64(v) * r.scale)
	}
	r.read[[2]int{x, y}] = b.Data
	return b.Data
}

// nearest returns the index of the sample of g that is nearest to a local position.
func nearest(g grid.Grid, p grid.Point) (i grid.Index) {
	for _, a := range grid.Axes(g.Dims) {
		i[a] = int(min(max(math.Round(p[a]/g.Spacing[a]), 0), float64(g.Shape[a]-1)))
	}
	return i
}

func nameOf(p earth.Property) string { return p.Volume.Source.Name() }
