package picture

import (
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/atomicfile"
)

func line(nx, nz int) grid.Grid {
	return grid.Grid{Dims: 2, Shape: grid.Index{nx, 1, nz}, Spacing: grid.Point{10, 1, 10}, Frame: grid.Aligned(grid.Point{})}
}

func fill(g grid.Grid, title string, f func(i grid.Index) float32) *QuickLook {
	q := NewQuickLook(g, title)
	for x := range g.Shape[grid.X] {
		b := grid.NewBlock(g.Box().Slab(grid.X, x, x+1))
		for i := range b.Box.All() {
			b.Data[b.Offset(i)] = f(i)
		}
		q.Add(b)
	}
	return q
}

// shades writes q and returns the grey level of a panel at fractions of its width and height.
func shades(t *testing.T, q *QuickLook) func(panel int, across, down float64) int {
	t.Helper()
	path := filepath.Join(t.TempDir(), "image.png")
	if err := atomicfile.Write(path, q.WritePNG); err != nil {
		t.Fatal(err)
	}
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	img, err := png.Decode(f)
	if err != nil {
		t.Fatal(err)
	}
	rects, _ := layout(q.panels)
	return func(panel int, across, down float64) int {
		r := rects[panel]
		p := r.Min.Add(image.Pt(int(across*float64(r.Dx())), int(down*float64(r.Dy()))))
		return int(color.GrayModel.Convert(img.At(p.X, p.Y)).(color.Gray).Y)
	}
}

func TestWeakEventsShowAtTheirPlaceDespiteSpikesAndUnilluminatedCells(t *testing.T) {
	shade := shades(t, fill(line(201, 101), "image.sgy", func(i grid.Index) float32 {
		switch x, z := i[grid.X], i[grid.Z]; {
		case z == 0 && x%100 == 0:
			return 1e-3
		case z >= 24 && z <= 26 && x > 10 && x < 30:
			return 1e-9
		case z >= 74 && z <= 76 && x > 170 && x < 190:
			return -1e-9
		case z == 99 && x < 100:
			return 1e-20
		}
		return 0
	}))
	if dark, light, blank := shade(0, 0.1, 0.25), shade(0, 0.9, 0.75), shade(0, 0.1, 0.75); dark > 20 || light < 235 || blank != 128 {
		t.Errorf("positive is %d, negative %d and zero %d", dark, light, blank)
	}
}

func TestSlicesCutThroughTheCentre(t *testing.T) {
	g := grid.Grid{Dims: 3, Shape: grid.Index{21, 31, 11}, Spacing: grid.Point{10, 10, 10}, Frame: grid.Aligned(grid.Point{1000, 2000, -20})}
	q := fill(g, "cube", func(i grid.Index) float32 { // positive only in the octant that ends at the centre
		if i[0] <= 10 && i[1] <= 15 && i[2] <= 5 {
			return 1
		}
		return -1
	})
	shade := shades(t, q)
	for k, heading := range []string{"Inline at x = 1100 m", "Crossline at y = 2150 m", "Depth slice at 30 m"} {
		near := []float64{0.2, 0.2, 0.8}[k] // y grows upward
		if q.panels[k].Heading != heading || shade(k, 0.2, near) > 20 || shade(k, 0.8, near) < 235 || shade(k, 0.2, 1-near) < 235 {
			t.Errorf("panel %q does not show %q", q.panels[k].Heading, heading)
		}
	}
}

func TestDecimationKeepsTheMeanAndDropsAliases(t *testing.T) {
	s := fill(line(7999, 3), "", func(i grid.Index) float32 { return float32(5 + 1 - i[grid.X]%2*2) }).panels[0].section
	if n := s.grid.Shape[grid.X]; n > 2001 || s.grid.Extent()[grid.X] < 79980 {
		t.Fatalf("kept %v", s.grid)
	}
	for i := range s.grid.Box().Grow(grid.Index{-2, 0, 0}).All() {
		if v := s.kept.At(i); math.Abs(float64(v)-5) > 1e-5 {
			t.Fatalf("sample %v is %g", i, v)
		}
	}
}

func TestBlankImagesAndOddTitlesAreDrawn(t *testing.T) {
	for g, value := range map[grid.Grid]float32{line(1, 1): 0, line(5000, 2): float32(math.NaN()), line(2, 3000): 0} {
		q := fill(g, strings.Repeat("$\\frac{%s\n地\xff", 99), func(grid.Index) float32 { return value })
		rects, _ := layout(q.panels)
		if level := shades(t, q)(0, 0.5, 0.5); level != 128 || min(rects[0].Dx(), rects[0].Dy()) < 300 {
			t.Errorf("%v: grey %d in %v", g, level, rects[0])
		}
	}
}

func TestANarrowPlotHasAScaleIfItsNumbersFit(t *testing.T) {
	style := newPage(image.Pt(1, 1)).style(tickSize, 0, 0)
	for r, want := range map[Ruler][]float64{
		{First: -2.5, Length: 95}:     {0, 50},
		{First: 0, Length: 3200}:      {0, 2000},
		{First: 6477010, Length: 380}: {6477200},
	} {
		if got := r.horizontalTicks(104, style); !slices.Equal(got, want) {
			t.Errorf("%+v has the ticks %v, want %v", r, got, want)
		}
	}
}

func TestRulers(t *testing.T) {
	g := line(101, 51)
	g.Frame.Origin = grid.Point{431250, 6477000, -30}
	if got := GridRuler(g, grid.X).ticks(500, 80); !slices.Equal(got, []float64{431400, 431600, 431800, 432000, 432200}) {
		t.Errorf("map ticks %v", got)
	}
	g.Frame.X, g.Frame.Y = [2]float64{0.6, 0.8}, [2]float64{-0.8, 0.6}
	if x, z := GridRuler(g, grid.X), GridRuler(g, grid.Z); x.First != 0 || !strings.Contains(x.Label, "Distance") || z.First != -30 {
		t.Errorf("a rotated line has rulers %+v and %+v", x, z)
	}
}
