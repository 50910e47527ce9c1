package rtm_test

import (
	"math"
	"slices"
	"testing"

	"rtm.example/rtm/internal/testutil/rtmtest"
)

// withTTI makes the job's rock anisotropic, with the stations in it.
func withTTI(more ...string) []string {
	return append([]string{"model.epsilon=0.2", "model.delta=0.05", "model.tilt=30"}, more...)
}

// Migrated as isotropic, the same traces put the interface too shallow.
func TestADensityContrastInTiltedRockMigratesToItsDepthWithoutShear(t *testing.T) {
	t.Parallel()
	const boundary = 255
	shot, stretch := wideShot(2)
	j := rtmtest.New(t, 2, shot.Scaled(0))
	j.WriteModel("density.npy", 2, func(_, z float64) float64 { return map[bool]float64{true: 2.4, false: 2}[z > boundary] })
	_, report := modelTraces(t, j, 1, withTTI(stretch, "model.tilt=60", "model.density=$/density.npy")...)
	if report.Physics != "tti with density" {
		t.Errorf("the physics is %q", report.Physics)
	}
	sets := []string{`data.files=["$/modelled.sgy"]`, stretch, "data.mute=[[0, 0.1], [540, 0.32]]", everyMetre(2)}
	image, _ := j.Migrate(1, withTTI(append(sets, "model.tilt=60")...)...)
	if depth, phase := pickEvent(image, boundary); math.Abs(depth-boundary) > 6 || math.Abs(phase) > 45 {
		t.Errorf("the interface is at %g m with a phase of %.0f°, want %d m", depth, phase, boundary)
	}
	trace := image.Trace(image.Shape[0] / 2)
	if above := trace[100:190]; max(slices.Max(above), -slices.Min(above)) > 0.1*slices.Max(trace[200:]) {
		t.Errorf("where a shear wave would image it, the image spans %g to %g, against %g at the interface", slices.Min(above), slices.Max(above), slices.Max(trace[200:]))
	}
	isotropic, _ := j.Migrate(1, sets...)
	if depth, _ := pickEvent(isotropic, boundary-20); depth > boundary-15 {
		t.Errorf("without anisotropy the interface is still at %g m", depth)
	}
}

func TestEachPhysicsGivesOneImageOnAnyRanksDeviceAndReplay(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, centreShot())
	j.WriteModel("density.npy", 2, func(x, z float64) float64 { return 1800 + z + x/3 })
	for name, sets := range map[string][]string{
		"density": {"model.density=$/density.npy"},
		"tti":     withTTI("propagation.free_surface=true"),
	} {
		t.Run(name, func(t *testing.T) {
			want, _ := j.Migrate(1, sets...)
			for more, misfit := range map[string]float64{"compute.wavefield=boundaries": 0.01, "compute.wavefield=checkpoints": rtmtest.Rounding} {
				got, _ := j.Migrate(2, append(sets, "compute.ranks_per_shot=2", more)...)
				rtmtest.WantSame(t, got, want, misfit)
			}
			rtmtest.Long(t)
			got, _ := j.Migrate(1, append(sets, "compute.device=opencl")...)
			rtmtest.WantSame(t, got, want, 1e-3)
		})
	}
}

func TestAStationOnTheFreeSurfaceIsRefused(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"data.source_depth", "data.receiver_depth"} {
		_, err := rtmtest.New(t, 2, centreShot()).Try(1, "propagation.free_surface=true", key+"=0")
		rtmtest.WantRefusal(t, err, "free surface", key)
	}
}

func TestWithoutTheDispersionCorrectionArrivalsAreWrong(t *testing.T) {
	t.Parallel()
	traces, _ := modelTraces(t, rtmtest.New(t, 2, centreShot()), 1, "data.source_depth=203", "propagation.dispersion_correction=false")
	if m := rtmtest.Misfit(traces.Trace(0), rtmtest.Exact(2, math.Hypot(rtmtest.Width/2, 203-rtmtest.Stations), traces.Shape[1])); m < 0.05 {
		t.Errorf("the misfit is only %.3g", m)
	}
}

func TestAMuteInMillisecondsIsRefused(t *testing.T) {
	t.Parallel()
	_, err := rtmtest.New(t, 2, centreShot()).Try(1, "data.mute=[[0, 0], [300, 250]]")
	rtmtest.WantRefusal(t, err, "data.mute", "250", "seconds")
}

func TestTheAutomaticGridKeepsTheModelsLastDepth(t *testing.T) {
	t.Parallel()
	image, report := rtmtest.New(t, 2, centreShot()).Migrate(1, "source.peak_frequency=17", "output.spacing=[10, 10]")
	if !slices.Equal(image.Shape, []int{61, 41}) {
		t.Errorf("from a grid of %v m, the image has the shape %v", report.Spacing, image.Shape)
	}
}
