package topography_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
)

// hills is an elevation that lies 30 to 90 m under the datum.
func hills(x float64) float64 { return math.Round(240 + 30*math.Sin(x/300)) }

// wantOutcome reads a file over a line or a cube of 2,000 m, and checks the words between bars.
func wantOutcome(t *testing.T, dims int, name, contents, words string) {
	t.Helper()
	g := grid.Grid{Dims: dims, Shape: grid.Index{41, 1, 50}, Spacing: grid.Point{50, 50, 10}, Frame: grid.Aligned(grid.Point{})}
	if dims == 3 {
		g.Shape[grid.Y] = 11
	}
	got := "silence"
	if _, err := read(t, name, contents, g); err != nil {
		got = strings.Replace("refusal: "+err.Error(), "refusal: warning", "warning", 1)
	}
	for word := range strings.SplitSeq(words, "|") {
		if !strings.Contains(got, word) {
			t.Errorf("%dD %.30q: got %s, want %q", dims, contents, got, word)
		}
	}
}

func TestADropoutOrASpikeInTheElevationsIsNamed(t *testing.T) {
	for _, c := range []struct {
		first, last, odd float64
		words            string
	}{
		{1200, 1200, 0, "refusal|x = 1200|null|model.trust_surface"},
		{1200, 1250, 0, "refusal|x = 1200"},
		{0, 0, 0, "refusal|x = 0"},
		{1200, 1200, 2300, "warning|2300|x = 1200"},
		{1200, 1200, 200, "silence"},
		{1200, 2000, 0, "silence"}, // A cliff stands over the sea.
	} {
		elevation := func(x, y float64) float64 {
			if c.first <= x && x <= c.last && y == 0 {
				return c.odd
			}
			return hills(x)
		}
		var line, area string
		var values []float32
		for k := range 41 {
			x := 50 * float64(k*7%41) // The rows are in no order.
			line += fmt.Sprintln(x, elevation(x, 0))
			values = append(values, float32(elevation(50*float64(k), 0)))
			for y := 0.0; y <= 500; y += 50 {
				area += fmt.Sprintln(x, y, elevation(x, y-250))
			}
		}
		wantOutcome(t, 2, "a.txt", line, c.words)
		wantOutcome(t, 2, "a.npy", array(t, values...), c.words)
		wantOutcome(t, 3, "a.txt", area, c.words)
	}
}

func TestThreeUntitledColumnsThatAreNotXYAndElevationAreRefused(t *testing.T) {
	for _, c := range []struct {
		titles, words string
		row           func(x float64) []any
	}{
		{"", `refusal|"x elevation other"`, func(x float64) []any { return []any{x, hills(x), 12} }},
		{"", `refusal|"x elevation other"`, func(x float64) []any { return []any{x, hills(x), x / 500} }},
		{"", `refusal|"station x elevation"`, func(x float64) []any { return []any{101 + x/50, x, hills(x)} }},
		{"x elevation other\n", "silence", func(x float64) []any { return []any{x, hills(x), 12} }},
		{"station x elevation\n", "silence", func(x float64) []any { return []any{101 + x/50, x, hills(x)} }},
		{"x y elevation\n", "silence", func(x float64) []any { return []any{x, hills(x), 12} }},
		{"", "silence", func(x float64) []any { return []any{x, 260, hills(x)} }},
		{"", "silence", func(x float64) []any { return []any{x, 10 + x/40, hills(x)} }},
		{"", "silence", func(x float64) []any { return []any{x, 6104000 + x/40, 250} }},
	} {
		table := c.titles
		for x := 0.0; x <= 2000; x += 50 {
			table += fmt.Sprintln(c.row(x)...)
		}
		wantOutcome(t, 2, "a.txt", table, c.words)
	}
}
