package volume_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/model/volume/volumetest"
	"rtm.example/rtm/io/rsf"
)

func TestACubeIsWrittenInMadagascarsOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	g := cube(grid.Aligned(grid.Point{431000, 6477000, 20}))
	g.Shape = grid.Index{7, 700, 900} // This is written in two slabs of x planes.
	value := func(x, y int) float32 { return float32(1000*x + y) }
	must(t, volumetest.Write("cube.rsf", g, nil, func(b grid.Block) error {
		for top := range b.Box.Rows() {
			b.Row(top, 900)[899] = value(top[grid.X], top[grid.Y])
		}
		return nil
	}))
	f, err := rsf.Open("cube.rsf")
	must(t, err)
	defer f.Close()
	for k, a := range []int{grid.Z, grid.X, grid.Y} {
		want := rsf.Axis{N: g.Shape[a], Origin: g.Frame.Origin[a], Step: g.Spacing[a], Label: "xyz"[a : a+1], Unit: "m"}
		if f.Axes[k] != want {
			t.Fatalf("axis %d is %+v, want %+v", k+1, f.Axes[k], want)
		}
	}
	bottom := make([]float32, 700*7)
	must(t, f.Read(bottom, []int{0, 0, 899}, []int{700, 7, 1}))
	for i, got := range bottom {
		if x, y := i%7, i/7; got != value(x, y) {
			t.Fatalf("column (%d, %d) ends with %g, want %g", x, y, got, value(x, y))
		}
	}
}

// The first release wrote its 3D images with y along n2, and labelled them so.
func TestAnRSFImageWithYAlongN2IsReadRightly(t *testing.T) {
	t.Chdir(t.TempDir())
	g := cube(grid.Aligned(grid.Point{431000, 6477000, 20}))
	var axes []rsf.Axis
	for _, a := range []int{grid.Z, grid.Y, grid.X} {
		axes = append(axes, rsf.Axis{
			N: g.Shape[a], Origin: g.Frame.Origin[a], Step: g.Spacing[a], Label: "xyz"[a : a+1], Unit: "m",
		})
	}
	var file bytes.Buffer
	w, err := rsf.NewWriter(&file, axes)
	must(t, err)
	labels := grid.NewBlock(g.Box())
	must(t, fillLabels(labels))
	must(t, w.Write(labels.Data))
	must(t, os.WriteFile("image.rsf", file.Bytes(), 0o666))
	if d := checkSource(t, volume.Source{Path: "image.rsf"}, g, 0); len(d.Warnings) > 0 {
		t.Errorf("the warnings are %q", d.Warnings)
	}
}

func TestAnSUImageIsBigEndian(t *testing.T) {
	t.Chdir(t.TempDir())
	g := line(grid.Aligned(grid.Point{}))
	must(t, volumetest.Write("line.su", g, nil, fillLabels))
	file, err := os.ReadFile("line.su")
	must(t, err)
	if samples := int(binary.BigEndian.Uint16(file[114:])); samples != g.Shape[grid.Z] {
		t.Errorf("a big-endian reader finds %d samples, want %d", samples, g.Shape[grid.Z])
	}
}
