package volume_test

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/model/volume/volumetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error with %q", err, word)
		}
	}
}

func label(i grid.Index) float32 { return float32(10000*i[grid.X] + 100*i[grid.Y] + i[grid.Z]) }

func fillLabels(b grid.Block) error {
	for i := range b.Box.All() {
		b.Data[b.Offset(i)] = label(i)
	}
	return nil
}

// checkSource describes a source, sends the description as to another rank, and requires
// the grid to be within tolerance of want at its corners and the cells to hold their labels.
func checkSource(t *testing.T, s volume.Source, want grid.Grid, tolerance float64) volume.Description {
	t.Helper()
	sent, err := volume.Describe(s)
	must(t, err)
	var wire bytes.Buffer
	var d volume.Description
	must(t, errors.Join(gob.NewEncoder(&wire).Encode(sent), gob.NewDecoder(&wire).Decode(&d)))
	if d.Grid.Dims != want.Dims || d.Grid.Shape != want.Shape || d.Grid.Spacing != want.Spacing {
		t.Fatalf("%s: got %+v of %v, want %+v", s.Path, d.Grid.Spacing, d.Grid, want)
	}
	for _, p := range []grid.Point{{}, {want.Extent()[grid.X]}, want.Extent()} {
		if a, b := d.Grid.Frame.Map(p), want.Frame.Map(p); !(math.Hypot(a[0]-b[0], a[1]-b[1])+math.Abs(a[2]-b[2]) <= tolerance) {
			t.Errorf("%s: local %v is at %v, want %v", s.Path, p, a, b)
		}
	}
	v, err := volume.Open(d)
	must(t, err)
	defer v.Close()
	for _, box := range []grid.Box{want.Box(), want.Box().Grow(grid.Index{-1, 2 - want.Dims, -1})} {
		got, labels := grid.NewBlock(box), grid.NewBlock(box)
		must(t, errors.Join(v.Read(got), fillLabels(labels)))
		if !slices.Equal(got.Data, labels.Data) {
			t.Errorf("%s: wrong values in %v", s.Path, box)
		}
	}
	wantError(t, v.Read(grid.NewBlock(grid.Box{Min: want.Shape, Max: want.Shape}.Grow(grid.Index{1, 1, 1}))), "cannot read")
	return d
}

// turned returns a frame far from the map's origin, right-handed for hand = 1 and left-handed for −1.
func turned(degrees, hand float64) grid.Frame {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return grid.Frame{Origin: grid.Point{431000.25, 6477000, -12.5}, X: [2]float64{cos, sin}, Y: [2]float64{-sin * hand, cos * hand}}
}

func line(f grid.Frame) grid.Grid {
	return grid.Grid{Dims: 2, Shape: grid.Index{40, 1, 5}, Spacing: grid.Point{7.5, 1, 6.25}, Frame: f}
}

func cube(f grid.Frame) grid.Grid {
	return grid.Grid{Dims: 3, Shape: grid.Index{12, 9, 5}, Spacing: grid.Point{12.5, 25, 40}, Frame: f}
}

func TestImagesReadBack(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, g := range []grid.Grid{line(grid.Aligned(grid.Point{})), line(turned(200, 1)), cube(turned(31, 1)), cube(turned(100, -1))} {
		must(t, volumetest.Write("out/image.SEGY", g, []string{"a note"}, fillLabels))
		checkSource(t, volume.Source{Path: "out/image.SEGY"}, g, 0.01)
	}
	g := cube(grid.Aligned(grid.Point{1, 2, 3}))
	must(t, volumetest.Write("image.NPY", g, nil, fillLabels))
	checkSource(t, volume.Source{Path: "image.NPY", Spacing: g.Spacing[:], Origin: g.Frame.Origin[:]}, g, 0)
}

func TestLargeImageIsWrittenInSlabs(t *testing.T) {
	t.Chdir(t.TempDir())
	g, next, slabs := cube(grid.Aligned(grid.Point{})), 0, 0
	g.Shape = grid.Index{5, 1000, 1000}
	must(t, volumetest.Write("image.npy", g, nil, func(b grid.Block) error {
		if b.Box != g.Box().Slab(grid.X, next, b.Box.Max[grid.X]) || b.Data[0] != 0 {
			t.Errorf("slab %v follows x = %d and starts with %g", b.Box, next, b.Data[0])
		}
		b.Data[0], next, slabs = 1, b.Box.Max[grid.X], slabs+1
		return nil
	}))
	if next != 5 || slabs != 5 {
		t.Errorf("%d slabs reached x = %d", slabs, next)
	}
	wantError(t, volumetest.Write("failed.sgy", g, nil, func(grid.Block) error { return io.ErrNoProgress }), "failed.sgy")
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestRawFileAndConstant(t *testing.T) {
	t.Chdir(t.TempDir())
	g := line(grid.Aligned(grid.Point{500, 0, 20}))
	b := grid.NewBlock(g.Box())
	must(t, fillLabels(b))
	raw, _ := binary.Append(nil, binary.LittleEndian, b.Data)
	must(t, os.WriteFile("vp.bin", raw, 0o666))
	s := volume.Source{Path: "vp.bin", Shape: []int{40, 5}, Spacing: []float64{7.5, 6.25}, Origin: []float64{500, 20}}
	d := checkSource(t, s, g, 0)
	must(t, os.Truncate("vp.bin", 4))
	_, err := volume.Open(d)
	wantError(t, err, "changed")

	s.Path, s.Constant = "", 1500
	d, err = volume.Describe(s)
	must(t, err)
	v, err := volume.Open(d)
	must(t, err)
	must(t, errors.Join(v.Read(b), v.Close()))
	if d.Grid != g || slices.Min(b.Data) != 1500 || slices.Max(b.Data) != 1500 {
		t.Errorf("got %v holding %v", d.Grid, b.Data)
	}
}

func TestSourcesAreRefusedWithTheCause(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.WriteFile("vp.bin", make([]byte, 800), 0o666), volumetest.Write("vp.npy", line(grid.Frame{}), nil, fillLabels)))
	h := []float64{10, 10}
	for words, s := range map[string]volume.Source{
		"800 bytes|needs 780|[40, 5] would fit": {Path: "vp.bin", Shape: []int{39, 5}, Spacing: h},
		"float64":                               {Path: "vp.bin", Shape: []int{20, 5}, Spacing: h},
		"vp.bin|set model.shape":                {Path: "vp.bin", Spacing: h},
		"[40, 5], but model.shape is [5, 40]":   {Path: "vp.npy", Shape: []int{5, 40}, Spacing: h},
		"set model.spacing":                     {Path: "vp.npy"},
		"model.origin is [0, 0, 0]|[x, z]":      {Path: "vp.npy", Spacing: h, Origin: []float64{0, 0, 0}},
		"model.spacing is [10, NaN]":            {Shape: []int{4, 4}, Spacing: []float64{10, math.NaN()}},
		"model.shape is [4, -4]":                {Shape: []int{4, -4}, Spacing: h},
		"model.vp|nowhere.sgy":                  {Path: "nowhere.sgy"},
		"vp.RSF|no such":                        {Path: "vp.RSF", Shape: []int{40, 5}, Spacing: h},
	} {
		s.Key = "model.vp"
		_, err := volume.Describe(s)
		wantError(t, err, strings.Split(words, "|")...)
	}
}

func TestImagesThatSEGYCannotHold(t *testing.T) {
	wantError(t, volume.CheckWritable("image.png", line(turned(0, 1))), "image.png", ".sgy")
	for word, change := range map[string]func(*grid.Grid){
		"6.2505":      func(g *grid.Grid) { g.Spacing[grid.Z] = 6.2505 },
		"0.05":        func(g *grid.Grid) { g.Spacing[grid.Z] = 0.05 },
		"70000":       func(g *grid.Grid) { g.Shape[grid.Z] = 70000 },
		"first depth": func(g *grid.Grid) { g.Frame.Origin[grid.Z] = 1234.56 },
		"4e+09":       func(g *grid.Grid) { g.Frame.Origin[grid.Y] = 4e9 },
	} {
		g := line(turned(0, 1))
		change(&g)
		wantError(t, volume.CheckWritable("image.sgy", g), word, ".npy")
		must(t, volume.CheckWritable("image.npy", g))
	}
}
