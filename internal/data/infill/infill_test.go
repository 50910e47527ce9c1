package infill

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/spread"
)

func scattered(points []grid.Point, by r2.Vec) []grid.Point {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range points {
		points[i][grid.X] += by.X * (2*random.Float64() - 1)
		points[i][grid.Y] += by.Y * (2*random.Float64() - 1)
	}
	return points
}

// A trial is some receivers, and the largest misfit after interpolation.
type trial struct {
	name      string
	receivers []grid.Point
	most      float64
}

// compare holds the waves that sparse receivers radiate against those of dense ones without noise.
func compare(t *testing.T, name string, s scene, trials ...trial) {
	t.Helper()
	clean := s
	clean.noise = 0
	want := clean.inject(s.lattice(25, 25), 1).planeWaves(s.dims())
	for _, c := range trials {
		got := misfit(s.inject(c.receivers, 1).planeWaves(s.dims()), want)
		t.Logf("%s, %s: %.1f%%", name, c.name, 100*got)
		if !(got <= c.most) {
			t.Errorf("%s, %s: the misfit is %.1f%%, want at most %.1f%%", name, c.name, 100*got, 100*c.most)
		}
	}
}

// Without interpolation the misfits are about 35% at 50 m, 100% at 100 m, and 17% with dead stations.
func TestASparseLineRadiatesAsADenseOne(t *testing.T) {
	s := scene{length: 2400}
	random := rand.New(rand.NewPCG(1, 1))
	dead := slices.DeleteFunc(s.lattice(20, 1), func(grid.Point) bool { return random.IntN(8) == 0 })
	var layers []event
	for range 60 {
		layers = append(layers, s.reflector(250+900*random.Float64(), 10, 0, random.NormFloat64()))
	}
	flat, steep, diffractor := s.reflector(400, 0, 0, 1), s.reflector(500, 45, 0, 1), s.diffractor(200, 400, 1)
	for name, events := range map[string][]event{
		"flat": {flat}, "45°": {steep}, "diffractor": {diffractor}, "layers": layers,
	} {
		s.events = events
		compare(t, name, s,
			trial{"50 m", s.lattice(50, 1), 0.009},
			trial{"100 m", s.lattice(100, 1), 0.022},
			trial{"irregular", scattered(s.lattice(60, 1), r2.Vec{X: 20}), 0.026},
			trial{"doubled", slices.Repeat(s.lattice(50, 1), 2), 0.009},
			trial{"dead stations", dead, 0.013})
	}
	s.events = []event{flat, steep, diffractor}
	compare(t, "crossing events", s, trial{"50 m", s.lattice(50, 1), 0.1})
	s.events, s.noise = layers, 0.15
	compare(t, "noise", s, trial{"25 m", s.lattice(25, 1), 0.32}, trial{"100 m", s.lattice(100, 1), 0.43})
}

// Without interpolation the misfits are about 90% on streamers, 40% on the carpet and 70% on nodes.
func TestASparseSurfaceRadiatesAsADenseOne(t *testing.T) {
	s := scene{length: 900, width: 900}
	s.events = []event{s.reflector(500, 45, 60, 1), s.diffractor(200, 800, 1)}
	gap := slices.DeleteFunc(s.lattice(25, 25), func(p grid.Point) bool { return p[grid.Y] == 450 })
	compare(t, "45° and a diffractor", s,
		trial{"streamers", scattered(s.lattice(12.5, 100), r2.Vec{X: 1, Y: 3}), 0.031},
		trial{"carpet", s.lattice(50, 50), 0.015},
		trial{"irregular nodes", scattered(s.lattice(60, 60), r2.Vec{X: 20, Y: 20}), 0.03},
		trial{"a dead cable", gap, 0.036})
}

func TestDenseReceiversGetNoNewStations(t *testing.T) {
	for _, s := range []scene{{length: 1000}, {length: 500, width: 500}} {
		receivers := scattered(s.lattice(25, 25), r2.Vec{X: 1, Y: float64(s.dims() - 2)})
		if l := New(spread.New(receivers, s.dims(), 100), samplingIn(s.dims())); len(l.Stations) > 0 {
			t.Errorf("%dD has %d new stations", s.dims(), len(l.Stations))
		}
	}
}

func TestNewStationsKeepTheAreaAndTheirBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for n := range 120 {
		dims := 2 + n%2
		sampling := samplingIn(dims)
		size := grid.Point{1000 * random.Float64(), 1000 * math.Pow(random.Float64(), 3) * float64(dims-2), 30}
		receivers := make([]grid.Point, n)
		for i := range receivers {
			receivers[i] = grid.Point{size[0] * random.Float64(), size[1] * random.Float64(), size[2] * random.Float64()}
		}
		l := New(spread.New(receivers, dims, 100), sampling)
		if onLines, onColumns := sampling.MostStations(n, plan(size)); len(l.Stations) > onLines+onColumns {
			t.Errorf("%d receivers have %d new stations, more than %d + %d", n, len(l.Stations), onLines, onColumns)
		}
		balance := 0.0
		for i, node := range l.nodes {
			balance += l.given[i] * node.PlanArea
		}
		for _, s := range l.Stations {
			for _, p := range s.parts {
				balance -= p.area
			}
			if !(s.Area > 0) || s.At[grid.X] < 0 || s.At[grid.X] > size[0] || s.At[grid.Y] < 0 || s.At[grid.Y] > size[1] {
				t.Fatalf("%d receivers have the new station %+v", n, s)
			}
		}
		if !(math.Abs(balance) < 1) {
			t.Errorf("%d receivers give %g more area than the new stations take", n, balance)
		}
	}
}

func TestASeriesDependsOnNeitherThreadsNorOtherStationsNorScale(t *testing.T) {
	s := scene{length: 400, width: 400, noise: 0.3}
	s.events = []event{s.reflector(300, 20, 60, 1)}
	receivers := scattered(s.lattice(50, 80), r2.Vec{X: 5, Y: 5})
	want := s.inject(receivers, 1)

	const scale = 1.0 / (1 << 20)
	s.events[0].strength *= scale
	s.noise *= scale
	layout := New(spread.New(receivers, 3, velocity/dominant), samplingIn(3))
	for i := 0; i < len(want.series); i += 23 {
		got := make([]float32, testAxis().Count)
		layout.Interpolator(s.recorded(receivers), 3).Fill([]int{i}, [][]float32{got})
		if !slices.EqualFunc(got, want.series[i], func(a, b float32) bool { return a/scale == b }) {
			t.Errorf("the series of station %d differs", i)
		}
	}
}
