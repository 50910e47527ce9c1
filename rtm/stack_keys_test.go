package rtm_test

import (
	"os"
	"strings"
	"testing"

	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
)

// restack runs rtm stack on a job's folders, into again.npy.
func restack(t *testing.T, j rtmtest.Job, sets []string, folders ...string) error {
	t.Helper()
	for i, name := range folders {
		folders[i] = j.Path(name)
	}
	return rtm.Stack(t.Context(), j.Config(append(sets, "output.image=$/again.npy")...), folders, rtm.Options{})
}

func TestStackRefusesEveryKeyThatItCannotHonour(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, rtmtest.Line(3)...)
	j.WriteModel("other.npy", 2, func(_, _ float64) float64 { return 2100 })
	j.Migrate(1, "data.polarity=reversed", "imaging.window=[[100, 500], [0, 400]]")
	for _, set := range []string{
		"data.shots=1,3", "data.shot_step=2", `data.files=["$/shots/00[12].sgy"]`,
		"data.polarity=normal", "data.mute=[]", "data.offsets=[0, 100]",
		"data.bandpass=[2, 4, 30, 40]", "source.delay=0.01", "source.peak_frequency=19",
		"model.vp=$/other.npy", "model.density=2000",
		"propagation.max_frequency=45", "propagation.max_depth=300", "propagation.spacing=[5, 5]",
		"propagation.spacing=model",
		"propagation.time_step=0.001", "imaging.phase=adjoint", "imaging.aperture=inf", "imaging.mirror=true",
		"imaging.condition=inverse-scattering", "imaging.window=[[0, 500], [0, 400]]",
	} {
		key, _, _ := strings.Cut(set, "=")
		rtmtest.WantRefusal(t, restack(t, j, []string{set}, "image.stack"), key)
	}
	for _, set := range []string{
		"data.shots=1-3", "data.polarity=reversed", "data.mute=auto", "imaging.window=[[200, 500], [0, 300]]",
		"imaging.laplacian=true",
	} {
		rtmtest.Must(t, restack(t, j, []string{set}, "image.stack"))
	}
	for _, key := range []string{"model.smooth", "propagation.max_depth", "source.delay"} {
		bare, err := config.ForStack([]string{key + "=100", "output.image=" + j.Path("bare.npy")})
		rtmtest.Must(t, err)
		rtmtest.WantRefusal(t, rtm.Stack(t.Context(), bare, []string{j.Path("image.stack")}, rtm.Options{}), key)
	}
	j.WriteShots(rtmtest.Line(2)[1].Scaled(2))
	rtmtest.WantRefusal(t, restack(t, j, nil, "image.stack"), "data.files hold other traces", "shot 2")
}

func TestAStackOpensWithoutItsInputs(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, rtmtest.Line(2)...)
	want, _ := j.Migrate(1)
	rtmtest.Must(t, os.RemoveAll(j.Path("shots")))
	rtmtest.Must(t, os.Remove(j.Path("vp.npy")))
	rtmtest.Must(t, restack(t, j, nil, "image.stack"))
	rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("again.npy")), want, 0)

	bare, err := config.ForStack([]string{"imaging.illumination=false", "imaging.laplacian=false",
		"output.image=" + j.Path("bare.npy")})
	rtmtest.Must(t, err)
	rtmtest.Must(t, rtm.Stack(t.Context(), bare, []string{j.Path("image.stack")}, rtm.Options{}))
	rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("bare.npy")), want, 0)
}

func TestTheStackOfAnotherJobsFilesIsMerged(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, rtmtest.Line(2)...)
	first, late := `data.files=["$/shots/001.sgy"]`, `data.files=["$/shots/002.sgy"]`
	j.Migrate(1, first)
	j.Migrate(1, late, "output.image=$/late.npy")
	rtmtest.Must(t, restack(t, j, []string{first}, "image.stack", "late.stack"))
	rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("again.npy")), uninterruptedImage(t, 2), rtmtest.Rounding)
	rtmtest.WantRefusal(t, restack(t, j, []string{first}, "late.stack"), "data.files hold none")
}
