package inspect_test

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/internal/tool/inspect"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
	"rtm.example/rtm/rtm/config"
)

type header = map[segy.Field]int

func write(t testing.TB, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	rtmtest.Must(t, os.WriteFile(path, data, 0o666))
	return path
}

// streamer returns the header of trace i: shots 7, 8, ... of ten traces, 50 m apart, at a northing of 6,477 km.
func streamer(i int) header {
	sx, offset := 450_000+50*(i/10), 100+25*(i%10)
	return header{
		segy.FieldRecord: 7 + i/10, segy.Identification: 1, segy.Offset: offset, segy.CoordinateScalar: -10,
		segy.SourceX: 10 * sx, segy.ReceiverX: 10 * (sx + offset), segy.SourceY: 64_770_000, segy.ReceiverY: 64_770_000,
		segy.SourceDepth: 6, segy.ReceiverElevation: -9,
	}
}

// encode returns SEG-Y or SU, as the name says, with the headers of streamer and then of change.
func encode(t testing.TB, name string, traces [][]float32, change func(i int, h header) header) []byte {
	var file bytes.Buffer
	e := su.EncoderFor(name, len(traces[0]), 1e6*rtmtest.Interval)
	err := e.WriteHeaders(&file, []string{"a line of text"})
	for i, trace := range traces {
		var h segy.Header
		fields := streamer(i)
		if change != nil {
			maps.Copy(fields, change(i, fields))
		}
		err = errors.Join(err, h.SetAll(fields), e.WriteTrace(&file, h, trace))
	}
	rtmtest.Must(t, err)
	return file.Bytes()
}

// rickers returns n traces that each hold the wavelet, at 0.1 s and then 4 ms later in each.
func rickers(n int) (traces [][]float32) {
	for i := range n {
		traces = append(traces, rtmtest.Exact(3, rtmtest.Velocity*(0.1+0.004*float64(i)), 100))
	}
	return traces
}

func encodeNPY(t testing.TB, values []float32, shape ...int) []byte {
	var file bytes.Buffer
	w, err := npy.NewWriter(&file, shape)
	rtmtest.Must(t, err)
	rtmtest.Must(t, errors.Join(w.Write(values), w.Close()))
	return file.Bytes()
}

func defaults() inspect.Options {
	c := config.Default()
	return inspect.Options{Model: c.Model, Data: c.Data}
}

func read(t testing.TB, path string, o inspect.Options) *inspect.Summary {
	t.Helper()
	s, err := inspect.File(t.Context(), path, o)
	rtmtest.Must(t, err)
	return s
}
