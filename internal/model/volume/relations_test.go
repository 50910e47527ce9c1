package volume_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/model/volume/volumetest"
	"rtm.example/rtm/io/segy"
)

func labelBytes(g grid.Grid, order binary.ByteOrder) []byte {
	labels := grid.NewBlock(g.Box())
	_ = fillLabels(labels)
	b, _ := binary.Append(nil, order, labels.Data)
	return b
}

func TestASEPHeaderIsRead(t *testing.T) {
	t.Chdir(t.TempDir())
	g := line(grid.Aligned(grid.Point{}))
	must(t, os.WriteFile("xdr@", labelBytes(g, binary.BigEndian), 0o666))
	must(t, os.WriteFile("native@", labelBytes(g, binary.LittleEndian), 0o666))
	for name, entries := range map[string]string{
		"a.H": "in=xdr@", "b.h": `in="xdr@" data_format="xdr_float"`, "c.HH": "in=./xdr@",
		"d.H": "in=native@ data_format=native_float", "e.hh": "in=native@",
		"f.H": "in=xdr@\n# n1=7 in the first version",
	} {
		must(t, os.WriteFile(name, []byte("n1=5 d1=6.25 n2=40 d2=7.5 esize=4 "+entries), 0o666))
		checkSource(t, volume.Source{Path: name}, g, 0)
	}
}

func TestAFileUnderTheNameOfAnotherFormatIsNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	g := line(grid.Aligned(grid.Point{}))
	written := func(name string) []byte {
		must(t, volumetest.Write(name, g, nil, fillLabels))
		b, err := os.ReadFile(name)
		must(t, err)
		return b
	}
	padded := func(start string) []byte { return append([]byte(start), make([]byte, 700)...) }
	marker := binary.BigEndian.AppendUint32(nil, 800)
	for words, c := range map[string]struct {
		own      string
		contents []byte
	}{
		"SEG-Y":             {".sgy", written("a.sgy")},
		"SU":                {".su", written("a.su")},
		"a NumPy array":     {".npy", written("a.npy")},
		"RSF or SEP":        {".rsf", written("a.rsf")},
		"a text header":     {".rsf", []byte("n1=5 n2=40\nin=a.H@\n")},
		"HDF5":              {"", padded("\x89HDF\r\n\x1a\n")},
		"NetCDF":            {"", padded("CDF\x01")},
		"MATLAB":            {"", padded("MATLAB 5.0 MAT-file")},
		"gunzip":            {"", padded("\x1f\x8b\x08")},
		".npz":              {"", padded("PK\x03\x04")},
		"git lfs pull":      {"", []byte("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 800\n")},
		"a web page":        {"", []byte("<!DOCTYPE html><html>Sign in</html>")},
		"a table of number": {"", bytes.Repeat([]byte("0.0 12.5 1500.0\n"), 49)},
		"Fortran":           {"", slices.Concat(marker, labelBytes(g, binary.BigEndian), marker)},
	} {
		for _, name := range []string{"vp.bin", "vp.sgy", "vp.su", "vp.npy", "vp.rsf"} {
			if filepath.Ext(name) == c.own {
				continue
			}
			must(t, os.WriteFile(name, c.contents, 0o666))
			_, err := volume.Describe(volume.Source{Path: name, Shape: []int{40, 5}, Spacing: []float64{7.5, 6.25}})
			wantError(t, err, name, words)
		}
	}
}

func TestTheWeightingFactorScalesAModelOfIntegers(t *testing.T) {
	g := line(grid.Aligned(grid.Point{}))
	exponent := func(x int) int { return x % 3 }
	s := model{grid: g, edit: func(i grid.Index, f fields) { f[169] = exponent(i[grid.X]) }}.source(t)
	b, err := os.ReadFile(s.Path)
	must(t, err)
	b[3225] = 2 // four-byte integers
	for i := range g.Box().All() {
		at := 3600 + 260*i[grid.X] + 240 + 4*i[grid.Z]
		binary.BigEndian.PutUint32(b[at:], uint32(label(i))<<exponent(i[grid.X]))
	}
	must(t, os.WriteFile(s.Path, b, 0o666))
	checkSource(t, s, g, 0.05)
}

func TestADeadTraceStaysDeadWhenMarkedAsInterpolated(t *testing.T) {
	s := model{grid: cube(turned(31, 1)), edit: func(i grid.Index, f fields) {
		f[segy.Identification] = 16384 + 1
		if i == (grid.Index{}) {
			f[segy.Identification], f[segy.CDPX] = 16384+2, 0
		}
	}}.source(t)
	d, err := volume.Describe(s)
	must(t, err)
	if len(d.Warnings) != 1 {
		t.Errorf("the warnings are %q", d.Warnings)
	}
}

func TestDepthAxesOfSEGYThatCannotBeRight(t *testing.T) {
	g := line(grid.Aligned(grid.Point{}))
	patched := func(at int, patch []byte) (volume.Description, error) {
		s := model{grid: g}.source(t)
		b, err := os.ReadFile(s.Path)
		must(t, err)
		copy(b[at:], patch)
		must(t, os.WriteFile(s.Path, b, 0o666))
		return volume.Describe(s)
	}
	_, err := patched(3600+3*260+116, []byte{0x13, 0x88})
	wantError(t, err, "trace 4", "5000", "117-118")

	for text, warnings := range map[string]int{
		"C 1 INTERVAL VELOCITY IN TWT": 1, "C 1 DOMAIN: TIME": 1, "C 1 RMS VELOCITIES": 1,
		"C 1 RMS VELOCITIES CONVERTED TO DEPTH": 0, "C 1 DATE AND TIME OF EXPORT": 0,
	} {
		d, err := patched(0, append([]byte(text), bytes.Repeat([]byte(" "), 3200-len(text))...))
		if err != nil || len(d.Warnings) != warnings {
			t.Errorf("%s: got %q and %v", text, d.Warnings, err)
		}
	}

	g.Spacing[grid.Z] = 0.02
	_, err = patched(0, nil)
	wantError(t, err, "if it is 20 m", "model.spacing = [7.5, 20]")
}

func TestAHorizontalAxisMayRunBackward(t *testing.T) {
	t.Chdir(t.TempDir())
	for axes, g := range map[string]grid.Grid{"-x,z": line(turned(0, 1)), "x,-y,z": cube(turned(31, 1)), "-x,-y,-z": cube(turned(0, 1))} {
		must(t, volumetest.Write("vp.sgy", g, nil, func(b grid.Block) error {
			for i := range b.Box.All() {
				mirrored := i
				for a, name := range []string{"-x", "-y", "-z"} {
					if bytes.Contains([]byte(axes), []byte(name)) {
						mirrored[a] = g.Shape[a] - 1 - i[a]
					}
				}
				b.Data[b.Offset(i)] = label(mirrored)
			}
			return nil
		}))
		if d := checkSource(t, volume.Source{Path: "vp.sgy", Axes: axes}, g, 0.01); d.Storage.String() != axes {
			t.Errorf("%s is written as %s", axes, d.Storage)
		}
	}
}

func TestAKeyGivesTheSampleFormatAndColumnsMustHaveOneLength(t *testing.T) {
	t.Chdir(t.TempDir())
	g := line(grid.Aligned(grid.Point{}))
	must(t, volumetest.Write("a.sgy", g, nil, fillLabels))
	file, err := os.ReadFile("a.sgy")
	must(t, err)

	must(t, os.WriteFile("a.sgy", slices.Concat(file[:3225], []byte{0}, file[3226:]), 0o666))
	_, err = volume.Describe(volume.Source{Path: "a.sgy"})
	wantError(t, err, "model.sample_format")
	checkSource(t, volume.Source{Path: "a.sgy", SampleFormat: 5}, g, 0)

	lastCount := len(file) - 4*g.Shape[grid.Z] - 240 + int(segy.SampleCount)
	file[lastCount]--
	must(t, os.WriteFile("a.sgy", file[:len(file)-4], 0o666))
	_, err = volume.Describe(volume.Source{Path: "a.sgy"})
	wantError(t, err, "differ in length")
}

func TestCommasMaySeparateTheEntriesOfASEPHeader(t *testing.T) {
	t.Chdir(t.TempDir())
	g := line(grid.Aligned(grid.Point{}))
	must(t, os.WriteFile("a,n1=7@", labelBytes(g, binary.BigEndian), 0o666))
	must(t, os.WriteFile("a.H", []byte(`n1=5,n2=40, d1=6.25,label1="z",d2=7.5,in="a,n1=7@"`), 0o666))
	checkSource(t, volume.Source{Path: "a.H"}, g, 0)
	must(t, os.WriteFile("a.H", []byte(`n1=5,n2=40,d1=6,25,d2=7.5,in="a,n1=7@"`), 0o666))
	if _, err := volume.Describe(volume.Source{Path: "a.H"}); err == nil {
		t.Error("a decimal comma was taken for a separator")
	}
}

func TestAnAxisWithANegativeStepIsReadBackward(t *testing.T) {
	t.Chdir(t.TempDir())
	g := line(grid.Aligned(grid.Point{100, 0, 0}))
	columns := slices.Collect(slices.Chunk(labelBytes(g, binary.LittleEndian), 4*5))
	slices.Reverse(columns)
	must(t, os.WriteFile("a@", slices.Concat(columns...), 0o666))
	must(t, os.WriteFile("a.rsf", []byte("n1=5 d1=6.25 n2=40 d2=-7.5 o2=392.5 in=a@"), 0o666))
	checkSource(t, volume.Source{Path: "a.rsf"}, g, 0)
	checkSource(t, volume.Source{Path: "a.rsf", Axes: "-x,z"}, g, 0)
	_, err := volume.Describe(volume.Source{Key: "model.vp", Path: "a.rsf", Axes: "x,z"})
	if err == nil || !strings.Contains(err.Error(), `model.axes.vp = "-x,z"`) {
		t.Errorf("axes that contradict the header gave %v", err)
	}
}

func TestATransductionConstantIsAppliedOrNamed(t *testing.T) {
	const metresPerSecond, pascals = 6, 1
	g := line(grid.Aligned(grid.Point{}))
	withConstant := func(unit byte, stored float32) volume.Source {
		s := model{grid: g}.source(t)
		b, err := os.ReadFile(s.Path)
		must(t, err)
		b[3500] = 1 // the revision
		for i := range g.Box().All() {
			trace := b[3600+260*i[grid.X]:]
			copy(trace[204:], []byte{0, 0, 0, 5, 0xff, 0xff, 0, unit}) // 5 × 10⁻¹
			binary.BigEndian.PutUint32(trace[240+4*i[grid.Z]:], math.Float32bits(stored*float32(label(i))))
		}
		must(t, os.WriteFile(s.Path, b, 0o666))
		s.Key = "model.vp"
		return s
	}
	checkSource(t, withConstant(metresPerSecond, 2), g, 0.05)
	for _, unit := range []byte{pascals, 0} {
		d, err := volume.Describe(withConstant(unit, 1))
		if err != nil || len(d.Warnings) != 1 || !strings.Contains(d.Warnings[0], "transduction constant 0.5") {
			t.Errorf("the unit code %d gave %q, %v", unit, d.Warnings, err)
		}
	}
}
