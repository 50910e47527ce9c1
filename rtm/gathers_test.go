package rtm_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// belowStations is the reflector's depth below the stations.
const belowStations = rtmtest.Reflector - rtmtest.Stations

// migrateGathers migrates with gathers in gathers.npy, and returns the image and them.
func migrateGathers(t *testing.T, j rtmtest.Job, ranks int, sets ...string) (image, gathers rtmtest.Array) {
	t.Helper()
	image, _ = j.Migrate(ranks, append([]string{"gathers.file=$/gathers.npy"}, sets...)...)
	return image, rtmtest.ReadNPY(t, j.Path("gathers.npy"))
}

// peakDepth returns the depth of the largest value near the reflector, on a trace sampled every metre.
func peakDepth(trace []float32) float64 {
	const from, to = 215, 300
	return float64(from + slices.Index(trace[from:to], slices.Max(trace[from:to])))
}

// walkaway returns shots that illuminate the reflector under x = 540 m at angles up to 50°.
func walkaway() (shots []rtmtest.Shot) {
	for x := 250.0; x <= 550; x += 20 {
		shots = append(shots, rtmtest.Spread(2, len(shots)+1, x, 1080))
	}
	return shots
}

func TestGathersAreFlatAtTheTrueVelocityAndCurveAtWrongOnes(t *testing.T) {
	t.Parallel()
	const halfCell = 5 // m
	j := rtmtest.New(t, 2, walkaway()...)
	_, stretch := wideShot(2)
	for kind, bins := range map[string]string{"angle": "[0, 40, 5]", "offset": "[50, 450, 100]"} { // 450 m is 43°
		for _, ratio := range []float64{1, 1.05, 0.95} {
			if (kind == "offset" || ratio < 1) && !need.Long() {
				continue
			}
			j.WriteModel("vp.npy", 2, func(_, _ float64) float64 { return ratio * rtmtest.Velocity })
			_, gathers := migrateGathers(t, j, 1, stretch, everyMetre(2), "propagation.spacing=[12, 10]",
				"gathers.kind="+kind, "gathers.bins="+bins, "gathers.x=[540, 540]")
			var depths []float64
			for bin := range gathers.Shape[1] {
				depths = append(depths, peakDepth(gathers.Trace(bin)))
			}
			if ratio == 1 && (slices.Min(depths) < rtmtest.Reflector-halfCell ||
				slices.Max(depths) > rtmtest.Reflector+halfCell) {
				t.Errorf("at the true velocity, the %s gather has the reflector at %v m", kind, depths)
			}
			// By rays, z² = ratio²·z₀² + (ratio² − 1)·h² at the half offset h: 10 m deeper at 40°
			// if 5% fast, and 8 m shallower if slow.
			want := ratio * belowStations * (1/math.Sqrt(1-(ratio*ratio-1)*math.Pow(math.Tan(40*math.Pi/180), 2)) - 1)
			if moveout := depths[len(depths)-1] - depths[0]; math.Abs(moveout-want) > 3 {
				t.Errorf("at %g times the velocity, the %s gather has the reflector at %v m, want a moveout of %.1f m",
					ratio, kind, depths, want)
			}
		}
	}
}

// meanAngle returns the mean angle of the reflector's peak in traces sampled every metre, and its strength.
func meanAngle(gathers rtmtest.Array, first, bins int, step float64, depth int) (angle, strength float64) {
	for bin := range bins {
		for _, v := range gathers.Trace(first + bin)[depth-5 : depth+6] {
			angle = angle + math.Abs(float64(v))*step*float64(bin)
			strength = strength + math.Abs(float64(v))
		}
	}
	return angle / strength, strength
}

// The spread is long, and the reflector deep, so that the waves from the spread's ends seldom cross it.
func TestAReflectionLandsAtItsAngle(t *testing.T) {
	t.Parallel()
	const source, depth = 1200, 603 // of the reflector under it
	for dip, sets := range map[float64][]string{
		0:  {"imaging.phase=adjoint"},
		10: {inverseScattering, "imaging.illumination=true"},
	} {
		sin, cos := math.Sincos(dip * math.Pi / 180)
		shot := rtmtest.Spread(2, 1, source, 2*source)
		distance := (depth - rtmtest.Stations) * cos
		for i, g := range shot.Receivers { // they record the source's image in the reflector
			shot.Traces[i] = rtmtest.Exact(2, math.Hypot(g[grid.X]-source+2*distance*sin, 2*distance*cos), 251)
		}
		_, gathers := migrateGathers(t, rtmtest.New(t, 2, shot), 1,
			append(sets, "model.spacing=[40, 18]", everyMetre(2), "gathers.bins=[0, 90, 2]",
				"gathers.every=3", "gathers.x=[720, 1440]")...)
		for line := range gathers.Shape[0] {
			x := 720 + 60*float64(line) - source
			z := depth + x*sin/cos
			want := math.Abs(degrees(math.Atan2(x, z-rtmtest.Stations)) + dip)
			if got, _ := meanAngle(gathers, line*46, 46, 2, int(z)); !(math.Abs(got-want) <= 3) {
				t.Errorf("with a dip of %g°, the reflection %g m from the source is at %.1f°, want %.1f°",
					dip, x, got, want)
			}
		}
	}
}

// An elliptical medium is isotropic once x is divided by √(1+2ε). The tangent of a ray's angle is
// 1+2ε times its wavefront's.
func TestAReflectionLandsAtItsPhaseAngleInVTI(t *testing.T) {
	t.Parallel()
	rtmtest.Long(t)
	const source, depth, stretch = 1200, 603, 1 + 2*0.25
	shot := rtmtest.Spread(2, 1, source, 2*source)
	for i, g := range shot.Receivers {
		offset := (g[grid.X] - source) / math.Sqrt(stretch)
		shot.Traces[i] = rtmtest.Exact(2, math.Hypot(offset, 2*(depth-rtmtest.Stations)), 251)
	}
	_, gathers := migrateGathers(t, rtmtest.New(t, 2, shot), 1, "model.epsilon=0.25",
		"model.delta=0.25", "model.spacing=[40, 18]", everyMetre(2),
		inverseScattering, "gathers.bins=[0, 90, 2]", "gathers.every=4", "gathers.x=[1200, 1600]")
	for line := range gathers.Shape[0] {
		want := degrees(math.Atan(80 * float64(line) / (depth - rtmtest.Stations) / stretch))
		if got, _ := meanAngle(gathers, line*46, 46, 2, depth); !(math.Abs(got-want) <= 3) {
			t.Errorf("the reflection %d m from the source is at %.1f°, want %.1f°", 80*line, got, want)
		}
	}
}

func TestAReflectionLandsAtItsAngleAndAzimuthIn3D(t *testing.T) {
	t.Parallel()
	rtmtest.Long(t)
	const source, depth = 1080, 603 // as in 2D
	shot := rtmtest.Spread(3, 1, source, 2*source)
	for i, g := range shot.Receivers {
		offset := math.Hypot(g[grid.X]-source, g[grid.Y]-source)
		shot.Traces[i] = rtmtest.Exact(3, math.Hypot(offset, 2*(depth-rtmtest.Stations)), 251)
	}
	image, gathers := migrateGathers(t, rtmtest.New(t, 3, shot), 1, "model.spacing=[36, 36, 18]",
		"propagation.spacing=[20, 20, 10]", everyMetre(3), "imaging.laplacian=true",
		"gathers.bins=[0, 90, 3]", "gathers.azimuths=4", "gathers.every=8", "gathers.x=[760, 1400]",
		"gathers.y=[760, 1400]")
	if !slices.Equal(gathers.Shape, []int{5, 5, 4, 31, 721}) {
		t.Fatalf("the shape is %v", gathers.Shape)
	}
	for line := range 25 {
		x, y := 160*float64(line/5-2), 160*float64(line%5-2) // from the source
		azimuth := math.Mod(degrees(math.Atan2(y, x))+180, 180)
		var sum, inSector, angle float64
		for sector := range 4 {
			a, strength := meanAngle(gathers, (line*4+sector)*31, 31, 3, depth)
			sum += strength
			if strength > 0 && (math.Abs(math.Remainder(azimuth-45*float64(sector), 180)) < 22.5 || x == 0 && y == 0) {
				inSector, angle = inSector+strength, angle+a*strength
			}
		}
		want := degrees(math.Atan(math.Hypot(x, y) / (depth - rtmtest.Stations)))
		if !(math.Abs(angle/inSector-want) <= 3 && inSector > 0.95*sum) {
			t.Errorf("at (%g, %g) from the source, %.0f%% is in the sector of %.0f°, at %.1f°; want %.1f°",
				x, y, 100*inSector/sum, azimuth, angle/inSector, want)
		}
		imageTrace := image.Trace((38+line/5*8)*image.Shape[1] + 38 + line%5*8)
		if m := rtmtest.Misfit(sumTraces(gathers, line*4*31, 4*31), imageTrace); !(m < 1e-4) {
			t.Errorf("at (%g, %g) from the source, the gather's sum differs from the image by %.3g", x, y, m)
		}
	}
}

// sumTraces adds up n traces.
func sumTraces(gathers rtmtest.Array, first, n int) []float32 {
	sum := make([]float32, len(gathers.Trace(0)))
	for i := range n {
		for z, v := range gathers.Trace(first + i) {
			sum[z] += v
		}
	}
	return sum
}

// wantSums checks that gathers on every so-manyth trace of an image add up to those traces.
func wantSums(t *testing.T, gathers, image rtmtest.Array, every int, misfit float64) {
	t.Helper()
	nx, ny := image.Shape[0], 1
	if len(image.Shape) == 3 {
		ny = image.Shape[1]
	}
	var sums, lines []float32
	for x := 0; x < nx; x += every {
		for y := 0; y < ny; y += every {
			lines = append(lines, image.Trace(x*ny+y)...)
		}
	}
	traces := len(gathers.Data) / len(lines)
	for line := range len(lines) / len(image.Trace(0)) {
		sums = append(sums, sumTraces(gathers, line*traces, traces)...)
	}
	if m := rtmtest.Misfit(sums, lines); !(m < misfit) {
		t.Errorf("the sums of gathers of shape %v differ from the image by %.3g", gathers.Shape, m)
	}
}

// allBins holds, for each kind of gather, bins that leave nothing out.
var allBins = map[string][]string{
	"angle":  {"gathers.bins=[0, 90, 10]"},
	"offset": {"gathers.kind=offset", "gathers.bins=[100, 500, 200]"},
}

func TestGathersSumToTheImageAndLeaveItAlone(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, rtmtest.Line(2)...)
	for _, sets := range [][]string{
		nil,
		// Between the columns of the grid, gathers are weighted after they are interpolated, and the image before.
		{"imaging.illumination=true", inverseScattering, onModelGrid},
		{"imaging.laplacian=true", "output.spacing=[7, 4]"},
		{"imaging.laplacian=true", "output.spacing=[25, 10]", inverseScattering},
		{"imaging.laplacian=true", "imaging.illumination=true", onModelGrid},
	} {
		want, _ := j.Migrate(1, sets...)
		for kind, bins := range allBins {
			t.Run(fmt.Sprint(kind, sets), func(t *testing.T) {
				image, gathers := migrateGathers(t, j, 1, slices.Concat(sets, bins, []string{"gathers.every=3"})...)
				rtmtest.WantSame(t, image, want, 1e-4)
				if kind == "offset" || !slices.Contains(sets, "imaging.illumination=true") {
					wantSums(t, gathers, image, 3, 1e-4) // Otherwise each bin holds a mean.
				}
			})
		}
	}
}

// A reflector that dips by 45° is imaged updip of the spread, in the outer half of the aperture.
// The aperture's taper weakens it there, and must not change its angle.
func TestAReflectionKeepsItsAngleInTheApertureTaper(t *testing.T) {
	t.Parallel()
	const source, distance = 600, 600 // the reflector's distance from the source, along its normal
	shot := rtmtest.Spread(2, 1, 0, 1400).Moved(func(p grid.Point) grid.Point {
		return grid.Point{p[grid.X] + source, 0, p[grid.Z]}
	})
	for i, g := range shot.Receivers { // they record the source's image in the reflector
		r := math.Hypot(g[grid.X]-source+distance*math.Sqrt2, distance*math.Sqrt2)
		shot.Traces[i] = rtmtest.Exact(2, r, 340)
	}
	j := rtmtest.New(t, 2, shot)
	angles := func(sets ...string) (angles []float64) {
		_, gathers := migrateGathers(t, j, 1, append(sets, "model.spacing=[34, 18]", "propagation.spacing=[10, 10]",
			everyMetre(2), "gathers.bins=[0, 90, 2]", "gathers.every=1", "gathers.x=[260, 320]")...)
		for line := range gathers.Shape[0] {
			depth := 260 + 20*float64(line) - source + distance*math.Sqrt2 + rtmtest.Stations
			angle, _ := meanAngle(gathers, line*46, 46, 2, int(depth))
			angles = append(angles, angle)
		}
		return angles
	}
	for phase, tolerance := range map[string]float64{"imaging.phase=reflectivity": 0.01, "imaging.phase=adjoint": 0.3} {
		got, want := angles(phase, "imaging.aperture=480"), angles(phase, "imaging.aperture=inf")
		if !(floats.Distance(got, want, math.Inf(1)) < tolerance) {
			t.Errorf("with %s the angles are %.2f, and %.2f without the taper", phase, got, want)
		}
	}
}

// Azimuths turn from x toward y, so receivers along the diagonal x = y lie in the sector of 45°.
func TestTracesLandInTheSectorOfTheirAzimuth(t *testing.T) {
	t.Parallel()
	shot := rtmtest.Shot{Number: 1, Source: grid.Point{100, 100, rtmtest.Stations}}
	for _, along := range []float64{20, 160} {
		shot.Receivers = append(shot.Receivers, grid.Point{along, along, rtmtest.Stations})
		shot.Traces = append(shot.Traces, rtmtest.Exact(3, 300, 60))
	}
	_, gathers := migrateGathers(t, rtmtest.New(t, 3, shot), 1, "model.vp=2000", "model.shape=[11, 11, 11]",
		"model.spacing=[20, 20, 20]", onModelGrid, "source.peak_frequency=10", "data.mute=[]",
		"gathers.kind=offset", "gathers.bins=[100, 100, 100]", "gathers.azimuths=4",
		"gathers.x=[100, 100]", "gathers.y=[100, 100]")
	for sector := range 4 {
		if amplitude := maxAbs(gathers.Trace(sector)); (amplitude > 0) != (sector == 1) {
			t.Errorf("the sector of %d° reaches %g", 45*sector, amplitude)
		}
	}
}
