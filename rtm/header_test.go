package rtm_test

import (
	"strings"
	"testing"

	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/io/segy"
)

func TestTheTextHeaderHoldsTheSettingsOfARunWithManyKeys(t *testing.T) {
	j := rtmtest.New(t, 2, centreShot())
	sets := []string{
		"data.gather=receiver", "data.shots=16", "data.length_units=m", "data.coordinate_scalar=-100",
		"data.headers.source_x=73", "data.polarity=reversed",
		"data.select={byte=29,values=[1]}", "data.mute=[[0,0.05],[200,0.1],[600,0.2]]",
		"data.bandpass=[3,6,40,50]", "data.time_gain=1", "data.max_time=0.4",
		"model.density=2000", "model.epsilon=0.1", "model.delta=0.05", "model.tilt=10",
		"model.smooth=20", "model.surface=stations", "propagation.max_depth=300",
	}
	_, err := j.Try(1, append(sets, "output.image=$/image.sgy")...)
	rtmtest.Must(t, err)
	f, err := segy.Open(j.Path("image.sgy"))
	rtmtest.Must(t, err)
	defer f.Close()
	for _, set := range append(sets, "source.wavelet=") {
		if key, _, _ := strings.Cut(set, "="); key != "data.shots" {
			rtmtest.WantText(t, strings.Join(f.Text, "\n"), key+" = ")
		}
	}
}
