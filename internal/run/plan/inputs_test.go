package plan_test

import (
	"fmt"
	"math"
	"testing"

	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

func TestSourcesInTheAirAreRefusedUntilTheSurfaceIsTrusted(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Reflection(2, 1, 300))
	j.WriteFile("ground.txt", []byte("0 -100\n600 -100\n"))
	surface := "model.surface=" + j.Path("ground.txt")
	_, err := plan.Make(t.Context(), plan.Migrate, j.Config(surface), 1)
	if err == nil {
		t.Fatal("a source far above the ground was taken")
	}
	rtmtest.WantText(t, err.Error(), "1 of 1 sources", "data.datum", "model.trust_surface")
	p, err := plan.Make(t.Context(), plan.Migrate, j.Config(surface, "model.trust_surface=true"), 1)
	rtmtest.Must(t, err)
	if len(p.Summary.Warnings) > 0 {
		t.Errorf("the confirmed surface draws the warnings %q", p.Summary.Warnings)
	}
}

func TestAWaveletFileThatTheTracesCannotHoldIsRefusedByItsInterval(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Reflection(2, 1, 300))
	var table []byte
	for k := -50.0; k <= 50; k++ {
		a := math.Pi * 15 * 0.004 * k
		table = fmt.Appendln(table, 4e-6*k, (1-2*a*a)*math.Exp(-a*a))
	}
	j.WriteFile("wavelet.txt", table)
	for interval, words := range map[float64][]string{
		0:     {"wavelet.txt", "4e-06 s", "Nyquist", "source.interval = 0.004"},
		0.09:  {"wavelet.txt", "0.09 s", "period", "source.interval"},
		0.004: nil,
	} {
		c := j.Config("source.wavelet=" + j.Path("wavelet.txt"))
		c.Source.PeakFrequency, c.Source.Interval = 0, interval
		_, planned := plan.Make(t.Context(), plan.Preview, c, 1)
		_, inspected := plan.CrossCheck(t.Context(), c, 1)
		for _, err := range []error{planned, inspected} {
			if words == nil {
				rtmtest.Must(t, err)
			}
			rtmtest.WantText(t, fmt.Sprint(err), words...)
		}
	}
}

func TestAWidthInKilometresIsNamed(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Reflection(2, 1, 300))
	_, err := plan.Make(t.Context(), plan.Preview, j.Config("model.spacing=[0.02,20]"), 1)
	rtmtest.WantText(t, fmt.Sprint(err), "kilometres", "model.spacing = [20, 20]")
}
