package specular

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/dsp/separable"
)

// This file finds the typical share of the illumination that is recorded at each depth. It does so from a
// ray illumination: a small volume that the shots add up like an image. That covers each shot's whole
// aperture, so the result does not depend on the window that is imaged.
//
// The volume holds every columnStep-th column of the image grid along x and y. Each of them is two rows along
// y: the illumination, and then the part of it that is recorded.

const columnStep = 8

// RayShape returns the shape of the ray illumination for an image of that shape.
func RayShape(image grid.Index) grid.Index { return RayBox(grid.Box{Max: image}).Max }

// RayBox returns the cells of the ray illumination that lie in a box of the image grid.
func RayBox(image grid.Box) grid.Box {
	first := func(cell int) int { return (cell + columnStep - 1) / columnStep }
	image = image.Slab(grid.X, first(image.Min[grid.X]), first(image.Max[grid.X]))
	return image.Slab(grid.Y, 2*first(image.Min[grid.Y]), 2*first(image.Max[grid.Y]))
}

// RayIllumination fills a block of that volume, for an image grid with that spacing. The block's depths are
// those of Shot.Grid. A wave's energy falls as 1/t in 2D and as 1/t² in 3D, and ends at the time lastTime.
func (r *Reflections) RayIllumination(b grid.Block, spacing grid.Point, lastTime float64) {
	n := b.Box.Size()[grid.Z]
	reflections := make([]Reflection, n)
	for top := range b.Box.Rows() {
		if top[grid.Y]%2 == 1 {
			continue
		}
		x := float64(columnStep*top[grid.X]) * spacing[grid.X]
		y := float64(columnStep*top[grid.Y]/2) * spacing[grid.Y]
		r.columnAt(x, y, top[grid.Z], reflections)
		distance := math.Hypot(x-r.source[grid.X], y-r.source[grid.Y])
		rows := b.Row(top, 2*n)
		clear(rows)
		for z, reflection := range reflections {
			time := r.rays[(top[grid.Z]+z-r.top)/knotSpacing].down.travelTime(distance)
			if time > lastTime {
				continue
			}
			if r.grid.Dims == 3 {
				time *= time
			}
			rows[z] = float32(1 / time)
			rows[n+z] = rows[z] * reflection.Recorded * reflection.Obliquity
		}
	}
}

// TypicalShares reads the stacked ray illumination of an image on g. For each depth it returns the mean share
// where reflections are recorded, with each cell weighted by its recorded illumination, or 1 if none is.
func TypicalShares(g grid.Grid, rayIllumination imaging.Source) ([]float64, error) {
	n := g.Shape[grid.Z]
	recorded, weighted := make([]float64, n), make([]float64, n)
	var buffer separable.Buffer
	for slab := range separable.Slabs(RayBox(g.Box())) {
		b := buffer.Block(slab)
		if err := rayIllumination(b); err != nil {
			return nil, err
		}
		for rows := b.Data; len(rows) > 0; rows = rows[2*n:] {
			for z := range n {
				recorded[z] += float64(rows[n+z])
				weighted[z] += float64(rows[n+z]) * shareOf(rows[n+z], rows[z])
			}
		}
	}
	typical := make([]float64, n)
	for z := range typical {
		typical[z] = 1
		if weighted[z] > 0 {
			typical[z] = weighted[z] / recorded[z]
		}
	}
	return typical, nil
}
