package rtm_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// This file checks that the image and the angle gathers hold reflection coefficients.

// A plane is a reflector in the uniform model, which dips toward +x.
type plane struct {
	// It lies at this depth below x, in metres, and its dip is in degrees.
	x, depth, dip float64
	coefficient   func(angle float64) float64
}

// shuey returns a coefficient that falls from 0.1 to 0.05 at 30°.
func shuey(angle float64) float64 { return 0.1 - 0.2*math.Pow(math.Sin(angle*math.Pi/180), 2) }

func constant(float64) float64 { return 0.1 }

func (p plane) depthAt(x float64) float64 { return p.depth + (x-p.x)*math.Tan(p.dip*math.Pi/180) }

// angle returns the angle in degrees between the plane's normal and the line from a to b.
func (p plane) angle(a, b grid.Point) float64 {
	sin, cos := math.Sincos(p.dip * math.Pi / 180)
	return degrees(math.Acos(math.Abs((b[grid.Z]-a[grid.Z])*cos-(b[grid.X]-a[grid.X])*sin) / distance(a, b)))
}

func distance(a, b grid.Point) float64 {
	return math.Hypot(math.Hypot(a[grid.X]-b[grid.X], a[grid.Y]-b[grid.Y]), a[grid.Z]-b[grid.Z])
}

// shot returns the plane's reflection: the wave from the source's mirror image, times the coefficient.
func (p plane) shot(dims, number int, source grid.Point, receivers []grid.Point, seconds float64) rtmtest.Shot {
	sin, cos := math.Sincos(p.dip * math.Pi / 180)
	twice := 2 * (p.depthAt(source[grid.X]) - source[grid.Z]) * cos
	mirror := grid.Point{source[grid.X] - twice*sin, source[grid.Y], source[grid.Z] + twice*cos}
	s := rtmtest.Shot{Number: number, Source: source, Receivers: receivers}
	for _, g := range receivers {
		trace := rtmtest.Exact(dims, distance(mirror, g), int(seconds/rtmtest.Interval))
		coefficient := float32(p.coefficient(p.angle(mirror, g)))
		for k := range trace {
			trace[k] *= coefficient
		}
		s.Traces = append(s.Traces, trace)
	}
	return s
}

// stationsAlong returns stations from one x to another, at the depths that a function gives.
func stationsAlong(from, to, step float64, depth func(x float64) float64) (stations []grid.Point) {
	for x := from; x <= to; x += step {
		stations = append(stations, grid.Point{x, 0, depth(x)})
	}
	return stations
}

func level(float64) float64 { return rtmtest.Stations }

// uniformLine sets a uniform 2D model of 2,400 m by 600 m, with the default filters and an image every 20 m by 2 m.
func uniformLine(sets ...string) []string {
	return withDefaultFilters(append([]string{
		"model.vp=2000", "model.shape=[121, 31]", "model.spacing=[20, 20]", "output.spacing=[20, 2]",
	}, sets...)...)
}

func TestTheImageIsTheCoefficientUnderAnySpread(t *testing.T) {
	t.Parallel()
	whole := func(float64) []grid.Point { return stationsAlong(0, 2400, 20, level) }
	hill := func(x float64) float64 { return 10 + 0.12*x }
	for name, c := range map[string]struct {
		depth, dip float64
		sources    []grid.Point
		receivers  func(source float64) []grid.Point
		tolerance  float64
	}{
		"one shot": {400, 0, stationsAlong(1100, 1100, 1, level), whole, 0.0005},
		"shallow":  {200, 0, stationsAlong(900, 1500, 100, level), whole, 0.01},
		"dipping":  {400, 15, stationsAlong(1000, 1600, 200, level), whole, 0.002},
		// Most of these shots illuminate the reflector where their receivers miss its reflection.
		"streamer": {400, 0, stationsAlong(800, 1900, 100, level), func(source float64) []grid.Point {
			return stationsAlong(source-800, source-60, 20, level)
		}, 0.003},
		// A level reflector would be recorded by few of these shots, and the dipping one is by most.
		"updip of the shots": {400, 30, stationsAlong(1300, 1750, 150, level), func(float64) []grid.Point {
			return stationsAlong(1060, 2400, 20, level)
		}, 0.01},
		"a gap at the reflection": {400, 0, stationsAlong(1100, 1100, 1, level), func(float64) []grid.Point {
			return slices.Concat(stationsAlong(0, 1180, 20, level), stationsAlong(1420, 2400, 20, level))
		}, 0.0005},
		"slope": {520, 0, stationsAlong(1000, 1000, 1, hill), func(float64) []grid.Point {
			return stationsAlong(0, 2400, 20, hill)
		}, 0.0005},
		"uneven receivers": {400, 0, stationsAlong(1100, 1100, 1, level), func(float64) []grid.Point {
			return slices.Concat(stationsAlong(0, 1300, 20, level), stationsAlong(1300, 2400, 7, level))
		}, 0.0005},
	} {
		t.Run(name, func(t *testing.T) {
			if len(c.sources) > 4 {
				rtmtest.Long(t)
			}
			reflector := plane{1200, c.depth, c.dip, constant}
			var shots []rtmtest.Shot
			for i, source := range c.sources {
				shots = append(shots, reflector.shot(2, i+1, source, c.receivers(source[grid.X]), 0.9))
			}
			image, _ := rtmtest.New(t, 2, shots...).Migrate(1, uniformLine()...)
			if got := image.Trace(60)[int(c.depth)/2]; !(math.Abs(float64(got)-0.1) < c.tolerance) {
				t.Errorf("the reflector's height is %.4f, want 0.1", got)
			}
		})
	}
}

func TestTheBackscatterFilterKeepsTheWavelet(t *testing.T) {
	t.Parallel()
	source := grid.Point{1200, 0, rtmtest.Stations}
	j := rtmtest.New(t, 2, plane{1200, 400, 0, constant}.shot(2, 1, source, stationsAlong(0, 2400, 20, level), 0.9))
	got, _ := j.Migrate(1, uniformLine()...)
	want, _ := j.Migrate(1, uniformLine("imaging.laplacian=false")...)
	if m := rtmtest.Misfit(got.Trace(60)[160:240], want.Trace(60)[160:240]); !(m < 0.007) {
		t.Errorf("at normal incidence the filter changes the reflector by %.3g", m)
	}
}

func TestTheCoefficientIsRelativeToTheWaveletInAFile(t *testing.T) {
	t.Parallel()
	const size = 300
	source := grid.Point{1200, 0, rtmtest.Stations}
	shot := plane{1200, 400, 0, constant}.shot(2, 1, source, stationsAlong(600, 1800, 20, level), 0.6)
	j := rtmtest.New(t, 2, shot.Scaled(size))
	var wavelet []byte
	for k := -40; k <= 40; k++ {
		wavelet = fmt.Appendln(wavelet, float64(k)*0.002, size*rtmtest.Ricker(float64(k)*0.002))
	}
	j.WriteFile("wavelet.txt", wavelet)
	image, _ := j.Migrate(1, uniformLine(`source={wavelet="$/wavelet.txt"}`)...)
	if got := image.Trace(60)[200]; !(math.Abs(float64(got)-0.1) < 0.001) {
		t.Errorf("the reflector's height is %.4f, want 0.1", got)
	}
}

// The water far from the shot is the model's lowest velocity, but is not on the waves' way.
func TestAPointSourceOnALineSpreadsByTheVelocityUnderIt(t *testing.T) {
	t.Parallel()
	source := grid.Point{1200, 0, rtmtest.Stations}
	j := rtmtest.New(t, 2, plane{1200, 400, 0, constant}.shot(3, 1, source, stationsAlong(600, 1800, 20, level), 0.6))
	j.WriteModel("vp.npy", 2, func(x, z float64) float64 { return 1500 + 500*signal.Ramp(math.Hypot(x, z), 0, 50) })
	image, _ := j.Migrate(1, withDefaultFilters("model.spacing=[40, 15]", "output.spacing=[20, 2]", "data.point_source=true")...)
	if got := image.Trace(60)[200]; !(math.Abs(float64(got)-0.1) < 0.002) {
		t.Errorf("the reflector's height is %.4f, want 0.1", got)
	}
}

// The three cables are 100 m wide, and the Fresnel zone is about 280 m.
func TestAFewStreamersGiveAboutTheCoefficient(t *testing.T) {
	t.Parallel()
	rtmtest.Long(t)
	var receivers []grid.Point
	for cell := range (grid.Box{Max: grid.Index{41, 3, 1}}).All() {
		receivers = append(receivers, grid.Point{20 * float64(cell[grid.X]), 150 + 50*float64(cell[grid.Y]), rtmtest.Stations})
	}
	shot := plane{0, 400, 0, constant}.shot(3, 1, grid.Point{800, 200, rtmtest.Stations}, receivers, 0.7)
	image, gathers := migrateGathers(t, rtmtest.New(t, 3, shot), 1, withDefaultFilters("model.vp=2000",
		"model.shape=[46, 21, 26]", "model.spacing=[20, 20, 20]", "output.spacing=[20, 20, 2]",
		"gathers.bins=[0, 45, 15]", "gathers.x=[660, 660]", "gathers.y=[200, 200]")...)
	for name, trace := range map[string][]float32{"image": image.Trace(33*21 + 10), "gather": gathers.Trace(1)} {
		if got := slices.Max(trace[190:210]); !(math.Abs(float64(got)-0.1) < 0.01) {
			t.Errorf("in the %s the reflector's height is %.4f, want 0.1", name, got)
		}
	}
}

// One shot lights each point of a reflector at one angle, so the gathers along it hold the whole curve.
func TestGathersIn3DHoldTheCoefficientTo30Degrees(t *testing.T) {
	t.Parallel()
	rtmtest.Long(t)
	const width, breadth, step, fade = 1800, 1300, 25, 400
	for dip, tolerance := range map[float64]float64{0: 0.003, 15: 0.004} {
		source := grid.Point{600 + 5*dip, breadth / 2, rtmtest.Stations}
		reflector := plane{600, 340, dip, shuey}
		var receivers []grid.Point
		for cell := range (grid.Box{Max: grid.Index{width/step + 1, breadth/step + 1, 1}}).All() {
			receivers = append(receivers, grid.Point{step * float64(cell[grid.X]), step * float64(cell[grid.Y]), rtmtest.Stations})
		}
		_, gathers := migrateGathers(t, rtmtest.New(t, 3, reflector.shot(3, 1, source, receivers, 0.7)), 1,
			withDefaultFilters("model.vp=2000", "model.shape=[91, 66, 25]", "model.spacing=[20, 20, 20]",
				"output.spacing=[20, 50, 2]", fmt.Sprint("data.edge_taper=", fade), "gathers.bins=[0, 42, 6]",
				"gathers.every=2", "gathers.x=[520, 840]", "gathers.y=[650, 650]", "imaging.window=[[440, 880], [600, 700], [200, 480]]")...)
		widest := 0.0
		for line := range gathers.Shape[0] {
			x := 520 + 40*float64(line)
			angle := reflector.angle(source, grid.Point{x, breadth / 2, reflector.depthAt(x)})
			if angle > 32 {
				continue
			}
			widest = max(widest, angle)
			got := gathers.Trace(line*8 + int(math.Round(angle/6)))[int(math.Round(reflector.depthAt(x)/2))]
			if !(math.Abs(float64(got)-shuey(angle)) < tolerance) {
				t.Errorf("with a dip of %g°, the coefficient at %.1f° is %.4f, want %.4f", dip, angle, got, shuey(angle))
			}
		}
		if widest < 27 {
			t.Errorf("with a dip of %g°, the gathers reach only %.1f°", dip, widest)
		}
	}
}

// contrastDepth is the depth of the interface in a layeredEarth, midway between two of its cells.
const contrastDepth = 502.5

// A layeredEarth gives each key of [model] as a function of depth. It has the interface, or only continues
// the rock above it.
type layeredEarth map[string]func(z float64, belowInterface bool) float64

// gather models a shot over the earth, repeats it along a line, and migrates that without the interface.
// It returns the angle gather's values at the interface, every 6° up to 42°.
func (e layeredEarth) gather(t *testing.T, ranks int) []float32 {
	const centre, reach, nx, nz = 1600, 1500, 16, 131
	template := rtmtest.Shot{Number: 1, Source: grid.Point{centre, 0, rtmtest.Stations}}
	template.Receivers = stationsAlong(centre-reach, centre+reach, 10, level)
	template.Traces = make([][]float32, len(template.Receivers))
	j := rtmtest.New(t, 2, template.Lasting(1.1))
	write := func(hasInterface bool) []string {
		sets := []string{"model.spacing=[250, 5]", "source.peak_frequency=15"}
		for key, at := range e {
			values := make([]float32, nx*nz)
			for i := range values {
				z := 5 * float64(i%nz)
				values[i] = float32(at(z, hasInterface && z > contrastDepth))
			}
			j.WriteArray(key+".npy", rtmtest.Array{Shape: []int{nx, nz}, Data: values})
			sets = append(sets, "model."+key+"=$/"+key+".npy")
		}
		return sets
	}
	with, _ := modelTraces(t, j, 1, append(write(true), "propagation.spacing=[10, 5]")...)
	smooth := write(false)
	without, _ := modelTraces(t, j, 1, append(smooth, "propagation.spacing=[10, 5]")...)
	for i := range template.Traces {
		template.Traces[i] = slices.Clone(with.Trace(i))
		for k, direct := range without.Trace(i) {
			template.Traces[i][k] -= direct
		}
	}
	for n := range 10 {
		shot := template.Moved(func(p grid.Point) grid.Point { return grid.Point{p[grid.X] + 50*float64(n), 0, p[grid.Z]} })
		shot.Number = n + 1
		j.WriteShots(shot)
	}
	_, gathers := migrateGathers(t, j, ranks, withDefaultFilters(append(smooth, "data.mute=[]", ranksPerShot(ranks),
		"output.spacing=[20, 2.5]", "gathers.bins=[0, 42, 6]", "gathers.x=[1600, 1600]", "data.edge_taper=400")...)...)
	var values []float32
	for bin := range gathers.Shape[1] {
		values = append(values, gathers.Trace(bin)[int(contrastDepth/2.5)])
	}
	return values
}

// stepped returns a property that changes linearly with depth, and by a factor at the interface.
func stepped(top, perMetre, factor float64) func(float64, bool) float64 {
	return func(z float64, belowInterface bool) float64 {
		if belowInterface {
			return factor * (top + perMetre*z)
		}
		return top + perMetre*z
	}
}

// rayleigh returns the exact coefficient of two fluids, given the ratios of their velocities and densities.
func rayleigh(velocity, density float64) func(angle float64) float64 {
	return func(angle float64) float64 {
		sin, cos := math.Sincos(angle * math.Pi / 180)
		transmitted := math.Sqrt(1 - velocity*velocity*sin*sin)
		return (density*velocity*cos - transmitted) / (density*velocity*cos + transmitted)
	}
}

func TestGathersOfModelledShotsHoldTheExactCoefficient(t *testing.T) {
	t.Parallel()
	rtmtest.Long(t)
	underWater := func(value float64) func(float64, bool) float64 {
		return func(z float64, _ bool) float64 { return value * signal.Ramp(z, 50, 300) }
	}
	var curves []picture.Marks
	for _, c := range []struct {
		name             string
		earth            layeredEarth
		exact            func(angle float64) float64
		colour           picture.Colour
		ranks, tolerance float64
	}{
		{"Velocity +15%", layeredEarth{"vp": stepped(1800, 0.6, 1.15)}, rayleigh(1.15, 1), picture.Red, 1, 0.004},
		{
			"Velocity −15%, density +10%", layeredEarth{"vp": stepped(1800, 0.6, 0.85), "density": stepped(1200, 2, 1.1)},
			rayleigh(0.85, 1.1), picture.Green, 2, 0.003,
		},
		// A contrast in density alone reflects alike at every angle, in an anisotropic medium too.
		{"Density +35%, in TTI", layeredEarth{
			"vp": stepped(1800, 0.6, 1), "density": stepped(1200, 2, 1.35),
			"epsilon": underWater(0.2), "delta": underWater(0.08), "tilt": stepped(20, 0, 1),
		}, rayleigh(1, 1.35), picture.Black, 1, 0.008},
	} {
		migrated := picture.Marks{Colour: c.colour, Shape: picture.Rings}
		for bin, got := range c.earth.gather(t, int(c.ranks)) {
			angle := 6 * float64(bin)
			migrated.Points = append(migrated.Points, picture.XY{X: angle, Y: float64(got)})
			if angle <= 30 && !(math.Abs(float64(got)-c.exact(angle)) < c.tolerance) {
				t.Errorf("%s: the coefficient at %g° is %.4f, want %.4f", c.name, angle, got, c.exact(angle))
			}
		}
		exact := picture.Marks{Name: c.name, Colour: c.colour, Shape: picture.Line}
		for angle := range 43 {
			exact.Points = append(exact.Points, picture.XY{X: float64(angle), Y: c.exact(float64(angle))})
		}
		curves = append(curves, exact, migrated)
	}
	drawCoefficients(t, curves)
}

// drawCoefficients writes the manual's figure to the file that RTM_TEST_FIGURE names, if it names one.
func drawCoefficients(t *testing.T, curves []picture.Marks) {
	path := os.Getenv("RTM_TEST_FIGURE")
	if path == "" {
		return
	}
	plot := picture.Plot{Marks: curves, Axes: picture.Axes{
		Across: picture.Ruler{Label: "Reflection angle (°)", First: -1, Length: 44},
		Down:   picture.Ruler{Label: "Reflection coefficient", First: -0.1, Length: 0.36},
		Upward: true,
	}}
	file, err := os.Create(path)
	rtmtest.Must(t, err)
	defer file.Close()
	figure := picture.Figure{Title: "Angle gathers (rings) and exact coefficients (lines)", Rows: []picture.Row{{Height: 460, Plots: []picture.Plot{plot}}}}
	rtmtest.Must(t, figure.WritePNG(file))
}
