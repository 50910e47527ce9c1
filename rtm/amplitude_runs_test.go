package rtm_test

import (
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// This file checks that reflection coefficients do not depend on how a job is run.

func TestCoefficientsAreTheSameSplitResumedMergedAndOnAnyDevice(t *testing.T) {
	t.Parallel()
	sets := withDefaultFilters("gathers.bins=[0, 48, 8]", "gathers.every=5", "gathers.file=$/gathers.npy")
	j := unfinishedJob(t, sets...)
	resumedImage, resumed := migrateGathers(t, j, 1, sets...)
	wantImage, want := migrateGathers(t, j, 1, sets...)
	same := func(t *testing.T, image, gathers rtmtest.Array, misfit float64) {
		t.Helper()
		rtmtest.WantSame(t, image, wantImage, misfit)
		rtmtest.WantSame(t, gathers, want, 10*misfit)
	}
	same(t, resumedImage, resumed, 1e-6)

	j.Migrate(4, append(sets, ranksPerShot(4), "data.shots=1,4", "output.image=$/outer.npy")...)
	j.Migrate(1, append(sets, "data.shots=2-3", "output.image=$/inner.npy")...)
	rtmtest.Must(t, restack(t, j, sets, "outer.stack", "inner.stack"))
	same(t, rtmtest.ReadNPY(t, j.Path("again.npy")), rtmtest.ReadNPY(t, j.Path("gathers.npy")), 1e-6)

	err := restack(t, j, append(sets, "imaging.illumination=false"), "inner.stack")
	rtmtest.WantRefusal(t, err, "imaging.illumination is false", "remove [gathers]")

	if need.Long() {
		eachDevice(t, func(t *testing.T, device string) {
			image, gathers := migrateGathers(t, j, 1, append(sets, device)...)
			same(t, image, gathers, rtmtest.Rounding)
		})
	}
}

// The flank lies beyond every midpoint, and the window holds only the fringe of those.
func TestAWindowChangesNoCoefficient(t *testing.T) {
	t.Parallel()
	j := flank(t, nil)
	for _, c := range []struct {
		spacing string
		window  grid.Box
	}{
		{"[10, 10]", grid.Box{Min: grid.Index{35, 0, 8}, Max: grid.Index{56, 1, 26}}},
		{"[25, 10]", grid.Box{Min: grid.Index{14, 0, 8}, Max: grid.Index{23, 1, 26}}},
	} {
		sets := withDefaultFilters(onModelGrid, "data.mute=[]", "output.spacing="+c.spacing)
		want, _ := j.Migrate(1, sets...)
		got, _ := j.Migrate(1, append(sets, "imaging.window=[[350, 550], [80, 250]]")...)
		rtmtest.WantSame(t, got, cropped(want, c.window), 1e-4)
	}
}
