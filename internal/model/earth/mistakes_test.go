package earth_test

import (
	"math"
	"path/filepath"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/rtm/config"
)

// modelOf returns the keys of a velocity model in a file of that name.
func modelOf(t *testing.T, name string, g grid.Grid, vp values) config.Model {
	m := config.Default().Model
	m.VP = *file(t, name, g, vp)
	if extension := filepath.Ext(name); extension == ".bin" || extension == ".npy" {
		m.Shape, m.Spacing = grid.PerAxis(g.Dims, g.Shape), grid.PerAxis(g.Dims, g.Spacing)
		m.Origin = grid.PerAxis(g.Dims, g.Frame.Origin)
	}
	return m
}

// eachFormat runs a test on a line and on a cube, in every format that holds them.
func eachFormat(t *testing.T, test func(t *testing.T, extension string, g grid.Grid)) {
	for _, extension := range []string{".bin", ".npy", ".rsf", ".sgy", ".su"} {
		t.Run("2D"+extension, func(t *testing.T) { test(t, extension, line(60, 41)) })
		if extension != ".su" {
			t.Run("3D"+extension, func(t *testing.T) { test(t, extension, cube(30, 8, 41)) })
		}
	}
}

// underWater is one value down to index 5, and below it another that grows with depth and a little along x.
func underWater(water, rock, gradient float64) values {
	return func(i grid.Index) float64 {
		return step(grid.Z, 6, water, rock+gradient*(float64(i[grid.Z])+0.05*float64(i[grid.X])))(i)
	}
}

func onLand(i grid.Index) float64 { return float64(2000 + 25*i[grid.Z] + i[grid.X]) }

func flipped(g grid.Grid, f values) values {
	return func(i grid.Index) float64 { return f(grid.Index{i[0], i[1], g.Shape[grid.Z] - 1 - i[2]}) }
}

// depthSlowest returns what is read from a file that holds f with z slowest and x fastest, if it is taken to be in order.
func depthSlowest(g grid.Grid, f values) values {
	nx, ny := g.Shape[grid.X], g.Shape[grid.Y]
	return func(i grid.Index) float64 {
		k := grid.Block{Box: g.Box()}.Offset(i)
		return f(grid.Index{k % nx, k / nx % ny, k / nx / ny})
	}
}

func usualAxes(g grid.Grid) string   { return map[int]string{2: "x,z", 3: "x,y,z"}[g.Dims] }
func upwardAxes(g grid.Grid) string  { return map[int]string{2: "x,-z", 3: "x,y,-z"}[g.Dims] }
func reverseAxes(g grid.Grid) string { return map[int]string{2: "z,x", 3: "z,y,x"}[g.Dims] }

func TestPlausibleModelsNeedNoKey(t *testing.T) {
	eachFormat(t, func(t *testing.T, extension string, g grid.Grid) {
		for name, vp := range map[string]func(x, z float64) float64{
			"inversion":           func(_, z float64) float64 { return 2200 + 15*z - 600*math.Exp(-(z-25)*(z-25)/30) },
			"basalt on sediments": func(_, z float64) float64 { return 2000 + 15*z + 2500*max(0, 1-math.Floor(z/8)) },
			"shallow salt":        func(x, z float64) float64 { return max(1800+15*z, 4500*min(1, 3-math.Hypot(x-20, 2*z)/8)) },
			"lateral gradient":    func(x, z float64) float64 { return 1800 + 20*x + 15*z },
			"salt flank":          func(x, z float64) float64 { return max(1800+15*z, 4480*min(1, math.Floor(x/30))) },
			"gentle ramp":         func(x, _ float64) float64 { return 2000 + x },
			"hard rock":           func(_, _ float64) float64 { return 5000 },
			"soil":                func(_, z float64) float64 { return 600 + 23*z },
			"sound channel":       func(_, z float64) float64 { return 1540 - 1.5*z },
		} {
			t.Run(name, func(t *testing.T) {
				verdict(t, modelOf(t, "vp"+extension, g, func(i grid.Index) float64 { return vp(float64(i[0]), float64(i[2])) }), "silence")
			})
		}
	})
}

func TestVelocitiesTheWrongWayRoundAreRefusedUntilTheirAxesAreStated(t *testing.T) {
	eachFormat(t, func(t *testing.T, extension string, g grid.Grid) {
		usual, upward := usualAxes(g), upwardAxes(g)
		if extension == ".rsf" && g.Dims == 3 { // An RSF cube has x as n2 and y as n3.
			usual, upward = "y,x,z", "y,x,-z"
		}
		for _, vp := range []values{underWater(1500, 1600, 20), onLand} {
			c := modelOf(t, "vp"+extension, g, flipped(g, vp))
			verdict(t, c, `refusal|upside down|model.axes.vp = "`+upward+`"|model.axes.vp = "`+usual+`"`)
			c.Axes.VP = usual
			verdict(t, c, "silence")
			c.Axes.VP = upward
			if load(t, c).Digest != load(t, modelOf(t, "vp"+extension, g, vp)).Digest {
				t.Error("turned over, it is not the model that was meant")
			}

			verdict(t, modelOf(t, "vp"+extension, g, depthSlowest(g, vp)), "refusal|model.axes.vp")
			exchanged := g
			exchanged.Shape[grid.X], exchanged.Shape[grid.Z] = g.Shape[grid.Z], g.Shape[grid.X]
			c = modelOf(t, "vp"+extension, exchanged, func(i grid.Index) float64 { return vp(grid.Index{i[2], i[1], i[0]}) })
			verdict(t, c, "refusal|transposed|model.axes.vp")
		}
	})
}

func TestOtherParametersTheWrongWayRoundAreRefusedToo(t *testing.T) {
	for _, g := range []grid.Grid{line(60, 41), cube(30, 8, 41), line(41, 41)} {
		c := shale(t, g, underWater(1500, 1600, 20))
		c.Epsilon, c.Delta, c.Tilt, c.TiltAgainstDip = number(0.3), number(0), number(0), true
		for key, p := range map[string]struct {
			given  **config.Property
			axes   *string
			values values
		}{
			"density":      {&c.Density, &c.Axes.Density, underWater(1000, 1900, 10)},
			"epsilon":      {&c.Epsilon, &c.Axes.Epsilon, underWater(0, 0.1, 0.002)},
			"delta":        {&c.Delta, &c.Axes.Delta, underWater(0, 0.05, 0.001)},
			"tilt":         {&c.Tilt, &c.Axes.Tilt, underWater(0, 10, 0.5)},
			"tilt_azimuth": {&c.TiltAzimuth, &c.Axes.TiltAzimuth, underWater(0, 40, 1)},
		} {
			before := *p.given
			*p.given = file(t, "p.bin", g, p.values)
			verdict(t, c, "silence")
			want := load(t, c).Fingerprint()["model."+key]
			for axes, mistake := range map[string]values{upwardAxes(g): flipped(g, p.values), reverseAxes(g): depthSlowest(g, p.values)} {
				*p.given = file(t, "p.bin", g, mistake)
				verdict(t, c, "refusal|model.axes."+key+` = "`+axes+`"`)
				*p.axes = axes
				if got := load(t, c).Fingerprint()["model."+key]; got != want {
					t.Errorf("model.%s as %q is %s, want %s", key, axes, got, want)
				}
				*p.axes = ""
			}
			*p.given = before
		}
	}
}

func TestFeetPerSecondAreReadRightlyOrRefused(t *testing.T) {
	g := line(60, 41)
	inFeet := func(f values) values { return func(i grid.Index) float64 { return f(i) / 0.3048 } }
	soft := func(i grid.Index) float64 { return float64(1800 + 5*i[grid.Z]) }
	for _, c := range []struct {
		lengths string
		vp      values
		slowest float64 // 0 if it is refused
	}{
		{"ft", inFeet(underWater(1500, 1600, 10)), 1500},
		{"ft", inFeet(onLand), 2000},
		{"ft", underWater(1500, 1600, 10), 1500},
		{"ft", inFeet(soft), 0},
		{"ft", onLand, 0},
		{"m", inFeet(underWater(1500, 1600, 10)), 0},
		{"m", inFeet(soft), 0},
		{"m", inFeet(uniform), 0},
		{"m", inFeet(func(i grid.Index) float64 { return float64(800 + 40*i[grid.Z]) }), 0},
	} {
		m := modelOf(t, "vp.sgy", g, c.vp)
		m.LengthUnits = c.lengths
		if c.slowest == 0 {
			verdict(t, m, `refusal|model.units = "ft/s"|model.units = "m/s"`)
			m.Units = "m/s"
		} else if got := load(t, m).Min; math.Abs(got-c.slowest) > 0.01 {
			t.Errorf("the slowest velocity is %g, want %g", got, c.slowest)
		}
		verdict(t, m, "silence")
	}
}

func TestRadiansAreRefusedUntilTheUnitIsStated(t *testing.T) {
	g := cube(6, 5, 8)
	c := shale(t, g, uniform)
	for tilt, phrases := range map[float64]string{2: "silence", -1.5: "silence", 3.5: "silence", 0.5: "refusal|radians", 1.05: "refusal|radians"} {
		c.Tilt = number(tilt)
		verdict(t, c, phrases)
	}
	c.Tilt, c.TiltAzimuth = number(30), file(t, "a.npy", g, step(grid.Z, 4, 0.5, 2*math.Pi))
	verdict(t, c, "refusal|model.tilt_azimuth|model.angle_units")
	c.AngleUnits = "degrees"
	verdict(t, c, "silence")
	c.AngleUnits = "radians"
	verdict(t, c, "refusal|model.tilt |both angles")
	c.Tilt = number(math.Pi / 6)
	if m := load(t, c); math.Abs(m.Tilt.Min-30) > 1e-4 || math.Abs(m.Azimuth.Max-360) > 1e-4 || len(m.Warnings) > 0 {
		t.Errorf("got the tilt %g, azimuths up to %g, and %q", m.Tilt.Min, m.Azimuth.Max, m.Warnings)
	}
}

func TestAnArrayOfAnotherShapeIsRefusedUntilItIsConfirmed(t *testing.T) {
	for _, g := range []grid.Grid{line(60, 41), cube(30, 8, 41)} {
		c, larger := modelOf(t, "vp.npy", g, onLand), g
		larger.Shape[grid.Z] *= 2
		density := underWater(1900, 2000, 5)
		c.Density = file(t, "r.npy", larger, density)
		verdict(t, c, "refusal|another shape|model.mixed_shapes")
		c.MixedShapes = true
		verdict(t, c, "silence")

		c.MixedShapes, c.Density = false, file(t, "r.sgy", larger, density)
		verdict(t, c, "silence") // its headers agree with the keys
		larger.Spacing[grid.Z] *= 0.75
		c.Density = file(t, "r.sgy", larger, density)
		verdict(t, c, "refusal|model.mixed_shapes")

		exchanged := g
		exchanged.Shape[grid.X], exchanged.Shape[grid.Z] = g.Shape[grid.Z], g.Shape[grid.X]
		c.Density = file(t, "r.npy", exchanged, uniform)
		verdict(t, c, `refusal|transposed|model.axes.density = "`+reverseAxes(g))
		c.Axes.Density = reverseAxes(g)
		verdict(t, c, "silence")
	}
}

func TestOnlyAxesThatMirrorTheDipAreRefused(t *testing.T) {
	dipping := func(i grid.Index) float64 { return float64(2000 + 4*i[grid.X] + 15*i[grid.Z]) } // by 7.6°
	c := shale(t, line(60, 41), dipping)
	for tilt, phrases := range map[float64]string{-8: "refusal|model.tilt_against_dip", -2: "warning", -40: "warning"} {
		c.Tilt, c.TiltAgainstDip = number(tilt), false
		verdict(t, c, phrases)
		c.TiltAgainstDip = true
		verdict(t, c, "silence")
	}
}

func TestATrustedSurfaceMayRiseAboveTheModel(t *testing.T) {
	c := isotropic(t, line(60, 41), slope(340, 1))
	c.Surface, c.TrustSurface = elevations(t, "1000 40\n1590 -105\n"), true
	verdict(t, c, "silence")
}

func TestATiltOfTheWrongSignOverASmoothedDomeIsRefused(t *testing.T) {
	g := line(60, 41)
	phase := func(i grid.Index) float64 { return math.Pi * float64(i[grid.X]) / 59 }
	c := shale(t, g, func(i grid.Index) float64 { return 2000 + 15*float64(i[grid.Z]) + 60*math.Sin(phase(i)) }) // up to 6°
	c.Tilt = file(t, "t.sgy", g, func(i grid.Index) float64 { return 40 * math.Cos(phase(i)) })
	verdict(t, c, "silence")
	c.TiltSign = -1
	verdict(t, c, "refusal|wrong sign|remove model.tilt_sign")
}

// storedAs returns what is read from a file that holds f with its axes in an order, if it is taken to be x, y, z.
func storedAs(g grid.Grid, order [3]int, f values) values {
	return func(i grid.Index) float64 {
		k := grid.Block{Box: g.Box()}.Offset(i)
		middle, fast := g.Shape[order[1]], g.Shape[order[2]]
		i[order[0]], i[order[1]], i[order[2]] = k/fast/middle, k/fast%middle, k%fast
		return f(i)
	}
}

func TestARawCubeInAnyOtherOrderIsRefused(t *testing.T) {
	dipping := func(i grid.Index) float64 { return step(grid.Z, 4, 1500, float64(1600+30*i[2]+6*i[0]+11*i[1]))(i) }
	for _, g := range []grid.Grid{cube(21, 17, 21), cube(17, 21, 12), cube(24, 12, 10)} {
		right := modelOf(t, "vp.bin", g, dipping)
		verdict(t, right, "silence")
		c := modelOf(t, "vp.bin", g, storedAs(g, [3]int{1, 0, 2}, dipping))
		verdict(t, c, `refusal|model.axes.vp = "y,x,z"`)
		c.Axes.VP = "y,x,z"
		if load(t, c).Digest != load(t, right).Digest {
			t.Error("the cure does not give the model that was meant")
		}
		for _, order := range [][3]int{{0, 2, 1}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
			verdict(t, modelOf(t, "vp.bin", g, storedAs(g, order, dipping)), "refusal|model.axes.vp")
		}
	}
	checkerboard := func(i grid.Index) float64 { return float64(2000 + 20*i[2] + 200*((i[0]/4+i[1]/4)%2)) }
	verdict(t, modelOf(t, "vp.bin", cube(32, 28, 8), checkerboard), "silence")
}

func TestAFileUnderTheKeyOfAnotherParameterIsRefused(t *testing.T) {
	g := line(60, 41)
	gardner := func(vp values) values {
		return func(i grid.Index) float64 {
			return map[bool]float64{true: 1000, false: 310 * math.Pow(vp(i), 0.25)}[vp(i) == 1500]
		}
	}
	marine, deep := underWater(1500, 1600, 20), func(i grid.Index) float64 { return float64(1800 + 60*i[grid.Z]) }
	for _, c := range []struct {
		vp, density values
		phrases     string
	}{
		{marine, gardner(marine), "silence"},
		{deep, gardner(deep), "silence"},
		{uniform, step(grid.Z, 20, 1000, 4000), "silence"},
		{step(grid.Z, 20, 1500, 2500), step(grid.Z, 20, 1500, 2500), "silence"},
		{gardner(marine), marine, "refusal|model.vp|model.density|exchanged"},
		{gardner(deep), deep, "refusal|exchanged"},
		{gardner(onLand), onLand, "warning|exchanged"},
		{marine, marine, "refusal|model.density|velocities"},
		{deep, deep, "refusal|model.density|velocities"},
	} {
		m := modelOf(t, "vp.sgy", g, c.vp)
		m.Density = file(t, "density.sgy", g, c.density)
		verdict(t, m, c.phrases)
	}

	m := shale(t, g, onLand)
	m.Density = &m.VP
	verdict(t, m, "refusal|model.vp and model.density|same file")
	m.Density, m.Epsilon = nil, file(t, "epsilon.sgy", g, underWater(0, 0.1, 0.002))
	m.Delta = m.Epsilon
	verdict(t, m, "silence") // The medium is elliptical.
	m.Tilt = m.Epsilon
	verdict(t, m, "refusal|model.epsilon and model.tilt|same file")
	m.Delta = file(t, "zero.sgy", g, func(grid.Index) float64 { return 0 })
	m.Tilt = m.Delta
	verdict(t, m, "silence")
}
