package volume_test

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/io/segy"
)

type fields = map[segy.Field]int

// A model is a SEG-Y file of labels whose coordinates are rounded to decimetres.
type model struct {
	grid    grid.Grid
	columns []grid.Index // in file order; nil for memory order
	edit    func(grid.Index, fields)
	feet    bool
}

func (m model) source(t *testing.T) volume.Source {
	t.Helper()
	g := m.grid
	if m.columns == nil {
		m.columns = slices.Collect(g.Box().Rows())
	}
	var out bytes.Buffer
	e, labels := segy.Encoder{Samples: g.Shape[grid.Z], Interval: int(g.Spacing[grid.Z] * 1000)}, grid.NewBlock(g.Box())
	must(t, errors.Join(e.WriteHeaders(&out, nil), fillLabels(labels)))
	for _, i := range m.columns {
		p := g.Frame.Map(g.Position(i))
		f := fields{segy.Inline: 1000 + 4*i[grid.X], segy.Crossline: -6 + 2*i[grid.Y], segy.Delay: int(p[grid.Z] * 10), segy.TimeScalar: -10,
			segy.CoordinateScalar: -10, segy.CDPX: int(math.Round(p[grid.X] * 10)), segy.CDPY: int(math.Round(p[grid.Y] * 10))}
		if m.edit != nil {
			m.edit(i, f)
		}
		var h segy.Header
		must(t, errors.Join(h.SetAll(f), e.WriteTrace(&out, h, labels.Row(i, e.Samples))))
	}
	if m.feet {
		out.Bytes()[3255] = 2
	}
	path := filepath.Join(t.TempDir(), "vp.sgy")
	must(t, os.WriteFile(path, out.Bytes(), 0o666))
	return volume.Source{Key: "model.vp", Path: path}
}

func TestAnyRotationHandednessAndTraceOrder(t *testing.T) {
	const rounding = 0.071 // half a decimetre east and north
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		g := cube(turned(360*random.Float64(), float64(1-2*random.IntN(2))))
		columns := slices.Collect(g.Box().Rows())
		slices.SortStableFunc(columns, func(a, b grid.Index) int { return b[grid.Y] - a[grid.Y] })
		if d := checkSource(t, model{grid: g, columns: columns}.source(t), g, rounding); d.Order.Table != nil {
			t.Error("a regular trace order is kept as a table")
		}
		random.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
		checkSource(t, model{grid: g, columns: columns}.source(t), g, rounding)

		g = line(g.Frame)
		acrossLines := func(i grid.Index, f fields) { f[segy.Crossline] = i[grid.X] / 3 }
		checkSource(t, model{grid: g, edit: acrossLines}.source(t), g, rounding)
	}
}

func TestSpacingThatIsNotRoundIsKept(t *testing.T) {
	g := line(turned(0, 1))
	g.Spacing[grid.X] = 7.51
	checkSource(t, model{grid: g}.source(t), g, 0.06)
}

func TestFeetBecomeMetres(t *testing.T) {
	g := cube(turned(31, 1))
	s := model{grid: g, feet: true}.source(t)
	for a := range g.Spacing {
		g.Spacing[a] *= 0.3048
		g.Frame.Origin[a] *= 0.3048
	}
	if !checkSource(t, s, g, 0.02).Feet {
		t.Error("the flag is lost")
	}
}

func TestKeysOverrideHeaders(t *testing.T) {
	s := model{grid: line(turned(40, 1))}.source(t)
	moved := line(turned(40, 1))
	s.Origin, moved.Frame.Origin = []float64{100, 0}, grid.Point{100, 6477000, 0}
	if d := checkSource(t, s, moved, 0.05); len(d.Ambiguities) != 1 {
		t.Errorf("ambiguities %q", d.Ambiguities)
	}

	g := cube(turned(40, -1))
	s = model{grid: g}.source(t)
	g.Spacing[grid.Z], s.Spacing = 5, []float64{12.5, 25, 5}
	checkSource(t, s, g, 0.05)

	g.Frame = grid.Aligned(grid.Point{})
	s = model{grid: g, edit: func(_ grid.Index, f fields) { clear(f) }}.source(t)
	s.Shape, s.Spacing = g.Shape[:], g.Spacing[:]
	checkSource(t, s, g, 0)
}

func TestBadHeadersAreRefused(t *testing.T) {
	flat, solid := line(grid.Aligned(grid.Point{})), cube(turned(31, 1))
	atX3 := func(field segy.Field, by int) func(grid.Index, fields) {
		return func(i grid.Index, f fields) {
			if i[grid.X] == 3 {
				f[field] += by
			}
		}
	}
	columns, skewed, fine, small := slices.Collect(solid.Box().Rows()), solid, flat, flat
	skewed.Frame.Y = turned(35, 1).Y
	fine.Spacing[grid.Z], small.Spacing[grid.X] = 0.008, 1
	for words, m := range map[string]model{
		"do not change|model.spacing": {grid: flat, edit: func(_ grid.Index, f fields) { f[segy.CDPX] = 5 }},
		"irregular|(24.5, 0)":         {grid: flat, edit: atX3(segy.CDPX, 20)},
		"irregular":                   {grid: skewed},
		"interval is 8|model.spacing": {grid: fine},
		"trace 4 starts":              {grid: flat, edit: atX3(segy.Delay, 1)},
		"degrees":                     {grid: small, edit: func(_ grid.Index, f fields) { f[segy.CoordinateUnits] = 3 }},
		"under a tenth|model.headers": {grid: solid, edit: atX3(segy.Inline, 4000)},
		"traces 1 and 2 are both":     {grid: solid, columns: slices.Concat(columns[1:2], columns[1:])},
	} {
		_, err := volume.Describe(m.source(t))
		wantError(t, err, append(strings.Split(words, "|"), "vp.sgy")...)
	}
}

func TestKeysOverrideHeadersThatLie(t *testing.T) {
	g := cube(turned(31, -1))
	s := model{grid: g, edit: func(_ grid.Index, f fields) {
		f[9], f[21], f[73], f[77] = f[segy.Inline], f[segy.Crossline], f[segy.CDPX], f[segy.CDPY]
		f[segy.Inline], f[segy.Crossline], f[segy.CDPX], f[segy.CDPY] = 0, 0, 0, 0
	}, feet: true}.source(t)
	_, err := volume.Describe(s)
	wantError(t, err, "[model.headers]")
	s.Headers, s.LengthUnits = segy.Remap{"inline": {Byte: 9}, "crossline": {Byte: 21}, "cdp_x": {Byte: 73}, "cdp_y": {Byte: 77}}, "m"
	checkSource(t, s, g, 0.071)

	s.Azimuth = new(200.0)
	s.Origin = g.Frame.Origin[:]
	g.Frame = turned(90-200, -1)
	checkSource(t, s, g, 1e-6)

	g = line(turned(90-30, 1))
	s = model{grid: g, edit: func(_ grid.Index, f fields) { clear(f) }}.source(t)
	s.Spacing, s.Origin, s.Azimuth = []float64{7.5, 6.25}, g.Frame.Origin[:], new(30.0)
	checkSource(t, s, g, 1e-6)
}

func TestAnImageKeepsTheLineNumbersThatItLiesOn(t *testing.T) {
	d, err := volume.Describe(model{grid: cube(turned(31, -1))}.source(t))
	must(t, err)
	if first, step, kept := d.Lines.On(d.Grid.Respaced(grid.Point{6.25, 50, 10})); !kept || first != [2]int{1000, -6} || step != [2]int{2, 4} {
		t.Errorf("the lines start at %v in steps of %v", first, step)
	}
	between := volume.Image{Grid: d.Grid.Respaced(grid.Point{11, 25, 10}), Lines: d.Lines}
	if remark := between.Caveat("image.sgy"); !strings.Contains(remark, "multiples of 3.125 and 12.5 m") {
		t.Errorf("the remark is %q", remark)
	}
}

func TestARaggedOutlineTakesTheNearestTraces(t *testing.T) {
	g := cube(turned(31, 1))
	gap := func(i grid.Index) int { // steps to a trace: a corner is cut off, and an inline is missing
		return max(3-i[grid.X]-i[grid.Y], 1-(i[grid.X]-7)*(i[grid.X]-7), 0)
	}
	gone := func(i grid.Index) bool { return gap(i) > 0 }
	absent := model{grid: g, columns: slices.DeleteFunc(slices.Collect(g.Box().Rows()), gone)}
	dead := model{grid: g, edit: func(i grid.Index, f fields) {
		if gone(i) {
			clear(f)
			f[segy.Identification] = 2
		}
	}}
	for _, m := range []model{absent, dead} {
		d, err := volume.Describe(m.source(t))
		must(t, err)
		if o, want := d.Grid.Frame.Origin, g.Frame.Origin; d.Grid.Shape != g.Shape || math.Hypot(o[0]-want[0], o[1]-want[1]) > 0.071 || !strings.Contains(d.Warnings[0], "15 of the positions") {
			t.Fatalf("got %v from %v, and %q", d.Grid, o, d.Warnings)
		}
		v, err := volume.Open(d)
		must(t, err)
		b := grid.NewBlock(g.Box())
		must(t, errors.Join(v.Read(b), v.Close()))
		for i := range g.Box().All() {
			x, y := int(b.At(i))/10000, int(b.At(i))/100%100
			if steps := max(x-i[grid.X], i[grid.X]-x) + max(y-i[grid.Y], i[grid.Y]-y); steps != gap(i) || int(b.At(i))%100 != i[grid.Z] {
				t.Fatalf("cell %v holds %g", i, b.At(i))
			}
		}
	}
}
