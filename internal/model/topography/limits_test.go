package topography

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
)

func shortLine() grid.Grid {
	return grid.Grid{Dims: 2, Shape: grid.Index{3, 1, 9}, Spacing: grid.Point{10, 1, 10}, Frame: grid.Aligned(grid.Point{})}
}

func TestOnlyTheNearestOfDistantPointsAreKept(t *testing.T) {
	s := NewScatter(shortLine())
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(1000) {
		s.Add(grid.Point{-20_000 - float64(i), 0, float64(100 * i)})
		s.Add(grid.Point{20_000 + float64(i), 0, 4000 + float64(100*i)})
	}
	surface, _ := s.Surface()
	if want := []float32{2000, 2001, 2002}; len(s.line) != 2 || !slices.Equal(surface.Depths, want) {
		t.Errorf("%d points are kept, and give the depths %v; want 2, and %v", len(s.line), surface.Depths, want)
	}
}

func TestATableOverALimitIsRefused(t *testing.T) {
	const rows = "0 5\n20 5\n"
	for _, c := range []struct {
		text  string
		size  int
		words string
	}{
		{text: rows, size: maxTableBytes + 1, words: "over the limit of 2.0 GiB"},
		{text: rows + strings.Repeat(" ", maxLineBytes+1), words: "a line of over 65536 bytes"},
		{text: strings.Repeat("title\n", 10_001) + rows, words: "at most 10000 lines of titles"},
	} {
		path := filepath.Join(t.TempDir(), "surface.txt")
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Truncate(path, int64(max(c.size, len(c.text)))); err != nil {
			t.Fatal(err)
		}
		if _, _, err := Read(path, shortLine(), 10, false); err == nil || !strings.Contains(err.Error(), c.words) {
			t.Errorf("the error is %v, want %q", err, c.words)
		}
	}
}
