package earth

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
)

const degree = math.Pi / 180

// A convention turns a model's angles into a symmetry axis in local x, y and z.
type convention struct {
	zero, quarter [2]float64 // where a positive tilt leans at the azimuths 0° and 90°
	planar        bool       // the model is 2D
}

func (m Model) convention() convention {
	g := m.Volume.Grid
	c := convention{[2]float64{1, 0}, [2]float64{0, 1}, g.Dims == 2}
	if f := g.Frame; m.FromNorth {
		c.zero, c.quarter = [2]float64{f.X[1], f.Y[1]}, [2]float64{f.X[0], f.Y[0]}
	}
	if m.TiltNegated {
		c.zero, c.quarter = [2]float64{-c.zero[0], -c.zero[1]}, [2]float64{-c.quarter[0], -c.quarter[1]}
	}
	return c
}

// written returns the unit axis of two angles in degrees.
func (c convention) written(tilt, azimuth float32) (x, y, z float64) {
	lean, z := math.Sincos(degree * float64(tilt))
	sin, cos := math.Sincos(degree * float64(azimuth))
	return lean * (cos*c.zero[0] + sin*c.quarter[0]), lean * (cos*c.zero[1] + sin*c.quarter[1]), z
}

// tensor returns n·nᵀ for the axis n of two angles, which in 2D is projected on the x-z plane.
func (c convention) tensor(tilt, azimuth float32) tensor {
	x, y, z := c.written(tilt, azimuth)
	if c.planar {
		y = 0
	}
	return tensor{x * x, y * y, z * z, x * y, x * z, y * z}
}

// A tensor is a symmetric matrix: xx, yy, zz, xy, xz, yz. Averages of n·nᵀ do not depend on the signs of the axes n.
type tensor [components]float64

const components = 6

// axis returns the unit eigenvector of the greatest eigenvalue of an average of n·nᵀ.
// Repeated squaring leaves only that one, and any column that is not zero is then parallel to it.
func (t tensor) axis() [3]float32 {
	xx, yy, zz, xy, xz, yz := t[0], t[1], t[2], t[3], t[4], t[5]
	for range 16 { // equal eigenvalues never part, and then any of their vectors will do
		trace := xx + yy + zz
		xx, yy, zz, xy, xz, yz = xx*xx+xy*xy+xz*xz, xy*xy+yy*yy+yz*yz, xz*xz+yz*yz+zz*zz,
			xx*xy+xy*yy+xz*yz, xx*xz+xy*yz+xz*zz, xy*xz+yy*yz+yz*zz
		if xx+yy+zz > (1-1e-3)*trace*trace { // the other eigenvalues are now under a millionth
			break
		}
		k := 1 / (xx + yy + zz)
		xx, yy, zz, xy, xz, yz = k*xx, k*yy, k*zz, k*xy, k*xz, k*yz
	}
	x, y, z := xz, yz, zz
	if xx > zz && xx >= yy {
		x, y, z = xx, xy, xz
	} else if yy > zz {
		x, y, z = xy, yy, yz
	}
	k := 1 / math.Sqrt(x*x+y*y+z*z)
	return [3]float32{float32(k * x), float32(k * y), float32(k * z)}
}

// An axisField is the symmetry axis. Where both angles vary they share a grid.
//
// One filter carries all six components of the tensor, end to end in each row, so that the angles are read once.
type axisField struct {
	convention
	tilt, azimuth field

	grid                     grid.Grid // that filter leads to
	depths                   grid.Box  // the z range that it leads to
	filter                   *separable.Filter
	tilts, azimuths, tensors separable.Buffer
}

// resample fills the three components of the axis on a box of g.
func (f *axisField) resample(g grid.Grid, box grid.Box, axis [3][]float32) error {
	if box.Empty() || !f.tilt.varies() && !f.azimuth.varies() {
		for a, v := range f.tensor(float32(f.tilt.Min), float32(f.azimuth.Min)).axis() {
			fill(axis[a], v)
		}
		return nil
	}
	if depths := (grid.Box{}).Slab(grid.Z, box.Min[grid.Z], box.Max[grid.Z]); g != f.grid || depths != f.depths {
		f.aim(g, depths)
	}
	nz, cell := box.Size()[grid.Z], 0
	for slab := range separable.Slabs(box.Slab(grid.Z, 0, components*nz)) {
		b := f.tensors.Block(slab)
		if err := f.filter.Read(b); err != nil {
			return err
		}
		for row := b.Data; len(row) > 0; row = row[components*nz:] {
			for z := range nz {
				var t tensor
				for c := range t {
					t[c] = float64(row[c*nz+z])
				}
				n := t.axis()
				axis[grid.X][cell], axis[grid.Y][cell], axis[grid.Z][cell] = n[grid.X], n[grid.Y], n[grid.Z]
				cell++
			}
		}
	}
	return nil
}

// aim makes the filter from the angles' grid to a range of depths of g.
func (f *axisField) aim(g grid.Grid, depths grid.Box) {
	axes, _ := resampling(finerOf(f.tilt.Property, f.azimuth.Property), g)
	down, z0, nz := axes[grid.Z], depths.Min[grid.Z], depths.Size()[grid.Z]
	top, bottom := down(z0).First, down(z0+nz-1).End()
	axes[grid.Z] = func(i int) separable.Taps {
		t := down(z0 + i%nz)
		t.First += i/nz*(bottom-top) - top
		return t
	}
	f.grid, f.depths = g, depths
	f.filter = separable.New(axes, func(b grid.Block) error { return f.read(b.Data, b.Box.Slab(grid.Z, top, bottom)) })
}

// read fills rows with the tensors on a box of the angles' grid.
func (f *axisField) read(rows []float32, box grid.Box) error {
	tilts, azimuths, nz := f.tilts.Block(box), f.azimuths.Block(box), box.Size()[grid.Z]
	if err := f.tilt.read(tilts); err != nil {
		return err
	}
	if err := f.azimuth.read(azimuths); err != nil {
		return err
	}
	for top := 0; top < len(tilts.Data); top += nz {
		for z := range nz {
			for c, v := range f.tensor(tilts.Data[top+z], azimuths.Data[top+z]) {
				rows[components*top+c*nz+z] = float32(v)
			}
		}
	}
	return nil
}
