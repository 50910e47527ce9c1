package zones

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
)

// This file joins bricks of the same physics into zones.

// mostZones is the most that a block may have. Each costs a kernel launch on a GPU.
const mostZones = 48

// cover returns the zones of a block. It widens the bricks until there are few enough.
func cover(block int, b bricks) []physics.Zone {
	for {
		zones := join(b)
		if len(zones) <= mostZones || b.all.Slab(grid.Z, 0, 1).Cells() == 1 {
			for i := range zones {
				zones[i].Block, zones[i].Cells = block, b.cells(zones[i].Cells)
			}
			return zones
		}
		b = widened(b)
	}
}

// widened returns bricks that are twice as wide, each of which needs all that its parts need.
func widened(b bricks) bricks {
	wide := newBricks(b.domain, 2*b.side[grid.X])
	wide.values = make([]float32, valuesPerBrick*wide.all.Cells())
	for brick := range b.all.All() {
		first := grid.Index{brick[grid.X] / 2, brick[grid.Y] / 2, brick[grid.Z]}
		wide.raise(grid.Box{Min: first, Max: grid.Index{first[grid.X] + 1, first[grid.Y] + 1, first[grid.Z] + 1}}, b.valuesOf(brick))
	}
	return wide
}

// join returns zones whose cells count bricks. It joins the bricks along z, then along y and then along x.
func join(b bricks) (zones []physics.Zone) {
	for top := range b.all.Rows() {
		zones = append(zones, columnZones(b, top)...)
	}
	for _, axis := range [...]int{grid.Y, grid.X} {
		// A zone is extended by the next one that has the same physics and the same section.
		var joined []physics.Zone
		open := map[physics.Zone]int{}
		for _, z := range zones {
			section := func(at int) physics.Zone {
				return physics.Zone{Cells: z.Cells.Slab(axis, at, at), Physics: z.Physics}
			}
			i, found := open[section(z.Cells.Min[axis])]
			if !found {
				i, joined = len(joined), append(joined, z)
			}
			joined[i].Cells.Max[axis] = z.Cells.Max[axis]
			open[section(z.Cells.Max[axis])] = i
		}
		zones = slices.Clip(joined)
	}
	return zones
}

// columnZones returns the zones of one column of bricks. Anisotropic bricks that touch become one zone, since a
// border between them would cost more fluxes than it saves.
func columnZones(b bricks, top grid.Index) (zones []physics.Zone) {
	for brick := top; brick[grid.Z] < b.all.Max[grid.Z]; brick[grid.Z]++ {
		p := physicsOf(b.valuesOf(brick))
		if n := len(zones); n > 0 && (zones[n-1].Physics == p || zones[n-1].Anisotropic && p.Anisotropic) {
			above := &zones[n-1]
			above.Density, above.Tilted = above.Density || p.Density, above.Tilted || p.Tilted
			above.Cells.Max[grid.Z]++
			continue
		}
		end := grid.Index{brick[grid.X] + 1, brick[grid.Y] + 1, brick[grid.Z] + 1}
		zones = append(zones, physics.Zone{Cells: grid.Box{Min: brick, Max: end}, Physics: p})
	}
	return zones
}

// physicsOf returns what a brick with those values needs.
func physicsOf(values []float32) physics.Physics {
	const rounding = 2e-6 // Resampling a uniform density leaves this much in s.
	return physics.Physics{
		Density:     values[greatestRootBuoyancy]*values[greatestRootDensity] > 1+rounding,
		Anisotropic: values[needsAnisotropy] > 0,
		Tilted:      values[needsTilt] > 0,
	}
}
