package topography

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	text "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/packed"
	"rtm.example/rtm/io/npy"
)

// Limits of a text table.
const (
	largestTable = 2 << 30 // bytes: about 70 million points
	longestLine  = 64 << 10
	mostTitles   = 10_000 // lines before the first numbers
)

const giveTable = "give lines of map x, map y and elevation, or a .npy array"

// Read returns the surface over g that a file of elevations gives, in metres above the level on which z = 0 is at datum.
// A .npy file holds one for each column of g. Any other is a text table of map x, map y and elevation,
// in which a line that runs along map x needs no y.
func Read(path string, g grid.Grid, datum float64) (grid.Surface, error) {
	if strings.EqualFold(filepath.Ext(path), ".npy") {
		return readArray(path, g, datum)
	}
	return readTable(path, g, datum)
}

// onEarth reports whether a number can be an elevation. Null values such as −99999 and 1e30 cannot.
func onEarth(elevation float64) bool { return -9000 < elevation && elevation < 9000 }

func readArray(path string, g grid.Grid, datum float64) (grid.Surface, error) {
	f, err := npy.Open(path)
	if err != nil {
		return grid.Surface{}, err
	}
	defer f.Close()
	shape := g.Shape[:g.Dims-1]
	if !slices.Equal(f.Shape(), shape) {
		return grid.Surface{}, fmt.Errorf("%s has the shape %v, but the columns of model.vp have %v; give one elevation for each, or a text table of x, y and elevation", path, f.Shape(), shape)
	}
	depths := make([]float32, g.Shape[grid.X]*g.Shape[grid.Y])
	if err := f.Read(depths, make([]int, len(shape)), shape); err != nil {
		return grid.Surface{}, err
	}
	for k, elevation := range depths {
		if !onEarth(float64(elevation)) {
			return grid.Surface{}, fmt.Errorf("%s: value %d is %g, which is not an elevation in metres; fill it from its neighbours", path, k+1, elevation)
		}
		depths[k] = float32(datum - float64(elevation) - g.Frame.Origin[grid.Z])
	}
	return grid.Surface{Grid: g, Depths: depths}, nil
}

func readTable(path string, g grid.Grid, datum float64) (grid.Surface, error) {
	f, err := packed.Open(path)
	if err != nil {
		return grid.Surface{}, err
	}
	defer f.Close()
	if err := bounded.CheckSize(path, f.Size, largestTable); err != nil {
		return grid.Surface{}, fmt.Errorf("%w; keep about one point for each column of the model, or give a .npy array", err)
	}
	lines := bufio.NewScanner(transform.NewReader(f, text.BOMOverride(text.UTF8.NewDecoder())))
	lines.Buffer(nil, longestLine)
	t, points := table{decimalComma: regexp.MustCompile(`\d,\d`)}, NewScatter(g)
	alongX := g.Dims == 2 && g.Frame.X[1] == 0
	left, right := math.Inf(1), math.Inf(-1)
	for n := 1; lines.Scan(); n++ {
		if t.columns == 0 && n > mostTitles {
			break
		}
		row, fault := t.row(lines.Text())
		if len(row) == 2 && alongX {
			row = []float64{row[0], g.Frame.Origin[grid.Y], row[1]}
		}
		switch {
		case fault != "" || row == nil:
		case len(row) != 3:
			fault = "write three numbers on each line: map x, map y and elevation"
		case !onEarth(row[2]):
			fault = "its last number is not an elevation in metres; remove the line"
		default:
			p := g.Frame.Local(grid.Point{row[0], row[1], datum - row[2]})
			left, right = min(left, p[grid.Y]), max(right, p[grid.Y])
			points.Add(p)
		}
		if fault != "" {
			return grid.Surface{}, fmt.Errorf("%s:%d: cannot read %.80q: %s", path, n, lines.Text(), fault)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return grid.Surface{}, fmt.Errorf("%s is not a text table, since it has a line of over %d bytes; %s", path, longestLine, giveTable)
	}
	if err := lines.Err(); err != nil || t.columns == 0 {
		return grid.Surface{}, fmt.Errorf("%s is not a text table of numbers, under at most %d lines of titles; %s", path, mostTitles, giveTable)
	}
	const crookedest = 1000 // m
	if g.Dims == 2 && right-left > crookedest {
		return grid.Surface{}, fmt.Errorf("%s covers an area %.0f m wide, whose hills would all be projected onto the 2D model's line; give only the points along the line", path, right-left)
	}
	s, ok := points.Surface()
	if from, to := g.Frame.Origin, g.Frame.Map(g.Extent()); !ok {
		return s, fmt.Errorf("%s: every point is outside the model, which lies from %.1f to %.1f; give map coordinates in metres", path, from[:2], to[:2])
	}
	return s, nil
}

// A table is rows of numbers under any titles. Blanks, commas or semicolons part them, and # starts a comment.
type table struct {
	columns      int // of the first row
	decimalComma *regexp.Regexp
}

// row returns a line's numbers, or nil if it is blank or a title, or else how to mend it.
func (t *table) row(line string) (numbers []float64, fault string) {
	line, _, _ = strings.Cut(line, "#")
	words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;"`, r) })
	for _, word := range words {
		v, err := strconv.ParseFloat(strings.Replace(word, "−", "-", 1), 64)
		if err != nil || !(math.Abs(v) < 1e9) {
			v = math.NaN()
		}
		numbers = append(numbers, v)
	}
	n := len(numbers)
	switch {
	case n == 0 || t.columns == 0 && math.IsNaN(numbers[0]) && slices.ContainsFunc(numbers[max(n-2, 0):], math.IsNaN):
		return nil, "" // a line that ends in two numbers is a spoilt row, and no title
	case slices.ContainsFunc(numbers, math.IsNaN):
		return nil, "write only numbers, in metres and without units, or start the line with #"
	case t.decimalComma.MatchString(line) && strings.ContainsAny(strings.TrimSpace(line), "; \t\""):
		return nil, "write decimals with a point, as in 7.5, and nothing between thousands"
	case t.columns == 0:
		t.columns = n
	case n != t.columns:
		return nil, fmt.Sprintf("write %d numbers, as on the first line", t.columns)
	}
	return numbers, ""
}
