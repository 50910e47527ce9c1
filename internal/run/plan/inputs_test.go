package plan_test

import (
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
