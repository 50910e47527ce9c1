package rtm_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
)

// The first shot's aperture holds only water, and the last one's mostly basalt.
func TestTheAutomaticStepIsStableInEveryShotsAperture(t *testing.T) {
	for order := 4; order <= 16; order += 4 {
		t.Run(fmt.Sprint("order ", order), func(t *testing.T) {
			if order != 16 {
				rtmtest.Long(t)
			}
			j := rtmtest.New(t, 2)
			j.WriteModel("vp.npy", 2, func(x, z float64) float64 {
				if x < 350 || z < 60 {
					return 1500
				}
				return 5500
			})
			traces, report := modelTraces(t, j, 1, "data.files=[]", "propagation.spacing=[12, 7]",
				fmt.Sprint("propagation.order=", order), "imaging.aperture=40",
				"survey={duration=9, interval=0.004, sources={first=[60, 30], step=[420], count=[2]}, "+
					"receivers={first=[24, 40], step=[10], count=[1], moving=true}}")
			if steps := 9 / report.TimeStep; steps < 10_000 || traces.Shape[0] != 2 {
				t.Fatalf("%d shots took %.0f steps", traces.Shape[0], steps)
			}
			for i := range 2 {
				trace := traces.Trace(i)
				late := trace[len(trace)-250:]
				if left := maxAbs(late) / float64(slices.Max(trace)); !(left < 1e-4) {
					t.Errorf("shot %d keeps %.2g of its peak", i+1, left)
				}
			}
		})
	}
}

// largestStableStep returns the setting of the time step that a refusal names.
func largestStableStep(t *testing.T, j rtmtest.Job, sets ...string) string {
	t.Helper()
	_, err := j.Try(1, append(sets, "propagation.time_step=0.05")...)
	rtmtest.WantRefusal(t, err, "largest stable step")
	step := regexp.MustCompile(`largest stable step is (\S+) s`).FindStringSubmatch(err.Error())[1]
	return "propagation.time_step=" + step
}

func TestTheLargestStableStepIsStableInAnellipticRock(t *testing.T) {
	t.Parallel()
	sets := []string{"model.epsilon=0.3", "model.delta=0.05", "model.spacing=[20, 20]", "source.peak_frequency=10"}
	for _, more := range [][]string{
		{onModelGrid}, {"model.tilt=40", "propagation.spacing=[21, 14]", "propagation.free_surface=true"},
	} {
		more = slices.Concat(sets, more)
		j := rtmtest.New(t, 2, centreShot())
		traces, _ := modelTraces(t, j, 1, append(more, largestStableStep(t, j, more...), "data.files=[]",
			"survey={duration=6, interval=0.004, sources={first=[600, 300], step=[10], count=[1]}, "+
				"receivers={first=[700, 400], step=[10], count=[1]}}")...)
		if left := maxAbs(traces.Data[len(traces.Data)-250:]) / maxAbs(traces.Data); !(left < 0.01) {
			t.Errorf("with %v the trace keeps %.2g of its peak", more, left)
		}
	}
}

// The edges of the active regions and noise in the traces both feed the grid's shortest waves, which
// a step at the stability bound makes alternate in time as a growing mode does.
func TestNoStableShotIsTakenToDiverge(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(13, 14))
	shots := 3
	if need.Long() {
		shots = 18
	}
	for i := range shots {
		scale := math.Pow(10, 40*r.Float64()-20)
		noise := func(_, _ float64) float64 { return scale * r.NormFloat64() }
		j := rtmtest.New(t, 2, centreShot().Lasting(0.15+0.5*r.Float64()).Mapped(noise))
		if i%2 == 1 {
			j.WriteModel("vp.npy", 2, twoLayers(1500, 50+200*r.Float64(), 4500))
		}
		j.WriteModel("density.npy", 2, twoLayers(1.5, 50+200*r.Float64(), 2.4))
		sets := append([][]string{nil, {"model.density=$/density.npy"}, withTTI()}[i%3],
			fmt.Sprintf("propagation.spacing=[%.1f, %.1f]", 7+20*r.Float64(), 7+20*r.Float64()),
			fmt.Sprint("propagation.free_surface=", r.IntN(2) == 0), "data.mute=[]",
			"imaging.phase="+[]string{"adjoint", "reflectivity"}[r.IntN(2)])
		ranks := 1 + r.IntN(2)
		sets = append(sets, largestStableStep(t, j, sets...), ranksPerShot(ranks))
		if _, err := j.Try(ranks, sets...); err != nil {
			t.Errorf("with %v: %v", sets, err)
		}
	}
}

// No accepted input diverges, so the velocity under the second shot is made too high once the step is chosen.
func TestAShotThatDivergesIsNamedAndNeverStacked(t *testing.T) {
	t.Parallel()
	sets := []string{onModelGrid, "imaging.aperture=0", "data.skip_failed=true"}
	for replay, fast := range map[string]float64{"snapshots": 3300, "boundaries": 3300, "checkpoints": 9000} {
		j := rtmtest.New(t, 2, shortSpread(1, 80), shortSpread(2, 520))
		then := time.Unix(1e9, 0)
		modelFile := func(right float64) []byte {
			j.WriteModel("next.npy", 2, func(x, z float64) float64 {
				if x < 450 {
					return rtmtest.Velocity + z/10
				}
				return right
			})
			file, err := os.ReadFile(j.Path("next.npy"))
			rtmtest.Must(t, err)
			return file
		}
		overwrite := func(file []byte) error {
			f, err := os.OpenFile(j.Path("vp.npy"), os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			_, err = f.Write(file)
			return errors.Join(err, f.Close(), os.Chtimes(f.Name(), then, then))
		}
		rtmtest.Must(t, overwrite(modelFile(rtmtest.Velocity)))
		want, _ := j.Migrate(1, append(sets, "data.shots=1", "compute.wavefield="+replay)...)
		tooFast := modelFile(fast)
		raiseVelocity := sync.OnceValue(func() error { return overwrite(tooFast) })
		report, err := rtm.Migrate(t.Context(), j.Config(append(sets, "compute.wavefield="+replay)...),
			rtm.Options{Progress: func(int, int, float64) {
				_ = raiseVelocity() // checked below
			}})
		rtmtest.Must(t, errors.Join(err, raiseVelocity()))
		if len(report.ShotsFailed) != 1 || report.ShotsFailed[0].Number != 2 {
			t.Fatalf("with %s the failed shots are %+v", replay, report.ShotsFailed)
		}
		rtmtest.WantText(t, report.ShotsFailed[0].Reason, "diverged")
		rtmtest.WantSame(t, j.Image(), want, rtmtest.Rounding)
	}
}
