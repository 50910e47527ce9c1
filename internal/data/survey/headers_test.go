package survey_test

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/rtm/config"
)

// optionsWithKeys returns the options of a run.toml that reads the files, with more keys of [data].
func optionsWithKeys(t *testing.T, files []string, keys string) survey.Options {
	t.Helper()
	text := "model.vp = 'vp.sgy'\nsource.peak_frequency = 10\n[data]\nfiles = ['" + strings.Join(files, "', '") + "']\n" + keys
	must(t, os.WriteFile("run.toml", []byte(text), 0o666))
	c, err := config.Load("run.toml", nil)
	must(t, err)
	return survey.OptionsOf(c.Data)
}

// receiverXs returns the receiver x header that each trace of a shot carries in its samples.
func receiverXs(t *testing.T, s *survey.Survey, shot int) (all []float32) {
	t.Helper()
	for _, trace := range read(t, s, shot).Traces {
		all = append(all, trace.Samples[1])
	}
	return all
}

func TestKeysOverrideWrongHeaders(t *testing.T) {
	t.Chdir(t.TempDir())
	for keys, c := range map[string]struct {
		trace            fields
		source, receiver grid.Point
	}{
		"headers = { source_x = 181, receiver_x = { byte = 201, size = 2 } }": {trace(1, 9, 9, fields{181: 100, 201: 200}), grid.Point{100, 0, 5}, grid.Point{200, 0, 8}},
		"headers.source_depth = 61":       {trace(1, 1, 2, fields{61: 12}), grid.Point{1, 0, 12}, grid.Point{2, 0, 8}},
		"coordinate_scalar = -100":        {trace(1, 1050, 2050, fields{segy.CoordinateScalar: 100}), grid.Point{10.5, 0, 5}, grid.Point{20.5, 0, 8}},
		"coordinate_scalar = 0":           {trace(1, 10, 20, fields{segy.CoordinateScalar: -10}), grid.Point{10, 0, 5}, grid.Point{20, 0, 8}},
		"length_units = 'ft'":             {trace(1, 100, 200), grid.Point{30.48, 0, 1.524}, grid.Point{60.96, 0, 2.4384}},
		"length_units = 'm'":              {trace(1, 1, 2, fields{segy.CoordinateUnits: 3, segy.Offset: 900}), grid.Point{1, 0, 5}, grid.Point{2, 0, 8}},
		"receiver_depth = 'water-depth'":  {trace(1, 1, 2, fields{segy.ReceiverWaterDepth: 3125, segy.ElevationScalar: -10}), grid.Point{1, 0, 0.5}, grid.Point{2, 0, 312.5}},
		"select = {byte=29, values=[12]}": {trace(1, 1, 2, fields{segy.Identification: 12}), grid.Point{1, 0, 5}, grid.Point{2, 0, 8}},
		"gather = 'receiver'":             {trace(1, 1, 2), grid.Point{2, 0, 8}, grid.Point{1, 0, 5}},
	} {
		g := read(t, index(t, optionsWithKeys(t, save(t, "shot.sgy", c.trace), keys), section()), 0)
		if !near(g.Source, c.source) || !near(g.Traces[0].Receiver, c.receiver) {
			t.Errorf("%s: got %+v", keys, g)
		}
	}
}

func TestTheScalarIsEachTracesOwnAndAFalseFlagOfDegreesIsWarnedOf(t *testing.T) {
	t.Chdir(t.TempDir())
	s := index(t, survey.Options{Files: save(t, "shot.sgy", trace(1, 400, 500, fields{segy.CoordinateUnits: 3}),
		trace(1, 40000, 51025, fields{segy.CoordinateScalar: -100}), trace(1, 40, 52, fields{segy.CoordinateScalar: 10}))}, section())
	if g := read(t, s, 0); len(g.Traces) != 3 || g.Traces[1].Receiver[grid.X] != 510.25 || g.Traces[2].Receiver[grid.X] != 520 {
		t.Errorf("got %+v", g)
	}
	wantWords(t, strings.Join(s.Warnings, "\n"), "shot.sgy|flagged as degrees")
}

// components returns a shot with one trace for each identification code at each of three receivers.
// The channel number tells the components apart.
func components(codes ...int) (traces []fields) {
	for x := 10; x <= 30; x += 10 {
		for k, code := range codes {
			traces = append(traces, trace(1, 100, x, fields{segy.Identification: code, segy.Channel: k * k}))
		}
	}
	return traces
}

func TestOneComponentOfFourIsMigrated(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		codes     []int
		keys      string
		component float32
		warning   string
	}{
		{[]int{12, 13, 11, 14}, "", 2, "skipped 9"},
		{[]int{1, 11, 1, 1}, "", 1, "marked as pressure|skipped 9"},
		{[]int{1, 1, 1, 1}, "select = { byte = 13, values = [9] }", 3, ""},
		{[]int{12, 13, 11, 14}, "select = { byte = 29, values = [12] }", 0, ""},
	} {
		s := index(t, optionsWithKeys(t, save(t, "nodes.sgy", components(c.codes...)...), c.keys), section())
		if g := read(t, s, 0); len(g.Traces) != 3 || slices.ContainsFunc(g.Traces, func(r survey.Trace) bool { return r.Samples[2] != c.component }) {
			t.Errorf("%v %s: got %+v", c.codes, c.keys, g)
		}
		wantWords(t, strings.Join(s.Warnings, "\n"), c.warning)
	}
}

func TestRefusalsNameTheKeyToSet(t *testing.T) {
	t.Chdir(t.TempDir())
	four, twin := save(t, "four.sgy", components(1, 1, 1, 1)...), save(t, "z.sgy", components(1)...)
	for words, o := range map[string]survey.Options{
		"several traces|data.select":        optionsWithKeys(t, four, ""),
		"z.sgy|p.sgy|twice|data.select":     optionsWithKeys(t, append(twin, save(t, "p.sgy", components(1)...)...), ""),
		"none of the 12|13-16 hold 0 to 9":  optionsWithKeys(t, four, "select = { byte = 13, values = [7] }"),
		"65-68|data.headers.water_depth":    optionsWithKeys(t, twin, "receiver_depth = 'water-depth'"),
		"numbered by position, from 1 to 3": optionsWithKeys(t, twin, "gather = 'receiver'\nshots = '101'"),
	} {
		_, err := survey.Index(t.Context(), o, section())
		wantError(t, err, words)
	}
}

func TestReceiverGathersCollectTracesFromEveryShot(t *testing.T) {
	t.Chdir(t.TempDir())
	files := append(save(t, "a.sgy", trace(1, 100, 700), trace(1, 100, 300)), save(t, "b.sgy", trace(2, 200, 300), trace(2, 200, 700), trace(3, 400, 700))...)
	s := index(t, optionsWithKeys(t, files, "gather = 'receiver'"), section())
	if len(s.Shots) != 2 || !slices.Equal(receiverXs(t, s, 0), []float32{300, 300}) || !slices.Equal(receiverXs(t, s, 1), []float32{700, 700, 700}) {
		t.Fatalf("got %+v", s.Shots)
	}
	if g := read(t, s, 1); g.Source != (grid.Point{700, 0, 8}) || g.Traces[2].Receiver != (grid.Point{400, 0, 5}) {
		t.Errorf("got %+v", g)
	}
	more := index(t, optionsWithKeys(t, append(files, save(t, "c.sgy", trace(4, 500, 50))...), "gather = 'receiver'"), section())
	if was, is := s.Shots[1], more.Shots[2]; is.ID != was.ID {
		t.Errorf("another node changed the identity %q to %q", was.ID, is.ID)
	}
}

func TestSEGYAndBothOrdersOfSUMix(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "a.sgy", trace(1, 100, 10))
	for name, x := range map[string]int{"big.su": 20, "little.su": 30} {
		var out bytes.Buffer
		var h segy.Header
		e := segy.Encoder{Samples: 3, Interval: 4000, Bare: true, LittleEndian: name == "little.su"}
		must(t, errors.Join(h.SetAll(trace(1, 100, x)), e.WriteTrace(&out, h, []float32{0, float32(x), 0}), os.WriteFile(name, out.Bytes(), 0o666)))
	}
	if s := index(t, survey.Options{Files: []string{"*"}}, section()); len(s.Shots) != 1 || !slices.Equal(receiverXs(t, s, 0), []float32{10, 20, 30}) {
		t.Errorf("got %+v", s.Shots)
	}
}

// FuzzIndex checks that every shot that is found can be read, and lies in the model.
func FuzzIndex(f *testing.F) {
	f.Add(encode(f, trace(1, 100, 10), trace(2, 200, 20, fields{segy.Delay: 100}), trace(1, 100, 30, fields{segy.CoordinateUnits: 3, segy.Offset: 70})), "1-2, 1", uint8(0))
	f.Add(encode(f, components(1, 11)...), "all", uint8(1))
	f.Add(encode(f, trace(1, 1, 2, fields{segy.ReceiverWaterDepth: 100})), "", uint8(2))
	f.Fuzz(func(t *testing.T, file []byte, shots string, flags uint8) {
		dir := t.TempDir()
		t.Setenv("XDG_CACHE_HOME", dir)
		must(t, os.WriteFile(dir+"/a.sgy", file, 0o666))
		o := survey.Options{Files: []string{dir + "/a.sgy"}, Shots: shots, OnSeaFloor: flags&2 != 0, Reading: survey.Reading{Reciprocal: flags&1 != 0}}
		s, err := survey.Index(t.Context(), o, section())
		if err != nil {
			return
		}
		for i, shot := range s.Shots {
			g := read(t, s, i)
			if len(g.Traces)+g.NotFinite != shot.Traces {
				t.Errorf("read %d and skipped %d traces of %+v", len(g.Traces), g.NotFinite, shot)
			}
			for _, trace := range g.Traces {
				if p := trace.Receiver; !(0 <= p[grid.X] && p[grid.X] <= 1000 && 0 <= p[grid.Z] && p[grid.Z] <= 500 && trace.Interval > 0) {
					t.Errorf("got %+v", trace)
				}
			}
		}
	})
}
