package rtm_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
)

// withDirectWave returns a shot at any stations that holds a tenth of the reflection, and the
// direct wave times a strength.
func withDirectWave(dims int, s rtmtest.Shot, strength float64) rtmtest.Shot {
	s = s.Scaled(1)
	mirrored := s.Source
	mirrored[grid.Z] = 2*rtmtest.Reflector - mirrored[grid.Z]
	for i, g := range s.Receivers {
		direct := max(floats.Distance(g[:], s.Source[:], 2), 5)
		reflected := floats.Distance(g[:], mirrored[:], 2)
		for k := range s.Traces[i] {
			t := float64(k) * rtmtest.Interval
			reflection := 0.1 * rtmtest.Pressure(dims, reflected, t)
			s.Traces[i][k] = float32(reflection + strength*rtmtest.Pressure(dims, direct, t))
		}
	}
	return s
}

// peakChange returns the largest difference between two images, against the largest value of the second.
func peakChange(got, want rtmtest.Array) float64 {
	var change, peak float32
	for i, v := range want.Data {
		change, peak = max(change, got.Data[i]-v, v-got.Data[i]), max(peak, v, -v)
	}
	return float64(change / peak)
}

func TestTheDirectWaveLeavesNoEventWhereverTheReceiversAre(t *testing.T) {
	t.Parallel()
	nodes, well := centreShot().Scaled(1), centreShot().Scaled(1)
	for i := range nodes.Receivers {
		nodes.Receivers[i][grid.Z] = 100
		well.Receivers[i] = grid.Point{150, 0, 20 + 4*float64(i)}
	}
	for name, c := range map[string]struct {
		dims int
		shot rtmtest.Shot
		most float64
	}{
		"streamer": {2, centreShot(), 0.05}, "nodes": {2, nodes, 0.095}, "well": {2, well, 0.062},
		"3D": {3, rtmtest.Spread(3, 1, 150, 300), 0.001},
	} {
		t.Run(name, func(t *testing.T) {
			if c.dims == 3 {
				rtmtest.Long(t)
			}
			want, _ := rtmtest.New(t, c.dims, withDirectWave(c.dims, c.shot, 0)).Migrate(1, withDefaultFilters()...)
			j := rtmtest.New(t, c.dims, withDirectWave(c.dims, c.shot, 1))
			got, report := j.Migrate(1, withDefaultFilters()...)
			if change := peakChange(got, want); !(change < c.most) || len(report.Warnings) > 0 {
				t.Errorf("the direct wave leaves %.3g of the reflector, with the warnings %q", change, report.Warnings)
			}
			if c.dims == 3 {
				return
			}
			if kept, _ := j.Migrate(1, withDefaultFilters("data.mute=[]")...); peakChange(kept, want) < 1 {
				t.Errorf("with mute = [] the direct wave leaves only %.3g of the reflector", peakChange(kept, want))
			}
		})
	}
}

func TestDivingWavesAndTheWaterWaveBehindThemAreMuted(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, rtmtest.Spread(2, 1, 40, 1800).Lasting(1.5))
	j.WriteModel("vp.npy", 2, func(_, z float64) float64 { return 1500 + 8*math.Max(z-100, 0) })
	sets := withDefaultFilters("model.spacing=[30, 10]", "source.peak_frequency=12", "source.delay=0.1")
	_, err := rtm.Model(t.Context(), j.Config(append(sets, "output.shots=$/modelled.sgy")...), rtm.Options{})
	rtmtest.Must(t, err)
	// The default phase weakens the grazing first arrivals even where they are not muted.
	sets = append(sets, `data.files=["$/modelled.sgy"]`, "imaging.phase=adjoint")
	peak := func(more ...string) float64 {
		image, _ := j.Migrate(1, append(sets, more...)...)
		return maxAbs(image.Data)
	}
	if left := peak() / peak("data.mute=[]"); !(left < 0.005) {
		t.Errorf("the mute leaves %.3g of the first arrivals", left)
	}
}

func TestABiasDoesNotBecomeAnEventAlongTheMute(t *testing.T) {
	t.Parallel()
	want, _ := rtmtest.New(t, 2, centreShot()).Migrate(1, withDefaultFilters()...)
	biased := centreShot().Mapped(func(_, v float64) float64 { return v + 1 })
	got, _ := rtmtest.New(t, 2, biased).Migrate(1, withDefaultFilters()...)
	rtmtest.WantSame(t, got, want, 1e-4)
}

func TestTheEndOfTheRecordIsNotImagedAsAnEvent(t *testing.T) {
	t.Parallel()
	hum := centreShot().Mapped(func(t, _ float64) float64 { return math.Cos(2*math.Pi*4*t) * math.Pow(2*t, 4) })
	j := rtmtest.New(t, 2, hum)
	sets := withDefaultFilters("model.spacing=[10, 20]", "data.mute=[]", "imaging.phase=adjoint")
	faded, _ := j.Migrate(1, sets...)
	abrupt, _ := j.Migrate(1, append(sets, "data.end_taper=0")...)
	if left := slices.Max(faded.Data) / slices.Max(abrupt.Data); !(left < 0.28) {
		t.Errorf("the default leaves %.3g of the event", left)
	}
}

// The default phase injects a double integral of the traces, which is far from zero where they end.
func TestNoiseBelowTheWaveletLeavesNoEventAtTheEndOfTheRecord(t *testing.T) {
	t.Parallel()
	sets := withDefaultFilters("model.spacing=[10, 20]", "data.mute=[]")
	want, _ := rtmtest.New(t, 2, centreShot()).Migrate(1, sets...)
	peak := float64(slices.Max(centreShot().Traces[15]))
	swell := centreShot().Mapped(func(t, v float64) float64 { return v + peak*math.Pow(math.Sin(2*math.Pi*t), 2) })
	got, _ := rtmtest.New(t, 2, swell).Migrate(1, sets...)
	if change := peakChange(got, want); !(change < 0.05) {
		t.Errorf("the noise leaves %.3g of the reflector", change)
	}
}

func TestARickerIsLowPassedToALowerBand(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, centreShot())
	// On the same fine grid, a band-pass of the traces gives the image of that band.
	sets := withDefaultFilters("propagation.spacing=model", "propagation.time_step=0.001",
		"imaging.illumination=false", "data.bandpass=[0, 1, 10, 16]")
	want, _ := j.Migrate(1, sets...)
	got, report := j.Migrate(1, append(sets, "propagation.max_frequency=20")...)
	rtmtest.WantSame(t, got, want, 0.004)
	if len(report.Warnings) > 0 {
		t.Errorf("the warnings are %q", report.Warnings)
	}
}

func TestADirectWaveThatContradictsTheKeysIsNamed(t *testing.T) {
	t.Parallel()
	warnings := func(s rtmtest.Shot, sets ...string) string {
		plan, err := rtm.Plan(t.Context(), rtmtest.New(t, 2, s).Config(sets...), 0, rtm.Options{})
		rtmtest.Must(t, err)
		return strings.Join(plan.Warnings, "\n")
	}
	shot := withDirectWave(2, rtmtest.Reflection(2, 1, 50), 1)
	late := shot
	late.Start = 0.08
	rtmtest.WantText(t, warnings(late), "fits source.delay = 0.08,", "80 m")
	rtmtest.WantText(t, warnings(shot, "source.delay=0.1"), "but it is 0.1 s")
	rtmtest.WantText(t, warnings(withDirectWave(3, shot, 1)), "data.point_source = true")
	rtmtest.WantText(t, warnings(shot, "data.point_source=true"), "data.point_source = false")
	if clean := warnings(late, "source.delay=0.08") + warnings(withDirectWave(2, late, 0)); clean != "" {
		t.Errorf("clean input draws %q", clean)
	}
}
