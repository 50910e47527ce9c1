package topography_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/topography"
	"rtm.example/rtm/io/npy"
)

const datum = 300

// line has five columns from x = 1000 m, and starts at z = 20 m.
func line() grid.Grid {
	return grid.Grid{Dims: 2, Shape: grid.Index{5, 1, 50}, Spacing: grid.Point{10, 1, 10}, Frame: grid.Aligned(grid.Point{1000, 0, 20})}
}

func read(t *testing.T, name, text string, g grid.Grid) (grid.Surface, error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	s, warnings, err := topography.Read(path, g, datum, false)
	if len(warnings) > 0 {
		return s, fmt.Errorf("warning: %s", warnings)
	}
	return s, err
}

func array(t *testing.T, values ...float32) string {
	var b bytes.Buffer
	w, err := npy.NewWriter(&b, []int{len(values)})
	if err != nil || errors.Join(w.Write(values), w.Close()) != nil {
		t.Fatal("cannot encode")
	}
	return b.String()
}

func tables() []string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("X\tZ\r\n1010\t250\r\n1030\t210\r\n")
	return []string{
		"1010 250\n1030 210\n", "1030 40 210 # any order\n\n1010 -40 2.5e2", wide,
		"\ufeffLine 7\r\n\"x\",\"elevation\"\r\n1010,250\r\n1030.0,210.0\r\n,\r\n", "x;y;z\n1010;0;250\n1030;0;210\n1030;0;200\n", "1010, 250\n1030, 210",
	}
}

func TestEveryFormGivesTheSameSurface(t *testing.T) {
	forms := map[string]string{"a.NPY": array(t, 250, 250, 230, 210, 210)}
	for i, text := range tables() {
		forms[fmt.Sprint(i, ".txt")] = text
	}
	for name, text := range forms {
		if s, err := read(t, name, text, line()); err != nil || !slices.Equal(s.Depths, []float32{30, 30, 50, 70, 70}) {
			t.Errorf("%q: got %v, %v", text, s.Depths, err)
		}
	}
}

func TestRefusalsNameTheLineAndTheRemedy(t *testing.T) {
	for _, c := range []struct{ name, text, words string }{
		{"a.txt", "1010 250\n1020 0 250\n", "a.txt:2:|2 numbers"},
		{"a.txt", "1010\n", "three numbers"},
		{"a.txt", "1010 250m\n", "without units"},
		{"a.csv", "x,y,z\nn/a,0,250\n1030,0,210\n", "a.csv:2:|only numbers"},
		{"a.txt", "1010 -99999\n", "not an elevation"},
		{"a.txt", "10 250\n20 250\n", "outside|map coordinates"},
		{"a.txt", "1010 0 250\n1010 3000 290\n", "3000 m wide|along the line"},
		{"a.tif", "II*\x00", "TIFF|text table"},
		{"a.npy", array(t, 1, 2), "shape [2]|[5]"},
		{"a.npy", array(t, 1, 2, float32(math.NaN()), 4, 5), "value 3 is NaN"},
	} {
		_, err := read(t, c.name, c.text, line())
		for word := range strings.SplitSeq(c.words, "|") {
			if err == nil || !strings.Contains(err.Error(), word) {
				t.Errorf("%q: got %v, want %q", c.text, err, word)
			}
		}
	}
}

// Between two receiver lines, the solution of Laplace's equation is the plane through them.
func TestTheSurfaceSpansTheGapBetweenLinesOfATurnedCube(t *testing.T) {
	g := grid.Grid{Dims: 3, Shape: grid.Index{41, 30, 50}, Spacing: grid.Point{10, 20, 10},
		Frame: grid.Frame{Origin: grid.Point{431000, 6477000, 0}, X: [2]float64{0.6, 0.8}, Y: [2]float64{0.8, -0.6}}}
	var table strings.Builder
	for i := range g.Box().Rows() {
		if p := g.Frame.Map(g.Position(i)); i[grid.X]%40 == 0 {
			fmt.Fprintf(&table, "%.2f %.2f %d\n", p[grid.X], p[grid.Y], datum-2*i[grid.X])
		}
	}
	s, err := read(t, "a.xyz", table.String(), g)
	if err != nil {
		t.Fatal(err)
	}
	for i := range g.Box().Rows() {
		if got := s.Under(g, i); !(math.Abs(got-float64(2*i[grid.X])) < 1) {
			t.Fatalf("the depth at %v is %g, want %d", i, got, 2*i[grid.X])
		}
	}
}

func TestABuriedChargeRaisesTheGroundButNeverLowersIt(t *testing.T) {
	ground, charges := topography.NewScatter(line()), topography.NewScatter(line())
	ground.Add(grid.Point{0, 0, 50})
	ground.Add(grid.Point{40, 0, 50})
	charges.Add(grid.Point{10, 0, 70})
	charges.Add(grid.Point{20, 0, 30})
	ground.Raise(charges)
	if s, _ := ground.Surface(); !slices.Equal(s.Depths, []float32{50, 40, 30, 40, 50}) {
		t.Errorf("got %v", s.Depths)
	}
}

func FuzzTable(f *testing.F) {
	for _, text := range tables() {
		f.Add(text, false)
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, text string, solid bool) {
		g := line()
		if solid {
			g.Dims, g.Shape[grid.Y], g.Spacing[grid.Y] = 3, 4, 30
		}
		s, err := read(t, "a.txt", text, g)
		if err == nil && (len(s.Depths) == 0 || !s.Valid() || slices.ContainsFunc(s.Depths, func(z float32) bool { return !(-1e5 < z && z < 1e5) })) {
			t.Errorf("got %v", s.Depths)
		}
	})
}
