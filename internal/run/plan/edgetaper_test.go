package plan_test

import (
	"math"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

func TestAWellIsTaperedTowardItsEnds(t *testing.T) {
	// Each well has receivers 10 m apart, so a taper of 20 m halves the second from either end.
	for name, place := range map[string]func(i float64) grid.Point{
		"vertical":  func(i float64) grid.Point { return grid.Point{150, 0, 50 + 10*i} },
		"deviated":  func(i float64) grid.Point { return grid.Point{150 + 6*i, 0, 50 + 8*i} },
		"two wells": func(i float64) grid.Point { return grid.Point{150 + 300*math.Floor(i/16), 0, 50 + 10*math.Mod(i, 16)} },
	} {
		shot := rtmtest.Reflection(2, 1, 300)
		for i := range shot.Receivers {
			shot.Receivers[i] = place(float64(i))
		}
		p, err := plan.Make(t.Context(), plan.Migrate, rtmtest.New(t, 2, shot).Config("data.edge_taper=20", "data.mute=[]"), 1)
		rtmtest.Must(t, err)
		gather, err := p.Survey.Read(0)
		rtmtest.Must(t, err)
		model, err := p.Earth.Open()
		rtmtest.Must(t, err)
		record, err := p.TraceRecords(model, gather, 1)
		rtmtest.Must(t, err)
		for i, want := range map[int]float64{0: 0, 1: 0.5, 2: 1, 10: 1, 29: 0.5, 30: 0} {
			if got := record(i).Weight; math.Abs(got-want) > 1e-6 {
				t.Errorf("%s: receiver %d has the weight %g, want %g", name, i, got, want)
			}
		}
		rtmtest.Must(t, model.Close())
	}
}
