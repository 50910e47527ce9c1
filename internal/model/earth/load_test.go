package earth_test

import (
	"bytes"
	"encoding/gob"
	"maps"
	"math"
	"math/bits"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/model/volume/volumetest"
	"rtm.example/rtm/rtm/config"
)

type values = func(grid.Index) float64

func number(v float64) *config.Property { return &config.Property{Constant: v} }

// file writes f on g, in the format of the name's extension.
func file(t *testing.T, name string, g grid.Grid, f values) *config.Property {
	t.Helper()
	if filepath.Ext(name) == ".bin" {
		return &config.Property{Path: raw(t, g, sample(g, f)).Source.Path}
	}
	path := filepath.Join(t.TempDir(), name)
	err := volumetest.Write(path, g, nil, func(b grid.Block) error {
		for i := range b.Box.All() {
			b.Data[b.Offset(i)] = float32(f(i))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return &config.Property{Path: path}
}

// shale returns the keys of VTI rock with the velocity vp on g.
func shale(t *testing.T, g grid.Grid, vp values) config.Model {
	m := config.Default().Model
	m.VP, m.Epsilon, m.Delta = *file(t, "vp.sgy", g, vp), number(0.2), number(0.1)
	return m
}

func uniform(grid.Index) float64 { return 2000 }

// step is a before index n of an axis, and b from there on.
func step(axis, n int, a, b float64) values {
	return func(i grid.Index) float64 { return map[bool]float64{true: a, false: b}[i[axis] < n] }
}

// load loads a model and passes it through gob, as other ranks get it.
func load(t *testing.T, c config.Model) earth.Model {
	t.Helper()
	m, err := earth.Load(t.Context(), c, 2)
	if err != nil {
		t.Fatal(err)
	}
	var wire bytes.Buffer
	var sent earth.Model
	if err := gob.NewEncoder(&wire).Encode(m); err != nil {
		t.Fatal(err)
	}
	if err := gob.NewDecoder(&wire).Decode(&sent); err != nil {
		t.Fatal(err)
	}
	return sent
}

// verdict checks that loading gives a refusal, a warning or "silence", with each of the "|"-separated phrases.
func verdict(t *testing.T, c config.Model, phrases string) {
	t.Helper()
	m, err := earth.Load(t.Context(), c, 2)
	got := "silence"
	if err != nil {
		got = "refusal: " + err.Error()
	} else if len(m.Warnings) > 0 {
		got = "warning: " + strings.Join(m.Warnings, "\n")
	}
	t.Log(got)
	for phrase := range strings.SplitSeq(phrases, "|") {
		if !strings.Contains(got, phrase) {
			t.Errorf("got %s\nwant %q", got, phrase)
		}
	}
}

func TestChecksOfProperties(t *testing.T) {
	g := line(60, 41)
	spots := func(usual, odd float64) *config.Property {
		return file(t, "p.bin", g, func(i grid.Index) float64 {
			return map[bool]float64{true: odd, false: usual}[i[grid.X] >= 57 && i[grid.Z] == 2]
		})
	}
	const there = "|3 of|2,460 cells|cell [57, 2] (x = 1570 m, z = 10 m)|.bin"
	swapped := func(v float32) float64 {
		return float64(math.Float32frombits(bits.ReverseBytes32(math.Float32bits(v))))
	}
	for phrases, change := range map[string]func(*config.Model){
		"refusal|model.epsilon|non-finite|NaN" + there:             func(m *config.Model) { m.Epsilon = spots(0.2, math.NaN()) },
		"refusal|model.tilt |-Inf" + there:                         func(m *config.Model) { m.Tilt = spots(20, math.Inf(-1)) },
		"refusal|model.density|negative" + there:                   func(m *config.Model) { m.Density = spots(2000, 0) },
		"refusal|model.density|mix g/cm³" + there:                  func(m *config.Model) { m.Density = spots(2000, 1.03) },
		"refusal|mix g/cm³ with" + there:                           func(m *config.Model) { m.Density = spots(1.03, 2000) },
		"refusal|model.density|everywhere|kg/m³ or g/cm³":          func(m *config.Model) { m.Density = number(140) },
		"refusal|model.density|byte-swapped":                       func(m *config.Model) { m.Density = spots(swapped(2000), swapped(1000)) },
		"refusal|model.tilt |byte-swapped":                         func(m *config.Model) { m.Tilt = spots(0, swapped(30)) },
		"refusal|model.epsilon|per cent" + there:                   func(m *config.Model) { m.Epsilon = spots(0, 20) },
		"refusal|model.delta|-0.4 to 1" + there:                    func(m *config.Model) { m.Delta = spots(0, -0.41) },
		"refusal|model.delta|null values" + there:                  func(m *config.Model) { m.Delta = spots(0, -999.25) },
		"warning|model.epsilon|per cent" + there:                   func(m *config.Model) { m.Epsilon = spots(0.3, 0.8) },
		"refusal|0.25 against 0.2|model.clip_delta" + there:        func(m *config.Model) { m.Delta = spots(0.2, 0.25) },
		"refusal|exceeds|everywhere":                               func(m *config.Model) { m.Delta = number(0.3) },
		"warning|model.clip_delta lowers" + there:                  func(m *config.Model) { m.Epsilon, m.ClipDelta = spots(0.2, 0), true },
		"refusal|model.tilt |radians|model.angle_units":            func(m *config.Model) { m.Tilt = spots(0, -0.7) },
		"refusal|model.tilt |6.2|radians":                          func(m *config.Model) { m.Tilt = spots(0.3, 6.2) },
		"refusal|model.tilt |degrees" + there:                      func(m *config.Model) { m.Tilt = spots(10, -999.25) },
		"refusal|model.tilt_azimuth|plane|0.0° and 180.0°" + there: func(m *config.Model) { m.Tilt, m.TiltAzimuth = number(30), spots(180, 45) },
		"refusal|plane|90.0° and 270.0°":                           func(m *config.Model) { m.Tilt, m.TiltAzimuth, m.AzimuthFrom = number(30), number(0), "north" },
		"silence":                                                  func(m *config.Model) { m.Density, m.Tilt, m.TiltAzimuth = spots(2.2, 1), spots(30, 0), spots(180, 45) },
	} {
		m := shale(t, g, uniform)
		change(&m)
		verdict(t, m, phrases)
	}
}

func TestChecksOfGrids(t *testing.T) {
	g := line(60, 41)
	for _, c := range []struct {
		name, phrases string
		change        func(*grid.Grid)
	}{
		{"d.npy", "silence", func(*grid.Grid) {}},
		{"d.sgy", "silence", func(g *grid.Grid) { *g = g.Respaced(grid.Point{40, 1, 15}) }},
		{"d.sgy", "silence", func(g *grid.Grid) { g.Frame.Origin[grid.X] += 10 }},
		{"d.sgy", "refusal|model.delta|not cover|(1025.0, 0.0, 0.0)|(1000.0, 0.0, 0.0) to (1590.0, 0.0, 200.0)", func(g *grid.Grid) { g.Frame.Origin[grid.X] += 25 }},
		{"d.sgy", "refusal|not cover", func(g *grid.Grid) { g.Shape[grid.Z] -= 2 }},
		{"d.sgy", "refusal|not cover", func(g *grid.Grid) { g.Frame.Origin[grid.Y] += 100 }},
		{"d.sgy", "refusal|another way", func(g *grid.Grid) { g.Frame.Origin[grid.X], g.Frame.X = 1590, [2]float64{-1, 0} }},
		{"d.sgy", "refusal|is 3D", func(g *grid.Grid) { *g = cube(4, 4, 4) }},
		{"d.npy", "refusal|[61, 41]|60 × 41", func(g *grid.Grid) { g.Shape[grid.X]++ }},
		{"d.bin", "refusal|bytes|grid of model.vp", func(g *grid.Grid) { g.Shape[grid.X]++ }},
	} {
		m, own := shale(t, g, uniform), g
		c.change(&own)
		m.Delta = file(t, c.name, own, step(grid.Z, 2, 0, 0.1))
		verdict(t, m, c.phrases)
	}
	m, fine := shale(t, g, uniform), g.Respaced(grid.Point{5, 1, 5})
	m.Tilt, m.TiltAzimuth = file(t, "t.sgy", g, step(grid.Z, 9, 0, 20)), file(t, "a.sgy", fine, step(grid.Z, 9, 0, 180))
	verdict(t, m, "refusal|t.sgy|a.sgy|one grid")
	m.Tilt, m.Spacing = number(20), []float64{10, 5}
	if got := load(t, m).Azimuth.Volume.Grid.Spacing; got != fine.Spacing {
		t.Errorf("model.spacing gives a finer file over the same ground the spacing %v", got)
	}
}

func TestAxesAgainstTheDip(t *testing.T) {
	// The layers' normal is (sin 20°, 0, cos 20°) in 2D, and has the azimuth 90° in 3D.
	layers := func(g grid.Grid, dip float64) values {
		return func(i grid.Index) float64 {
			p := g.Position(i)
			return 2500 + 100*math.Floor((p[g.Dims-2]*math.Sin(dip*math.Pi/180)+p[grid.Z]*math.Cos(dip*math.Pi/180))/40)
		}
	}
	flat, solid := line(60, 41), cube(12, 14, 41)
	for _, c := range []struct {
		g                  grid.Grid
		dip, tilt, azimuth float64
		sign               int
		phrases            string
	}{
		{flat, 20, 20, 0, 1, "silence"},
		{flat, -20, 20, 0, -1, "silence"},
		{flat, 20, 200 - 360, 0, 1, "silence"},
		{flat, 0, -20, 0, 1, "silence"},
		{flat, 20, 0, 0, 1, "silence"},
		{flat, 20, -20, 0, 1, "refusal|set model.tilt_sign = -1"},
		{flat, -20, -20, 0, -1, "refusal|remove model.tilt_sign"},
		{solid, 20, 20, 90, 1, "silence"},
		{solid, 20, 20, 180, 1, "silence"},
		{solid, 20, 20, 270, 1, "refusal|model.tilt_sign|model.azimuth_from"},
	} {
		m := shale(t, c.g, layers(c.g, c.dip))
		m.Tilt, m.TiltAzimuth, m.TiltSign = number(c.tilt), number(c.azimuth), c.sign
		verdict(t, m, c.phrases)
		m.Epsilon, m.Delta = number(0), number(0)
		verdict(t, m, "silence")
	}
}

func TestSlowestIsTheLeastPhaseSpeed(t *testing.T) {
	c := config.Default().Model
	c.VP, c.Shape, c.Spacing = *number(2000), []int{1e5, 1e5, 1e5}, []float64{10, 10, 10} // too large to visit
	c.Density, c.Tilt = number(2.2), number(30)
	for _, p := range [][2]float64{{0.2, 0.1}, {0.2, -0.1}, {0, -0.3}, {-0.1, -0.1}, {-0.2, -0.25}, {-0.1, -0.39}, {0.9, -0.39}} {
		epsilon, delta := p[0], p[1]
		c.Epsilon, c.Delta = number(epsilon), number(delta)
		// The greater eigenvalue of the Christoffel matrix, with c33 = 1.
		const c44 = 0.15
		c11, coupling, want := 1+2*epsilon, (1-c44)*(1-c44+2*delta), math.Inf(1)
		for s := 0.0; s <= 1; s += 1. / 1024 {
			a, b := c11*s+c44*(1-s), c44*s+1-s
			want = min(want, 2000*math.Sqrt((a+b+math.Sqrt((a-b)*(a-b)+4*coupling*s*(1-s)))/2))
		}
		if m := load(t, c); math.Abs(m.Slowest-want) > 0.01 || math.Abs(m.Fastest-2000*math.Sqrt(max(1, c11))) > 0.01 {
			t.Errorf("ε, δ = %v: %g to %g m/s, want from %g", p, m.Slowest, m.Fastest, want)
		}
	}
}

func TestFastestSeesNeighbours(t *testing.T) {
	check := func(c config.Model, want float64) {
		t.Helper()
		if m := load(t, c); math.Abs(m.Fastest-want) > 0.01 {
			t.Errorf("Fastest is %g, want %g", m.Fastest, want)
		}
	}
	g := cube(6, 6, 6)
	for axis := range 3 {
		c := shale(t, g, step(axis, 3, 1500, 3000))
		check(config.Model{VP: c.VP, Units: "auto"}, 3000)
		c.Density, c.Epsilon = file(t, "r.bin", g, step(axis, 3, 1, 2.5)), file(t, "e.bin", g, step(axis, 3, 0.3, 0.1))
		c.Axes.Density, c.Axes.Epsilon = "x,y,z", "x,y,z"
		check(c, 3000*math.Sqrt(2500*(1.2/2500+1.6/1000)/2))
	}
	c, fine := shale(t, g, uniform), g.Respaced(grid.Point{10, 20, 1})
	c.Epsilon = file(t, "e.sgy", fine, func(i grid.Index) float64 { return map[bool]float64{true: 0.4, false: 0.1}[i[grid.Z] == 7] })
	check(c, 2000*math.Sqrt(1.8))

	g = line(2100, 256) // the step lies between two tiles
	c = config.Model{VP: *file(t, "v.npy", g, uniform), Units: "auto", Spacing: []float64{10, 5}}
	c.Density = file(t, "r.npy", g, step(grid.X, 2048, 1000, 3000))
	check(c, 2000*math.Sqrt(2))
}

func TestFingerprint(t *testing.T) {
	g := line(6, 5)
	c := shale(t, g, uniform)
	c.Density, c.Tilt, c.TiltSign = file(t, "r.sgy", g, step(grid.Z, 2, 1000, 2500)), number(0), -1
	first := load(t, c).Fingerprint()
	if keys := slices.Sorted(maps.Keys(first)); !slices.Equal(keys, []string{"model.delta", "model.density", "model.epsilon", "model.tilt", "model.tilt_sign"}) {
		t.Errorf("the keys are %v", keys)
	}
	c.Density = file(t, "r.npy", g, step(grid.Z, 2, 1, 2.5))
	if got := load(t, c).Fingerprint(); !reflect.DeepEqual(got, first) {
		t.Errorf("other units and format give %v, not %v", got, first)
	}
	c.Density = file(t, "r.npy", g, step(grid.Z, 3, 1, 2.5))
	if got := load(t, c).Fingerprint(); got["model.density"] == first["model.density"] {
		t.Errorf("other values give the same %v", got)
	}
}

func TestFeetPerSecondNeedTheUnitOfLength(t *testing.T) {
	c := config.Default().Model
	c.VP, c.Units = *file(t, "vp.sgy", line(60, 41), func(i grid.Index) float64 { return marine(i) / 0.3048 }), "ft/s"
	verdict(t, c, "refusal|model.length_units")
	for units, dz := range map[string]float64{"ft": 1.524, "m": 5} {
		c.LengthUnits = units
		if m := load(t, c); math.Abs(m.Volume.Grid.Spacing[grid.Z]-dz) > 1e-9 || math.Abs(m.Min-1500) > 0.01 || len(m.Warnings) > 0 {
			t.Errorf("in %s: got %v from %g m/s, and %q", units, m.Volume.Grid, m.Min, m.Warnings)
		}
	}
}
