package rtm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// The default image is −∫ S ∂R/∂t dt, and is the adjoint image's derivative with respect to height.
// So where it has a positive peak, the adjoint image falls with depth, which is a phase of +90°.
func TestAFlatReflectorHasItsDepthSignAndPhase(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		dims               int
		coefficient, phase float64
		sets               []string
	}{
		{2, 0.2, 0, nil},
		{2, -0.2, 180, nil},
		{2, 0.2, 90, []string{"imaging.phase=adjoint"}},
		{2, 0.2, 0, []string{"imaging.illumination=true", "imaging.laplacian=true"}},
		{2, 0.2, 0, []string{"propagation.order=4"}},
		{2, 0.2, 0, []string{"propagation.order=16"}},
		{3, 0.2, 0, nil},
		{3, -0.2, 180, []string{"imaging.illumination=true", "imaging.laplacian=true"}},
		{3, 0.2, 90, []string{"imaging.phase=adjoint"}},
	} {
		t.Run(fmt.Sprintf("%dD %g %v", c.dims, c.coefficient, c.sets), func(t *testing.T) {
			if c.dims == 3 && c.sets != nil {
				rtmtest.Long(t)
			}
			shot, stretch := wideShot(c.dims)
			image, _ := rtmtest.New(t, c.dims, shot.Scaled(c.coefficient)).Migrate(1,
				append(c.sets, stretch, everyMetre(c.dims))...)
			wantEvent(t, image, rtmtest.Reflector, c.phase)
		})
	}
}

func TestModelledLayersMigrateToTheirInterface(t *testing.T) {
	t.Parallel()
	const boundary = 255 // midway between two samples
	for below, phase := range map[float64]float64{2200: 0, 1850: 180} {
		shot, stretch := wideShot(2)
		j := rtmtest.New(t, 2, shot.Scaled(0))
		j.WriteModel("true.npy", 2, twoLayers(rtmtest.Velocity, boundary, below))
		modelTraces(t, j, 1, stretch, "model.vp=$/true.npy")
		image, _ := j.Migrate(1, `data.files=["$/modelled.sgy"]`, stretch, "data.mute=[[0, 0.1], [540, 0.3]]",
			everyMetre(2))
		wantEvent(t, image, boundary, phase)
	}
}

func TestModelledTracesAreTheExactSolution(t *testing.T) {
	t.Parallel()
	shot := centreShot()
	traces, report := modelTraces(t, rtmtest.New(t, 2, shot), 1, "data.source_depth=203")
	for i, g := range shot.Receivers {
		want := rtmtest.Exact(2, math.Hypot(g[grid.X]-shot.Source[grid.X], 203-g[grid.Z]), traces.Shape[1])
		if m := rtmtest.Misfit(traces.Trace(i), want); !(m < 0.02) || report.ShotsModelled != 1 {
			t.Errorf("the trace at %v has a misfit of %.3g, in a run of %d shots", g, m, report.ShotsModelled)
		}
	}
}

func TestWhatLeavesTheImageUnchanged(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	noisy := centreShot()
	peak := float64(slices.Max(noisy.Traces[15]))
	for _, trace := range noisy.Traces {
		for f := 70.0; f < 125; f += 5 {
			phase := 2 * math.Pi * random.Float64()
			for k := range trace {
				// The noise fades, since a sudden end would add low frequencies.
				taper := math.Pow(math.Sin(math.Pi*float64(k)/float64(len(trace)-1)), 2)
				trace[k] += float32(peak * taper * math.Sin(2*math.Pi*f*rtmtest.Interval*float64(k)+phase))
			}
		}
	}
	cut, late, reversed := centreShot(), centreShot(), centreShot()
	cut.Start, late.Start = 25*rtmtest.Interval, 0.1
	for i := range cut.Traces {
		cut.Traces[i] = cut.Traces[i][25:]
	}
	slices.Reverse(reversed.Receivers)
	slices.Reverse(reversed.Traces)
	want, _ := rtmtest.New(t, 2, centreShot()).Migrate(1)
	for name, c := range map[string]struct {
		shot   rtmtest.Shot
		sets   []string
		misfit float64
	}{
		"noise above the band": {noisy, nil, 0.01},
		"a recording delay":    {cut, nil, 0.002},
		"a source delay":       {late, []string{"source.delay=0.1"}, 0.002},
		"the order of traces":  {reversed, nil, rtmtest.Rounding},
		"threads":              {centreShot(), []string{"compute.threads=3"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := rtmtest.New(t, 2, c.shot).Migrate(1, c.sets...)
			rtmtest.WantSame(t, got, want, c.misfit)
		})
	}
}

func TestTheImageScalesWithTheData(t *testing.T) {
	t.Parallel()
	filters := []string{"imaging.illumination=true", "imaging.laplacian=true"}
	want, _ := rtmtest.New(t, 2, centreShot()).Migrate(1, filters...)
	for _, scale := range []float64{1e-20, 1e20} {
		got, _ := rtmtest.New(t, 2, centreShot().Scaled(scale)).Migrate(1, filters...)
		for i, v := range got.Data {
			got.Data[i] = float32(float64(v) / scale)
		}
		rtmtest.WantSame(t, got, want, 1e-4)
	}
}

func TestTheApertureLimitsTheImage(t *testing.T) {
	t.Parallel()
	shot := centreShot()
	shot.Receivers, shot.Traces = shot.Receivers[10:21], shot.Traces[10:21] // from 200 to 400 m
	j := rtmtest.New(t, 2, shot)
	whole, _ := j.Migrate(1, "propagation.spacing=model", "imaging.aperture=inf")
	narrow, _ := j.Migrate(1, "propagation.spacing=model", "imaging.aperture=50")
	for i := range narrow.Shape[0] {
		empty := slices.Max(narrow.Trace(i)) == 0
		outside := i < 15 || i > 45
		if empty != outside || slices.Max(whole.Trace(i)) == 0 {
			t.Errorf("at x = %d m the images reach %g and, with an aperture of 50 m, %g",
				10*i, slices.Max(whole.Trace(i)), slices.Max(narrow.Trace(i)))
		}
	}
	if m := rtmtest.Misfit(narrow.Trace(30), whole.Trace(30)); m > 0.02 {
		t.Errorf("under the source, the aperture changes the image by %.3g", m)
	}
}

func TestOutputSpacingResamplesTheImageInEitherFormat(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, centreShot())
	coarse, _ := j.Migrate(1, "propagation.spacing=model")
	_, err := j.Try(1, "propagation.spacing=model", "output.spacing=[5, 2.5]", "output.image=$/new/FINE.SGY")
	rtmtest.Must(t, err)
	fine := rtmtest.ReadSEGY(t, j.Path("new/FINE.SGY"))
	if !slices.Equal(fine.Shape, []int{121, 161}) {
		t.Fatalf("the shape is %v", fine.Shape)
	}
	shared := rtmtest.Array{Shape: []int{61, 41}}
	for i := range 61 * 41 {
		shared.Data = append(shared.Data, fine.Trace(i / 41 * 2)[i%41*4])
	}
	rtmtest.WantSame(t, shared, coarse, 1e-3)
}

func TestTracesThatAreNotFiniteAreSkippedAndCounted(t *testing.T) {
	t.Parallel()
	spoiled, without := centreShot(), centreShot()
	spoiled.Traces[4][60] = float32(math.NaN())
	without.Receivers = slices.Delete(without.Receivers, 4, 5)
	without.Traces = slices.Delete(without.Traces, 4, 5)
	want, _ := rtmtest.New(t, 2, without).Migrate(1)
	got, report := rtmtest.New(t, 2, spoiled).Migrate(2, "compute.ranks_per_shot=2")
	rtmtest.WantSame(t, got, want, rtmtest.Rounding)
	if report.TracesSkipped != 1 {
		t.Errorf("the report counts %d skipped traces", report.TracesSkipped)
	}
}

func TestTheAutomaticGridKeepsTheModelsLastDepth(t *testing.T) {
	t.Parallel()
	image, report := rtmtest.New(t, 2, centreShot()).Migrate(1, "source.peak_frequency=17", "output.spacing=[10, 10]")
	if !slices.Equal(image.Shape, []int{61, 41}) {
		t.Errorf("from a grid of %v m, the image has the shape %v", report.Spacing, image.Shape)
	}
}

func TestWithoutTheDispersionCorrectionArrivalsAreWrong(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, centreShot())
	traces, _ := modelTraces(t, j, 1, "data.source_depth=203", "propagation.dispersion_correction=false")
	want := rtmtest.Exact(2, math.Hypot(rtmtest.Width/2, 203-rtmtest.Stations), traces.Shape[1])
	if m := rtmtest.Misfit(traces.Trace(0), want); m < 0.15 {
		t.Errorf("the misfit is only %.3g", m)
	}
}

// The illumination is E = ∫ S² dt. Where it is strong, imaging.illumination divides the image by it.
func TestTheImageIsDividedByTheExactSourceEnergy(t *testing.T) {
	t.Parallel()
	shot := centreShot()
	j := rtmtest.New(t, 2, shot)
	// A long step adds up to 1% to the energy.
	sets := []string{onModelGrid, "propagation.time_step=0.001", "imaging.phase=adjoint"}
	plain, _ := j.Migrate(1, sets...)
	divided, _ := j.Migrate(1, append(sets, "imaging.illumination=true")...)
	var got, want []float32
	for cell := range (grid.Box{Min: grid.Index{15, 0, 20}, Max: grid.Index{46, 1, 31}}).All() {
		x, z := cell[grid.X], cell[grid.Z]
		r := math.Hypot(10*float64(x)-shot.Source[grid.X], 10*float64(z)-shot.Source[grid.Z])
		var energy float32
		for _, s := range rtmtest.Exact(2, r, 70) {
			energy += s * s * rtmtest.Interval
		}
		got = append(got, divided.Trace(x)[z])
		want = append(want, plain.Trace(x)[z]/energy)
	}
	if m := rtmtest.Misfit(got, want); !(m < 0.003) {
		t.Errorf("around the reflector the misfit is %.3g", m)
	}
}
