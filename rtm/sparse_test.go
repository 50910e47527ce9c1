package rtm_test

import (
	"math"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// receiversWhere returns the traces of a shot whose receivers pass a test.
func receiversWhere(all rtmtest.Shot, keep func(p grid.Point) bool) rtmtest.Shot {
	s := all
	s.Receivers, s.Traces = nil, nil
	for i, p := range all.Receivers {
		if keep(p) {
			s.Receivers, s.Traces = append(s.Receivers, p), append(s.Traces, all.Traces[i])
		}
	}
	return s
}

// everyFourth keeps the receivers that are 80 m apart along an axis. They alias above 12.5 Hz.
func everyFourth(s rtmtest.Shot, axis int) rtmtest.Shot {
	return receiversWhere(s, func(p grid.Point) bool { return math.Mod(p[axis], 80) == 0 })
}

// sparseSettings make the images of spreads of any density comparable, by tapering their ends.
func sparseSettings(sets ...string) []string {
	return append(sets, "data.edge_taper=240", "imaging.aperture=inf", "imaging.laplacian=true")
}

func TestSparseReceiversGiveTheImageAndTheOffsetGathersOfDenseOnes(t *testing.T) {
	t.Parallel()
	dense := rtmtest.Spread(2, 1, 500, 960)
	sets := sparseSettings("model.spacing=[16, 10]", "gathers.kind=offset", "gathers.bins=[0, 400, 200]")
	wantImage, wantGathers := migrateGathers(t, rtmtest.New(t, 2, dense), 1, sets...)
	j := rtmtest.New(t, 2, everyFourth(dense, grid.X))
	image, gathers := migrateGathers(t, j, 1, sets...)
	rtmtest.WantSame(t, image, wantImage, 0.021)
	rtmtest.WantSame(t, gathers, wantGathers, 0.045)

	split, _ := migrateGathers(t, j, 2, append(sets, ranksPerShot(2), "compute.threads=2")...)
	rtmtest.WantSame(t, split, image, rtmtest.Rounding)
}

func TestDeadTracesLeaveNoPrint(t *testing.T) {
	t.Parallel()
	shot := centreShot()
	want, _ := rtmtest.New(t, 2, shot).Migrate(1, sparseSettings()...)
	for _, i := range []int{8, 13, 14, 20} {
		shot.Traces[i] = make([]float32, len(shot.Traces[i]))
	}
	got, _ := rtmtest.New(t, 2, shot).Migrate(1, sparseSettings()...)
	rtmtest.WantSame(t, got, want, 0.006)
}

func TestSparseNodesGiveTheMirrorImageOfDenseOnes(t *testing.T) {
	t.Parallel()
	dense := denseNodeShot(2, 960)
	sets := sparseSettings(inWater, mirror, "model.spacing=[16, 10]")
	want, _ := waterJob(t, 2, dense).Migrate(1, sets...)
	got, _ := waterJob(t, 2, everyFourth(dense, grid.X)).Migrate(1, sets...)
	rtmtest.WantSame(t, got, want, 0.023)
}

func TestStreamersGiveTheImageOfADenseCarpet(t *testing.T) {
	t.Parallel()
	rtmtest.Long(t)
	dense := rtmtest.Spread(3, 1, 270, 560)
	want, _ := rtmtest.New(t, 3, dense).Migrate(1, sparseSettings()...)
	j := rtmtest.New(t, 3, everyFourth(dense, grid.Y))
	got, _ := j.Migrate(1, sparseSettings()...)
	rtmtest.WantSame(t, got, want, 0.047)

	split, _ := j.Migrate(2, sparseSettings(ranksPerShot(2))...)
	rtmtest.WantSame(t, split, got, rtmtest.Rounding)
}
