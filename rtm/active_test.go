package rtm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm/result"
)

// saltJob has a shot of noise, so that no part of its records can be skipped, beside a thin ring of salt.
// The fastest paths dive through the ring, leave it for the sediment inside, and enter it again.
func saltJob(t *testing.T, dims int, width, depth, seconds float64) rtmtest.Job {
	r := rand.New(rand.NewPCG(1, uint64(dims)))
	middle := float64(dims-2) * width / 4
	shot := rtmtest.Shot{Number: 1, Source: grid.Point{width / 8, middle, 10}}
	for x := 15.0; x < width/2; x += 30 {
		trace := make([]float32, int(seconds/rtmtest.Interval))
		for k := range trace {
			trace[k] = float32(r.NormFloat64())
		}
		shot.Receivers = append(shot.Receivers, grid.Point{x, middle, 10})
		shot.Traces = append(shot.Traces, trace)
	}
	j := rtmtest.New(t, dims, shot)
	shape := grid.Index{int(width/10) + 1, int(middle/5) + 1, int(depth/10) + 1}
	var vp []float32
	for i := range (grid.Box{Max: shape}).All() {
		x, z := 10*float64(i[grid.X]), 10*float64(i[grid.Z])
		v := 1700 + z/2
		if ring := math.Hypot(x/width/0.35-1.4, z/depth/0.35-1.3); ring > 0.8 && ring < 1 {
			v = 4500
		}
		vp = append(vp, float32(v))
	}
	j.WriteArray("vp.npy", rtmtest.Array{Shape: grid.PerAxis(dims, shape), Data: vp})
	return j
}

func cellsUpdated(r *result.Report) (cells int) {
	for _, rank := range r.Counters.Ranks {
		cells += rank.Cells
	}
	return cells
}

func TestActiveRegionsLeaveTheImageAsItIs(t *testing.T) {
	t.Parallel()
	tti := []string{"model.epsilon=0.25", "model.delta=0.1", "model.tilt=40"}
	for name, c := range map[string]struct {
		dims, ranks int
		sets        []string
	}{
		"filtered":                  {2, 6, []string{"imaging.laplacian=true", "imaging.illumination=true"}},
		"tilted, under the surface": {2, 4, append(tti, "propagation.free_surface=true")},
		"boundaries":                {2, 3, []string{"compute.wavefield=boundaries", "model.density=2000"}},
		"checkpoints":               {2, 2, []string{"compute.wavefield=checkpoints"}},
		"3D":                        {3, 4, nil},
	} {
		t.Run(name, func(t *testing.T) {
			if c.dims == 3 || len(c.sets) > 2 {
				rtmtest.Long(t)
			}
			j := saltJob(t, 2, 3000, 1200, 1.2)
			if c.dims == 3 {
				j = saltJob(t, 3, 1200, 300, 0.36)
			}
			sets := append(c.sets, "imaging.aperture=inf")
			want, all := j.Migrate(1, append(sets, "compute.active_regions=false")...)
			got, some := j.Migrate(1, sets...)
			rtmtest.WantSame(t, got, want, 1e-3)
			share := float64(cellsUpdated(some)) / float64(cellsUpdated(all))
			t.Logf("%.0f%% of the cells change the image by %.1e", 100*share, rtmtest.Misfit(got.Data, want.Data))
			if share > 0.8 {
				t.Error("that is too many cells")
			}
			split, shared := j.Migrate(c.ranks, append(sets, fmt.Sprint("compute.ranks_per_shot=", c.ranks))...)
			rtmtest.WantSame(t, split, got, 0)
			if cellsUpdated(shared) != cellsUpdated(some) {
				t.Errorf("%d ranks update %d cells, and one %d", c.ranks, cellsUpdated(shared), cellsUpdated(some))
			}
		})
	}
}

// Without salt the source is followed only until its first arrival has passed, which must not change the illumination.
func TestActiveRegionsKeepTheIlluminationOfSediments(t *testing.T) {
	t.Parallel()
	j, sets := deepJob(t, marineSediments, seaSurface)
	want, _ := j.Migrate(1, append(sets, "compute.active_regions=false")...)
	got, _ := j.Migrate(1, sets...)
	rtmtest.WantSame(t, got, want, 1e-4)
}

func TestIdleBordersAreNotExchanged(t *testing.T) {
	t.Parallel()
	j := saltJob(t, 2, 6000, 400, 0.5)
	bytes := map[bool]int{}
	for _, active := range []bool{true, false} {
		_, r := j.Migrate(4, "imaging.aperture=inf", "compute.ranks_per_shot=4",
			fmt.Sprint("compute.active_regions=", active))
		for _, rank := range r.Counters.Ranks {
			for _, n := range rank.Neighbours {
				bytes[active] += n.Bytes
			}
		}
	}
	// The borders lie where the work is, so they are idle only near the start and the end of each pass.
	if bytes[true] == 0 || float64(bytes[true]) > 0.85*float64(bytes[false]) {
		t.Errorf("the borders carried %d bytes with active regions, and %d without", bytes[true], bytes[false])
	}
}
