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
// The volume holds every columnStep-th column of the image grid along x and y. Each of them is three rows along
// y: the illumination, the part of it that is recorded, and the part for which the estimate is trusted.

const columnStep, rowsPerColumn = 8, 3

// RayShape returns the shape of the ray illumination for an image of that shape.
func RayShape(image grid.Index) grid.Index { return RayBox(grid.Box{Max: image}).Max }

// RayBox returns the cells of the ray illumination that lie in a box of the image grid.
func RayBox(image grid.Box) grid.Box {
	first := func(cell int) int { return (cell + columnStep - 1) / columnStep }
	image = image.Slab(grid.X, first(image.Min[grid.X]), first(image.Max[grid.X]))
	return image.Slab(grid.Y, rowsPerColumn*first(image.Min[grid.Y]), rowsPerColumn*first(image.Max[grid.Y]))
}

// RayIllumination fills a block of that volume, for an image grid with that spacing. The block's depths are
// those of Shot.Grid. A wave's energy falls as 1/t in 2D and as 1/t² in 3D, and ends at the time lastTime.
func (r *Reflections) RayIllumination(b grid.Block, spacing grid.Point, lastTime float64) {
	n := b.Box.Size()[grid.Z]
	reflections := make([]Reflection, n)
	for top := range b.Box.Rows() {
		if top[grid.Y]%rowsPerColumn != 0 {
			continue
		}
		x := float64(columnStep*top[grid.X]) * spacing[grid.X]
		y := float64(columnStep*top[grid.Y]/rowsPerColumn) * spacing[grid.Y]
		r.columnAt(x, y, top[grid.Z], reflections)
		distance := math.Hypot(x-r.source[grid.X], y-r.source[grid.Y])
		rows := b.Row(top, rowsPerColumn*n)
		clear(rows)
		for z, reflection := range reflections {
			knot, past := (top[grid.Z]+z-r.top)/knotSpacing, (top[grid.Z]+z-r.top)%knotSpacing
			rays, below := &r.rays[knot], &r.rays[knot+1]
			time := rays.down.travelTime(distance)
			if time > lastTime {
				continue
			}
			if r.grid.Dims == 3 {
				time *= time
			}
			rows[z] = float32(1 / time)
			rows[n+z] = rows[z] * reflection.Recorded * reflection.Obliquity
			rows[2*n+z] = rows[z] * (rays.trust + (below.trust-rays.trust)*float32(past)/knotSpacing)
		}
	}
}

// TypicalShares reads the stacked ray illumination of an image on g. For each depth it returns the mean share
// where reflections are recorded, with each cell weighted by its recorded illumination, or 1 if none is.
// It also tends to 1 where the estimate is not trusted.
func TypicalShares(g grid.Grid, rayIllumination imaging.Source) ([]float64, error) {
	n := g.Shape[grid.Z]
	depths := make([]struct{ lit, trusted, recorded, weighted float64 }, n)
	var buffer separable.Buffer
	for slab := range separable.Slabs(RayBox(g.Box())) {
		b := buffer.Block(slab)
		if err := rayIllumination(b); err != nil {
			return nil, err
		}
		for rows := b.Data; len(rows) > 0; rows = rows[rowsPerColumn*n:] {
			for z := range depths {
				d := &depths[z]
				d.lit += float64(rows[z])
				d.trusted += float64(rows[2*n+z])
				d.recorded += float64(rows[n+z])
				d.weighted += float64(rows[n+z]) * shareOf(rows[n+z], rows[z])
			}
		}
	}
	typical := make([]float64, n)
	for z, d := range depths {
		typical[z] = 1
		if d.weighted > 0 {
			typical[z] = math.Pow(d.weighted/d.recorded, d.trusted/d.lit)
		}
	}
	return typical, nil
}
