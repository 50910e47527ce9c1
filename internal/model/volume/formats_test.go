package volume_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/model/volume/volumetest"
	"rtm.example/rtm/internal/testutil/need"
)

func TestEveryFormatReadsBackWhatItWrites(t *testing.T) {
	t.Chdir(t.TempDir())
	flat, solid := line(grid.Aligned(grid.Point{500, 0, -12.5})), cube(grid.Aligned(grid.Point{431000, 6477000, 20}))
	for name, g := range map[string]grid.Grid{"line.su": flat, "line.rsf": flat, "cube.HH": solid, "cube.bin": solid} {
		must(t, volumetest.Write(name, g, []string{"n1=7"}, fillLabels))
		s := volume.Source{Path: name}
		if !s.HasOwnAxes() {
			s.Shape, s.Spacing, s.Origin = g.Shape[:], g.Spacing[:], g.Frame.Origin[:]
		}
		if d := checkSource(t, s, g, 0); len(d.Warnings) > 0 {
			t.Errorf("%s: %q", name, d.Warnings)
		}
	}
	wantError(t, volume.CheckWritable("cube.su", solid), "3D", ".sgy")
}

// rsfFile writes the labels of g after a header, with x faster than y.
func rsfFile(t testing.TB, header string, g grid.Grid) volume.Source {
	b := []byte(header + " in=stdin\n\f\f\x04")
	for y := range g.Shape[grid.Y] {
		for i := range g.Box().Slab(grid.Y, y, y+1).All() {
			b, _ = binary.Append(b, binary.LittleEndian, label(i))
		}
	}
	path := filepath.Join(t.TempDir(), "vp.rsf")
	must(t, os.WriteFile(path, b, 0o666))
	return volume.Source{Key: "model.vp", Path: path}
}

func TestRSFUnitsAndAxes(t *testing.T) {
	flat, solid := line(grid.Aligned(grid.Point{2000, 0, 0})), cube(grid.Aligned(grid.Point{}))
	checkSource(t, rsfFile(t, "n1=5 d1=0.00625 unit1=km n2=40 d2=0.0075 o2=2", flat), flat, 0)
	checkSource(t, rsfFile(t, "n1=5 d1=6.25 n2=1 n3=40 d3=7.5 o3=2000", flat), flat, 0)
	s := rsfFile(t, "n1=5 d1=0.00625 unit1=s n2=40 d2=0.0075 o2=2", flat)
	s.LengthUnits = "km"
	checkSource(t, s, flat, 0)
	for labels, warnings := range map[string]int{"": 1, "label2=X": 0} {
		if d := checkSource(t, rsfFile(t, "n1=5 d1=40 n2=12 d2=12.5 n3=9 d3=25 "+labels, solid), solid, 0); len(d.Warnings) != warnings {
			t.Errorf("with %q the warnings are %q", labels, d.Warnings)
		}
	}
	for keys, words := range map[string]string{
		"d1=0.00625 d2=0.0075":    "kilometres|model.length_units",
		"d1=0.004 unit1=s d2=7.5": "not a length",
		"d1=-5 d2=7.5":            "d1 is -5|backward",
		"d1=5":                    "no d2|model.spacing",
		"d1=5 d2=5 label2=Depth":  "sftransp plane=12",
		"d1=5 d2=1e12":            "from the map's origin",
	} {
		_, err := volume.Describe(rsfFile(t, "n1=5 n2=40 "+keys, flat))
		wantError(t, err, strings.Split(words, "|")...)
	}
}

func TestSegyioFindsAnImagesGeometryAndSettings(t *testing.T) {
	const python = "/usr/bin/python3"
	need.Have(t, exec.Command(python, "-c", "from segyio import open").Run() == nil, "python3-segyio")
	t.Chdir(t.TempDir())
	g := cube(turned(90, 1))
	if remark := (volume.Image{Grid: g}).Caveat("image.sgy"); !strings.Contains(remark, "40 m for a negative") {
		t.Errorf("the remark on a step that segyio misreads is %q", remark)
	}
	g.Frame.Origin[grid.Z], g.Spacing[grid.Z] = -80, 32.5
	lines := volume.LineNumbers{Origin: g.Frame.Origin, First: [2]int{1000, 20}, Pitch: [2]float64{6.25, 25}}
	must(t, volumetest.WriteImage("image.sgy", volume.Image{Grid: g, Lines: lines, Notes: []string{"imaging.phase = adjoint"}}, fillLabels))
	out, err := exec.Command(python, "-c", `import segyio; f = segyio.open("image.sgy"); h = f.header[-1]
print(*f.ilines[[0, -1]], *f.xlines[[0, -1]], *f.samples[[0, -1]], segyio.tools.cube(f)[11, 7, 3], h[181], h[185], h[71], f.text[0])`).CombinedOutput()
	if want := "1000 1022 20 28 -80.0 50.0 110703.0 43080025 647713750 -100 "; err != nil || !bytes.HasPrefix(out, []byte(want)) || !bytes.Contains(out, []byte("imaging.phase = adjoint")) {
		t.Errorf("got %s, %v; want %s and the note", out, err, want)
	}
}

func TestDownToAndGroundTogether(t *testing.T) {
	g := line(grid.Aligned(grid.Point{}))
	d, err := volume.Describe(model{grid: g}.source(t))
	must(t, err)
	d = d.DownTo(7)
	d.Ground = make([]int32, 40)
	d.Ground[1], d.Ground[2] = 1, 4
	v, err := volume.Open(d)
	must(t, err)
	b := grid.NewBlock(d.Grid.Box().Slab(grid.X, 0, 3))
	must(t, errors.Join(v.Read(b), v.Close()))
	if want := []float32{0, 1, 2, 10001, 10001, 10002, 20004, 20004, 20004}; !slices.Equal(b.Data, want) {
		t.Errorf("got %v, want %v", b.Data, want)
	}
}

// FuzzDescribe checks that a model that is accepted has a sound grid, no larger than its file allows, and can be read.
func FuzzDescribe(f *testing.F) {
	names, small := []string{"vp.sgy", "vp.su", "vp.rsf"}, cube(turned(31, 1))
	small.Shape = grid.Index{3, 2, 2}
	flat := small
	flat.Dims, flat.Shape[grid.Y] = 2, 1
	for _, g := range []grid.Grid{small, flat} {
		for kind, name := range names {
			if path := filepath.Join(f.TempDir(), name); volumetest.Write(path, g, nil, fillLabels) == nil {
				b, err := os.ReadFile(path)
				must(f, err)
				f.Add(uint8(kind), b)
			}
		}
	}
	f.Fuzz(func(t *testing.T, kind uint8, b []byte) {
		s := volume.Source{Path: filepath.Join(t.TempDir(), names[int(kind)%len(names)]), Positive: kind < 128}
		if filepath.Ext(s.Path) == ".rsf" {
			b = bytes.ReplaceAll(b, []byte("/"), []byte("_")) // keeps in= within the test's folder
		}
		must(t, os.WriteFile(s.Path, b, 0o666))
		d, err := volume.Describe(s)
		if err != nil {
			return
		}
		if g := d.Grid; !(slices.Min(g.Spacing[:]) > 0) || g.Box().Cells() > 10*len(b) || strings.Contains(fmt.Sprint(g.Frame), "NaN") {
			t.Fatalf("%d bytes gave %v in %+v", len(b), g, g.Frame)
		}
		v, err := volume.Open(d)
		must(t, err)
		must(t, errors.Join(v.Read(grid.NewBlock(d.Grid.Box())), v.Close()))
	})
}
