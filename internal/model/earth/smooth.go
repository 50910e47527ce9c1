package earth

import (
	"context"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/model/volume"
)

// A Smoothing is a Gaussian filter on the rock, which leaves the water and its bottom as they are. The zero value does nothing.
type Smoothing struct {
	Sigma  grid.Point   // the standard deviation on each axis, m
	Seabed grid.Surface // the shallowest samples that are smoothed; zero on land
}

const (
	deviations = 3  // at which the Gaussian is cut off
	lag        = 24 // smoothed planes that are kept, since successive windows overlap by their halos
)

// smooth applies model.smooth: one length, or a horizontal and a vertical one.
func (m *Model) smooth(ctx context.Context, lengths []float64, threads int) (err error) {
	if len(lengths) == 0 {
		return nil
	}
	g, s := m.Volume.Grid, &m.Smoothing
	s.Sigma = grid.Point{lengths[0], lengths[0] * float64(g.Dims-2), lengths[len(lengths)-1]}
	if e := g.Extent(); slices.Max(lengths) > slices.Max(e[:]) {
		return fmt.Errorf("model.smooth = %v is longer than the model, which spans %.6g m; give metres", lengths, grid.PerAxis(g.Dims, e))
	}
	if max(s.Sigma[grid.X]/g.Spacing[grid.X], s.Sigma[grid.Y]/g.Spacing[grid.Y], s.Sigma[grid.Z]/g.Spacing[grid.Z]) < 0.25 {
		return fmt.Errorf("model.smooth = %v is under a quarter of a cell, and would do almost nothing to a model of %v; "+
			"give metres, or remove it", lengths, g)
	}
	if m.varies() && m.Surface.Depths == nil {
		s.Seabed, err = trace(ctx, m.Volume, threads, func(column []float32) int { return waterIn(column, m.Scale, g.Spacing[grid.Z]) })
	}
	return err
}

// waterIn returns how many samples at the top of a column are kept: the water, and the next one, which may be partly water.
// Water is told from soft sediment by how slowly its velocity grows with depth.
func waterIn(column []float32, scale, dz float64) int {
	const steepest = 0.25 // m/s per metre
	n := 0
	for ; n < len(column); n++ {
		v := float64(column[n]) * scale
		if v < slowestWater || v > fastestWater || v-float64(column[max(n-1, 0)])*scale > steepest*dz {
			break
		}
	}
	if n < 2 {
		return 0
	}
	return min(n+1, len(column)-1)
}

// A smoother reads one volume through a Smoothing. It filters the rock continued upward
// through the water, so that no water is mixed in, and then puts the water back.
type smoother struct {
	whole, rock *volume.Volume
	kept        []int32 // samples at the top of each column
	ny          int
	planes      separable.Window
	held        grid.Box
	water       separable.Buffer
}

// open returns a smoother of an open property, which averages 1/value if inverted.
func (s Smoothing) open(d volume.Description, whole *volume.Volume, inverted bool) (*smoother, error) {
	m, g := &smoother{whole: whole, ny: d.Grid.Shape[grid.Y]}, d.Grid
	if s.Seabed.Depths != nil {
		d = below(d, s.Seabed)
		m.kept = d.Ground
	}
	var axes [3]separable.Axis
	for a, n := range g.Shape {
		axes[a] = gaussian(s.Sigma[a]/g.Spacing[a], n)
	}
	through := func(read func(grid.Block) error) func(grid.Block) error {
		return func(b grid.Block) error {
			err := read(b)
			if inverted {
				invert(b.Data)
			}
			return err
		}
	}
	var err error
	if m.rock, err = volume.Open(d); err != nil {
		return nil, err
	}
	m.planes.Read = through(separable.New(axes, through(m.rock.Read)).Read)
	return m, nil
}

// gaussian has a standard deviation of sigma samples on an axis of n, beyond which the edges continue.
func gaussian(sigma float64, n int) separable.Axis {
	reach := int(math.Ceil(deviations * sigma))
	if reach == 0 {
		return separable.Copy
	}
	weights := make([]float64, reach+1)
	for k := range weights {
		weights[k] = math.Exp(-0.5 * math.Pow(float64(k)/sigma, 2))
	}
	return func(i int) separable.Taps {
		return separable.Normalised(i-reach, i+reach, func(j int) float64 { return weights[max(i-j, j-i)] }, func(j int) int { return clamp(j, n) })
	}
}

func (m *smoother) read(b grid.Block) error {
	lo, need := b.Box.Min[grid.X], b.Box
	if b.Box.Slab(grid.X, lo, lo+1).In(m.held.Grow(grid.Index{1})) && m.held.Slab(grid.X, lo, need.Max[grid.X]) == need {
		need.Min[grid.X] = min(lo, max(m.held.Min[grid.X], lo-lag))
	}
	m.held = need
	planes, err := m.planes.Planes(need, need.Max[grid.X])
	if err != nil {
		return err
	}
	for k, plane := range planes[lo-need.Min[grid.X]:] {
		copy(b.Data[k*len(plane):], plane)
	}
	if m.kept == nil {
		return nil
	}
	water := m.water.Block(b.Box)
	err = m.whole.Read(water)
	for i := range b.Box.Rows() {
		n := min(max(int(m.kept[i[grid.X]*m.ny+i[grid.Y]])-i[grid.Z], 0), b.Box.Size()[grid.Z])
		copy(b.Row(i, n), water.Row(i, n))
	}
	return err
}

// MemoryBytes returns the bytes of the maps of columns that a model holds, and of the
// planes that a Reader keeps for smoothing windows so many metres broad in y.
func (m Model) MemoryBytes(breadth float64) int {
	words := 2*len(m.Surface.Depths) + len(m.Smoothing.Seabed.Depths) // the stack's manifest has the surface too
	for i, p := range []Property{m.Property, m.Density, m.Epsilon, m.Delta, m.Tilt, m.Azimuth} {
		d := p.Volume
		words += len(d.Ground) + len(d.Order.Table)*d.Grid.Shape[grid.Y]
		if n, h, sigma := d.Grid.Shape, d.Grid.Spacing, m.Smoothing.Sigma; sigma != (grid.Point{}) && p.varies() && i < 4 {
			planes := min(int(2*deviations*sigma[grid.X]/h[grid.X])+lag, 2*n[grid.X]) + 8
			words += planes*min(int(breadth/h[grid.Y])+3, n[grid.Y])*n[grid.Z] + len(m.Smoothing.Seabed.Depths)
		}
	}
	return 4 * words
}
