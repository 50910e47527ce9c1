package spread

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
)

const wavelength = 100

var down = grid.Point{0, 0, 1}

// lattice returns ny lines of nx stations, at a depth of 10 m.
func lattice(nx, ny int, dx, dy float64) []grid.Point {
	var points []grid.Point
	for j := range ny {
		for i := range nx {
			points = append(points, grid.Point{float64(i) * dx, float64(j) * dy, 10})
		}
	}
	return points
}

func moved(points []grid.Point, move func(p grid.Point) grid.Point) []grid.Point {
	out := make([]grid.Point, len(points))
	for i, p := range points {
		out[i] = move(p)
	}
	return out
}

func rotated(points []grid.Point, degrees float64) []grid.Point {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return moved(points, func(p grid.Point) grid.Point {
		return grid.Point{5000 + cos*p[0] - sin*p[1], 3000 + sin*p[0] + cos*p[1], p[2]}
	})
}

// scattered moves each point by up to so many metres along each axis.
func scattered(points []grid.Point, by grid.Point) []grid.Point {
	random := rand.New(rand.NewPCG(1, 2))
	return moved(points, func(p grid.Point) grid.Point {
		for a := range p {
			p[a] += by[a] * (2*random.Float64() - 1)
		}
		return p
	})
}

func without(points []grid.Point, drop func(p grid.Point) bool) []grid.Point {
	return slices.DeleteFunc(slices.Clone(points), drop)
}

func total(patches []Patch) (sum float64) {
	for _, p := range patches {
		sum += p.Area
	}
	return sum
}

func TestStationsOfARegularSpreadHaveOnePatch(t *testing.T) {
	line, streamers := lattice(200, 1, 12.5, 0), lattice(200, 8, 12.5, 100)
	tilt := func(p grid.Point) grid.Point { return grid.Point{p[0], p[1], 0.3*p[0] + 0.4*p[1]} }
	well := func(degrees float64) []grid.Point {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		return moved(line, func(p grid.Point) grid.Point { return grid.Point{p[0] * sin, 0, p[0] * cos} })
	}
	under := func(p grid.Point) grid.Point { return grid.Point{p[0], p[1], 18} }
	feather := func(p grid.Point) grid.Point { return grid.Point{p[0], p[1] + 4e-5*p[0]*p[0], p[2]} }
	crook := func(p grid.Point) grid.Point { return grid.Point{p[0], 40 * math.Sin(p[0]/150), p[2]} }
	s2, s3 := math.Sqrt(1.09), math.Sqrt(1.25)
	for _, c := range []struct {
		name      string
		dims      int
		stations  []grid.Point
		want      Patch
		tolerance float64
	}{
		{"line", 2, line, Patch{12.5, down}, 0},
		{"line with scatter in depth", 2, scattered(line, grid.Point{0, 0, 1}), Patch{12.5, down}, 0},
		{"doubled line", 2, scattered(slices.Repeat(line, 2), grid.Point{0.1}), Patch{6.25, down}, 0.015},
		{"over/under", 2, slices.Concat(line, moved(line, under)), Patch{6.25, down}, 0},
		{"slope", 2, moved(line, tilt), Patch{12.5 * s2, grid.Point{-0.3 / s2, 0, 1 / s2}}, 0},
		{"two stations", 2, lattice(2, 1, 400, 0), Patch{400, down}, 0},
		{"one station", 2, line[:1], Patch{wavelength, down}, 0},
		{"vertical well", 2, well(0), Patch{Area: 12.5}, 0},
		{"doubled well", 2, slices.Repeat(well(0), 2), Patch{Area: 6.25}, 0},
		{"deviated well", 2, well(20), Patch{Area: 12.5}, 0},
		{"well at 45°", 3, rotated(well(45), 30), Patch{Area: 12.5 * wavelength}, 0},
		{"carpet", 3, lattice(30, 20, 50, 50), Patch{2500, down}, 0},
		{"rotated carpet", 3, rotated(lattice(30, 20, 50, 25), 33), Patch{1250, down}, 0},
		{"four stations", 3, lattice(2, 2, 300, 300), Patch{90000, down}, 0},
		{"sloping nodes", 3, moved(lattice(9, 9, 400, 400), tilt),
			Patch{160000 * s3, grid.Point{-0.3 / s3, -0.4 / s3, 1 / s3}}, 0},
		{"streamers", 3, rotated(streamers, 70), Patch{1250, down}, 0},
		{"two streamers", 3, streamers[:400], Patch{1250, down}, 0},
		{"over/under streamers", 3, slices.Concat(streamers, moved(streamers, under)), Patch{625, down}, 0},
		{"feathered streamers", 3, scattered(moved(streamers, feather), grid.Point{0, 0.2, 1}), Patch{1250, down}, 0.15},
		{"receiver lines", 3, scattered(lattice(100, 5, 25, 400), grid.Point{0, 3}), Patch{10000, down}, 0.17},
		{"line in 3D", 3, rotated(line, 10), Patch{12.5 * wavelength, down}, 0},
		{"crooked line in 3D", 3, scattered(moved(line, crook), grid.Point{0, 1}), Patch{12.5 * wavelength, down}, 0.08},
		{"one station in 3D", 3, line[:1], Patch{wavelength * wavelength, down}, 0},
	} {
		var worst float64
		for i, p := range Patches(c.stations, c.dims, wavelength) {
			worst = max(worst, math.Abs(p.Area/c.want.Area-1))
			exact := c.want.Normal[grid.X] == 0
			if exact && p.Normal != c.want.Normal || squaredDistance(p.Normal, c.want.Normal) > 1e-12 {
				t.Errorf("%s: station %d has the normal %v, want %v", c.name, i, p.Normal, c.want.Normal)
				break
			}
		}
		if !(worst <= c.tolerance+1e-6) {
			t.Errorf("%s: an area is %.2g%% from %g", c.name, 100*worst, c.want.Area)
		}
	}
}

func TestGapsAreSharedAndHolesAreNot(t *testing.T) {
	line, carpet, streamers := lattice(100, 1, 50, 0), lattice(40, 40, 50, 50), lattice(100, 8, 12.5, 100)
	within := func(x0, x1, y0, y1 float64) func(grid.Point) bool {
		return func(p grid.Point) bool { return x0 <= p[0] && p[0] <= x1 && y0 <= p[1] && p[1] <= y1 }
	}
	infill := without(lattice(60, 60, 25, 25), func(p grid.Point) bool { return !within(600, 1000, 600, 1000)(p) })
	for _, c := range []struct {
		name     string
		dims     int
		stations []grid.Point
		want     float64
	}{
		{"three dead stations", 2, without(line, within(1000, 1100, 0, 0)), 5000},
		{"a hole in a line", 2, without(line, within(1000, 3950, 0, 0)), 2000},
		{"a denser part", 2, slices.Concat(line, lattice(50, 1, 10, 0)), 5000 - 20},
		{"dead stations in a carpet", 3, without(carpet, within(500, 550, 500, 550)), 2000 * 2000},
		{"a lake", 3, without(carpet, within(500, 1450, 500, 1450)), 3000 * 1000},
		{"a dead streamer", 3, without(streamers, within(0, 2000, 300, 300)), 1250 * 800},
		{"two swaths", 3, without(lattice(100, 14, 12.5, 100), within(0, 2000, 400, 900)), 1250 * 800},
		{"infill among nodes", 3, slices.Concat(lattice(9, 9, 200, 200), infill), 1800 * 1800},
		{"a stray station", 3, append(slices.Clone(carpet), grid.Point{9000, 700, 10}), 2000 * 2000},
		{"irregular nodes", 3, scattered(lattice(30, 30, 300, 300), grid.Point{100, 100}), 9000 * 9000},
	} {
		if got := total(Patches(c.stations, c.dims, wavelength)); !(math.Abs(got/c.want-1) <= 0.02) {
			t.Errorf("%s: the areas add up to %g, want %g", c.name, got, c.want)
		}
	}
}

func TestAWellUnderASpreadIsToldApart(t *testing.T) {
	stations := lattice(20, 20, 50, 50)
	surface := len(stations)
	for k := range 40 {
		stations = append(stations, grid.Point{310 + 4*float64(k), 320, 400 + 15*float64(k)})
	}
	wrong := 0
	for i, p := range Patches(stations, 3, wavelength) {
		if (p.Normal == down) != (i < surface) {
			wrong++
		}
	}
	if wrong > 0 {
		t.Errorf("%d stations have the wrong kind of normal", wrong)
	}
}

func TestPatchesDoNotDependOnTheOrderOfStations(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 200 {
		dims := 2 + trial%2
		stations := make([]grid.Point, 1+random.IntN(60))
		for i := range stations { // Few distinct values make repeated, collinear and cocircular points.
			stations[i] = grid.Point{30 * float64(random.IntN(9)), 70 * float64(random.IntN(1+4*(dims-2))),
				20 * float64(random.IntN(1+trial%7))}
		}
		want := Patches(stations, dims, wavelength)
		order := random.Perm(len(stations))
		shuffled := make([]grid.Point, len(order))
		for k, i := range order {
			shuffled[k] = stations[i]
		}
		for k, p := range Patches(shuffled, dims, wavelength) {
			if p != want[order[k]] || !(p.Area > 0) || math.IsInf(p.Area, 0) {
				t.Fatalf("trial %d: station %v has %v, and in another order %v", trial, shuffled[k], want[order[k]], p)
			}
		}
	}
}

func TestDistanceFromCoveredGround(t *testing.T) {
	line := without(lattice(100, 1, 50, 0), func(p grid.Point) bool { return p[0] > 1000 && p[0] < 2000 || p[0] == 300 })
	streamers := lattice(200, 8, 12.5, 100)
	for _, c := range []struct {
		dims     int
		stations []grid.Point
		want     map[grid.Point]float64
	}{
		{2, line, map[grid.Point]float64{{310}: 0, {1300}: 300, {-70}: 70, {1e5}: 1e5 - 4950}},
		{3, line, map[grid.Point]float64{{310}: 0, {1300, 400}: 500}},
		{3, streamers, map[grid.Point]float64{{700, 350}: 0, {700, 900}: 200, {-3000, -4000}: 5000}},
	} {
		for _, degrees := range []float64{0, 40}[:c.dims-1] {
			coverage := New(rotated(c.stations, degrees), c.dims, wavelength).Coverage()
			for p, want := range c.want {
				q := rotated([]grid.Point{p}, degrees)[0]
				got := coverage.Distance(q[0], q[1])
				if math.Abs(got-want) > 10+0.03*want || want == 0 && got != 0 {
					t.Errorf("%dD at %g°: %v is %g m away, want %g", c.dims, degrees, p, got, want)
				}
			}
		}
	}
}

func BenchmarkStreamers(b *testing.B) {
	stations := scattered(rotated(lattice(1000, 20, 12.5, 100), 30), grid.Point{1, 1, 1})
	for b.Loop() {
		New(stations, 3, wavelength).Coverage()
	}
}
