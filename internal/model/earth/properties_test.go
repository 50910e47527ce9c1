package earth_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/config"
)

// propertiesOf returns a function that reads the properties of the model on a box.
func propertiesOf(t *testing.T, c config.Model) func(grid.Grid, *physics.Properties) *physics.Properties {
	t.Helper()
	r, err := load(t, c).Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return func(g grid.Grid, medium *physics.Properties) *physics.Properties {
		if err := r.Properties(g, medium); err != nil {
			t.Fatal(err)
		}
		return medium
	}
}

// cell returns vp, density, ε, δ and the axis, with 0 for those that are absent.
func cell(medium *physics.Properties, i grid.Index) (v [7]float64) {
	for k, data := range [][]float32{medium.VP, medium.Density, medium.Epsilon, medium.Delta, medium.Axis[0], medium.Axis[1], medium.Axis[2]} {
		if data != nil {
			v[k] = float64(grid.Block{Box: medium.Box, Data: data}.At(i))
		}
	}
	return v
}

func wantAxis(t *testing.T, v [7]float64, want grid.Point) {
	t.Helper()
	sign := math.Copysign(1, v[4]*want[0]+v[5]*want[1]+v[6]*want[2])
	for a := range want {
		if !(math.Abs(sign*v[4+a]-want[a]) < 2e-3) {
			t.Fatalf("the axis is %v, want %v", v[4:], want)
		}
	}
}

func TestAbsentPropertiesAreNil(t *testing.T) {
	g := line(4, 5)
	c := shale(t, g, uniform)
	medium := propertiesOf(t, c)(g, &physics.Properties{Box: g.Box()})
	if v := cell(medium, grid.Index{3, 0, 4}); medium.Density != nil || v != [7]float64{2000, 0, float64(float32(0.2)), float64(float32(0.1)), 0, 0, 1} {
		t.Errorf("VTI rock is %v", v)
	}
	c.Density, c.Epsilon, c.Delta = number(2.5), nil, nil
	if v := cell(propertiesOf(t, c)(g, medium), grid.Index{}); medium.Epsilon != nil || medium.Axis[0] != nil || v != [7]float64{2000, 2500} {
		t.Errorf("isotropic rock is %v", v)
	}
}

func TestAnotherGridIsReadAtTheSamePlaces(t *testing.T) {
	g := cube(10, 9, 20)
	g.Frame = grid.Frame{Origin: grid.Point{5e5, 6477000, 10}, X: [2]float64{0.6, 0.8}, Y: [2]float64{0.8, -0.6}}
	own := grid.Grid{Dims: 3, Shape: grid.Index{9, 30, 50}, Spacing: grid.Point{25, 10, 3}, Frame: g.Frame}
	own.Frame.Origin = g.Frame.Map(grid.Point{-35, -45, -10})
	density := func(p grid.Point) float64 { return 2000 + 2*(p[0]-5e5) - (p[1] - 6477000) + 3*p[2] }
	tilt := func(p grid.Point) float64 { return 10 + 0.2*p[2] }
	c := shale(t, g, uniform)
	c.Density = file(t, "r.sgy", own, func(i grid.Index) float64 { return density(own.Frame.Map(own.Position(i))) / 1000 })
	c.Tilt = file(t, "t.sgy", own, func(i grid.Index) float64 { return tilt(own.Frame.Map(own.Position(i))) })
	to := load(t, c).Volume.Grid.Respaced(grid.Point{7, 20, 6})
	medium := propertiesOf(t, c)(to, &physics.Properties{Box: to.Box()})
	for i := range to.Box().All() {
		p, v := g.Frame.Map(to.Position(i)), cell(medium, i)
		if math.Abs(v[1]-density(p)) > 0.1 {
			t.Fatalf("cell %v has the density %g, want %g", i, v[1], density(p))
		}
		sin, cos := math.Sincos(tilt(p) * math.Pi / 180)
		wantAxis(t, v, grid.Point{sin, 0, cos})
	}
}

func TestAxisIsAveragedAsALine(t *testing.T) {
	g := cube(2, 2, 2)
	to := g.Respaced(grid.Point{5, 10, 2.5})
	for axis := range 3 {
		c := shale(t, g, uniform)
		middle := func() [7]float64 {
			return cell(propertiesOf(t, c)(to, &physics.Properties{Box: to.Box()}), grid.Index{1, 1, 1})
		}
		c.Tilt = file(t, "t.bin", g, step(axis, 1, 89, -89))
		wantAxis(t, middle(), grid.Point{1, 0, 0})
		c.Tilt = file(t, "t.bin", g, step(axis, 1, -10, 70))
		wantAxis(t, middle(), grid.Point{0.5, 0, math.Sqrt(0.75)})
		c.Tilt, c.TiltAzimuth = number(30), file(t, "a.bin", g, step(axis, 1, 359, 1))
		wantAxis(t, middle(), grid.Point{0.5, 0, math.Sqrt(0.75)})
	}
}

func TestConventions(t *testing.T) {
	for _, y := range [][2]float64{{-0.8, 0.6}, {0.8, -0.6}} {
		g := cube(9, 9, 3)
		g.Frame.X, g.Frame.Y = [2]float64{0.6, 0.8}, y
		c := shale(t, g, uniform)
		first := func() [7]float64 { return cell(propertiesOf(t, c)(g, &physics.Properties{Box: g.Box()}), grid.Index{}) }
		c.Tilt, c.TiltAzimuth = number(45), number(30)
		r := math.Sqrt(0.5)
		wantAxis(t, first(), grid.Point{r * math.Sqrt(0.75), r / 2, r})
		c.AzimuthFrom = "north"
		want := g.Frame.Local(grid.Point{r / 2, r * math.Sqrt(0.75), r})
		wantAxis(t, first(), want)
		c.TiltSign = -1
		wantAxis(t, first(), grid.Point{-want[0], -want[1], want[2]})
	}
	g := line(40, 3)
	g.Frame.X, g.Frame.Y = [2]float64{0.6, 0.8}, [2]float64{-0.8, 0.6}
	c := shale(t, g, uniform)
	c.Tilt, c.TiltAzimuth, c.AzimuthFrom = number(30), number(217.3), "north"
	wantAxis(t, cell(propertiesOf(t, c)(g, &physics.Properties{Box: g.Box()}), grid.Index{}), grid.Point{-0.5, 0, math.Sqrt(0.75)})
}

func TestPropertiesAreValidAndTheSameInAnyBox(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	between := func(lo, hi float64) values { return func(grid.Index) float64 { return lo + (hi-lo)*r.Float64() } }
	for n := range 16 {
		g := cube(5+r.IntN(9), 5+r.IntN(4), 5+r.IntN(9))
		if n%2 == 0 {
			g = line(g.Shape[grid.X], g.Shape[grid.Z])
		}
		other := func() grid.Grid {
			return g.Respaced(grid.Point{float64(6 + r.IntN(14)), float64(15 + r.IntN(20)), float64(3 + r.IntN(7))})
		}
		c, angles := shale(t, g, between(1500, 4000)), other()
		c.Density, c.ClipDelta = file(t, "r.sgy", other(), between(1, 3)), true
		c.Epsilon, c.Delta = file(t, "e.sgy", other(), between(0, 0.3)), file(t, "d.sgy", other(), between(-0.1, 0.3))
		c.Tilt = file(t, "t.sgy", angles, func(grid.Index) float64 { return float64(45 * (r.IntN(5) - 2)) })
		if g.Dims == 3 {
			c.TiltAzimuth = file(t, "a.sgy", angles, between(0, 360))
		}
		read, to := propertiesOf(t, c), other()
		whole, padded := read(to, &physics.Properties{Box: to.Box()}), to.Box().Grow(grid.Index{3, 3 * (g.Dims - 2), 3})
		part := &physics.Properties{Box: padded}
		for range 12 {
			for i := range read(to, part).Box.All() {
				v, want := cell(part, i), cell(whole, nearest(to, i))
				if length := v[4]*v[4] + v[5]*v[5] + v[6]*v[6]; v != want || v[3] > v[2] || math.Abs(length-1) > 1e-6 || g.Dims == 2 && v[5] != 0 {
					t.Fatalf("cell %v is %v in box %v, and %v in the whole", i, v, part.Box, want)
				}
			}
			a := r.IntN(3)
			lo := padded.Min[a] + r.IntN(padded.Size()[a])
			part.Box = part.Box.Slab(a, lo, lo+1+r.IntN(padded.Max[a]-lo))
		}
	}
}
