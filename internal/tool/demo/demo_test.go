package demo

import (
	"image/png"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
)

func run(t *testing.T, folder string, sets ...string) error {
	return Run(t.Context(), Kind{}, folder, sets, rtm.Options{World: comm.Local(1)[0], Log: func(string) {}})
}

func TestOnlyADemosFolderIsReused(t *testing.T) {
	earlier := filepath.Join(t.TempDir(), "demo")
	for _, k := range []Kind{{TTI: true}, {}, {}} {
		rtmtest.Must(t, k.writeConfigurations(earlier, func(string) {}))
	}
	if left := rtmtest.Contents(t, earlier); left["run.toml.backup-1/model.toml"] == "" || left["run.toml.backup-2"] != "" {
		t.Errorf("want one backup, of the first demo's files; the folder holds %v", left)
	}
	for folder, name := range map[string]string{earlier: "run.toml", t.TempDir(): "vp.sgy"} {
		rtmtest.Must(t, os.WriteFile(filepath.Join(folder, name), []byte("mine"), 0o666))
		before := rtmtest.Contents(t, folder)
		rtmtest.WantRefusal(t, run(t, folder), folder, "name a new folder")
		if after := rtmtest.Contents(t, folder); !maps.Equal(before, after) {
			t.Errorf("the folder went from %v to %v", before, after)
		}
	}
}

func TestTheImageShowsTheSalt(t *testing.T) {
	rtmtest.Long(t)
	const spacing, near = 5, 16 // m, and samples
	inSalt := func(x float64, k int) float64 {
		return Kind{}.locate(grid.Point{x, 0, float64(k) * spacing}).distanceIntoSalt()
	}
	folder := t.TempDir()
	rtmtest.Must(t, run(t, folder, "output.spacing=[5, 5]"))
	image := rtmtest.ReadSEGY(t, filepath.Join(folder, "image.sgy"))
	for _, x := range []float64{2700, 3000, 3300} {
		trace, edges := image.Trace(int(x/spacing)), 0
		for k := range trace[1:] {
			above, below := inSalt(x, k), inSalt(x, k+1)
			if (above < 0) == (below < 0) {
				continue
			}
			edges++
			window := slices.Clone(trace[k-near : k+near])
			for i := range window {
				window[i] *= float32(math.Copysign(1, below)) // velocity rises at the top and falls at the base
			}
			if off := spacing * (slices.Index(window, slices.Max(window)) - near); max(off, -off) > 25 {
				t.Errorf("at x = %g m the salt's edge at %d m is imaged %d m lower", x, k*spacing, off)
			}
		}
		if edges != 2 {
			t.Errorf("at x = %g m the salt has %d edges", x, edges)
		}
	}
	picture, err := os.Open(filepath.Join(folder, "image.png"))
	rtmtest.Must(t, err)
	defer picture.Close()
	_, err = png.Decode(picture)
	rtmtest.Must(t, err)
}
