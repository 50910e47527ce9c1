package earth_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/wave/grading"
	"rtm.example/rtm/internal/wave/mesh"
	"rtm.example/rtm/internal/wave/physics"
)

// gradedOver returns depths whose rows grow by 4% each from a height at the top, and the grid of those that lie within g.
func gradedOver(g grid.Grid, top float64) (grid.Grid, *mesh.Depths) {
	heights := make([]float64, 200)
	for row := range heights {
		heights[row] = top * math.Pow(1.04, float64(row))
	}
	depths := mesh.NewDepths(heights)
	last, _ := depths.Row(g.Extent()[grid.Z])
	g.Shape[grid.Z], g.Spacing[grid.Z] = int(last)+1, top
	return g, depths
}

func TestGradedRowsAreReadAtTheirOwnDepths(t *testing.T) {
	g := line(6, 120)
	depth := func(i grid.Index) float64 { return g.Position(i)[grid.Z] }
	velocity := func(z float64) float64 { return 1600 + 0.9*z }
	density := func(z float64) float64 { return 2000 + 0.5*z }
	epsilon := func(z float64) float64 { return 0.12 + 2e-4*z }
	tilt := func(z float64) float64 { return 5 + 0.05*z }
	c := shale(t, g, func(i grid.Index) float64 { return velocity(depth(i)) })
	c.Density = file(t, "r.sgy", g, func(i grid.Index) float64 { return density(depth(i)) })
	c.Epsilon = file(t, "e.sgy", g, func(i grid.Index) float64 { return epsilon(depth(i)) })
	c.Tilt = file(t, "t.sgy", g, func(i grid.Index) float64 { return tilt(depth(i)) })
	read := propertiesOf(t, c)

	// The top row has the model's own spacing, so only the depths tell this grid from the model's.
	to, depths := gradedOver(g, g.Spacing[grid.Z])
	for _, limited := range []bool{false, true} {
		read(to, &physics.Properties{Box: to.Box(), BandLimited: limited}) // The reader must not keep these filters.
		medium := read(to, &physics.Properties{Box: to.Box(), Depths: depths, BandLimited: limited})
		for i := range to.Box().Slab(grid.Z, 4, to.Shape[grid.Z]-4).All() {
			z, v := depths.Depth(i[grid.Z]), cell(medium, i)
			for k, want := range []float64{velocity(z), density(z), epsilon(z)} {
				if !(math.Abs(v[k]/want-1) < 1e-4) {
					t.Fatalf("band-limited %t: property %d is %g at %.1f m, want %g", limited, k, v[k], z, want)
				}
			}
			sin, cos := math.Sincos(tilt(z) * math.Pi / 180)
			wantAxis(t, v, grid.Point{sin, 0, cos})
		}
	}
}

func TestGradedRowsKeepTheEffectOfAThinLayer(t *testing.T) {
	const layer, rock = 2400.0, 3000.0
	g := line(2, 120)
	to, depths := gradedOver(g, g.Spacing[grid.Z])
	for sample := 30; sample < 90; sample += 7 {
		read := propertiesOf(t, isotropic(t, g, func(i grid.Index) float64 {
			return map[bool]float64{true: layer, false: rock}[i[grid.Z] == sample]
		}))
		// Averaging keeps the integral of the slowness, and band-limiting that of its square.
		for limited, power := range map[bool]float64{false: -1, true: -2} {
			medium := read(to, &physics.Properties{Box: to.Box().Slab(grid.X, 0, 1), Depths: depths, BandLimited: limited})
			var excess float64
			for row, v := range medium.VP {
				excess += depths.Height(row) * (math.Pow(float64(v), power) - math.Pow(rock, power))
			}
			if ratio := excess / g.Spacing[grid.Z] / (math.Pow(layer, power) - math.Pow(rock, power)); !(math.Abs(ratio-1) < 0.01) {
				t.Errorf("band-limited %t: a layer at sample %d has %.4f of its effect", limited, sample, ratio)
			}
		}
	}
}

func TestAProfileBoundsAllThatIsReadUnderItsWindow(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for n := range 8 {
		g := []grid.Grid{line(300, 40), cube(40, 35, 12)}[n%2]
		// Each volume has a trend along every axis, so a tile that is left out shows.
		trend := func(on grid.Grid, mean, change float64) values {
			signs := grid.Point{r.Float64() - 0.5, r.Float64() - 0.5, 0.5}
			return func(i grid.Index) float64 {
				v := mean + change*0.01*r.Float64()
				for a, sign := range signs {
					v += change * sign * float64(i[a]) / float64(on.Shape[a])
				}
				return v
			}
		}
		c := shale(t, g, trend(g, 3, 1)) // This is in km/s.
		wider := g.Respaced(grid.Point{7, 13, 4})
		wider.Frame.Origin = g.Frame.Map(grid.Point{-70, -39 * float64(g.Dims-2), -8})
		wider.Shape = wider.Box().Grow(grid.Index{7, 4 * (g.Dims - 2), 3}).Size()
		c.Density, c.Epsilon = file(t, "r.sgy", wider, trend(wider, 2200, 400)), file(t, "e.sgy", g, trend(g, 0.25, 0.1))
		if n >= 4 {
			c.Smooth = []float64{40, 10}
		}
		m, read := load(t, c), propertiesOf(t, c)
		to := g.Respaced(grid.Point{10, 20, 5})
		medium := read(to, &physics.Properties{Box: to.Box()})
		for range 30 {
			box := to.Box()
			for a, size := range box.Size() {
				first := r.IntN(size)
				box = box.Slab(a, first, first+1+r.IntN(min(size-first, 6)))
			}
			low, high := to.Position(box.Min), to.Position(grid.Index{box.Max[0] - 1, box.Max[1] - 1, box.Max[2] - 1})
			for a, h := range to.Spacing { // A cell holds the mean over its width.
				low[a], high[a] = low[a]-h/2, high[a]+h/2
			}
			profile := m.ProfileUnder(earth.Window{{low[grid.X], high[grid.X]}, {low[grid.Y], high[grid.Y]}})
			for k, bounds := range []grading.Range{profile.VP, profile.Density, profile.Epsilon} {
				least, greatest := bounds(low[grid.Z], high[grid.Z])
				for i := range box.All() {
					if v := cell(medium, i)[k]; v < least*(1-1e-6) || v > greatest*(1+1e-6) {
						t.Fatalf("model %d: property %d is %g in cell %v of %v, outside %g to %g", n, k, v, i, box, least, greatest)
					}
				}
			}
		}
	}
}

func TestAProfileSeesOnlyItsOwnWindowAndDepths(t *testing.T) {
	g := line(600, 41)
	c := shale(t, g, func(i grid.Index) float64 {
		if i[grid.X] >= 400 && i[grid.X] < 450 && i[grid.Z] >= 20 && i[grid.Z] < 30 {
			return 4500
		}
		return 1700 + 40*float64(i[grid.Z])
	})
	c.Epsilon, c.Delta = number(0.125), number(-0.1)
	m := load(t, c)
	besideSalt, overSalt := earth.Window{{0, 3500}}, earth.Window{{3500, 4000}}
	for _, c := range []struct {
		window                       earth.Window
		top, bottom, least, greatest float64
	}{
		{besideSalt, 0, 1e9, 1700, 3300},
		{besideSalt, 102, 118, 2500, 2660},
		{overSalt, -50, 90, 1700, 2420},
		{overSalt, 90, 97, 2420, 4500},
		{overSalt, 150, 1e9, 2900, 3300},
	} {
		if least, greatest := m.ProfileUnder(c.window).VP(c.top, c.bottom); least != c.least || greatest != c.greatest {
			t.Errorf("%+v: got %g to %g m/s", c, least, greatest)
		}
	}

	profile := m.ProfileUnder(besideSalt)
	_, density := profile.Density(0, 100)
	if least, greatest := profile.Epsilon(0, 100); least != 0.125 || greatest != 0.125 || density != 0 {
		t.Errorf("a constant ε is %g to %g, and an absent density is %g", least, greatest, density)
	}
	if profile.Slowest != m.Slowest || profile.SlowestShare >= 1 || math.Abs(1700*profile.SlowestShare/m.Slowest-1) > 1e-6 {
		t.Errorf("the slowest wave has %g m/s, and %g of vp; want %g m/s", profile.Slowest, profile.SlowestShare, m.Slowest)
	}
}

func TestNearbyWindowsShareTheirWholeTiles(t *testing.T) {
	m := load(t, isotropic(t, cube(64, 32, 4), uniform)) // Its tiles are 40 m wide along both axes.
	for _, c := range []struct{ window, want earth.Window }{
		{earth.Window{{80, 170}, {45, 60}}, earth.Window{{80, 195}, {40, 70}}},
		{earth.Window{{110, 190}, {40, 40}}, earth.Window{{80, 195}, {40, 70}}},
		{earth.Window{{-30, 900}, {-1, 620}}, earth.Window{{0, 630}, {0, 620}}},
	} {
		if got := m.InWholeTiles(c.window); got != c.want {
			t.Errorf("%v grows to %v, want %v", c.window, got, c.want)
		}
	}
}
