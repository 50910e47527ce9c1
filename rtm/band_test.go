package rtm_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

func planOf(t *testing.T, j rtmtest.Job, sets ...string) *result.Plan {
	t.Helper()
	p, err := rtm.Plan(t.Context(), j.Config(sets...), 1, rtm.Options{})
	rtmtest.Must(t, err)
	return p
}

// ormsby returns the settings of a wavelet with a flat spectrum up to 50 Hz, and then more settings.
func ormsby(sets ...string) []string {
	return append([]string{"source.wavelet=ormsby", "source.corners=[3, 6, 45, 50]", "source.peak_frequency=0"}, sets...)
}

func TestALowHighCutCoarsensTheGridOfAMigration(t *testing.T) {
	t.Parallel()
	const band = "data.bandpass=[3, 6, 15, 25]"
	j := rtmtest.New(t, 2, centreShot())
	full := planOf(t, j)
	for _, sets := range [][]string{{band}, {band, "propagation.max_frequency=45"}, ormsby(band)} {
		p := planOf(t, j, sets...)
		if p.MaxFrequency != 25 || p.TimeStep < 1.8*full.TimeStep || p.PropagationSpacing[0] < 1.7*full.PropagationSpacing[0] {
			t.Errorf("with %v the plan is %+v", sets, p.Setup)
		}
	}
	if _, report := modelTraces(t, j, 1, band); report.MaxFrequency != full.MaxFrequency {
		t.Errorf("modelling goes to %g Hz, although it applies no band-pass", report.MaxFrequency)
	}
	j.Migrate(1, band, "propagation.max_frequency=45")
	rtmtest.Must(t, restack(t, j, []string{band, "propagation.max_frequency=45"}, "image.stack"))
	_, err := j.Try(1, "data.bandpass=[0.003, 0.006, 0.015, 0.025]")
	rtmtest.WantRefusal(t, err, "data.bandpass", "hertz")
}

// longReflection is a shot whose reflection from 600 m is clear of both ends of the record, with the
// setting for a model that holds it.
func longReflection() (rtmtest.Shot, string) {
	s := rtmtest.Spread(2, 1, 900, 1800).Lasting(1.6)
	return mapSamples(s, func(x, t, _ float64) float64 {
		return rtmtest.Pressure(2, math.Hypot(x-900, 2*(600-rtmtest.Stations)), t)
	}), "model.spacing=[30, 25]"
}

// bandPassed returns a shot with a band-pass applied, as a convolution with its impulse response.
func bandPassed(s rtmtest.Shot, corners [4]float64) rtmtest.Shot {
	const step = 0.05 // Hz
	rise := func(u float64) float64 { return math.Pow(math.Sin(math.Pi/2*min(max(u, 0), 1)), 2) }
	response := make([]float64, len(s.Traces[0]))
	for f := step / 2; f < corners[3]; f += step {
		gain := rise((f-corners[0])/(corners[1]-corners[0])) * rise((corners[3]-f)/(corners[3]-corners[2]))
		for k := range response {
			response[k] += 2 * step * rtmtest.Interval * gain * math.Cos(2*math.Pi*f*float64(k)*rtmtest.Interval)
		}
	}
	filtered := s.Scaled(0)
	for i, trace := range s.Traces {
		for from, v := range trace {
			for to := 0; to < len(trace) && v != 0; to++ {
				filtered.Traces[i][to] += v * float32(response[max(to-from, from-to)])
			}
		}
	}
	return filtered
}

func TestTheCoarseGridOfABandPassGivesTheImageOfTheFilteredTraces(t *testing.T) {
	t.Parallel()
	shot, model := longReflection()
	sets := []string{model, "imaging.phase=adjoint", "data.mute=[]", "imaging.aperture=0", "output.spacing=[30, 10]"}
	want, _ := rtmtest.New(t, 2, bandPassed(shot, [4]float64{3, 6, 15, 25})).Migrate(1, sets...)
	got, _ := rtmtest.New(t, 2, shot).Migrate(1, append(sets, "data.bandpass=[3, 6, 15, 25]")...)
	rtmtest.WantSame(t, got, want, 0.012)
}

// lobes returns the height of the event at 600 m on the middle trace of an image with 2 m steps, and
// the magnitudes of the next lobes below it, as shares of that height.
func lobes(image rtmtest.Array) (height float64, below []float64) {
	trace := image.Trace(image.Shape[0] / 2)[300:]
	for z := 1; z+1 < len(trace); z++ {
		if (trace[z]-trace[z-1])*(trace[z+1]-trace[z]) < 0 && z > 3 {
			below = append(below, math.Abs(float64(trace[z]/trace[0])))
		}
	}
	return float64(trace[0]), append(below, 0, 0, 0)
}

func TestHalvingTheBandLeavesNoStringOfBeads(t *testing.T) {
	t.Parallel()
	shot, model := longReflection()
	j := rtmtest.New(t, 2, shot)
	image, _ := j.Migrate(1, withDefaultFilters(model, "output.spacing=[30, 2]", "propagation.max_frequency=25")...)
	if _, below := lobes(image); below[1] > 0.11 || slices.Max(below[2:]) > 0.015 {
		t.Errorf("the side lobes are %.2f of the peak", below)
	}
}

func TestAReflectorHasTheSameHeightInEveryBand(t *testing.T) {
	rtmtest.Long(t)
	t.Parallel()
	shot, model := longReflection()
	j := rtmtest.New(t, 2, shot)
	for _, set := range []string{
		"propagation.max_frequency=25", "data.bandpass=[3, 6, 15, 25]", "data.bandpass=[10, 16, 50, 60]",
	} {
		image, _ := j.Migrate(1, withDefaultFilters(model, "output.spacing=[30, 2]", "imaging.aperture=0", set)...)
		if height, _ := lobes(image); !(math.Abs(height-1) < 0.04) {
			t.Errorf("with %s a coefficient of 1 is imaged as %.3f", set, height)
		}
	}
}

// flank returns a job with a shot beside a reflector that dips by 70°. Its traces are those of the
// source's mirror image, with the wavelet that the settings give.
func flank(t *testing.T, wavelet []string) rtmtest.Job {
	sin, cos := math.Sincos(70 * math.Pi / 180)
	normal := []float64{sin, 0, cos}
	shot := rtmtest.Spread(2, 1, 100, 300).Lasting(0.6)
	mirrored := shot
	distance := floats.Dot(normal, []float64{450, 0, 150}) - floats.Dot(normal, shot.Source[:])
	floats.AddScaled(mirrored.Source[:], 2*distance, normal)
	j := rtmtest.New(t, 2, mirrored)
	traces, _ := modelTraces(t, j, 1, append(slices.Clone(wavelet), "model.spacing=[15, 10]", "propagation.spacing=[7.5, 8]")...)
	shot = shot.Scaled(1)
	for i := range shot.Traces {
		shot.Traces[i] = traces.Trace(i)
	}
	j.WriteShots(shot)
	return j
}

func TestTheAutomaticGridHoldsASteepFlank(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		sets   []string
		misfit float64
	}{
		"Ricker":             {nil, 0.004},
		"Ormsby at order 16": {ormsby("propagation.order=16"), 0.002},
	} {
		j := flank(t, c.sets)
		sets := append(c.sets, "data.mute=[]", "imaging.phase=adjoint", "imaging.aperture=300", "imaging.window=[[350, 550], [80, 250]]")
		got, report := j.Migrate(1, sets...)
		h := report.ImageSpacing
		if slices.Max(h) > rtmtest.Velocity/(4*report.MaxFrequency) {
			t.Errorf("%s: the image has a spacing of %v m", name, h)
		}
		fine := fmt.Sprintf("propagation.spacing=[%v, %v]", h[0]/2, h[1]/2)
		want, _ := j.Migrate(1, append(sets, fine, "imaging.window=[]")...)
		// Every other sample of the fine image is on the grid of the first.
		window := rtmtest.Array{Shape: got.Shape, Data: make([]float32, len(got.Data))}
		for i, v := range got.Data {
			if v != 0 {
				window.Data[i] = want.Trace(2 * (i / got.Shape[1]))[2*(i%got.Shape[1])]
			}
		}
		if m := rtmtest.Misfit(got.Data, window.Data); !(m < c.misfit) {
			t.Errorf("%s: the flank differs from that of a fine grid by %.4f", name, m)
		}
	}
}

func TestTheRunItsReportAndItsStackAgreeOnTheImagesGrid(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, shortSpread(1, 300))
	image, report := j.Migrate(1, withDefaultFilters("imaging.window=[[205, 395], [0, 400]]")...)
	if !slices.Equal(image.Shape, report.Shape) || !slices.Equal(image.Shape, report.ImageShape) ||
		report.PropagationShape[0] >= image.Shape[0] {
		t.Errorf("the image has the shape %v, and the report says %+v", image.Shape, report.Setup)
	}
	whole, _ := j.Migrate(1, withDefaultFilters()...)
	rtmtest.WantSame(t, image, cropped(whole, grid.Box{Min: grid.Index{21}, Max: grid.Index{40, 1, 41}}), 1e-3)

	c := config.Default()
	c.Output.Image = j.Path("again.npy")
	rtmtest.Must(t, rtm.Stack(t.Context(), c, []string{j.Path("image.stack")}, rtm.Options{}))
	rtmtest.WantSame(t, rtmtest.ReadNPY(t, c.Output.Image), whole, 0)
}

func TestAStoredStackKeepsTheGridOfItsImage(t *testing.T) {
	t.Parallel()
	sets := []string{"imaging.phase=adjoint", "propagation.time_step=0.002"}
	j := storedJob(t, "saved-3")
	rtmtest.Must(t, restack(t, j, sets, "image.work"))
	two, _ := j.Migrate(1, append(sets, "data.shots=1-2", "output.image=$/two.npy")...)
	rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("again.npy")), two, 4e-4)
	_, report := j.Migrate(1, sets...)
	wantCounts(t, report, 2, 1)
}

func TestAResumedRunLeavesAStackWithTheGridThatItWrote(t *testing.T) {
	t.Parallel()
	h := planOf(t, rtmtest.New(t, 2, centreShot())).PropagationSpacing
	j := unfinishedJob(t, fmt.Sprintf("propagation.spacing=[%v, %v]", h[0], h[1]))
	image, report := j.Migrate(1)
	wantCounts(t, report, 3, 1)
	rtmtest.Must(t, restack(t, j, nil, "image.stack"))
	rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("again.npy")), image, 0)
}
