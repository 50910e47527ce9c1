package survey_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/io/segy"
)

// saveSamples writes a file with one trace for each list of samples, at 4 ms. The bytes in patches are
// then overwritten, by their position in the file.
func saveSamples(t *testing.T, headers []fields, samples [][]float32, patches map[int]any) []string {
	t.Helper()
	var out bytes.Buffer
	must(t, segy.Encoder{Samples: len(samples[0]), Interval: 4000}.WriteHeaders(&out, nil))
	for i, f := range headers {
		var h segy.Header
		e := segy.Encoder{Samples: len(samples[i]), Interval: 4000}
		must(t, errors.Join(h.SetAll(f), e.WriteTrace(&out, h, samples[i])))
	}
	for at, v := range patches {
		_, err := binary.Encode(out.Bytes()[at-1:], binary.BigEndian, v)
		must(t, err)
	}
	path := t.TempDir() + "/a.sgy"
	must(t, os.WriteFile(path, out.Bytes(), 0o666))
	return []string{path}
}

func TestHeadersCorrectTheTrace(t *testing.T) {
	type patches = map[int]any
	stored := []float32{1, 2, 3, 4}
	reversed := patches{3257: int16(1)}
	for name, c := range map[string]struct {
		fields  fields
		patches patches
		reading survey.Reading
		want    []float32
		start   float64
	}{
		"polarity":            {patches: reversed, want: []float32{-1, -2, -3, -4}},
		"polarity overridden": {patches: reversed, reading: survey.Reading{IgnorePolarity: true}, want: stored},
		"interpolated":        {fields: fields{segy.Identification: 16384 + 1}, want: stored},
		"interpolated and selected": {fields: fields{segy.Identification: 16384 + 12}, want: stored,
			reading: survey.Reading{Select: survey.Select{Place: segy.Place{Byte: 29}, Values: []int{12}}}},
		"transduction":               {fields: fields{segy.Transduction: -25, 209: -1}, want: []float32{-2.5, -5, -7.5, -10}},
		"transduction in revision 0": {fields: fields{segy.Transduction: -25, 209: -1}, patches: patches{3501: int8(0)}, want: stored},
		"a station number there":     {fields: fields{segy.Transduction: 5012}, want: stored},
		"top mute":                   {fields: fields{segy.MuteEnd: 8}, want: []float32{0, 0, 3, 4}},
		"surgical mute": {fields: fields{segy.Delay: 1000, segy.MuteStart: 1040, segy.MuteEnd: 1120, segy.TimeScalar: -10},
			want: []float32{1, 0, 0, 4}, start: 0.1},
		"bottom mute":  {fields: fields{segy.MuteEnd: 12}, patches: patches{3853: float32(0)}, want: []float32{1, 2, 3, 0}},
		"mute ignored": {fields: fields{segy.MuteEnd: 8}, reading: survey.Reading{Remap: segy.Remap{"mute_end": {Byte: segy.NoByte}}}, want: stored},
		"static kept":  {fields: fields{segy.TotalStatic: 40}, want: stored},
		"static undone": {fields: fields{segy.TotalStatic: 40}, reading: survey.Reading{UndoStatics: true},
			want: stored, start: -0.04},
		"statics applied": {fields: fields{segy.SourceStatic: 6, segy.ReceiverStatic: 4}, reading: survey.Reading{ApplyStatics: true},
			want: stored, start: 0.01},
		"statics not applied twice": {fields: fields{segy.SourceStatic: 6, segy.TotalStatic: 6},
			reading: survey.Reading{ApplyStatics: true}, want: stored},
	} {
		files := saveSamples(t, []fields{trace(1, 100, 200, c.fields)}, [][]float32{stored}, c.patches)
		got := read(t, index(t, survey.Options{Files: files, Shots: "all", Reading: c.reading}, section()), 0).Traces[0]
		if !slices.Equal(got.Samples, c.want) || got.Start != c.start {
			t.Errorf("%s: got %v from %g s, want %v from %g s", name, got.Samples, got.Start, c.want, c.start)
		}
	}
}

func TestExtensionOneGivesTheRecordTheDepthAndTheInterval(t *testing.T) {
	// The first 60 samples are overwritten to make the extension.
	const extension = 3840
	files := saveSamples(t, []fields{trace(1, 100, 200)}, [][]float32{make([]float32, 64)}, map[int]any{
		3221: int16(4), 3501: int8(2), 3507: int16(1), 3600 + 115: int32(0),
		extension + 17: int64(1 << 40), extension + 41: 300.5, extension + 137: int32(4), extension + 145: 4000.0,
		extension + 233: []byte("SEG00001"),
	})
	s := index(t, survey.Options{Files: files, Shots: "all"}, section())
	if got := read(t, s, 0).Traces[0]; s.Shots[0].Number != 1<<40 || got.Receiver[2] != 308.5 || got.Count != 4 {
		t.Errorf("record %d has the trace %+v", s.Shots[0].Number, got)
	}
}

func TestTracesKeepTheirOwnLengths(t *testing.T) {
	samples := [][]float32{{1, 2, 3}, {4, 5, 6}, {7, 8, 9, 10, 11}, {12}}
	headers := []fields{trace(1, 100, 200), trace(1, 100, 210), trace(1, 100, 220), trace(1, 100, 230)}
	s := index(t, survey.Options{Files: saveSamples(t, headers, samples, nil), Shots: "all"}, section())
	for i, got := range read(t, s, 0).Traces {
		if !slices.Equal(got.Samples, samples[i]) || got.Count != len(samples[i]) {
			t.Errorf("trace %d is %+v, want %v", i, got, samples[i])
		}
	}
	if s.Shots[0].Traces != 4 || s.Shots[0].End != 0.016 {
		t.Errorf("the shot is %+v", s.Shots[0])
	}
}

func TestHoleDepthIsCountedFromTheGround(t *testing.T) {
	land := fields{segy.SourceElevation: 380, segy.SourceDepth: 6250, segy.ReceiverElevation: 370}
	files := saveSamples(t, []fields{trace(1, 100, 200, land)}, [][]float32{{1}}, nil)
	s := index(t, survey.Options{Files: files, Shots: "all", Datum: 400, HoleDepth: new(6.25)}, section())
	if z := s.Shots[0].Source[2]; z != 26.25 {
		t.Errorf("the source is at z = %g, want 26.25", z)
	}
}

func TestWildValuesAreRemovedAndRealOnesKept(t *testing.T) {
	const traces, samples = 60, 100
	flat := func(int) float64 { return 1 }
	for name, c := range map[string]struct {
		amplitude func(trace int) float64
		spoil     func(data [][]float32)
		want      survey.Edits
	}{
		"a spike":               {flat, func(d [][]float32) { d[30][70] = 1e6 }, survey.Edits{Spiky: 1}},
		"a small spike":         {flat, func(d [][]float32) { d[30][0] = -30 }, survey.Edits{Spiky: 1}},
		"three wild samples":    {flat, func(d [][]float32) { copy(d[30][5:], []float32{1e30, -1e9, 1e4}) }, survey.Edits{Spiky: 1}},
		"a spike in each trace": {flat, func(d [][]float32) { forEach(d, func(s []float32) { s[99] = 1e6 }) }, survey.Edits{Spiky: traces}},
		"a burst":               {flat, func(d [][]float32) { copy(d[40], slices.Repeat([]float32{1e3}, 9)) }, survey.Edits{Wild: 1}},
		"a wild nearest trace":  {flat, func(d [][]float32) { copy(d[0], slices.Repeat([]float32{1e6}, 9)) }, survey.Edits{Wild: 1}},
		"a noisy nearest trace": {flat, func(d [][]float32) { copy(d[0], slices.Repeat([]float32{100}, samples)) }, survey.Edits{Wild: 1}},
		"a noisy near trace":    {flat, func(d [][]float32) { copy(d[5], slices.Repeat([]float32{30}, 9)) }, survey.Edits{Wild: 1}},
		"a far trace as loud as a near one": {func(i int) float64 { return 1 / float64(i+1) },
			func(d [][]float32) { copy(d[55], slices.Repeat([]float32{0.5}, 9)) }, survey.Edits{Wild: 1}},
		"a late burst on the nearest trace": {flat, func(d [][]float32) { copy(d[0][65:], slices.Repeat([]float32{1e3}, 5)) }, survey.Edits{Wild: 1}},
		"every other trace": {flat, func(d [][]float32) {
			for i := 1; i < traces; i += 2 {
				copy(d[i], slices.Repeat([]float32{1e6}, 4))
			}
		}, survey.Edits{Wild: traces / 2}},
		"an arrival at the record's end": {func(i int) float64 { return math.Exp(-float64(i)) }, func(d [][]float32) { d[30][99] = 0.01 }, survey.Edits{}},
		"a wild section":                 {flat, func(d [][]float32) { forEach(d[20:30], func(s []float32) { copy(s, []float32{1e4, 1e4, 1e4, 1e4}) }) }, survey.Edits{Wild: 10}},
		"a receiver at the shot":         {func(i int) float64 { return 1 / max(float64(i*i), 1e-3) }, nil, survey.Edits{}},
		"a short record":                 {func(i int) float64 { return math.Exp(-float64(i*i)) + 1e-4 }, nil, survey.Edits{}},
		"a bright patch":                 {func(i int) float64 { return math.Exp(-float64((i-40)*(i-40))/4) + 1e-9 }, nil, survey.Edits{}},
		"uneven coupling":                {func(i int) float64 { return math.Pow(89, float64(i*7%10)/9) }, nil, survey.Edits{}},
		"an impulse":                     {func(int) float64 { return 0 }, func(d [][]float32) { d[30][70] = 1 }, survey.Edits{}},
	} {
		var headers []fields
		var data [][]float32
		for i := range traces {
			headers = append(headers, trace(1, 100, 100+10*i))
			data = append(data, make([]float32, samples))
			for k := range samples {
				a := math.Pow(0.6*float64(k-50), 2) // A Ricker wavelet of 48 Hz is about as short as 4 ms can sample.
				data[i][k] = float32(c.amplitude(i) * (1 - 2*a) * math.Exp(-a))
			}
		}
		if c.spoil != nil {
			c.spoil(data)
		}
		options := survey.Options{Files: saveSamples(t, headers, data, nil), Shots: "all"}
		g := read(t, index(t, options, section()), 0)
		if g.Edits != c.want || len(g.Traces) != traces-c.want.Wild {
			t.Errorf("%s: %d traces are left, after %+v; want %+v", name, len(g.Traces), g.Edits, c.want)
		}
		for _, trace := range g.Traces {
			if c.spoil != nil && max(slices.Max(trace.Samples), -slices.Min(trace.Samples)) > 1 {
				t.Errorf("%s: a trace still reaches %g", name, slices.Max(trace.Samples))
			}
		}
		options.KeepWild = true
		if g := read(t, index(t, options, section()), 0); g.Edits != (survey.Edits{}) {
			t.Errorf("%s: KeepWild gave %+v", name, g.Edits)
		}
	}
}

func TestTracesThatTheirPlaceMakesLoudAreKept(t *testing.T) {
	pulse := func(amplitude float32) []float32 {
		return append(slices.Repeat([]float32{amplitude}, 6), make([]float32, 30)...)
	}
	for name, c := range map[string]struct {
		// The loud receivers are down a well at wellX. The quiet ones are at the depth quietZ, from 600 m on.
		wellX, loud, quietZ, quiet int
		ratio                      float32
		wantWild                   int
	}{
		"a well under phones at a free surface":        {900, 10, 1, 40, 100, 0},
		"a near well, before waves reach the far ones": {150, 7, 200, 40, 1e12, 0},
		"one wild trace among nine":                    {900, 1, 200, 8, 1e3, 1},
	} {
		var headers []fields
		var data [][]float32
		for i := range c.loud {
			headers = append(headers, trace(1, 100, c.wellX, fields{segy.ReceiverElevation: -200 - 20*i}))
			data = append(data, pulse(c.ratio))
		}
		for i := range c.quiet {
			headers = append(headers, trace(1, 100, 600+10*i, fields{segy.ReceiverElevation: -c.quietZ}))
			data = append(data, pulse(1))
		}
		g := read(t, index(t, survey.Options{Files: saveSamples(t, headers, data, nil), Shots: "all"}, section()), 0)
		if g.Wild != c.wantWild {
			t.Errorf("%s: %d traces are wild, want %d", name, g.Wild, c.wantWild)
		}
	}
}

func forEach(traces [][]float32, do func([]float32)) {
	for _, samples := range traces {
		do(samples)
	}
}
