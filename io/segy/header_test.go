package segy_test

import (
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"rtm.example/rtm/io/segy"
)

// first returns what read finds in the first trace header of a file.
func first(t *testing.T, f *segy.File, read func(*segy.Header) float64) (v float64) {
	t.Helper()
	err := f.Scan(0, 1, func(_ int, h *segy.Header) error {
		v = read(h)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// extended has a source x of 12.3 in the standard header, and finer lengths in a second one of that name.
func extended(little bool, name string) testFile {
	return testFile{samples: 5, little: little, extra: 240, binary: map[int]any{3501: int8(2), 3507: int16(1)}, trace: map[int]any{
		71: int16(-10), 73: int32(123), 77: int32(456), 201: int16(789),
		240 + 33: -8.25, 240 + 57: 5.5, 240 + 89: 1200.5, 240 + 97: 12.3456, 240 + 121: 6477000.125, 240 + 169: 7.75, 240 + 233: []byte(name),
	}}
}

func TestExtensionOneOverridesLengthsThatItGives(t *testing.T) {
	for _, little := range []bool{false, true} {
		f := open(t, save(t, extended(little, "SEG00001").bytes()))
		for field, want := range map[segy.Field]float64{
			segy.ReceiverElevation: -8.25, segy.SourceDepth: 5.5, segy.ReceiverWaterDepth: 1200.5,
			segy.SourceX: 12.3456, segy.SourceY: 45.6, segy.ReceiverY: 6477000.125, segy.CDPY: 7.75,
		} {
			if got := first(t, f, func(h *segy.Header) float64 { return h.Coordinate(field) }); got != want {
				t.Errorf("the length at byte %d is %g, want %g", field, got, want)
			}
		}
	}
}

func TestWhereASourceXComesFrom(t *testing.T) {
	for _, c := range []struct {
		name  string
		remap segy.Remap
		want  float64
	}{
		{"\xe2\xc5\xc7\xf0\xf0\xf0\xf0\xf1", nil, 12.3456},
		{"CONTRACT", nil, 12.3},
		{"SEG00001", segy.Remap{"source_x": {Byte: 77}}, 45.6},
		{"SEG00001", segy.Remap{"source_x": {Byte: 201, Size: 2}}, 78.9},
		{"CONTRACT", segy.Remap{"coordinate_scalar": {Byte: 69}}, 123},
	} {
		f := open(t, save(t, extended(true, c.name).bytes()))
		if err := f.Remap(c.remap); err != nil {
			t.Fatal(err)
		}
		if got := first(t, f, func(h *segy.Header) float64 { return h.Coordinate(segy.SourceX) }); got != c.want {
			t.Errorf("%q with %v: got %g, want %g", c.name, c.remap, got, c.want)
		}
	}
}

func TestBadRemaps(t *testing.T) {
	for want, r := range map[string]segy.Remap{"source_x": {"sx": {Byte: 73}}, "1 to 237": {"source_x": {Byte: 238}}, "size is 3": {"delay": {Byte: 1, Size: 3}}} {
		if err := r.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTextIsReadInEitherCodeAndIsFitForATerminal(t *testing.T) {
	ascii := "C 1 CLIENT\x1b[2J\a@ sea" + strings.Repeat(" ", 3000)
	ebcdic, _ := charmap.CodePage037.NewEncoder().String(ascii)
	for _, text := range []string{ascii, ebcdic} {
		f := open(t, save(t, testFile{samples: 5, binary: map[int]any{1: []byte(text)}}.bytes()))
		if want := "C 1 CLIENT [2J @ sea"; len(f.Text) != 40 || f.Text[0] != want {
			t.Errorf("got %q, want 40 lines from %q", f.Text, want)
		}
	}
}

func TestTrailersAreNotTraces(t *testing.T) {
	b := testFile{samples: 5, binary: map[int]any{3501: int8(2), 3529: int32(5)}}.bytes()
	if f := open(t, save(t, append(b, make([]byte, 5*3200)...))); f.Traces != 3 {
		t.Errorf("got %d traces, want 3", f.Traces)
	}
}

func TestCountsThatTheFileCannotHoldAreIgnoredAndAllocateNothing(t *testing.T) {
	for at, count := range map[int]any{3269: uint32(1<<32 - 1), 3505: int16(32767), 3507: uint16(65535), 3521: uint64(1 << 62), 3529: int32(1<<31 - 1)} {
		path := save(t, testFile{samples: 5, binary: map[int]any{3501: int8(2), at: count}, trace: map[int]any{115: int16(0)}}.bytes())
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		f, err := segy.Open(path)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err != nil || f.Traces != 3 || len(f.Warnings) != 1 || used > 1<<20 {
			t.Errorf("%v at byte %d: got %v after allocating %d bytes", count, at, err, used)
		}
	}
}
