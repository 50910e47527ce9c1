package rtm_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
)

// mapSamples returns s with each sample set from its receiver's x and its time.
func mapSamples(s rtmtest.Shot, f func(x, t, v float64) float64) rtmtest.Shot {
	s = s.Scaled(1)
	for i, trace := range s.Traces {
		for k, v := range trace {
			trace[k] = float32(f(s.Receivers[i][grid.X], s.Start+float64(k)*rtmtest.Interval, float64(v)))
		}
	}
	return s
}

// reflectionPath returns the distance from the mirror image of a 2D shot's source to a receiver at x.
func reflectionPath(s rtmtest.Shot, x float64) float64 {
	return math.Hypot(x-s.Source[grid.X], 2*(rtmtest.Reflector-rtmtest.Stations))
}

func TestAPointSourceOnALineImagesAsALineSourceDoes(t *testing.T) {
	t.Parallel()
	line, stretch := wideShot(2)
	point := mapSamples(line, func(x, t, _ float64) float64 { return rtmtest.Pressure(3, reflectionPath(line, x), t) })
	j := rtmtest.New(t, 2, point)
	want, _ := rtmtest.New(t, 2, line).Migrate(1, stretch, everyMetre(2))
	got, _ := j.Migrate(1, stretch, everyMetre(2), "data.point_source=true")
	wantEvent(t, got, rtmtest.Reflector, 0)
	rtmtest.WantSame(t, got, want, 0.06)
	uncorrected, _ := j.Migrate(1, stretch, everyMetre(2))
	if _, phase := pickEvent(uncorrected, rtmtest.Reflector); math.Abs(phase-45) > 15 {
		t.Errorf("without the correction the phase is %.0f°, want 45°", phase)
	}
	_, err := rtmtest.New(t, 3, rtmtest.Spread(3, 1, 20, 40)).Try(1, "data.point_source=true")
	rtmtest.WantRefusal(t, err, "data.point_source", "3D")
}

func TestEachKeyIsTheSameAsConditioningTheFile(t *testing.T) {
	t.Parallel()
	rise := func(x, width float64) float64 { return math.Pow(math.Sin(math.Pi/2*min(max(x/width, 0), 1)), 2) }
	by := func(weight func(x, t float64) float64) rtmtest.Shot {
		return mapSamples(centreShot(), func(x, t, v float64) float64 { return v * weight(x, t) })
	}
	j := rtmtest.New(t, 2, centreShot())
	for set, shot := range map[string]rtmtest.Shot{
		"data.offsets=[40, 200]": selectOffsets(centreShot(), func(offset float64) bool {
			return 40 <= offset && offset <= 200
		}),
		"data.polarity=reversed": centreShot().Scaled(-1),
		"data.time_gain=1.5":     by(func(_, t float64) float64 { return math.Pow(t, 1.5) }),
		"data.edge_taper=120":    by(func(x, _ float64) float64 { return rise(min(x, 600-x), 120) }),
		"data.end_taper=0.3":     by(func(_, t float64) float64 { return rise(0.5-t, 0.3) }),
		"data.mute=[[0, 0.2], [200, 0.3]]": by(func(x, t float64) float64 {
			return rise(t-0.2-min(math.Abs(x-300), 200)/2000, 0.04)
		}),
	} {
		t.Run(set, func(t *testing.T) {
			plain := []string{"imaging.aperture=50", "data.mute=[]", "data.end_taper=0"}
			if strings.HasPrefix(set, "data.mute") {
				// The default phase also keeps the lowest frequencies out of a mute that it knows of.
				plain = append(plain, "imaging.phase=adjoint")
			}
			want, _ := rtmtest.New(t, 2, shot).Migrate(1, plain...)
			got, _ := j.Migrate(1, append(plain, set)...)
			rtmtest.WantSame(t, got, want, 1e-4)
		})
	}
}

func TestTheBandpassRemovesSwell(t *testing.T) {
	t.Parallel()
	const band = "data.bandpass=[12, 16, 40, 50]"
	want, _ := rtmtest.New(t, 2, centreShot()).Migrate(1, band)
	peak := float64(slices.Max(centreShot().Traces[15]))
	j := rtmtest.New(t, 2, centreShot().Mapped(func(t, v float64) float64 {
		return v + 3*peak*math.Pow(math.Sin(2*math.Pi*t), 4)*math.Sin(2*math.Pi*4*t)
	}))
	got, _ := j.Migrate(1, band)
	rtmtest.WantSame(t, got, want, 0.02)
	if raw, _ := j.Migrate(1); rtmtest.Misfit(raw.Data, want.Data) < 0.3 {
		t.Error("the swell does not show without the filter")
	}
}

func TestAShotWithNoTraceInTheOffsetRangeAddsNothing(t *testing.T) {
	t.Parallel()
	far := selectOffsets(rtmtest.Reflection(2, 2, 100), func(offset float64) bool { return offset > 300 })
	j := rtmtest.New(t, 2, shortSpread(1, 300), far)
	want, _ := j.Migrate(1, "data.shots=1")
	for _, set := range []string{
		"output.snapshots=[0.2]", `gathers={kind="offset", bins=[0, 60, 60]}`, "gathers.kind=angle",
	} {
		got, _ := j.Migrate(2, "data.offsets=[0, 60]", "compute.ranks_per_shot=2", set)
		rtmtest.WantSame(t, got, want, rtmtest.Rounding)
	}
}

func TestThePlanCountsTheTracesInTheOffsetRange(t *testing.T) {
	t.Parallel()
	shots := rtmtest.Line(3)
	want := 0
	for _, s := range shots {
		want += len(selectOffsets(s, func(offset float64) bool { return 95 <= offset && offset <= 205 }).Traces)
	}
	j := rtmtest.New(t, 2, shots...)
	p, err := rtm.Plan(t.Context(), j.Config("data.offsets=[95, 205]"), 1, rtm.Options{})
	rtmtest.Must(t, err)
	if p.Traces != want || p.TracesEstimated {
		t.Errorf("the plan has %d traces, want exactly %d", p.Traces, want)
	}
}

// signature is lopsided, far from height 1, and peaks at 0.1 s.
func signature(t float64) float64 {
	return 3e5 * (rtmtest.Ricker(t-0.1) - 0.5*rtmtest.Ricker(t-0.19))
}

func writeSignature(j rtmtest.Job) {
	var text []byte
	for k := range 150 {
		text = fmt.Appendf(text, "%.3f %g\n", 0.002*float64(k), signature(0.002*float64(k)))
	}
	j.WriteFile("signature.txt", text)
}

func TestAWaveletFileIsModelledExactly(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, centreShot())
	writeSignature(j)
	want := mapSamples(centreShot(), func(x, t, _ float64) float64 {
		r := math.Hypot(x-300, 203-rtmtest.Stations)
		return 3e5 * (rtmtest.Pressure(2, r, t-0.1) - 0.5*rtmtest.Pressure(2, r, t-0.19))
	})
	for _, timing := range []string{"source.delay=0.1", "source.align=origin"} {
		got, _ := modelTraces(t, j, 1, "source.wavelet=$/signature.txt", "source.peak_frequency=0",
			"data.source_depth=203", timing)
		if m := rtmtest.Misfit(got.Data, slices.Concat(want.Traces...)); !(m < 0.02) {
			t.Errorf("with %s the misfit is %.3g", timing, m)
		}
	}
}

// Correlating with the source removes its phase, whatever that is.
func TestEveryWaveletImagesItsOwnRecordsZeroPhase(t *testing.T) {
	t.Parallel()
	for name, sets := range map[string][]string{
		"Ormsby":        {"source.wavelet=ormsby", "source.corners=[4, 12, 30, 45]", "source.peak_frequency=0"},
		"minimum phase": {"source.minimum_phase=true", "source.align=origin"},
		"file":          {"source.wavelet=$/signature.txt", "source.peak_frequency=0", "source.delay=0.03"},
	} {
		t.Run(name, func(t *testing.T) {
			shot, stretch := wideShot(2)
			j := rtmtest.New(t, 2, shot)
			writeSignature(j)
			sets = append(sets, stretch)
			mirror, _ := modelTraces(t, j, 1, append(sets, "model.spacing=[18, 15]",
				fmt.Sprint("data.source_depth=", 2*rtmtest.Reflector-rtmtest.Stations))...)
			for i := range shot.Traces {
				shot.Traces[i] = mirror.Trace(i)
			}
			j.WriteShots(shot)
			image, _ := j.Migrate(2, append(sets, everyMetre(2), "compute.ranks_per_shot=2")...)
			wantEvent(t, image, rtmtest.Reflector, 0)
		})
	}
}

func TestSavedStateKnowsItsConditioningAndWavelet(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, shortSpread(1, 300), shortSpread(2, 200).Scaled(math.NaN()))
	writeSignature(j)
	_, err := j.Try(1, "source.wavelet=$/signature.txt")
	rtmtest.WantFailure(t, err, "1 shot failed")
	for key, value := range map[string]string{
		"data.offsets": "[0, 40]", "data.time_gain": "1", "data.polarity": "reversed",
		"data.edge_taper": "20", "data.end_taper": "0.1", "data.point_source": "true",
		"data.max_time": "0.4", "imaging.window": "[[0, 500], [0, 300]]", "source.minimum_phase": "true",
		"source.align": "origin",
	} {
		_, err := j.Try(1, "source.wavelet=$/signature.txt", key+"="+value)
		rtmtest.WantRefusal(t, err, key)
	}
	_, err = j.Try(1, "source.wavelet=$/signature.txt", "source.interval=0.0021")
	rtmtest.WantRefusal(t, err, "source.wavelet")
}

func TestTheMuteAndEachFilterWeakenTheShallowNoise(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, mapSamples(centreShot(), func(x, t, reflection float64) float64 {
		return 0.2*reflection + rtmtest.Pressure(2, max(math.Abs(x-300), 5), t)
	}))
	// shallowNoise returns the RMS amplitude of the top 100 m, relative to the reflector's.
	shallowNoise := func(sets ...string) float64 {
		image, _ := j.Migrate(1, append([]string{"data.mute=[]", onModelGrid}, sets...)...)
		var shallow, deep float64
		for i, v := range image.Data {
			if z := 10 * float64(i%image.Shape[1]); z < 100 {
				shallow += float64(v) * float64(v)
			} else if math.Abs(z-rtmtest.Reflector) < 30 {
				deep += float64(v) * float64(v)
			}
		}
		return math.Sqrt(shallow / deep)
	}
	raw := shallowNoise()
	for set, most := range map[string]float64{
		"data.mute=auto":                     0.01,
		"data.mute=[[0, 0.08], [300, 0.23]]": 0.01,
		"imaging.illumination=true":          0.21,
		"imaging.laplacian=true":             0.7,
	} {
		if got := shallowNoise(set); !(got < most*raw) {
			t.Errorf("%s leaves the shallow noise %.3g times as strong as the reflector, from %.3g", set, got, raw)
		}
	}
}
