package volume

import (
	"fmt"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/unit"
	"rtm.example/rtm/io/rsf"
)

// Files returns the files that are opened to read path: itself and, for an RSF header, its binary.
func Files(path string) []string {
	if FormatOf(path) != FormatRSF {
		return []string{path}
	}
	f, err := rsf.Open(path)
	if err != nil {
		return []string{path}
	}
	defer f.Close()
	if f.Binary == path {
		return []string{path}
	}
	return []string{path, f.Binary}
}

// describeRSF describes an RSF file. The order of its axes comes from model.axes, or else from the
// labels in its header.
func (d *Description) describeRSF() error {
	s := d.Source
	f, err := rsf.Open(s.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	isDepth := func(a rsf.Axis) bool { return hasLabel(a, "z", "depth") }
	var axes []headerAxis // They run from the slowest to the fastest, which is n1.
	for k, a := range slices.Backward(f.Axes) {
		if s.Axes == "" && isDepth(a) && !isDepth(f.Axes[0]) {
			return fmt.Errorf("%s has label%d=%s, but depth must be n1; reorder it with sftransp plane=1%[2]d, "+
				"or list its axes in %[4]s, with n1 last", s.Path, k+1, a.Label, s.AxesKey())
		}
		if k == 0 || a.N > 1 { // A slice of a cube may still have its axis of one sample.
			axes = append(axes, headerAxis{a, fmt.Sprint("d", k+1)})
		}
	}
	d.Unit, d.Label = unit.Stated(f.Unit, f.Label), f.Label
	if len(axes) != 2 && len(axes) != 3 {
		return d.setGridFromAxes(axes) // This fails, and says what shape a model has.
	}
	d.Storage, err = s.storage(len(axes))
	if err != nil {
		return err
	}
	if len(axes) == 3 && s.Axes == "" {
		d.orderByLabels(axes[1].Axis, axes[0].Axis)
	}
	return d.setGridFromAxes(inGridOrder(d.Storage, axes))
}

// orderByLabels takes n2 as x and n3 as y, as Madagascar's own programs do, unless their labels say
// the reverse.
func (d *Description) orderByLabels(n2, n3 rsf.Axis) {
	if hasLabel(n3, "x") || hasLabel(n2, "y") {
		return
	}
	d.Storage.Axes = []int{grid.Y, grid.X, grid.Z}
	if !hasLabel(n3, "y") && !hasLabel(n2, "x") {
		d.addWarning(`reading n2 as x and n3 as y; set %s = "y,x,z" to confirm that, or "x,y,z" for the reverse`,
			d.Source.AxesKey())
	}
}

// A squeezedRSF presents an RSF file as an array without the axes that have only one sample.
type squeezedRSF struct{ *rsf.File }

func openRSF(path string) (array, error) {
	f, err := rsf.Open(path)
	return squeezedRSF{f}, err
}

func (f squeezedRSF) Shape() []int {
	return slices.DeleteFunc(f.File.Shape(), func(n int) bool { return n == 1 })
}

func (f squeezedRSF) Read(dst []float32, first, size []int) error {
	for k, n := range f.File.Shape() {
		if n == 1 {
			first = slices.Insert(first, k, 0)
			size = slices.Insert(size, k, 1)
		}
	}
	return f.File.Read(dst, first, size)
}
