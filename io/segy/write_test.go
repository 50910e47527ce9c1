package segy_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"rtm.example/rtm/io/segy"
)

func TestWrittenBytesFollowTheStandard(t *testing.T) {
	var h segy.Header // taken from a little-endian file, so that writing must turn it
	source := open(t, save(t, testFile{samples: 1, little: true, trace: map[int]any{71: int16(-100), 181: int32(-2)}}.bytes()))
	if err := source.Scan(0, 1, func(_ int, read *segy.Header) error { h = *read; return nil }); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	e := segy.Encoder{Samples: 2, Interval: 40000}
	if err := errors.Join(e.WriteHeaders(&out, []string{"Línea\x1b" + strings.Repeat("x", 5000)}), e.WriteTrace(&out, h, []float32{1.5, -2})); err != nil {
		t.Fatal(err)
	}
	b := out.Bytes()
	for at, want := range map[int]string{
		3217: "\x9c\x40", 3221: "\x00\x02", 3225: "\x00\x05", 3501: "\x01\x00\x00\x01\x00\x00",
		3600 + 9: "\x00\x00\x00\x07", 3600 + 71: "\xff\x9c", 3600 + 115: "\x00\x02\x9c\x40", 3600 + 181: "\xff\xff\xff\xfe", 3841: "\x3f\xc0\x00\x00\xc0\x00\x00\x00",
	} {
		if got := string(b[at-1:][:len(want)]); got != want {
			t.Errorf("byte %d: got % x, want % x", at, got, want)
		}
	}
	text, _ := charmap.CodePage037.NewDecoder().String(string(b[:3200]))
	if !strings.HasPrefix(text, "C 1 L?nea?xx") || text[80:86] != "C 2 xx" || !strings.HasPrefix(text[3120:], "C40 END TEXTUAL HEADER") {
		t.Errorf("textual header %q", text)
	}
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	var h segy.Header
	_, errScalar := segy.FinestScalar(3e9)
	for name, err := range map[string]error{
		"samples": segy.Encoder{Samples: 65536, Interval: 1}.Check(), "interval": segy.Encoder{Samples: 1, Interval: 65536}.Check(),
		"two bytes": h.Set(segy.Delay, 32768), "four bytes": h.Set(segy.CDPX, -1<<31-1), "start": h.SetStart(4000.5), "length": errScalar,
	} {
		if err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestTimeScalar(t *testing.T) {
	for scalar, want := range map[int]float64{0: -250, -100: -2.5, 1000: -250000, 7: -250} {
		var h, again segy.Header
		err := errors.Join(h.SetAll(map[segy.Field]int{segy.Delay: -250, segy.TimeScalar: scalar}), again.SetStart(want))
		if err != nil || h.Start() != want || again.Start() != want {
			t.Errorf("scalar %d: read %g, stored %g, want %g; %v", scalar, h.Start(), again.Start(), want, err)
		}
	}
}

func Example() {
	out, err := os.CreateTemp("", "*.sgy")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(out.Name())
	var h segy.Header
	e := segy.Encoder{Samples: 3, Interval: 4000}
	err = errors.Join(
		h.SetAll(map[segy.Field]int{segy.SourceX: 12345, segy.CoordinateScalar: -10}),
		e.WriteHeaders(out, []string{"One short trace"}),
		e.WriteTrace(out, h, []float32{0, 1, -0.5}),
		out.Close(),
	)
	if err != nil {
		log.Fatal(err)
	}

	f, err := segy.Open(out.Name())
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	samples := make([]float32, f.Samples)
	err = f.Scan(0, f.Traces, func(trace int, h *segy.Header) error {
		fmt.Println("source x:", h.Coordinate(segy.SourceX))
		return f.Read(samples, trace, 0, f.Samples)
	})
	fmt.Println(samples, err)
	// Output:
	// source x: 1234.5
	// [0 1 -0.5] <nil>
}

func TestTheTextReadsAlikeInEveryEBCDICCodePage(t *testing.T) {
	var ascii []byte
	for c := byte(' '); c <= '~'; c++ {
		ascii = append(ascii, c)
	}
	var out bytes.Buffer
	lines := []string{`mute = [[0 0.1] {2}]; a\b; 3 × 4`, string(ascii)}
	if err := (segy.Encoder{Samples: 1, Interval: 1}).WriteHeaders(&out, lines); err != nil {
		t.Fatal(err)
	}
	stored := out.Bytes()[:3200]
	text, _ := charmap.CodePage037.NewDecoder().String(string(stored))
	other, _ := charmap.CodePage1047.NewDecoder().String(string(stored))
	// These are the characters of ASCII that lie outside IBM's invariant set, number 640.
	const variant = "!#$@[\\]^`{|}~"
	want := "C 1 mute = ((0 0.1) (2)); a/b; 3 x 4 "
	if text != other || strings.ContainsAny(text, variant) || !strings.HasPrefix(text, want) {
		t.Errorf("the textual header begins %q", text[:240])
	}
}

func TestALittleEndianFileSaysSo(t *testing.T) {
	var out bytes.Buffer
	if err := (segy.Encoder{Samples: 1, Interval: 1, LittleEndian: true}).WriteHeaders(&out, nil); err != nil {
		t.Fatal(err)
	}
	if got := out.String()[3296:3300]; got != "\x04\x03\x02\x01" {
		t.Errorf("bytes 3297-3300 are % x", got)
	}
}
