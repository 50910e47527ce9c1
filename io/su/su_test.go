package su_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

var axes = su.Axes{D1: 7.5, F1: -20, D2: 12.5, F2: 3000}

// encode returns a file of random traces, numbered from 1, and their samples.
func encode(t testing.TB, e segy.Encoder, traces int) (file []byte, samples []float32) {
	var b bytes.Buffer
	random, err := rand.New(rand.NewPCG(1, 2)), e.WriteHeaders(&b, nil)
	for i := range traces {
		for range e.Samples {
			samples = append(samples, float32(random.NormFloat64()))
		}
		var h segy.Header
		axes.Store(&h)
		err = errors.Join(err, h.Set(segy.SequenceInLine, i+1), e.WriteTrace(&b, h, samples[i*e.Samples:]))
	}
	if err != nil {
		t.Fatal(err)
	}
	return b.Bytes(), samples
}

func open(t *testing.T, name string, b []byte) (*segy.File, error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, b, 0o666); err != nil {
		t.Fatal(err)
	}
	f, err := su.OpenAny(path)
	if err == nil {
		t.Cleanup(func() { f.Close() })
	}
	return f, err
}

// 257 samples read the same in both orders. 256 read as 1, and 61 traces of them divide the file either way.
func TestEitherByteOrderIsFound(t *testing.T) {
	for _, shape := range [][2]int{{1, 100}, {3, 1001}, {1, 257}, {4, 257}, {61, 256}, {2, 60000}} {
		for _, little := range []bool{false, true} {
			b, want := encode(t, segy.Encoder{Samples: shape[1], Interval: 4000, Bare: true, LittleEndian: little}, shape[0])
			f, err := open(t, "line.SU", b)
			if err != nil || f.LittleEndian != little || f.Traces != shape[0] || f.Interval != 4000 {
				t.Fatalf("%v, little-endian %t: got %+v, %v", shape, little, f, err)
			}
			got, gotAxes := make([]float32, len(want)), su.Axes{}
			err = errors.Join(f.Read(got, 0, 0, f.Samples), f.Scan(0, 1, func(_ int, h *segy.Header) error {
				gotAxes = su.AxesOf(h)
				return nil
			}))
			if err != nil || !slices.Equal(got, want) || gotAxes != axes {
				t.Errorf("%v, little-endian %t: the samples differ, or the axes are %v; %v", shape, little, gotAxes, err)
			}
		}
	}
}

func TestBytes215And216AreNoTimeScalar(t *testing.T) {
	b, _ := encode(t, segy.Encoder{Samples: 5, Interval: 4000, Bare: true, LittleEndian: true}, 2)
	b[108], b[214] = 100, 10
	f, err := open(t, "line.su", b)
	if err == nil {
		err = f.Scan(0, 1, func(_ int, h *segy.Header) error {
			if h.Start() != 100 {
				t.Errorf("the delay is %g ms, want 100", h.Start())
			}
			return nil
		})
	}
	if err != nil {
		t.Error(err)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	bare, _ := encode(t, su.EncoderFor(".su", 1000, 4000), 3)
	headed, _ := encode(t, su.EncoderFor(".sgy", 1000, 4000), 3)
	for _, c := range []struct {
		name  string
		file  []byte
		words string
	}{
		{"a.sgy", bare, "end its name in .su"},
		{"a.su", headed, "end its name in .sgy"},
		{"a.su", bare[:len(bare)-40], "2 whole traces of 1000 samples and 4200 bytes"},
		{"a.su", bare[:100], "100 bytes"},
	} {
		if _, err := open(t, c.name, c.file); err == nil || !strings.Contains(err.Error(), c.words) {
			t.Errorf("got %v, want %q", err, c.words)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, little := range []bool{false, true} {
		b, _ := encode(f, segy.Encoder{Samples: 3, Interval: 4000, Bare: true, LittleEndian: little}, 2)
		f.Add(b)
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		file, err := open(t, "line.su", b)
		if err != nil {
			return
		}
		if size := file.Traces * (240 + 4*file.Samples); size != len(b) {
			t.Fatalf("the traces take %d of %d bytes", size, len(b))
		}
		if err := file.Read(make([]float32, file.Traces*file.Samples), 0, 0, file.Samples); err != nil {
			t.Errorf("opened, but cannot be read: %v", err)
		}
	})
}
