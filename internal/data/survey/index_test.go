package survey_test

import (
	"bytes"
	"encoding/gob"
	"errors"
	"maps"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/io/segy"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantWords requires text to hold each of some words, which are separated by bars.
func wantWords(t *testing.T, text, words string) {
	t.Helper()
	for word := range strings.SplitSeq(words, "|") {
		if !strings.Contains(text, word) {
			t.Errorf("%q lacks %q", text, word)
		}
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil {
		t.Errorf("no error, want %q", words)
		return
	}
	wantWords(t, err.Error(), words)
}

func near(p, q grid.Point) bool {
	return math.Abs(p[0]-q[0])+math.Abs(p[1]-q[1])+math.Abs(p[2]-q[2]) < 1e-6
}

// section is 1000 m long and 500 m deep.
func section() grid.Grid {
	return grid.Grid{Dims: 2, Shape: grid.Index{101, 1, 51}, Spacing: grid.Point{10, 1, 10}, Frame: grid.Aligned(grid.Point{})}
}

// oblique is a left-handed frame far from the map's origin.
func oblique() grid.Frame {
	return grid.Frame{Origin: grid.Point{431000, 6477000, -20}, X: [2]float64{0.6, 0.8}, Y: [2]float64{0.8, -0.6}}
}

type fields = map[segy.Field]int

// trace returns headers for a source 5 m deep and a receiver 8 m deep.
func trace(record, sourceX, receiverX int, more ...fields) fields {
	f := fields{segy.FieldRecord: record, segy.SourceX: sourceX, segy.ReceiverX: receiverX, segy.SourceDepth: 5, segy.ReceiverElevation: -8}
	for _, m := range more {
		maps.Copy(f, m)
	}
	return f
}

// encode returns a file in which each trace has 3 samples at 4 ms: 0, its receiver's x header,
// and 0, or NaN for channel −1.
func encode(t testing.TB, traces ...fields) []byte {
	t.Helper()
	var out bytes.Buffer
	e := segy.Encoder{Samples: 3, Interval: 4000}
	must(t, e.WriteHeaders(&out, nil))
	for _, f := range traces {
		var h segy.Header
		must(t, errors.Join(h.SetAll(f), e.WriteTrace(&out, h, []float32{0, float32(f[segy.ReceiverX]), float32(math.Sqrt(float64(f[segy.Channel])))})))
	}
	return out.Bytes()
}

func save(t testing.TB, name string, traces ...fields) []string {
	t.Helper()
	must(t, os.WriteFile(name, encode(t, traces...), 0o666))
	return []string{name}
}

// index returns the survey as another rank receives it.
func index(t *testing.T, o survey.Options, model grid.Grid) *survey.Survey {
	t.Helper()
	s, err := survey.Index(t.Context(), o, model)
	must(t, err)
	return throughGob(t, s)
}

func throughGob(t *testing.T, s *survey.Survey) (received *survey.Survey) {
	t.Helper()
	var wire bytes.Buffer
	must(t, errors.Join(gob.NewEncoder(&wire).Encode(s), gob.NewDecoder(&wire).Decode(&received)))
	return received
}

func read(t *testing.T, s *survey.Survey, shot int) *survey.Gather {
	t.Helper()
	g, err := s.Read(shot)
	must(t, err)
	return g
}

func TestShotsSpanFilesInAnyOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "a[1].sgy", trace(9, 500, 10), trace(2, 100, 20), trace(9, 500, 30), trace(2, 100, 40), trace(9, 500, 50), trace(9, 500, 60))
	save(t, "b.sgy", trace(2, 700, 70), trace(9, 500, 900, fields{segy.Delay: 1000, segy.TimeScalar: -10}), trace(9, 500, 80), trace(5, 0, 0))
	must(t, os.Symlink("b.sgy", "link.sgy"))
	s := index(t, survey.Options{Files: []string{"a[1].sgy", "*.sgy"}, Shots: "1-3, 9"}, section())
	got := map[string][]float32{}
	for i, shot := range s.Shots {
		for _, trace := range read(t, s, i).Traces {
			got[shot.ID] = append(got[shot.ID], trace.Samples[1])
			if trace.Receiver != (grid.Point{float64(trace.Samples[1]), 0, 8}) {
				t.Errorf("samples %v are at %v", trace.Samples, trace.Receiver)
			}
		}
	}
	want := map[string][]float32{"2@100.00,0.00,5.00": {20, 40}, "2@700.00,0.00,5.00": {70}, "9@500.00,0.00,5.00": {10, 30, 50, 60, 900, 80}}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v", got)
	}
	if last := s.Shots[2]; last.Traces != 6 || last.Low != (grid.Point{10, 0, 5}) || last.High != (grid.Point{900, 0, 8}) ||
		!near(grid.Point{last.Start, last.End, last.Interval}, grid.Point{0, 0.108, 0.004}) {
		t.Errorf("got %+v", last)
	}
	save(t, "b.sgy", trace(3, 700, 70))
	_, err := s.Read(1)
	wantError(t, err, "b.sgy changed")
}

func TestScalarsUnitsAndDepths(t *testing.T) {
	t.Chdir(t.TempDir())
	land := fields{segy.ElevationScalar: -10, segy.SourceElevation: 300, segy.SourceDepth: 40, segy.ReceiverElevation: 250}
	for name, c := range map[string]struct {
		trace            fields
		options          survey.Options
		feet             bool
		source, receiver grid.Point
	}{
		"divided":      {trace(1, 1005, 2005, fields{segy.CoordinateScalar: -10}), survey.Options{}, false, grid.Point{100.5, 0, 5}, grid.Point{200.5, 0, 8}},
		"multiplied":   {trace(1, 1, 2, fields{segy.CoordinateScalar: 100}), survey.Options{}, false, grid.Point{100, 0, 5}, grid.Point{200, 0, 8}},
		"feet":         {trace(1, 100, 200), survey.Options{Datum: 1}, true, grid.Point{30.48, 0, 2.524}, grid.Point{60.96, 0, 3.4384}},
		"datum":        {trace(1, 1, 2, land), survey.Options{Datum: 100}, false, grid.Point{1, 0, 74}, grid.Point{2, 0, 75}},
		"down":         {trace(1, 1, 2, land), survey.Options{ElevationsDown: true}, false, grid.Point{1, 0, 34}, grid.Point{2, 0, 25}},
		"overridden":   {trace(1, 1, 2, land), survey.Options{SourceDepth: new(6.0), ReceiverDepth: new(0.0)}, false, grid.Point{1, 0, 6}, grid.Point{2, 0, 0}},
		"not degrees":  {trace(1, 1, 400, fields{segy.CoordinateUnits: 3}), survey.Options{}, false, grid.Point{1, 0, 5}, grid.Point{400, 0, 8}},
		"not seconds":  {trace(1, 1, 400, fields{segy.CoordinateUnits: 2, segy.Offset: 399}), survey.Options{}, false, grid.Point{1, 0, 5}, grid.Point{400, 0, 8}},
		"just outside": {trace(1, -4, 10004, fields{segy.CoordinateScalar: -10}), survey.Options{}, false, grid.Point{0, 0, 5}, grid.Point{1000, 0, 8}},
	} {
		b := encode(t, c.trace)
		if c.feet {
			b[3255] = 2
		}
		must(t, os.WriteFile("shot.sgy", b, 0o666))
		c.options.Files = []string{"shot.sgy"}
		if g := read(t, index(t, c.options, section()), 0); !near(g.Source, c.source) || !near(g.Traces[0].Receiver, c.receiver) {
			t.Errorf("%s: got %+v", name, g)
		}
	}
}

func TestPointsAreProjectedOntoALine(t *testing.T) {
	t.Chdir(t.TempDir())
	model := section()
	model.Frame = oblique()
	s := index(t, survey.Options{Files: save(t, "shot.sgy", trace(1, 431060, 431460, fields{segy.SourceY: 6477080, segy.ReceiverY: 6477280}))}, model)
	if g := read(t, s, 0); !near(g.Source, grid.Point{100, 0, 25}) || !near(g.Traces[0].Receiver, grid.Point{500, 0, 28}) {
		t.Errorf("got %+v", g)
	}
	wantWords(t, strings.Join(s.Warnings, "\n"), "200 m off")
}

func TestUnusableTracesAreCounted(t *testing.T) {
	t.Chdir(t.TempDir())
	s := index(t, survey.Options{Files: save(t, "shots.sgy",
		trace(1, 100, 10, fields{segy.Identification: 2}), trace(1, 100, 20, fields{segy.Identification: 4}), trace(1, 100, 30, fields{segy.Channel: -1}),
		trace(1, 100, 40, fields{segy.Identification: 11}), trace(1, 100, 1002), trace(1, 100, 50, fields{segy.ReceiverElevation: -501}), trace(2, -50, 60),
	)}, section())
	all, err := s.Geometry(0)
	must(t, err)
	if g := read(t, s, 0); len(s.Shots) != 1 || g.NotFinite != 1 || len(g.Traces) != 1 || g.Traces[0].Samples[1] != 40 || len(all.Traces) != 2 || all.Traces[0].Samples != nil {
		t.Errorf("%d shots; read %+v of %+v", len(s.Shots), g, all)
	}
	wantWords(t, strings.Join(s.Warnings, "\n"), "2 dead|3 of 5 traces|1 of 2 shots|outside|x 30 to 1002|x 0 to 1000")
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	good := save(t, "good.sgy", trace(101, 10, 20), trace(116, 10, 20))
	must(t, errors.Join(os.WriteFile("cut.sgy", encode(t, trace(1, 1, 1), trace(1, 1, 2))[:4000], 0o666), os.WriteFile("shot.su", nil, 0o666)))
	for words, o := range map[string]survey.Options{
		"none*.sgy":                {Files: []string{"none*.sgy"}},
		"cut.sgy|148 bytes":        {Files: []string{"good.sgy", "cut.sgy"}},
		"shot.su|0 bytes":          {Files: []string{"shot.su"}},
		"is a folder":              {Files: []string{"."}},
		"9000|from 101 to 116":     {Files: good, Shots: "101,9000"},
		"102-115":                  {Files: good, Shots: "102-115"},
		`data.shots is "9-3"`:      {Files: good, Shots: "9-3"},
		"data.datum is NaN":        {Files: good, Datum: math.NaN()},
		"outside|500000|.origin":   {Files: save(t, "far.sgy", trace(1, 500000, 500010))},
		"8 m above|.elevations":    {Files: save(t, "up.sgy", trace(1, 1, 2), trace(1, 1, 3, fields{segy.ReceiverElevation: 8}))},
		"degrees.sgy|project":      {Files: save(t, "degrees.sgy", trace(1, 1, 2, fields{segy.CoordinateUnits: 3, segy.Offset: 900}))},
		"all 1 traces are dead":    {Files: save(t, "dead.sgy", trace(1, 1, 2, fields{segy.Identification: 2}))},
		"coordinate (bytes 73-88)": {Files: save(t, "bare.sgy", fields{}, fields{})},
	} {
		_, err := survey.Index(t.Context(), o, section())
		wantError(t, err, words)
	}
}
