package inspect_test

import (
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/internal/tool/inspect"
	"rtm.example/rtm/io/segy"
)

func TestEveryFormatGivesTheSameValues(t *testing.T) {
	nan := float32(math.NaN())
	traces := [][]float32{{1, -2, 3}, {nan, 0.5, float32(math.Inf(-1))}}
	values := slices.Concat(traces...)
	dead := func(i int, _ header) header { return header{segy.Identification: 1 + i} }
	for name, data := range map[string][]byte{
		"a.SEGY": encode(t, "a.segy", traces, dead), "a.su": encode(t, "a.su", traces, dead),
		"a.npy": encodeNPY(t, values, 2, 3), "a.bin": comm.Bytes(values),
		"a.rsf": append([]byte("n1=3 n2=2 data_format=native_float in=stdin\n\f\f\x04"), comm.Bytes(values)...),
	} {
		o := defaults()
		o.Model.Shape = []int{2, 3}
		s := read(t, write(t, name, data), o)
		if want := (inspect.Values{Min: -2, Max: 3, SumAbs: 6.5, NonFinite: 2}); s.Traces != 2 || s.Samples != 3 || s.Values != want {
			t.Errorf("%s has %d traces of %d samples with %+v, want 2 of 3 with %+v", name, s.Traces, s.Samples, s.Values, want)
		}
		if s.Headers != nil && (s.Dead != 1 || s.Last != inspect.Stations{SX: 450_000, SY: 6_477_000, GX: 450_125, GY: 6_477_000}) {
			t.Errorf("%s has %d dead traces, and the last is at %+v", name, s.Dead, s.Last)
		}
	}
}

func TestALargeArrayIsReadOnce(t *testing.T) {
	values, sum := make([]float32, 2*3*400_000), 0.0
	for i := range values {
		values[i], sum = -float32(i), sum+float64(i)
	}
	for _, shape := range [][]int{{len(values)}, {2, 3, 400_000}, {2, 1_200_000}} {
		if s := read(t, write(t, "a.npy", encodeNPY(t, values, shape...)), defaults()); float64(s.SumAbs) != sum {
			t.Errorf("the shape %v sums to %.0f, want %.0f", shape, s.SumAbs, sum)
		}
	}
}

func TestShotsAreSummarised(t *testing.T) {
	late := func(i int, _ header) header {
		return header{segy.Delay: 100, segy.FieldRecord: []int{7, 8, 12}[i/10], segy.SourceStatic: 6, segy.ReceiverStatic: -4}
	}
	s := read(t, write(t, "a.sgy", encode(t, "a.sgy", rickers(30), late)), defaults())
	var text strings.Builder
	rtmtest.Must(t, s.WriteText(&text))
	for _, want := range []string{
		"Time 0.1 to 0.496 s, every 4 ms", "Shots 3, of 10 traces; field records 7-8,12", "Sources x 450000 to 450100, y 6477000, z 6 m",
		"Receivers x 450100 to 450425, y 6477000, z 9 m", "Offsets 100 to 325 m", "71-72 coordinate_scalar -10", "a line of text",
		"99-100 source_static 6", "101-102 receiver_static -4",
	} {
		if !strings.Contains(strings.Join(strings.Fields(text.String()), " "), want) {
			t.Errorf("%q is not in:\n%s", want, &text)
		}
	}
	if f := s.Survey.Spectrum; math.Abs(f.Ricker-rtmtest.Frequency) > 0.6 || math.Abs(f.Peak-rtmtest.Frequency) > 1 || len(s.Warnings) > 0 {
		t.Errorf("a clean %g Hz Ricker is measured as %g Hz with its peak at %g Hz, and warned of: %q", rtmtest.Frequency, f.Ricker, f.Peak, s.Warnings)
	}
}

func TestHugeValuesStayFloatsInJSON(t *testing.T) {
	got, err := json.Marshal([]inspect.Number{1 << 64, 6477000.25, inspect.Number(math.Inf(1))})
	if want := "[1.8446744073709552e+19,6477000.25,null]"; string(got) != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}

// FuzzFile checks that whatever can be read can be printed.
func FuzzFile(f *testing.F) {
	names := []string{"a.sgy", "a.su", "a.npy", "a.bin"}
	traces := [][]float32{{1, -2, 3, 0}, {0, 4, -1, 2}}
	for i, seed := range [][]byte{encode(f, names[0], traces, nil), encode(f, names[1], traces, nil), encodeNPY(f, []float32{1500, 1600, 1500, 1700}, 2, 2), {0, 0, 128, 63}} {
		f.Add(uint8(i), seed)
	}
	f.Fuzz(func(t *testing.T, kind uint8, data []byte) {
		s, err := inspect.File(t.Context(), write(t, names[int(kind)%len(names)], data), defaults())
		if err != nil {
			return
		}
		rtmtest.Must(t, json.NewEncoder(io.Discard).Encode(s))
		rtmtest.Must(t, s.WriteText(io.Discard))
		if f, err := s.Figure(t.Context(), defaults(), inspect.View{}); err == nil && len(f.Rows) == 0 {
			t.Error("the figure is empty")
		}
	})
}
