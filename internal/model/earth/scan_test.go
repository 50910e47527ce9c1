package earth_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/model/volume"
)

func line(nx, nz int) grid.Grid {
	return grid.Grid{Dims: 2, Shape: grid.Index{nx, 1, nz}, Spacing: grid.Point{10, 1, 5}, Frame: grid.Aligned(grid.Point{1000, 0, 0})}
}

func cube(nx, ny, nz int) grid.Grid {
	return grid.Grid{Dims: 3, Shape: grid.Index{nx, ny, nz}, Spacing: grid.Point{10, 20, 5}, Frame: grid.Aligned(grid.Point{})}
}

func sample(g grid.Grid, f func(i grid.Index) float64) []float32 {
	var values []float32
	for i := range g.Box().All() {
		values = append(values, float32(f(i)))
	}
	return values
}

// describe describes a raw file, or a constant if the path is empty.
func describe(t *testing.T, g grid.Grid, path string, constant float64) volume.Description {
	t.Helper()
	source := volume.Source{Key: "model.vp", Path: path, Constant: constant}
	for _, a := range grid.Axes(g.Dims) {
		source.Shape = append(source.Shape, g.Shape[a])
	}
	return volume.Description{Source: source, Grid: g, Storage: volume.Storage{Axes: grid.Axes(g.Dims)}}
}

func raw(t *testing.T, g grid.Grid, values []float32) volume.Description {
	t.Helper()
	path := filepath.Join(t.TempDir(), "vp.bin")
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return describe(t, g, path, 0)
}

func scan(t *testing.T, d volume.Description, threads int) earth.Model {
	t.Helper()
	m, err := earth.Scan(t.Context(), d, "auto", threads)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// marine is water over dipping sediments with a salt body, from 1500 to 4500 m/s, for 60 × 41 cells.
func marine(i grid.Index) float64 {
	x, z := float64(i[grid.X]), float64(i[grid.Z])
	switch {
	case z < 5:
		return 1500
	case math.Hypot(x-30, 2*(z-20)) < 12:
		return 4500
	}
	return 1700 + 40*z + 3*x + 0.37*math.Sin(x*z)
}

func TestChecksOfValues(t *testing.T) {
	type change = func(i grid.Index, v float64) float64
	times := func(k float64) change { return func(_ grid.Index, v float64) float64 { return k * v } }
	over := func(k float64) change { return func(_ grid.Index, v float64) float64 { return k / v } }
	holes := func(value float64) change {
		return func(i grid.Index, v float64) float64 {
			if i[grid.X] >= 57 && i[grid.Z] == 2 {
				return value
			}
			return v
		}
	}
	swapped := func(_ grid.Index, v float64) float64 {
		return float64(math.Float32frombits(bits.ReverseBytes32(math.Float32bits(float32(v)))))
	}
	const where = "cell [57, 2] (x = 1570 m, z = 10 m)"
	for _, c := range []struct {
		units   string
		change  change
		refused bool
		words   string
	}{
		{"auto", times(1), false, ""},
		{"auto", times(1e-3), false, ""},
		{"km/s", times(1e-3), false, ""},
		{"ft/s", times(1 / 0.3048), false, "model.spacing"},
		{"auto", times(1 / 0.3048), true, `vp.bin|model.units = "ft/s"`},
		{"m/s", times(2.5), false, ""},
		{"auto", func(_ grid.Index, v float64) float64 { return 3400 + v }, true, `model.units = "ft/s"`},
		{"m/s", times(1e-3), true, `model.units = "km/s"`},
		{"km/s", times(1), true, `model.units = "m/s"`},
		{"auto", times(100), true, "cm/s|model.units"},
		{"auto", over(1), true, "slowness|model.units"},
		{"auto", over(1e3), true, "slowness|model.units"},
		{"auto", over(304800), true, "slowness|model.units"},
		{"auto", swapped, true, "vp.bin|byte-swapped|1500"},
		{"auto", holes(0), true, "vp.bin|3 of its 2,460|is 0 at " + where},
		{"auto", holes(-999.25), true, "-999.25 at " + where},
		{"m/s", holes(math.NaN()), true, "NaN at " + where},
		{"auto", holes(math.Inf(1)), true, "Inf at " + where},
		{"auto", holes(1e30), true, "null values"},
		{"auto", holes(1.5), true, "one unit"},
		{"auto", holes(340), true, `air|model.units = "m/s"|` + where},
		{"m/s", holes(340), false, ""},
		{"mph", times(1), true, `model.units is "mph"`},
	} {
		g := line(60, 41)
		m, err := earth.Scan(t.Context(), raw(t, g, sample(g, func(i grid.Index) float64 { return c.change(i, marine(i)) })), c.units, 2)
		said := strings.Join(m.Warnings, "\n")
		if err != nil {
			said = err.Error()
		}
		t.Log(said)
		for word := range strings.SplitSeq(c.words, "|") {
			if (err != nil) != c.refused || !strings.Contains(said, word) || word == "" && said != "" {
				t.Errorf("units %s: want refused = %t and %q; refused = %t: %s", c.units, c.refused, word, err != nil, said)
			}
		}
		if (c.words == "" && c.units != "m/s" || c.units == "ft/s") && math.Abs(m.Min-1500)+math.Abs(m.Max-4500) > 1e-3 {
			t.Errorf("units %s: range %g to %g", c.units, m.Min, m.Max)
		}
	}
}

func TestChecksOfLayout(t *testing.T) {
	g := line(60, 41)
	right := sample(g, marine)
	transposed := sample(line(41, 60), func(i grid.Index) float64 { return marine(grid.Index{i[2], 0, i[0]}) })
	dome := sample(cube(30, 24, 10), func(i grid.Index) float64 {
		return 2000 + 50*float64(i[2]) - 20*math.Hypot(float64(i[0]-15), float64(i[1]-12))
	})
	for name, c := range map[string]struct {
		g      grid.Grid
		values []float32
		word   string
	}{
		"right":           {g, right, ""},
		"gradient":        {g, sample(g, func(i grid.Index) float64 { return float64(1500 + 20*i[0] + 30*i[2]) }), ""},
		"buried layer":    {g, sample(g, func(i grid.Index) float64 { return float64(2000 + i[2]/14%2*1000) }), ""},
		"checkerboard":    {line(60, 40), sample(line(60, 40), func(i grid.Index) float64 { return float64(2000 + (i[0]/5+i[2]/5)%2*500) }), ""},
		"one column":      {line(1, 41), right[:41], ""},
		"transposed":      {line(41, 60), transposed, "transposed"},
		"x fastest":       {g, transposed, "transposed"},
		"shape swapped":   {line(41, 60), right, "every 41"},
		"rows doubled":    {line(30, 82), right, "every 41"},
		"3D reversed":     {cube(41, 3, 20), right, "every 41"},
		"dome":            {cube(30, 24, 10), dome, ""},
		"x and y swapped": {cube(24, 30, 10), dome, "lines of 24"},
		"narrow ramp":     {cube(8, 50, 9), sample(cube(8, 50, 9), func(i grid.Index) float64 { return float64(1500 + 9*i[0] + 30*i[2]) }), ""},
		"upside down":     {g, sample(g, func(i grid.Index) float64 { return marine(grid.Index{i[0], 0, 40 - i[2]}) }), "upside down"},
	} {
		m, err := earth.Scan(t.Context(), raw(t, c.g, c.values), "auto", 1)
		said := strings.Join(m.Warnings, "\n")
		if err != nil {
			said = err.Error()
		}
		if !strings.Contains(said, c.word) || strings.Contains(said, "model.axes.vp") != (c.word != "") || (err != nil) != (said != "") {
			t.Errorf("%s: want %q, got %q", name, c.word, said)
		}
	}
}

func TestScanOfManyChunks(t *testing.T) {
	g := cube(2, 1100, 500)
	values := sample(g, func(i grid.Index) float64 { return float64(1500 + 125*(i[2]/50)) })
	last := len(values) - 1
	values[last], values[last-1] = 6000, 1250
	d := raw(t, g, values)
	m := scan(t, d, 1)
	if m.Min != 1250 || m.Max != 6000 || len(m.Warnings) > 0 {
		t.Errorf("got %+v", m)
	}
	moved := d
	moved.Grid.Frame.Origin[grid.Z] = 1
	if scan(t, moved, 2).Digest == m.Digest {
		t.Error("the digest ignores the origin")
	}
	for i := range values {
		values[i] /= 1000
	}
	if scan(t, raw(t, g, values), 3).Digest != m.Digest {
		t.Error("the digest depends on the path, the units or the threads")
	}
	values[last-2] = 2
	if scan(t, raw(t, g, values), 3).Digest == m.Digest {
		t.Error("the digest ignores a cell")
	}
	values[last], values[g.Shape[grid.Z]*1100+3] = 0, 0
	if _, err := earth.Scan(t.Context(), raw(t, g, values), "auto", 3); err == nil || !strings.Contains(err.Error(), "2 of its 1,100,000 cells; the first is 0 at cell [1, 0, 3]") {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := earth.Scan(ctx, d, "auto", 2); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestConstants(t *testing.T) {
	m := scan(t, describe(t, cube(1e5, 1e5, 1e5), "", 1.5), 1)
	var wire bytes.Buffer
	var back earth.Model
	if err := errors.Join(gob.NewEncoder(&wire).Encode(m), gob.NewDecoder(&wire).Decode(&back)); err != nil || !reflect.DeepEqual(back, m) || m.Max != 1500 {
		t.Errorf("sent %+v, received %+v: %v", m, back, err)
	}
	g := line(7, 9)
	file := scan(t, raw(t, g, sample(g, func(grid.Index) float64 { return 2000 })), 1)
	if file.Digest != scan(t, describe(t, g, "", 2000), 1).Digest || file.Digest == scan(t, describe(t, g, "", 2001), 1).Digest {
		t.Error("a constant's digest does not follow its value alone")
	}
	if _, err := earth.Scan(t.Context(), describe(t, g, "", -3), "auto", 1); err == nil || !strings.Contains(err.Error(), "model.vp") {
		t.Errorf("a negative constant: %v", err)
	}
}
