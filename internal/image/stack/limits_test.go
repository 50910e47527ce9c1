package stack

import (
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/internal/sys/disk"
)

func TestAStackIsAcceptedOnlyIfItOpensAgain(t *testing.T) {
	lines := func(n int) *gathers.Set {
		return &gathers.Set{Bins: 16, Azimuths: 1, Lines: [2]gathers.Lines{{Count: n}, {Count: 1}}}
	}
	for name, c := range map[string]struct {
		shape    grid.Index
		gathers  *gathers.Set
		accepted bool
	}{
		"a long line":       {grid.Index{1 << 24, 1, 100}, nil, true},
		"a deep one":        {grid.Index{100, 1, 1 << 24}, nil, true},
		"a wide volume":     {grid.Index{4, 1 << 21, 100}, nil, true},
		"many gathers":      {grid.Index{1 << 22, 1, 100}, lines(1 << 21), true},
		"too many tiles":    {grid.Index{1 << 14, 1 << 14, 1 << 14}, nil, false},
		"too many gathers":  {grid.Index{1 << 26, 1, 100}, lines(1 << 26), false},
		"uncountable cells": {grid.Index{1 << 40, 1 << 40, 1 << 40}, nil, false},
	} {
		m := Manifest{Grid: grid.Grid{Dims: 3, Shape: c.shape}, Components: []string{Image, Gathers}, Gathers: c.gathers}
		if c.shape[grid.Y] == 1 {
			m.Grid.Dims = 2
		}
		if err := m.CheckSize(1_000_000); (err == nil) != c.accepted {
			t.Errorf("%s: the error is %v", name, err)
		}
		if !c.accepted {
			continue
		}
		f := Folder{Dir: t.TempDir(), Files: disk.OS{}}
		saved, err := f.Commit(m)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := f.Manifest(saved.Save); err != nil {
			t.Errorf("%s does not open again: %v", name, err)
		}
	}
}
