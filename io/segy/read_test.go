package segy_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/io/segy"
)

// A testFile is a file built without the package: three traces, of which
// trace i has the field record i + 7 and the samples 10·i + k.
type testFile struct {
	little        bool
	samples       int
	binary, trace map[int]any // by byte position, over the defaults
	text          string      // extended textual headers
	extra         int         // bytes after each trace header
}

func (d testFile) bytes() []byte {
	var order binary.ByteOrder = binary.BigEndian
	if d.little {
		order = binary.LittleEndian
	}
	block := func(size int, layers ...map[int]any) []byte {
		b := make([]byte, size)
		for _, fields := range layers {
			for at, v := range fields {
				_, _ = binary.Encode(b[at-1:], order, v)
			}
		}
		return b
	}
	b := block(3600, map[int]any{3217: uint16(2000), 3221: uint16(d.samples), 3225: int16(3)}, d.binary)
	b = append(b, d.text...)
	for i := range 3 {
		b = append(b, block(240+d.extra, map[int]any{9: int32(i + 7), 115: uint16(d.samples), 117: uint16(2000)}, d.trace)...)
		for k := range d.samples {
			b, _ = binary.Append(b, order, int16(10*i+k))
		}
	}
	return b
}

func save(t *testing.T, b []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "line.sgy")
	if err := os.WriteFile(path, b, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, path string) *segy.File {
	t.Helper()
	f, err := segy.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

type layout struct {
	testFile
	interval float64
	warnings int
}

func layouts() map[string]layout {
	type at = map[int]any
	page := func(s string) string { return s + strings.Repeat(" ", 3200-len(s)) }
	const endInEBCDIC = "\x4d\x4d\xe2\xc5\xc7\x7a\x40\xc5\x95\x84\xe3\x85\xa7\xa3\x5d\x5d"
	return map[string]layout{
		"big-endian":                  {testFile{samples: 5}, 2000, 0},
		"little-endian":               {testFile{samples: 5, little: true}, 2000, 0},
		"unsigned sampling":           {testFile{samples: 60000, binary: at{3217: uint16(40000)}, trace: at{117: uint16(40000)}}, 40000, 0},
		"stale trace count":           {testFile{samples: 5, trace: at{115: int16(9)}}, 2000, 1},
		"stale count fits too":        {testFile{samples: 5, trace: at{115: int16(255)}}, 2000, 1},
		"stale binary header":         {testFile{samples: 5, binary: at{3217: int16(4000), 3221: int16(255)}}, 2000, 2},
		"blank binary header":         {testFile{samples: 5, binary: at{3217: int16(0), 3221: int16(0)}}, 2000, 0},
		"junk before rev 2":           {testFile{samples: 5, binary: at{3269: int32(77), 3507: int16(9), 3521: int64(5), 3529: int32(1)}}, 2000, 0},
		"every count stale":           {testFile{samples: 5, binary: at{3221: int16(9)}, trace: at{115: int16(9)}}, 2000, 1},
		"every count stale, and fits": {testFile{samples: 5, binary: at{3221: int16(255)}, trace: at{115: int16(255)}}, 2000, 1},
		"milliseconds in one header":  {testFile{samples: 5, binary: at{3217: int16(2)}}, 2000, 1},
		"junk text count":             {testFile{samples: 5, binary: at{3505: int16(7)}}, 2000, 0},
		"junk text count fits":        {testFile{samples: 1480, binary: at{3505: int16(1)}}, 2000, 0},
		"junk throughout":             {testFile{samples: 5, binary: at{3261: bytes.Repeat([]byte{255}, 340)}}, 2000, 0},
		"junk revision":               {testFile{samples: 5, binary: at{3261: bytes.Repeat([]byte{2}, 340)}}, 2000, 1},
		"layout stanza":               {testFile{samples: 5, binary: at{3505: int16(1)}, text: page("((SEG: Layout))")}, 2000, 1},
		"counted text":                {testFile{samples: 5, binary: at{3505: int16(2)}, text: page("") + page("")}, 2000, 0},
		"ASCII end stanza":            {testFile{samples: 5, binary: at{3505: int16(-1)}, text: page("") + page("(( seg: endtext ))")}, 2000, 0},
		"EBCDIC end stanza":           {testFile{samples: 5, binary: at{3505: int16(-1)}, text: page(endInEBCDIC)}, 2000, 0},
		"revision 2.0 count":          {testFile{samples: 5, extra: 240, trace: at{473: []byte("SEG00001")}, binary: at{3501: int8(2), 3507: int32(1)}}, 2000, 0},
		"survey type":                 {testFile{samples: 5, binary: at{3501: int8(2), 3509: int16(1)}}, 2000, 0},
		"revision 2": {testFile{samples: 5, extra: 240, text: "pad", trace: at{117: int16(0)},
			binary: at{3501: int8(2), 3221: int16(1), 3269: int32(5), 3273: 62.5, 3507: int16(1), 3521: int64(3603)}}, 62.5, 0},
	}
}

func TestLayouts(t *testing.T) {
	for name, c := range layouts() {
		t.Run(name, func(t *testing.T) {
			f := open(t, save(t, c.bytes()))
			if f.Traces != 3 || f.Samples != c.samples || f.Interval != c.interval || f.LittleEndian != c.little || len(f.Warnings) != c.warnings {
				t.Fatalf("got %+v", f)
			}
			got := make([]float32, 4)
			if err := f.Read(got, 1, 2, 4); err != nil || !slices.Equal(got, []float32{12, 13, 22, 23}) {
				t.Errorf("samples %v, %v", got, err)
			}
			var records []int
			err := f.Scan(1, 2, func(i int, h *segy.Header) error {
				records = append(records, i, h.Get(segy.FieldRecord))
				return nil
			})
			if err != nil || !slices.Equal(records, []int{1, 8, 2, 9}) {
				t.Errorf("traces and records %v, %v", records, err)
			}
		})
	}
}

func TestEachSampleFormatHasItsSizeAndSign(t *testing.T) {
	const minusTwo, large = "\xff\xff\xff\xff\xff\xff\xff\xfe", "\x80\x00\x00\x00\x00\x00\x00\x00"
	for code, c := range map[int16]struct {
		sample string
		want   float32
	}{
		1: {"\xc1\x20\x00\x00", -2}, 5: {"\xc0\x00\x00\x00", -2}, 6: {"\xc0" + large[1:], -2},
		8: {minusTwo[7:], -2}, 3: {minusTwo[6:], -2}, 7: {minusTwo[5:], -2}, 2: {minusTwo[4:], -2}, 9: {minusTwo, -2},
		16: {large[:1], 0x1p7}, 11: {large[:2], 0x1p15}, 15: {large[:3], 0x1p23}, 10: {large[:4], 0x1p31}, 12: {large, 0x1p63},
	} {
		b := testFile{samples: 1, binary: map[int]any{3225: code}}.bytes()[:3840]
		got := make([]float32, 1)
		if err := open(t, save(t, append(b, c.sample...))).Read(got, 0, 0, 1); err != nil || got[0] != c.want {
			t.Errorf("format %d: got %v, %v; want %g", code, got, err, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	with := func(at int, v any) []byte {
		return testFile{samples: 5, binary: map[int]any{at: v}, text: strings.Repeat(" ", 3200)}.bytes()
	}
	for want, b := range map[string][]byte{
		"0 bytes": nil, "format 4": with(3225, int16(4)), "EndText": with(3505, int16(-1)), "no trace follows": with(3505, int16(900)),
		"2 whole traces of 5 samples and 247 bytes": testFile{samples: 5}.bytes()[:3600+747], "a sample count": testFile{}.bytes()[:4300],
		"conv=swab": with(3297, int32(0x02010403)),
		"Either the sample count is stale and there are 6 samples, or the sample format is wrong": testFile{
			samples: 6, binary: map[int]any{3221: int16(3)}, trace: map[int]any{115: int16(3)}}.bytes(),
		"gunzip": []byte("\x1f\x8b\x08"), "tail -c +129": append(fmt.Appendf(nil, "%-128s", "   1SY1.0RECORD"), testFile{samples: 5}.bytes()...),
	} {
		if _, err := segy.Open(save(t, b)); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "line.sgy") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// withLengths returns a file of traces with those numbers of samples, each of which counts up from 0.
func withLengths(counts ...int) (b []byte) {
	b = testFile{samples: 200}.bytes()[:3600]
	for _, n := range counts {
		b = append(b, testFile{samples: n}.bytes()[3600:][:240+2*n]...)
	}
	return b
}

func TestTracesOfSeveralLengthsAreRead(t *testing.T) {
	for _, counts := range [][]int{
		{200, 200, 190, 200, 200}, {150, 200, 200}, {200, 300},
		{200, 40, 200, 40, 200}, // Traces of 200 samples fit this size by chance.
	} {
		path := save(t, withLengths(counts...))
		layout := open(t, path).Layout()
		f, err := segy.Options{Layout: &layout}.Open(path)
		if err != nil || f.Traces != len(counts) || f.Samples != slices.Max(counts) || !f.Uneven() {
			t.Fatalf("%v: got %+v, %v", counts, f, err)
		}
		got, want := slices.Repeat([]float32{-1}, f.Traces*(f.Samples-100)), []float32{}
		for _, n := range counts {
			for k := 100; k < f.Samples; k++ {
				want = append(want, float32(k*min(max(n-k, 0), 1)))
			}
		}
		if err := f.Read(got, 0, 100, f.Samples); err != nil || !slices.Equal(got, want) {
			t.Errorf("%v: the samples are %v, %v", counts, got, err)
		}
		err = f.Scan(0, f.Traces, func(i int, h *segy.Header) error {
			if h.Get(segy.SampleCount) != counts[i] || f.SamplesOf(i) != counts[i] {
				t.Errorf("%v: trace %d has %d samples, and its header says %d", counts, i, f.SamplesOf(i), h.Get(segy.SampleCount))
			}
			return nil
		})
		if err := errors.Join(err, f.Close()); err != nil {
			t.Error(err)
		}
	}
	for _, counts := range [][]int{{200, 200, 200}, {200, 150, 200}} {
		if _, err := segy.Open(save(t, withLengths(counts...)[:5400])); !strings.Contains(fmt.Sprint(err), "it is truncated") {
			t.Errorf("%v, cut short: got %v", counts, err)
		}
	}
}

func TestLaterCountsThatAreStaleAreIgnored(t *testing.T) {
	for _, stale := range []uint16{401, 520} { // The second spans exactly two traces.
		b := withLengths(200, 200, 200, 200, 200)
		for _, trace := range []int{1, 3} {
			binary.BigEndian.PutUint16(b[3600+640*trace+114:], stale)
		}
		f := open(t, save(t, b))
		err := f.Scan(0, f.Traces, func(int, *segy.Header) error { return nil })
		if err != nil || f.Traces != 5 || f.Uneven() || !strings.Contains(fmt.Sprint(f.Warnings), "which is stale") {
			t.Errorf("%d: got %+v, %v", stale, f, err)
		}
	}
}

func TestAStaleCountThatSpansWholeTracesIsFound(t *testing.T) {
	const stale = 520 // With its header, a trace of this many samples is as long as two of 200.
	b := withLengths(200, 200, 200, 200)
	binary.BigEndian.PutUint16(b[3220:], stale)
	for trace := range 4 {
		binary.BigEndian.PutUint16(b[3600+640*trace+114:], stale)
	}
	if f := open(t, save(t, b)); f.Traces != 4 || f.Samples != 200 {
		t.Errorf("got %+v", f)
	}
}

func TestOptionsReplaceTheFormatAndTheInterval(t *testing.T) {
	path := save(t, testFile{samples: 6, little: true, binary: map[int]any{3225: int16(0)}}.bytes())
	f, err := segy.Options{Format: 3, Interval: 500}.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	got := make([]float32, 1)
	if err := f.Read(got, 2, 5, 6); err != nil || got[0] != 25 || first(t, f, f.IntervalOf) != 500 || f.Warnings != nil {
		t.Errorf("got %v, %v from %+v", got, err, f)
	}
}

func TestIntegersAndFloatsUnderEachOthersCode(t *testing.T) {
	for stated, encode := range map[int16]func(float64) uint32{
		1: func(v float64) uint32 { return uint32(int32(v)) },
		5: func(v float64) uint32 { return uint32(int32(v)) },
		2: func(v float64) uint32 { return math.Float32bits(float32(v)) },
	} {
		var want []float32
		b := testFile{samples: 200, binary: map[int]any{3225: stated}}.bytes()[:3840]
		for k := range 200 {
			v := math.Round(5000 * math.Sin(0.4*float64(k)))
			b, want = binary.BigEndian.AppendUint32(b, encode(v)), append(want, float32(v))
		}
		f, got := open(t, save(t, b)), make([]float32, 200)
		if err := f.Read(got, 0, 0, 200); err != nil || !f.Miscoded() || !slices.Equal(got, want) {
			t.Errorf("under the code %d: got %v, %v", stated, got[:3], err)
		}
	}
}

func TestTraceBeyondFourGigabytes(t *testing.T) {
	e, last := segy.Encoder{Samples: 50000, Interval: 1000}, 25000
	var head, trace bytes.Buffer
	if e.WriteHeaders(&head, nil) != nil || e.WriteTrace(&trace, segy.Header{}, slices.Repeat([]float32{3}, e.Samples)) != nil {
		t.Fatal("cannot encode")
	}
	path := save(t, head.Bytes())
	sparse, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer sparse.Close()
	if _, err := sparse.WriteAt(trace.Bytes(), e.Offset(last)); err != nil {
		t.Fatal(err)
	}
	got := make([]float32, 2)
	if err := open(t, path).Read(got, last-1, 0, 1); err != nil || !slices.Equal(got, []float32{0, 3}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzOpen(f *testing.F) {
	for _, c := range layouts() {
		if c.samples < 100 {
			f.Add(c.bytes())
		}
	}
	f.Add(extended(false, "SEG00001").bytes())
	f.Fuzz(func(t *testing.T, b []byte) {
		file, err := segy.Open(save(t, b))
		if err != nil {
			return
		}
		defer file.Close()
		if err := file.Read(make([]float32, file.Traces*file.Samples), 0, 0, file.Samples); err != nil {
			t.Errorf("opened, but cannot be read: %v", err)
		}
		err = file.Scan(0, file.Traces, func(_ int, h *segy.Header) error {
			h.Angular(h.Coordinate(segy.SourceX), h.Scaled(segy.SourceDepth, segy.Scalar(h.Get(segy.ElevationScalar)))+h.Start())
			return nil
		})
		if err != nil && !strings.Contains(err.Error(), "one trace length") {
			t.Errorf("opened, but cannot be scanned: %v", err)
		}
	})
}
