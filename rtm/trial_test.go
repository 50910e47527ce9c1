package rtm_test

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/io/segy"
)

func TestAWindowHoldsThatPartOfTheImageAndSkipsShotsOutOfReach(t *testing.T) {
	moved := func(p grid.Point) grid.Point { return grid.Point{p[grid.X] + 5000, 0, p[grid.Z]} }
	j := rtmtest.New(t, 2, shortSpread(1, 100).Moved(moved), shortSpread(2, 420).Moved(moved),
		shortSpread(3, 500).Moved(moved))
	common := []string{onModelGrid, "model.origin=[5000, 0]", "imaging.aperture=100", "imaging.laplacian=true"}
	whole, _ := j.Migrate(1, common...)
	want := cropped(whole, grid.Box{Min: grid.Index{45, 0, 25}, Max: grid.Index{56, 1, 41}})
	for _, replay := range []string{"snapshots", "boundaries", "checkpoints"} {
		got, report := j.Migrate(3, append(common, "imaging.window=[[5450, 5550], [245, inf]]",
			"compute.ranks_per_shot=3", "compute.wavefield="+replay)...)
		rtmtest.WantSame(t, got, want, 0.01)
		if report.ShotsMigrated != 2 || report.ShotsOutOfReach != 1 {
			t.Errorf("%d shots were migrated and %d skipped, want 2 and 1",
				report.ShotsMigrated, report.ShotsOutOfReach)
		}
	}
}

func TestMaxTimeDropsLaterSamplesAndTheirSteps(t *testing.T) {
	shot := shortSpread(1, 300)
	want, whole := rtmtest.New(t, 2, shot).Migrate(1)
	late := shot.Mapped(func(t, v float64) float64 { return v + math.Max(t-0.401, 0)*math.Sin(100*t) })
	got, cut := rtmtest.New(t, 2, late).Migrate(1, "data.max_time=0.4")
	rtmtest.WantSame(t, got, want, 0.01)
	if float64(cut.CellUpdates) > 0.9*float64(whole.CellUpdates) {
		t.Errorf("the run updated %d cells, and %d without the limit", cut.CellUpdates, whole.CellUpdates)
	}
}

func TestShotImagesAddUpToTheStackWholeAndSplit(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, shortSpread(1, 200), shortSpread(2, 400), shortSpread(3, 300).Scaled(math.NaN()))
	rtmtest.Must(t, os.Rename(j.Path("shots/002.sgy"), j.Path("shots/again.sgy")))
	j.WriteShots(shortSpread(2, 300))
	for _, ranks := range []int{1, 4} {
		folder := j.Path(fmt.Sprint("each/", ranks))
		stack, _ := j.Migrate(ranks, "output.shot_images="+folder, "data.skip_failed=true",
			fmt.Sprint("compute.ranks_per_shot=", ranks))
		sum := rtmtest.Array{Shape: stack.Shape, Data: make([]float32, len(stack.Data))}
		files := []string{}
		for _, stem := range []string{
			"shot-000001", "shot-000002-at-300.00_0.00_10.00", "shot-000002-at-400.00_0.00_10.00",
		} {
			files = append(files, stem+".npy", stem+".png")
			for i, v := range rtmtest.ReadNPY(t, filepath.Join(folder, stem+".npy")).Data {
				sum.Data[i] += v
			}
		}
		rtmtest.WantSame(t, sum, stack, rtmtest.Rounding)
		if !slices.Equal(fileNames(t, folder), files) {
			t.Errorf("the folder holds %v, want %v", fileNames(t, folder), files)
		}
	}
}

func TestASEGYShotImageCoversItsApertureAtItsPlace(t *testing.T) {
	j := rtmtest.New(t, 2, shortSpread(1, 400))
	_, err := j.Try(2, onModelGrid, "imaging.aperture=100", "output.image=$/image.sgy",
		"output.shot_images=$/each", "compute.ranks_per_shot=2")
	rtmtest.Must(t, err)
	f, err := segy.Open(j.Path("each/shot-000001.sgy"))
	rtmtest.Must(t, err)
	defer f.Close()
	stack := rtmtest.ReadSEGY(t, j.Path("image.sgy"))
	own := rtmtest.ReadSEGY(t, j.Path("each/shot-000001.sgy"))
	rtmtest.Must(t, f.Scan(0, f.Traces, func(i int, h *segy.Header) error {
		x := h.Coordinate(segy.CDPX)
		if f.Traces != 35 || x != float64(230+10*i) || !slices.Equal(own.Trace(i), stack.Trace(23+i)) {
			return fmt.Errorf("trace %d of %d, at %g m, is not the image's there", i, f.Traces, x)
		}
		return nil
	}))
}

func TestSnapshotsAreTheWavefieldsAtTheirTimeWholeAndSplit(t *testing.T) {
	j := rtmtest.New(t, 2, centreShot())
	var receivers []rtmtest.Array
	for ranks, replay := range map[int]string{1: "snapshots", 4: "checkpoints"} {
		j.Migrate(ranks, onModelGrid, "output.snapshots=[0.183]", "propagation.time_step=0.0005",
			fmt.Sprint("compute.ranks_per_shot=", ranks), "compute.wavefield="+replay, "imaging.phase=adjoint")
		files := fileNames(t, j.Path("image.snapshots"))
		var at float64
		_, err := fmt.Sscanf(files[len(files)-2], "shot-000001-source-%fs.npy", &at)
		if err != nil || len(files) != 4 || math.Abs(at-0.183) > 0.005 {
			t.Fatalf("the folder holds %v", files)
		}
		source := rtmtest.ReadNPY(t, j.Path("image.snapshots/"+files[2]))
		var got, want []float32
		for cell := range (grid.Box{Min: grid.Index{0, 0, 15}, Max: grid.Index{61, 1, 41}}).All() {
			r := math.Hypot(10*float64(cell[grid.X])-300, 10*float64(cell[grid.Z])-rtmtest.Stations)
			got = append(got, source.Trace(cell[grid.X])[cell[grid.Z]])
			want = append(want, float32(rtmtest.Pressure(2, r, at)))
		}
		if m := rtmtest.Misfit(got, want); !(m < 0.02) {
			t.Errorf("on %d ranks the source's wavefield has a misfit of %.3g", ranks, m)
		}
		receivers = append(receivers, rtmtest.ReadNPY(t, j.Path("image.snapshots/"+files[0])))
		under := receivers[len(receivers)-1].Trace(30)
		rising := 2*rtmtest.Reflector - rtmtest.Stations - rtmtest.Velocity*at
		if z := 10 * float64(slices.Index(under, slices.Max(under))); math.Abs(z-rising) > 20 {
			t.Errorf("the reflection is at %g m, want %g m", z, rising)
		}
	}
	rtmtest.WantSame(t, receivers[0], receivers[1], 0)
}

func TestBadTrialsAreRefusedAndTouchNothing(t *testing.T) {
	j := rtmtest.New(t, 2, shortSpread(1, 100))
	j.WriteFile("file.snapshots", nil)
	j.WriteFile("wavelet.npy", nil)
	j.WriteFile("wavelet.txt", []byte("0\n1\n-1\n0\n"))
	before := rtmtest.Contents(t, j.Dir)
	for sets, want := range map[string][]string{
		"imaging.window=[[700,900],[0,400]]":                      {"imaging.window", "x runs from 0 to 600 m"},
		"imaging.window=[[500,600],[0,400]] imaging.aperture=50":  {"none of the 1 shots", "imaging.aperture"},
		"imaging.window=[[500,600],[300,400]] data.max_time=0.1":  {"none of the 1 shots", "data.max_time"},
		"output.snapshots=[250]":                                  {"output.snapshots", "seconds"},
		"output.snapshots=[0.2] output.image=$/file.npy":          {"output.snapshots", "not a folder"},
		"output.shot_images=$/shots":                              {"output.shot_images", "data.files"},
		"output.shot_images=$/vp.npy":                             {"output.shot_images", "model.vp"},
		"output.shot_images=$/image.stack/each":                   {"output.shot_images", "output.stack"},
		"output.shot_images=$/image.work/each":                    {"output.shot_images", "output.work"},
		"data.max_time=0.1 source.delay=0.2":                      {"data.max_time", "leaves nothing"},
		"data.end_taper=200":                                      {"data.end_taper", "seconds"},
		"data.offsets=[1,3]":                                      {"data.offsets", "60 m"},
		"data.offsets=[100,inf]":                                  {"data.offsets", "60 m"},
		"source.wavelet=$/rickre":                                 {"source.wavelet", `"ricker"`},
		"source.wavelet=$/wavelet.txt":                            {"wavelet.txt", "source.interval"},
		"source.wavelet=$/wavelet.npy output.image=$/wavelet.npy": {"output.image", "source.wavelet"},
	} {
		t.Run(sets, func(t *testing.T) {
			_, err := j.Try(1, strings.Fields(sets)...)
			rtmtest.WantRefusal(t, err, want...)
			if after := rtmtest.Contents(t, j.Dir); !maps.Equal(before, after) {
				t.Fatalf("the folder went from\n%v to\n%v", before, after)
			}
		})
	}
}
