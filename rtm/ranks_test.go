package rtm_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sort"
	"strings"
	"testing"
	"time"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume/volumetest"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/result"
)

func TestAnyGroupsGiveOneImage(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, rtmtest.Line(5)...)
	want, _ := j.Migrate(1)
	for _, c := range [][2]int{{2, 1}, {7, 1}, {3, 3}, {6, 2}} {
		got, r := j.Migrate(c[0], ranksPerShot(c[1]))
		rtmtest.WantSame(t, got, want, rtmtest.Rounding)
		if r.Ranks != c[0] || r.RanksPerShot != c[1] || r.ShotsMigrated != 5 ||
			(r.Border != nil && r.Border.Bytes > 0 && r.Border.Gbps > 0) != (c[1] > 1) {
			t.Errorf("%d ranks in groups of %d: the report is %+v", c[0], c[1], r)
		}
	}
}

// The line runs north from a northing at which float32 resolves only half a metre. There is a
// source on every node and midpoint around its middle, so some lie exactly on any border there.
func TestSourcesOnRankBordersAtALargeNorthing(t *testing.T) {
	t.Parallel()
	frame := grid.Frame{Origin: grid.Point{435_000, 6_477_000 - rtmtest.Width/2}, X: [2]float64{0, 1},
		Y: [2]float64{-1, 0}}
	var shots []rtmtest.Shot
	for x := 285.0; x <= 315; x += 5 {
		shots = append(shots, rtmtest.Reflection(2, len(shots)+1, x))
	}
	shots = append(shots, rtmtest.Reflection(2, 9, 300.2))
	common := []string{"propagation.spacing=model", "imaging.aperture=inf"}
	local := rtmtest.New(t, 2, shots...)
	wantImage, _ := local.Migrate(1, common...)
	wantTraces, _ := modelTraces(t, local, 1, common...)

	j := rtmtest.New(t, 2)
	for _, s := range shots {
		j.WriteShots(s.Moved(frame.Map))
	}
	g := grid.Grid{Dims: 2, Shape: grid.Index{61, 1, 41}, Spacing: grid.Point{10, 1, 10}, Frame: frame}
	rtmtest.Must(t, volumetest.Write(j.Path("vp.sgy"), g, nil, func(b grid.Block) error {
		copy(b.Data, slices.Repeat([]float32{rtmtest.Velocity}, len(b.Data)))
		return nil
	}))
	for _, ranks := range []int{1, 2, 4} {
		sets := append([]string{`model={vp="$/vp.sgy", spacing=[]}`, ranksPerShot(ranks)}, common...)
		image, report := j.Migrate(ranks, sets...)
		traces, _ := modelTraces(t, j, ranks, sets...)
		rtmtest.WantSame(t, image, wantImage, rtmtest.Rounding)
		rtmtest.WantSame(t, traces, wantTraces, rtmtest.Rounding)
		if ranks > 1 && report.Cuts[0]%2 != 0 {
			t.Errorf("the cuts %v put no border in the middle", report.Cuts)
		}
	}
}

func TestEveryReplayGivesTheImageWholeAndSplit(t *testing.T) {
	t.Parallel()
	want, _ := rtmtest.New(t, 2, centreShot()).Migrate(1, "compute.wavefield=snapshots")
	eachDevice(t, func(t *testing.T, device string) {
		for method, misfit := range map[string]float64{"snapshots": 1e-4, "checkpoints": 1e-4, "boundaries": 0.02} {
			t.Run(method, func(t *testing.T) {
				if device != "compute.device=cpu" && method != "snapshots" {
					rtmtest.Long(t)
				}
				j := rtmtest.New(t, 2, centreShot())
				sets := []string{device, "compute.wavefield=" + method}
				whole, r := j.Migrate(1, sets...)
				rtmtest.WantSame(t, whole, want, misfit)
				if r.Wavefield != method || !strings.HasSuffix(device, r.Device) || r.SnapshotBits%32 != 0 {
					t.Errorf("the report is %+v", r)
				}
				parts, _ := j.Migrate(2, append(sets, ranksPerShot(2))...)
				rtmtest.WantSame(t, parts, whole, rtmtest.Rounding)
			})
		}
	})
}

// leastMemory returns the setting for a little more than the least memory in which a run fits.
func leastMemory(t *testing.T, j rtmtest.Job, ranks int, sets []string) string {
	setting := func(mebibytes int) string { return fmt.Sprintf("compute.memory=%dMiB", mebibytes) }
	return setting(3 + sort.Search(1<<13, func(n int) bool {
		c := j.Config(append(sets, setting(n+1))...)
		_, err := rtmtest.Ranks(t, ranks, func(_ int, o rtm.Options) (*result.Plan, error) {
			return rtm.Plan(t.Context(), c, 0, o)
		})
		return err == nil
	}))
}

func TestLittleMemoryCompressesAndSpills(t *testing.T) {
	eachDevice(t, func(t *testing.T, device string) {
		sets := []string{device, "compute.scratch=$/scratch"}
		if device == "compute.device=cpu" { // snapshots must outweigh the memory that writing the image takes anyway
			sets = append(sets, "propagation.spacing=[2.5, 2.5]", "propagation.time_step=4e-4",
				"propagation.max_frequency=1000")
		} else {
			rtmtest.Long(t)
			sets = append(sets, "propagation.spacing=[5, 5]", "propagation.time_step=5e-4",
				"propagation.max_frequency=1000")
		}
		j := rtmtest.New(t, 2, centreShot())
		want, _ := j.Migrate(1, sets...)
		for _, method := range []string{"snapshots", "boundaries", "checkpoints", "auto"} {
			for ranks := 1; ranks <= 2; ranks++ {
				t.Run(fmt.Sprint(method, ranks), func(t *testing.T) {
					if method != "snapshots" {
						rtmtest.Long(t)
					}
					sets := append([]string{"compute.wavefield=" + method, ranksPerShot(ranks)}, sets...)
					got, r := j.Migrate(ranks, append(sets, leastMemory(t, j, ranks, sets))...)
					if method == "boundaries" {
						rtmtest.WantSame(t, got, want, 0.01)
					} else {
						rtmtest.WantSame(t, got, want, 1e-4)
					}
					if method == "snapshots" &&
						(r.SnapshotBits != 16 || r.DiskBytes == 0 || len(rtmtest.Contents(t, j.Path("scratch"))) != 1) {
						t.Errorf("want compression, and a spill that leaves no file; the report is %+v", r)
					}
				})
			}
		}
	})
}

func TestRanksPerShotMustDivideTheRanks(t *testing.T) {
	_, err := rtmtest.New(t, 2, centreShot()).Try(6, ranksPerShot(4))
	rtmtest.WantRefusal(t, err, "compute.ranks_per_shot = 4", "6 ranks", "3", "6")
}

func TestARunLeavesRoomForItsCallerAndRestoresTheRuntime(t *testing.T) {
	j := rtmtest.New(t, 2, centreShot())
	threads := runtime.GOMAXPROCS(0)
	limit := debug.SetMemoryLimit(-1)
	c := j.Config(fmt.Sprint("compute.threads=", threads), ranksPerShot(1))
	callers := make([]byte, 256<<20)
	var during int64
	_, err := rtmtest.Ranks(t, 6, func(_ int, o rtm.Options) (*result.Report, error) {
		o.Progress = func(int, int, float64) { during = debug.SetMemoryLimit(-1) }
		return rtm.Migrate(t.Context(), c, o)
	})
	if err != nil || during < int64(len(callers)) || during == limit {
		t.Errorf("beside %d bytes of the caller's, the memory limit was %d, and the error %v",
			len(callers), during, err)
	}
	runtime.KeepAlive(callers)
	if n, bytes := runtime.GOMAXPROCS(0), debug.SetMemoryLimit(-1); n != threads || bytes != limit {
		t.Errorf("GOMAXPROCS went from %d to %d, and the memory limit from %d to %d", threads, n, limit, bytes)
	}
}

func TestAHealthyShotOutlastsFiveTimeouts(t *testing.T) {
	rtmtest.Long(t)
	const timeout, pause = 2 * time.Second, 100 * time.Millisecond
	c := rtmtest.New(t, 2, centreShot()).Config(ranksPerShot(2), "propagation.time_step=2e-4",
		fmt.Sprint("compute.timeout=", timeout))
	var slept time.Duration
	_, err := rtmtest.Ranks(t, 2, func(_ int, o rtm.Options) (*result.Report, error) {
		o.Progress = func(done, _ int, _ float64) {
			if done == 0 && slept < 5*timeout {
				time.Sleep(pause)
				slept += pause
			}
		}
		return rtm.Migrate(t.Context(), c, o)
	})
	if err != nil || slept < 5*timeout {
		t.Errorf("a shot that was slowed by %v ended with %v", slept, err)
	}
}
