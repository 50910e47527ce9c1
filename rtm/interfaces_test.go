package rtm_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// A flatInterface lies under rock of rtmtest.Velocity. The ratios are those of below to above.
type flatInterface struct{ velocityRatio, densityRatio float64 }

// reflection returns the exact trace of its reflection in 2D, for stations at a height above it. That
// is a sum of plane waves, each with its own coefficient. A complex frequency damps what wraps around
// in time and offset (Bouchon 1981, BSSA 71).
func (f flatInterface) reflection(height, offset float64, samples int) []float32 {
	const period, length, damping = 1.0, 3000.0, 8.0 // s, m and 1/s
	const peak = 2 * math.Pi * rtmtest.Frequency
	trace := make([]float32, samples)
	for hertz := 0.5 / period; hertz < 4*rtmtest.Frequency; hertz += 1 / period {
		omega := complex(2*math.Pi*hertz, damping)
		vertical := func(kx, v float64) complex128 {
			return 1i * cmplx.Sqrt(complex(kx*kx, 0)-omega*omega/complex(v*v, 0))
		}
		var sum complex128
		for kx := math.Pi / length; kx < real(omega)/rtmtest.Velocity+0.03; kx += 2 * math.Pi / length {
			above := vertical(kx, rtmtest.Velocity)
			below := vertical(kx, f.velocityRatio*rtmtest.Velocity) / complex(f.densityRatio, 0)
			wave := 1i / above * cmplx.Exp(above*complex(0, 2*height))
			sum += (above - below) / (above + below) * wave * complex(math.Cos(kx*offset)/length, 0)
		}
		ricker := 4 * math.SqrtPi / peak * omega * omega / (peak * peak) * cmplx.Exp(-omega*omega/(peak*peak))
		for k := range trace {
			t := float64(k) * rtmtest.Interval
			trace[k] += float32(2 / period * real(sum*ricker*cmplx.Exp(omega*complex(0, -t))))
		}
	}
	return trace
}

// The grid has four cells in the shortest wavelength, as the automatic one does. The interface lies
// midway between two samples of a model that is finer than that, about as fine, or coarser.
func TestAnInterfaceReflectsAtItsTrueDepthAndStrength(t *testing.T) {
	t.Parallel()
	const stations, spacing, samples = 30.0, 10.0, 100
	offsets := []float64{10, 150, 290} // They reach an angle of about 33°.
	for name, c := range map[string]struct {
		flatInterface
		mostMisfit float64
	}{
		"a velocity step": {flatInterface{1.2, 1}, 0.02},
		"salt":            {flatInterface{1.8, 1}, 0.02},
		"a density step":  {flatInterface{1, 2}, 0.068},
		"a sea floor":     {flatInterface{1.2, 2}, 0.04},
	} {
		// Each pair is the model's spacing and its number of samples above the interface.
		models := [][2]float64{{4, 63}, {25, 10}}
		if need.Long() {
			models = append(models, [][2]float64{{4, 62}, {4, 64}, {8, 32}, {11, 23}, {24, 11}, {50, 5}}...)
		}
		for _, model := range models {
			h, above := model[0], int(model[1])
			j := rtmtest.New(t, 2)
			write := func(name string, top, ratio float64) {
				a := rtmtest.Array{Shape: []int{3, int(400/h) + 1}}
				for i := range 3 * a.Shape[1] {
					value := twoLayers(top, float64(above), top*ratio)(0, float64(i%a.Shape[1]))
					a.Data = append(a.Data, float32(value))
				}
				j.WriteArray(name, a)
			}
			write("vp.npy", rtmtest.Velocity, c.velocityRatio)
			sets := []string{"data.files=[]", fmt.Sprintf("model.spacing=[200, %g]", h), "imaging.aperture=inf",
				fmt.Sprintf("propagation={spacing=[%g, %[1]g], order=12}", spacing),
				fmt.Sprintf("survey={duration=%g, interval=%g, sources={first=[60, %g], step=[10], count=[1]}, "+
					"receivers={first=[70, %[3]g], step=[140], count=[3]}}",
					(samples-1)*rtmtest.Interval, rtmtest.Interval, stations)}
			if c.densityRatio != 1 {
				write("density.npy", 1200, c.densityRatio)
				sets = append(sets, "model.density=$/density.npy")
			}
			traces, _ := modelTraces(t, j, 1, sets...)

			height := (float64(above)-0.5)*h - stations
			for i, offset := range offsets {
				arrival := math.Hypot(2*height, offset) / rtmtest.Velocity
				from, to := int((arrival-0.05)/rtmtest.Interval), int((arrival+0.07)/rtmtest.Interval)
				got := traces.Trace(i)[from:to]
				for k := range got {
					got[k] -= float32(rtmtest.Pressure(2, offset, float64(from+k)*rtmtest.Interval))
				}
				if misfit := rtmtest.Misfit(got, c.reflection(height, offset, to)[from:]); !(misfit < c.mostMisfit) {
					t.Errorf("%s at %g m, in a model of %g m: the misfit at an offset of %g m is %.3f",
						name, height+stations, h, offset, misfit)
				}
			}
		}
	}
}
