package rtm_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"rtm.example/rtm/internal/testutil/rtmtest"
)

const inverseScattering = "imaging.condition=inverse-scattering"

func TestInverseScatteringKeepsAReflectorsDepthSignAndPhase(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		dims               int
		coefficient, phase float64
		sets               []string
	}{
		{2, 0.2, 0, nil},
		{2, -0.2, 180, []string{"imaging.illumination=true"}},
		{2, 0.2, 90, []string{"imaging.phase=adjoint"}},
		{3, -0.2, 180, []string{"model.density=2000"}},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			if c.dims == 3 {
				rtmtest.Long(t)
			}
			shot, stretch := wideShot(c.dims)
			image, _ := rtmtest.New(t, c.dims, shot.Scaled(c.coefficient)).Migrate(1,
				append(c.sets, inverseScattering, stretch, everyMetre(c.dims))...)
			wantEvent(t, image, rtmtest.Reflector, c.phase)
		})
	}
}

// lowPassed returns the wavelengths over about 200 m of a trace sampled every metre, between two depths.
func lowPassed(trace []float32, from, to int) []float64 {
	const width, reach = 30, 100 // m
	low := make([]float64, to)
	for z := from; z < to; z++ {
		for k := -reach; k <= reach; k++ {
			low[z] += float64(trace[z+k]) * math.Exp(-float64(k*k)/(2*width*width)) / (width * math.Sqrt(2*math.Pi))
		}
	}
	return low
}

// The earth is 1,080 m wide and 720 m deep. A dense layer lies above a dome of salt, which the
// migration's model has too.
func TestInverseScatteringClearsTheNoiseAboveSalt(t *testing.T) {
	t.Parallel()
	const top, base, from, to = 225, 333, 130, 420 // m: the layer, and the depths that are judged
	for name, medium := range map[string][]string{"isotropic": nil, "tti": withTTI()} {
		t.Run(name, func(t *testing.T) {
			if medium != nil {
				rtmtest.Long(t)
			}
			j := rtmtest.New(t, 2)
			for i, x := range []float64{440, 640} {
				j.WriteShots(rtmtest.Spread(2, i+1, x, 1080).Lasting(0.9))
			}
			j.WriteModel("vp.npy", 2, func(x, z float64) float64 {
				return rtmtest.Velocity * (1.5 + 0.5*math.Tanh((z-300-(x-300)*(x-300)/2000)/4))
			})
			j.WriteModel("density.npy", 2, func(_, z float64) float64 {
				if top < 1.8*z && 1.8*z < base {
					return 2300
				}
				return 2000
			})
			sets := append(medium, "model.spacing=[18, 18]", "imaging.aperture=inf")
			modelTraces(t, j, 1, append(sets, "model.density=$/density.npy")...)
			sets = append(sets, `data.files=["$/modelled.sgy"]`, "data.mute=[[0, 0.1], [540, 0.33]]", everyMetre(2))

			// The conditions differ in their units, so each image's noise is measured against its
			// own reflectors.
			noise := func(condition string) (energy float64) {
				image, _ := j.Migrate(1, append(sets, condition)...)
				var strength float64
				for x := 22; x <= 32; x++ {
					trace := image.Trace(x)
					low := lowPassed(trace, from, to)
					for _, v := range low {
						energy += v * v
					}
					for depth, sign := range map[int]float64{top: 1, base: -1} {
						var sharp []float64
						for z := depth - 30; z <= depth+30; z++ {
							sharp = append(sharp, sign*(float64(trace[z])-low[z]))
						}
						strength += math.Pow(slices.Max(sharp), 2)
						off := slices.Index(sharp, slices.Max(sharp)) - 30
						if condition == inverseScattering && max(off, -off) > 4 {
							t.Errorf("at x = %d m, the reflector at %d m peaks %d m lower", 20*x, depth, off)
						}
					}
				}
				return energy / strength
			}
			left := noise(inverseScattering) / noise("imaging.condition=cross-correlation")
			t.Logf("inverse scattering leaves %.2g of the low wavenumbers' energy", left)
			if !(left < 0.1) {
				t.Error("want under a tenth")
			}
		})
	}
}

// The condition differentiates the correlation, which it must continue beyond the model's edges.
// The adjoint image is odd about a reflector, so a model that ends there is continued exactly.
func TestInverseScatteringLeavesNoEventAtTheEdgeOfTheModel(t *testing.T) {
	t.Parallel()
	const cells = 24 // down to the reflector, 11 m apart
	shot, _ := wideShot(2)
	j := rtmtest.New(t, 2, shot)
	sets := []string{
		"model.spacing=[18, 11]", "propagation.spacing=[12, 11]", inverseScattering, "imaging.phase=adjoint",
	}
	whole, _ := j.Migrate(1, sets...)
	cut, _ := j.Migrate(1, append(sets, "propagation.max_depth=253")...)
	middle := whole.Shape[0] / 2
	got := cut.Trace(middle)
	want := whole.Trace(middle)[:cells]
	if m := rtmtest.Misfit(got, want); len(got) != cells || !(m < 0.03) {
		t.Errorf("with the model cut off after %d cells, the image changes by %.3g", len(got), m)
	}
}

// In a medium that is symmetric about the source, the image is too. The stencil's fluxes lie between
// the cells, and would break the symmetry if they took the properties of one side.
func TestInverseScatteringIsSymmetricInASymmetricMedium(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, centreShot())
	j.WriteModel("density.npy", 2, func(x, z float64) float64 {
		return 2000 + z + 300*math.Cos((x-rtmtest.Width/2)/30)
	})
	image, _ := j.Migrate(1, onModelGrid, inverseScattering, "model.density=$/density.npy")
	var reversed []float32
	for x := range image.Shape[0] {
		reversed = append(reversed, image.Trace(image.Shape[0]-1-x)...)
	}
	if m := rtmtest.Misfit(reversed, image.Data); !(m < 1e-4) {
		t.Errorf("reversed along x, the image changes by %.3g", m)
	}
}
