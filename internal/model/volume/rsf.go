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
	if FormatOf(path) == FormatRSF {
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

// describeRSF takes the order of the axes from model.axes, or else from the header.
func (d *Description) describeRSF() error {
	s := d.Source
	f, err := rsf.Open(s.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	var rulers []ruler
	for k, a := range slices.Backward(f.Axes) {
		r := ruler{a, fmt.Sprint("d", k+1)}
		if k > 0 && s.Axes == "" && labelled(r, "z", "depth") && !labelled(ruler{Axis: f.Axes[0]}, "z", "depth") {
			return fmt.Errorf("%s has label%d=%s, but depth must be n1; reorder it with sftransp plane=1%[2]d, "+
				"or list its axes in %[4]s, with n1 last", s.Path, k+1, a.Label, s.AxesKey())
		}
		if k == 0 || a.N > 1 { // a slice of a cube may keep its axis of one sample
			rulers = append(rulers, r)
		}
	}
	d.Unit = f.Unit
	if len(rulers) != 2 && len(rulers) != 3 {
		return d.measure(rulers) // which explains that it is no model
	}
	if d.Storage, err = s.storage(len(rulers)); err != nil {
		return err
	}
	if len(rulers) == 3 && s.Axes == "" {
		d.orderByLabels(rulers[1], rulers[0])
	}
	return d.measure(inGridOrder(d.Storage, rulers))
}

// orderByLabels takes n2 as x and n3 as y, as Madagascar's own programs do, unless their labels say the reverse.
func (d *Description) orderByLabels(n2, n3 ruler) {
	if labelled(n3, "x") || labelled(n2, "y") {
		return
	}
	d.Storage.Axes = []int{grid.Y, grid.X, grid.Z}
	if !labelled(n3, "y") && !labelled(n2, "x") {
		d.warn(`reading n2 as x and n3 as y; set %s = "y,x,z" to confirm that, or "x,y,z" for the reverse`, d.Source.AxesKey())
	}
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
	return rsf.NewWriter(w, axes, slices.Concat(im.geometryNotes(), im.Notes)...)
}

// unturnedOrigin returns the first sample's position on the map if the axes are the map's, and else only its depth.
func unturnedOrigin(g grid.Grid) grid.Point {
	if f := g.Frame; f.X != [2]float64{1, 0} || g.Dims == 3 && f.Y != [2]float64{0, 1} {
		return grid.Point{grid.Z: f.Origin[grid.Z]}
	}
	return g.Frame.Origin
}
