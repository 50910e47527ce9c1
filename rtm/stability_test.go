package rtm_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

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
