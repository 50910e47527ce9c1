package volume

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/rsf"
)

// Files returns the files that reading path opens: itself and, for an RSF header, its binary.
func Files(path string) []string {
	if formatOf(path) == formatRSF {
		if f, err := rsf.Open(path); err == nil && f.Close() == nil && f.Binary != path {
			return []string{path, f.Binary}
		}
	}
	return []string{path}
}

// labelled reports whether an axis has one of the labels, in any case.
func labelled(r ruler, labels ...string) bool {
	return slices.Contains(labels, strings.ToLower(r.Label))
}

// describeRSF takes n1 as depth. In 3D n2 is x and n3 is y, as in Madagascar's own programs, unless their labels say the reverse.
func (d *Description) describeRSF() error {
	f, err := rsf.Open(d.Source.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	var rulers []ruler
	for k, a := range slices.Backward(f.Axes) {
		r := ruler{a, fmt.Sprint("d", k+1)}
		if k > 0 && labelled(r, "z", "depth") && !labelled(ruler{Axis: f.Axes[0]}, "z", "depth") {
			return fmt.Errorf("%s has label%d=%s, but depth must be n1; reorder it with sftransp plane=1%[2]d", d.Source.Path, k+1, a.Label)
		}
		if k == 0 || a.N > 1 { // a slice of a cube may keep its axis of one sample
			rulers = append(rulers, r)
		}
	}
	if len(rulers) == 3 && !labelled(rulers[0], "x") && !labelled(rulers[1], "y") {
		if !labelled(rulers[0], "y") && !labelled(rulers[1], "x") {
			d.warn("reading n2 as x and n3 as y; add label2=x to its header to confirm that, or label2=y for the reverse")
		}
		rulers[0], rulers[1], d.XFaster = rulers[1], rulers[0], true
	}
	d.Unit = f.Unit
	return d.measure(rulers)
}

// squeezed is an RSF file without its axes of one sample.
type squeezed struct{ *rsf.File }

func (f squeezed) Shape() []int {
	return slices.DeleteFunc(f.File.Shape(), func(n int) bool { return n == 1 })
}

func (f squeezed) Read(dst []float32, first, size []int) error {
	for k, n := range f.File.Shape() {
		if n == 1 {
			first, size = slices.Insert(first, k, 0), slices.Insert(size, k, 1)
		}
	}
	return f.File.Read(dst, first, size)
}

func openRSF(path string) (array, error) {
	f, err := rsf.Open(path)
	return squeezed{f}, err
}

// rsfWriter writes the header of an image. RSF cannot turn its axes, so those of a turned image start at 0.
func (im Image) rsfWriter(w io.Writer) (*rsf.Writer, error) {
	g := im.Grid
	var axes []rsf.Axis
	for _, a := range slices.Backward(grid.Axes(g.Dims)) {
		axes = append(axes, rsf.Axis{N: g.Shape[a], Origin: unturnedOrigin(g)[a], Step: g.Spacing[a], Label: "xyz"[a : a+1], Unit: "m"})
	}
	return rsf.NewWriter(w, axes, slices.Concat(im.geometry(), im.Notes)...)
}

// unturnedOrigin returns the first sample's position on the map if the axes are the map's, and else only its depth.
func unturnedOrigin(g grid.Grid) grid.Point {
	if f := g.Frame; f.X != [2]float64{1, 0} || g.Dims == 3 && f.Y != [2]float64{0, 1} {
		return grid.Point{grid.Z: f.Origin[grid.Z]}
	}
	return g.Frame.Origin
}
