package zones_test

import (
	"math/rand/v2"
	"testing"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/wavetest"
	"rtm.example/rtm/internal/wave/zones"
)

// physicsOfCells returns the number of a 2D model's zones, and the physics of each cell. Every cell must have one zone.
func physicsOfCells(t *testing.T, columns int, material func(grid.Point) wavetest.Material) (int, map[grid.Index]physics.Physics) {
	m := wavetest.New(grid.Index{columns, 1, 120}, grid.Point{1, 0, 1}, 8, 200, 2000, nil).With(true, 2400, material)
	s := m.System()
	domain := s.Blocks[0].Domain
	var c physics.Coefficients
	wavetest.Must(t, s.Compute(&c, 0, domain, func(g grid.Grid, p *physics.Properties) error {
		err := m.Properties(g, p)
		for _, epsilon := range p.Epsilon {
			var inside float32
			if epsilon == 0 {
				inside = 1
			}
			p.InsideBody = append(p.InsideBody, inside)
		}
		return err
	}))
	finder := zones.NewFinder(s, comm.Local(1)[0])
	finder.Add(0, domain, c.Values)
	found, err := finder.Find(t.Context())
	wavetest.Must(t, err)

	cells, total := map[grid.Index]physics.Physics{}, 0
	for _, z := range found {
		total += z.Cells.Cells()
		for cell := range z.Cells.Intersect(domain).All() {
			cells[cell] = z.Physics
		}
	}
	if len(cells) != domain.Cells() || total != len(cells) {
		t.Fatalf("zones of %d cells cover %d of the %d in the domain", total, len(cells), domain.Cells())
	}
	return len(found), cells
}

func TestEachPartTakesTheLeastPhysicsThatItNeeds(t *testing.T) {
	_, cells := physicsOfCells(t, 200, func(p grid.Point) wavetest.Material {
		switch {
		case p[grid.Z] < 30:
			return wavetest.Material{Density: 1000}
		case p[grid.Z] < 78:
			return wavetest.Material{Density: 2000, Tilt: 30}
		case p[grid.X] < 100:
			return wavetest.Material{Density: 2000, Epsilon: 0.2}
		}
		return wavetest.Material{Density: 2000, Epsilon: 0.2, Tilt: 30}
	})
	for name, c := range map[string]struct {
		x, z int
		want physics.Physics
	}{
		"water":                        {50, 5, physics.Physics{}},
		"the sea floor":                {50, 30, physics.Physics{Density: true}},
		"just below the sea floor":     {50, 33, physics.Physics{Density: true}},
		"isotropic rock with any tilt": {50, 55, physics.Physics{}},
		"VTI rock":                     {20, 100, physics.Physics{Anisotropic: true}},
		"TTI rock":                     {180, 100, physics.Physics{Anisotropic: true, Tilted: true}},
	} {
		if got := cells[grid.Index{c.x, 0, c.z}]; got != c.want {
			t.Errorf("%s takes %+v", name, got)
		}
	}
}

func TestScatteredAnisotropyLiesWellInsideFewZones(t *testing.T) {
	const columns, radius, mostZones = 3000, 4, 48
	r := rand.New(rand.NewPCG(1, 2))
	scattered := map[grid.Index]bool{}
	for range 80 {
		scattered[grid.Index{r.IntN(columns), 0, r.IntN(120)}] = true
	}
	count, cells := physicsOfCells(t, columns, func(p grid.Point) wavetest.Material {
		if scattered[grid.Index{int(p[grid.X]), 0, int(p[grid.Z])}] {
			return wavetest.Material{Density: 2000, Epsilon: 0.2, Tilt: 30}
		}
		return wavetest.Material{Density: 1000}
	})
	if count < 2 || count > mostZones {
		t.Errorf("there are %d zones", count)
	}
	for cell := range scattered {
		alone := grid.Box{Min: cell, Max: grid.Index{cell[grid.X] + 1, 1, cell[grid.Z] + 1}}
		for near := range alone.Grow(grid.Index{radius, 0, radius}).All() {
			if got := cells[near]; got != (physics.Physics{Density: true, Anisotropic: true, Tilted: true}) {
				t.Fatalf("cell %v, near %v, takes %+v", near, cell, got)
			}
		}
	}
}
