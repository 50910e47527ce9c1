package volume_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/io/segy"
)

// storedLabels returns the labels of g as float32, in the order of a storage.
func storedLabels(g grid.Grid, s volume.Storage) []byte {
	var b []byte
	for k := range g.Box().Cells() {
		var i grid.Index
		for _, a := range slices.Backward(s.Axes) {
			i[a], k = k%g.Shape[a], k/g.Shape[a]
		}
		if s.Backward[grid.Z] {
			i[grid.Z] = g.Shape[grid.Z] - 1 - i[grid.Z]
		}
		b, _ = binary.Append(b, binary.LittleEndian, label(i))
	}
	return b
}

func TestArraysAreReadInTheStatedOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, axes := range [][]int{{0, 2}, {2, 0}, {0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		g := cube(grid.Aligned(grid.Point{}))
		if len(axes) == 2 {
			g = line(g.Frame)
		}
		for _, upward := range []bool{false, true} {
			stored := volume.Storage{Axes: axes, Backward: [3]bool{grid.Z: upward}}
			var rsf, shape string
			for k, a := range axes {
				rsf += fmt.Sprintf("n%d=%d d%[1]d=%[3]g ", len(axes)-k, g.Shape[a], g.Spacing[a])
				shape += fmt.Sprint(g.Shape[a], ", ")
			}
			dictionary := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%s), }", shape)
			for name, header := range map[string]string{
				"vp.bin": "",
				"vp.rsf": rsf + "in=stdin\n\f\f\x04",
				"vp.npy": fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n", dictionary),
			} {
				must(t, os.WriteFile(name, append([]byte(header), storedLabels(g, stored)...), 0o666))
				s := volume.Source{Key: "model.vp", Path: name, Axes: stored.String()}
				if !s.HasOwnAxes() {
					s.Shape, s.Spacing = grid.PerAxis(g.Dims, g.Shape), grid.PerAxis(g.Dims, g.Spacing)
				}
				if d := checkSource(t, s, g, 0); len(d.Warnings) > 0 {
					t.Errorf("%s as %v: %q", name, stored, d.Warnings)
				}
			}
		}
	}
}

func TestAxesThatAFileCannotHaveAreRefused(t *testing.T) {
	s := model{grid: line(grid.Aligned(grid.Point{}))}.source(t)
	for axes, phrase := range map[string]string{"x,y,z": "is 2D", "x,x": "once", "xz": "once", "--x,z": "once", "z,x": "each trace"} {
		s.Axes = axes
		_, err := volume.Describe(s)
		wantError(t, err, "model.axes.vp", phrase)
	}
}

func TestKeysNeverTurnALineUnasked(t *testing.T) {
	g := line(turned(25, 1))
	s := model{grid: g}.source(t)
	s.Spacing = []float64{7.5, 6.25}
	wantGrid := func(want grid.Grid) {
		t.Helper()
		if d := checkSource(t, s, want, 0.1); len(d.Ambiguities)+len(d.Warnings) > 0 {
			t.Errorf("got the ambiguities %q and the warnings %q", d.Ambiguities, d.Warnings)
		}
	}
	wantAmbiguous := func(phrases ...string) {
		t.Helper()
		d, err := volume.Describe(s)
		must(t, err)
		wantError(t, d.CheckUnambiguous(), phrases...)
	}
	wantGrid(g)
	deeper := g
	s.Origin, deeper.Frame.Origin[grid.Z] = []float64{g.Frame.Origin[grid.X], 30}, 30
	wantGrid(deeper)
	s.Origin = []float64{0, 0}
	wantAmbiguous("model.azimuth = 6", "90")
	s.Origin, s.Azimuth = []float64{0, 0, 0}, new(90.0)
	wantGrid(line(grid.Aligned(grid.Point{})))

	irregular := func(i grid.Index, f fields) { f[segy.CDPX] += 30 * (i[grid.X] % 2) }
	s = model{grid: g, edit: irregular}.source(t)
	s.Spacing = []float64{7.5, 6.25}
	wantAmbiguous("irregular", "model.origin = [431", "model.azimuth = 6")
	s.Origin, s.Azimuth = g.Frame.Origin[:], new(65.0)
	wantGrid(g)

	local := line(grid.Aligned(grid.Point{}))
	s = model{grid: local, edit: irregular}.source(t)
	s.Spacing = []float64{7.5, 6.25}
	wantGrid(local)
}

func TestDepthStepsThatDisagreeNeedTheSpacing(t *testing.T) {
	g := line(grid.Aligned(grid.Point{}))
	b, err := os.ReadFile(model{grid: g}.source(t).Path)
	must(t, err)
	stale := bytes.Clone(b)
	binary.BigEndian.PutUint16(stale[3216:], 4000)
	s := volume.Source{Key: "model.vp", Path: filepath.Join(t.TempDir(), "stale.sgy")}
	must(t, os.WriteFile(s.Path, stale, 0o666))
	d, err := volume.Describe(s)
	must(t, err)
	wantError(t, d.CheckUnambiguous(), "4 and 6.25 m", "model.spacing")
	s.Spacing = []float64{7.5, 6.25}
	if d := checkSource(t, s, g, 0.05); len(d.Ambiguities)+len(d.Warnings) > 0 {
		t.Errorf("model.spacing leaves the ambiguities %q and the warnings %q", d.Ambiguities, d.Warnings)
	}
}
