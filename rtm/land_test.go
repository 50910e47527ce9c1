package rtm_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
)

// The land is 1080 m wide and 800 m deep. A valley takes the ground from z = 20 m to 220 m,
// and z = 0 has the elevation 700 m.
const landReflector, landDatum = 603, 700

func groundDepth(x float64) float64 { return 120 - 100*math.Cos(2*math.Pi*x/1440) }

// landLine returns a job whose stations stand on the ground, under air of that velocity.
func landLine(t *testing.T, air float64) (rtmtest.Job, []string) {
	var shots []rtmtest.Shot
	for _, sx := range []float64{440, 640} {
		s := rtmtest.Shot{Number: len(shots) + 1, Source: grid.Point{sx, 0, groundDepth(sx) + 8 - landDatum}}
		for x := 0.0; x <= 1080; x += 20 {
			s.Receivers = append(s.Receivers, grid.Point{x, 0, groundDepth(x) - landDatum})
			r := math.Hypot(x-sx, 2*landReflector-groundDepth(sx)-8-groundDepth(x))
			s.Traces = append(s.Traces, rtmtest.Exact(2, r, 200))
		}
		shots = append(shots, s)
	}
	j := rtmtest.New(t, 2, shots...)
	j.WriteModel("vp.npy", 2, func(x, z float64) float64 {
		if 2*z < groundDepth(1.8*x) {
			return air
		}
		return rtmtest.Velocity
	})
	return j, []string{"model.spacing=[18, 20]", fmt.Sprint("data.datum=", landDatum), everyMetre(2)}
}

func TestALandLineWith200MetresOfReliefImagesAFlatReflectorAtItsDepth(t *testing.T) {
	t.Parallel()
	var table []byte
	for x := 0.0; x <= 1080; x += 10 {
		table = fmt.Appendf(table, "%g, %.2f\r\n", x, landDatum-groundDepth(x))
	}
	for surface, air := range map[string]float64{"stations": 340, "$/surface.csv": 0} {
		j, sets := landLine(t, air)
		j.WriteFile("surface.csv", table)
		_, err := j.Try(1, sets...)
		rtmtest.WantRefusal(t, err, "model.surface")
		image, _ := j.Migrate(2, append(sets, "model.surface="+surface)...)
		wantEvent(t, image, landReflector, 0)
		for i := range image.Shape[0] {
			top := slices.IndexFunc(image.Trace(i), func(v float32) bool { return v != 0 })
			if want := groundDepth(20 * float64(i)); math.Abs(float64(top)-want) > 2 {
				t.Errorf("with %s, the image at x = %d m begins at z = %d m, and the ground at %.1f m",
					surface, 20*i, top, want)
			}
		}
	}
}

func TestAirNeverSetsTheGrid(t *testing.T) {
	t.Parallel()
	j, sets := landLine(t, 340)
	got, err := rtm.Plan(t.Context(), j.Config(append(sets, "model.surface=stations")...), 1, rtm.Options{})
	rtmtest.Must(t, err)
	j, _ = landLine(t, rtmtest.Velocity)
	want, err := rtm.Plan(t.Context(), j.Config(sets...), 1, rtm.Options{})
	rtmtest.Must(t, err)
	if got.TimeStep != want.TimeStep {
		t.Errorf("the time step is %g s under air, and %g s without", got.TimeStep, want.TimeStep)
	}
}

func TestLandStationsAboveTheDatumAreRefused(t *testing.T) {
	t.Parallel()
	j, sets := landLine(t, 340)
	_, err := j.Try(1, append(sets, "model.surface=stations", "data.datum=0")...)
	rtmtest.WantRefusal(t, err, "680 m above", "data.datum", "data.elevations")
}
