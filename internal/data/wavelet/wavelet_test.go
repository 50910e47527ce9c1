package wavelet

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

	"golang.org/x/text/encoding/unicode"

	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/rsf"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
	"rtm.example/rtm/rtm/config"
)

// The files hold a 25 Hz Ricker that peaks at 0.1 s, every 2 ms from 20 ms.
func truth() (times, values []float32) {
	for i := range 80 {
		t := 0.02 + 0.002*float64(i)
		times, values = append(times, float32(t)), append(values, float32(signal.Ricker{Frequency: 25, Delay: 0.1}.At(t)))
	}
	return times, values
}

// lines formats each time, in a unit, and amplitude.
func lines(format string, unit float32) (text string) {
	times, values := truth()
	for i, v := range values {
		text += fmt.Sprintf(format, times[i]/unit, v)
	}
	return text
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func array(t testing.TB, values []float32, shape ...int) string {
	var b bytes.Buffer
	w, err := npy.NewWriter(&b, shape)
	must(t, err)
	must(t, errors.Join(w.Write(values), w.Close()))
	return b.String()
}

func traces(t testing.TB, name string, n int) string {
	var b bytes.Buffer
	var h segy.Header
	_, values := truth()
	e := su.EncoderFor(name, len(values), 2000)
	must(t, errors.Join(h.SetStart(20), e.WriteHeaders(&b, nil)))
	for range n {
		must(t, e.WriteTrace(&b, h, values))
	}
	return b.String()
}

// forms returns the contents of files by their names. Those that begin with "bare" give no times.
func forms(t testing.TB) map[string]string {
	times, values := truth()
	var pairs []float32
	for i, v := range values {
		pairs = append(pairs, times[i], v)
	}
	var regular bytes.Buffer
	w, err := rsf.NewWriter(&regular, []rsf.Axis{{N: 80, Origin: 20, Step: 2, Unit: "ms"}})
	must(t, err)
	must(t, errors.Join(w.Write(values), w.Close()))
	xdr, err := binary.Append(nil, binary.BigEndian, values)
	must(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines("%g\t%g\r\n", 1))
	must(t, err)
	reversed := []byte(traces(t, "w.sgy", 1))
	reversed[3257] = 1 // the impulse signal polarity
	for sign := 3840; sign < len(reversed); sign += 4 {
		reversed[sign] ^= 0x80
	}
	return map[string]string{
		"reversed.sgy": string(reversed),
		"w.SGY":        traces(t, "w.sgy", 1), "w.su": traces(t, "w.su", 1), "w.rsf": regular.String(),
		"columns.npy": array(t, pairs, 80, 2), "rows.npy": array(t, slices.Concat(times, values), 2, 80),
		"bare.npy": array(t, values, 80), "bare-row.npy": array(t, values, 1, 80),
		"numpy.txt":     "# time amplitude\n" + lines("%.18e %.18e\n", 1),
		"excel.csv":     "\uFEFFtime,amplitude\r\n" + lines("%g,%g\r\n", 1) + ",\r\n",
		"quoted.csv":    lines("\"%g\",\"%g\"\n", 1),
		"spaced.csv":    lines("%g, %g,\n", 1),
		"german.csv":    "Zeit;Amplitude\n" + strings.ReplaceAll(lines("%g;%g\n", 1), ".", ","),
		"notepad.txt":   wide,
		"mac.txt":       lines("%g %g\r", 1),
		"fortran.dat":   strings.ReplaceAll(lines("  %13.6E  %13.6E\n", 1), "E", "D"),
		"far-field":     "Array 3090 cu in, 6 m\n\nTime (ms)  bar-m\n" + lines("%.1f  %g # note\n", 1e-3),
		"bare.txt":      lines("%[2]g\n", 1),
		"reordered.csv": "amplitude,gun,time,note\n" + lines("%[2]g,7,%[1]g,far field\n", 1),
		"micro.txt":     "time_us amplitude\n" + lines("%.0f %g\n", 1e-6),
		"units.csv":     "Time,Pressure\nmsec,bar\n" + lines("%.0f,%g\n", 1e-3),
		"w.H":           "n1=80 o1=20 d1=2 label1=\"Time (msec)\" in=stdin\n\f\f\x04" + string(xdr),
		"bare-row.csv":  lines("%[2]g,", 1),
	}
}

func source(t testing.TB, name, content string) config.Source {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o666))
	return config.Source{Wavelet: path, Align: "origin"}
}

func TestEveryFormGivesTheSameWavelet(t *testing.T) {
	for name, content := range forms(t) {
		t.Run(name, func(t *testing.T) {
			c := source(t, name, content)
			if strings.HasPrefix(name, "bare") {
				c.Interval, c.Delay = 0.002, 0.02
			}
			w, warning, err := Make(c, 0)
			must(t, err)
			a, got := signal.Axis{Interval: 0.0013, Count: 200}, make([]float32, 200)
			w.Fill(got, a, signal.Dispersion{})
			for i, v := range got {
				if want := (signal.Ricker{Frequency: 25, Delay: 0.1}).At(a.Time(i)); math.Abs(float64(v)-want) > 3e-3 {
					t.Fatalf("%g at %g s, want %g", v, a.Time(i), want)
				}
			}
			if warning != "" || math.Abs(w.MaxFrequency-62.5) > 0.5 {
				t.Errorf("the band ends at %g Hz, with the warning %q", w.MaxFrequency, warning)
			}
		})
	}
}

func TestThePeakIsAtTheDelayAndAnUnaskedMoveIsWarnedOf(t *testing.T) {
	c := source(t, "w.txt", lines("%g %g\n", 1))
	for _, delay := range []float64{0, 0.25} {
		c.Align, c.Delay = "peak", delay
		w, warning, err := Make(c, 0)
		must(t, err)
		peak := w.Axis.Time(slices.Index(w.Samples, 1))
		if math.Abs(peak-delay) > 1e-6 || w.Delay != delay || strings.Contains(warning, "0.1 s after") != (delay == 0) {
			t.Errorf("with a delay of %g s the peak is at %g s, with the warning %q", delay, peak, warning)
		}
	}
}

func TestABroadWaveletIsCutToTheRunsBand(t *testing.T) {
	w, _, err := Make(source(t, "w.txt", lines("%g %g\n", 1)), 30)
	must(t, err)
	if measured := signal.Sampled(w.Axis, w.Samples).MaxFrequency; w.MaxFrequency != 30 || measured > 30 || measured < 28 {
		t.Errorf("the band ends at %g Hz, and is said to at %g Hz", measured, w.MaxFrequency)
	}
}

func TestAWaveletFarAboveTheBandIsRefusedAtOnce(t *testing.T) {
	c := source(t, "w.txt", lines("%g %g\n", 1))
	for _, c.Interval = range []float64{2e-5, 2e-9} {
		if _, _, err := Make(c, 30); err == nil || !strings.Contains(err.Error(), "source.interval") {
			t.Errorf("with an interval of %g s: %v", c.Interval, err)
		}
	}
}

func TestRefusalsNameTheFileAndTheCause(t *testing.T) {
	for name, c := range map[string][2]string{
		"empty.txt":    {"", "no line of numbers"},
		"bare.txt":     {lines("%[2]g\n", 1), "source.interval"},
		"counted.txt":  {lines("%.0f %g\n", 0.002), "source.interval"},
		"commas.txt":   {strings.ReplaceAll(lines("%.3[2]f\n", 1), ".", ","), "decimal points"},
		"swapped.txt":  {lines("%[2]g %[1]g\n", 1), "first is not times"},
		"gap.txt":      {"0 0\n0.002 1\n0.004 -1\n0.012 0\n", "equal steps"},
		"three.txt":    {lines("%g %g 0\n", 1), "3 columns"},
		"ragged.txt":   {"0 0\n0.002 1\n0.004\n", "txt:3:"},
		"escape.txt":   {"0 0\n\x1b[2J\n", `:2: cannot read "\x1b[2J"`},
		"nan.txt":      {"0 0\n0.002 nan\n0.004 0\n", `:2: cannot read "0.002 nan"`},
		"silent.txt":   {"0 0\n0.002 0\n", "do not vary"},
		"times.txt":    {lines("%[1]g %[1]g\n", 1), "amplitudes of a wavelet"},
		"raised.txt":   {"0 9\n0.002 10\n0.004 9\n0.006 9\n0.008 9\n", "remove its mean"},
		"floats.bin":   {"\x00\x00\x80\x3f", ".npy"},
		"first.csv":    {"time,amplitude\nn/a,0\n" + lines("%g,%g\n", 1), "n/a"},
		"null.txt":     {lines("%g %g\n", 1) + "0.18 -999.25\n", "-999.25 in sample 81"},
		"array.txt":    {array(t, make([]float32, 8), 8), "NumPy"},
		"hertz.rsf":    {"n1=1 n2=2 d2=0.01 unit2=Hz in=stdin\n\f\f\x04\x00\x00\x80\x3f\x00\x00\x80\xbf", "Hz"},
		"gather.sgy":   {traces(t, "w.sgy", 3), "3 traces"},
		"cube.npy":     {array(t, make([]float32, 8), 2, 2, 2), "[2 2 2]"},
		"too-long.txt": {strings.Repeat("1 ", 2*maxSamples+1), "samples"},
	} {
		if _, _, err := Make(source(t, name, c[0]), 0); err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %v, want %q", name, err, c[1])
		}
	}
}

// FuzzMake wants an error, or a wavelet that the propagator can use, from a file of any format.
func FuzzMake(f *testing.F) {
	extensions := []string{".txt", ".sgy", ".su", ".rsf", ".npy"}
	for name, content := range forms(f) {
		f.Add(content, uint8(max(slices.Index(extensions, strings.ToLower(filepath.Ext(name))), 0)), strings.HasPrefix(name, "bare"))
	}
	f.Fuzz(func(t *testing.T, content string, format uint8, shaped bool) {
		c := source(t, "w"+extensions[int(format)%len(extensions)], content)
		if shaped {
			c.Interval, c.MinimumPhase = 0.002, true
		}
		w, _, err := Make(c, 40)
		if err != nil {
			return
		}
		if sum := w.Start() + w.Delay + w.Amplitude + float64(slices.Max(w.Samples)); !(w.Frequency > 0) || math.IsNaN(sum) || math.IsInf(sum, 0) {
			t.Errorf("got %+v", w)
		}
	})
}
