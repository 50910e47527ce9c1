package rtm_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// This file holds the dot test of the two public operators. Let F be the derivative of
// Model's traces with respect to the squared slowness m = 1/v². A change δm scatters as the source
// −δm ∂²S/∂t² does, so for any traces d,
//
//	⟨F δm, d⟩ = ⟨δm, Fᵀ d⟩,  where Fᵀ d = −∫ S ∂²R/∂t² dt
//
// and R is d propagated backward. That is the image of −∂²d/∂t² with imaging.phase = "adjoint" and no
// filters. The left side comes from a central difference of two calls of Model, and the right side
// from Migrate. δm and d are random, the stations lie between the cells, and every property of the
// medium varies from cell to cell. Both dot products are the wave equation's own, which weights each
// receiver and each cell by its buoyancy 1/ρ.

// dotSpacing is the size of a cell, in metres, and dotDuration the length of a trace, in seconds.
const dotSpacing, dotDuration = 10.0, 0.4

// A dotCase is one physics, and the largest relative mismatch between the two sides.
type dotCase struct {
	name string
	dims int
	// The medium has these keys of [model] beside vp. With epsilon but no delta, δ = ε.
	properties string
	// The top of the model, down to this depth in metres, is isotropic and of one density.
	waterDepth  float64
	freeSurface bool
	// If long, the case runs only with RTM_TEST_LONG=1.
	long     bool
	mismatch float64
}

func TestMigrateIsTheAdjointOfModel(t *testing.T) {
	t.Parallel()
	const elliptical, tti = "epsilon tilt", "epsilon delta tilt"
	const exact = 6e-4 // the band limit and the central difference leave up to 5.2·10⁻⁴
	for _, c := range []dotCase{
		{name: "acoustic", dims: 2, mismatch: exact},
		{name: "acoustic in 3D", dims: 3, mismatch: exact},
		{name: "acoustic, free surface", dims: 2, freeSurface: true, mismatch: exact},
		{name: "elliptical", dims: 2, properties: elliptical, mismatch: exact},
		{name: "elliptical, free surface", dims: 2, properties: elliptical, freeSurface: true, mismatch: exact},
		{name: "elliptical in 3D", dims: 3, properties: elliptical + " tilt_azimuth", long: true, mismatch: exact},
		{name: "density", dims: 2, properties: "density", mismatch: exact},
		{name: "density under water", dims: 2, properties: "density", waterDepth: 90, mismatch: exact},

		// Where ε > δ, δm also scatters the equations' second wavefield, which is not imaged.
		{name: "TTI under water", dims: 2, properties: tti, waterDepth: 90, mismatch: 0.005},
		{name: "TTI", dims: 2, properties: tti, mismatch: 0.012},
		{name: "TTI in 3D", dims: 3, properties: tti + " tilt_azimuth", long: true, mismatch: 0.004},
		{
			name: "TTI with density, free surface", dims: 2, properties: tti + " density",
			freeSurface: true, long: true, mismatch: 0.008,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.long {
				rtmtest.Long(t)
			}
			if got := c.measure(t); !(got < c.mismatch) {
				t.Errorf("the two sides differ by %.3g, want under %g", got, c.mismatch)
			}
		})
	}
}

// measure returns the RMS difference of the two sides over several d, relative to their RMS size.
func (c dotCase) measure(t *testing.T) float64 {
	random := rand.New(rand.NewPCG(1, 2))
	box := grid.Box{Max: grid.Index{71, 1, 31}}
	if c.dims == 3 {
		box.Max = grid.Index{22, 16, 16}
	}
	shot := randomStations(random, box)
	j := rtmtest.New(t, c.dims, shot)
	sets := []string{
		onModelGrid, "propagation.time_step=0.0015", "imaging.phase=adjoint", "imaging.aperture=inf",
		"data.mute=[]", "data.end_taper=0", "source.delay=0.08",
		fmt.Sprint("propagation.free_surface=", c.freeSurface),
	}
	write := func(name string, values []float32) {
		j.WriteArray(name+".npy", rtmtest.Array{Shape: grid.PerAxis(c.dims, box.Max), Data: values})
	}
	medium := c.randomMedium(random, box)
	for name, values := range medium {
		write(name, values)
		sets = append(sets, "model."+name+"=$/"+name+".npy")
	}

	// The model's edges continue outside the image, so δm is zero on them.
	inside := box.Grow(grid.Index{-1, 2 - c.dims, -1})
	var change []float64
	var plus, minus []float32
	for cell := range box.All() {
		m := math.Pow(float64(medium["vp"][len(change)]), -2)
		dm := 0.0
		if inside.Contains(cell) {
			dm = 0.01 * m * random.NormFloat64()
		}
		change = append(change, dm)
		plus = append(plus, float32(1/math.Sqrt(m+dm)))
		minus = append(minus, float32(1/math.Sqrt(m-dm)))
	}
	write("plus", plus)
	write("minus", minus)
	more, _ := modelTraces(t, j, 1, append(sets, "model.vp=$/plus.npy")...)
	less, _ := modelTraces(t, j, 1, append(sets, "model.vp=$/minus.npy")...)

	// leftSide draws new traces d, puts −∂²d/∂t² in the shot, and returns ⟨F δm, d⟩.
	leftSide := func() (sum float64) {
		for i := range shot.Traces {
			d, minusSecondDerivative := randomTrace(random, len(shot.Traces[i]))
			shot.Traces[i] = minusSecondDerivative
			b := buoyancyAt(medium["density"], box, shot.Receivers[i])
			for k, v := range d {
				sum += b * float64(more.Trace(i)[k]-less.Trace(i)[k]) / 2 * v * rtmtest.Interval
			}
		}
		return sum
	}
	// rightSide returns ⟨δm, Fᵀ d⟩ for those traces.
	rightSide := func() (sum float64) {
		j.WriteShots(shot)
		image, _ := j.Migrate(1, sets...)
		for i, v := range image.Data {
			weight := math.Pow(dotSpacing, float64(c.dims))
			if density := medium["density"]; density != nil {
				weight *= waterDensity / float64(density[i])
			}
			sum += change[i] * float64(v) * weight
		}
		return sum
	}

	// One dot product may be near zero by chance, so their size is taken from many, which cost little.
	const migrations, draws = 2, 20
	var difference, size float64
	for i := range draws {
		left := leftSide()
		size += left * left / draws
		if i < migrations {
			difference += math.Pow(left-rightSide(), 2) / migrations
		}
	}
	return math.Sqrt(difference / size)
}

const waterDensity = 1000 // kg/m³

// buoyancyAt returns 1/ρ relative to that of water, with the density of a box interpolated linearly.
func buoyancyAt(density []float32, box grid.Box, p grid.Point) float64 {
	if density == nil {
		return 1
	}
	var interpolated float64
	for cell := range box.All() {
		weight := 1.0
		for a, i := range cell {
			weight *= max(1-math.Abs(p[a]/dotSpacing-float64(i)), 0)
		}
		interpolated += weight * float64(grid.Block{Box: box, Data: density}.At(cell))
	}
	return waterDensity / interpolated
}

// randomMedium returns the values of each model key. Each has a trend with depth, and white noise.
func (c dotCase) randomMedium(random *rand.Rand, box grid.Box) map[string][]float32 {
	medium := map[string][]float32{}
	for cell := range box.All() {
		z := dotSpacing * float64(cell[grid.Z])
		values := map[string]float64{
			"vp":           2000 + z + 100*random.Float64(),
			"density":      1900 + z + 100*random.Float64(),
			"epsilon":      0.18 + 0.04*random.Float64(),
			"delta":        0.04 + 0.02*random.Float64(),
			"tilt":         25 + 10*random.Float64(),
			"tilt_azimuth": 30 + 10*random.Float64(),
		}
		if z < c.waterDepth {
			values["density"], values["epsilon"], values["delta"] = waterDensity, 0, 0
		}
		for _, name := range strings.Fields("vp " + c.properties) {
			medium[name] = append(medium[name], float32(values[name]))
		}
	}
	if medium["epsilon"] != nil && medium["delta"] == nil {
		medium["delta"] = medium["epsilon"]
	}
	return medium
}

// randomStations returns a shot of zero traces, with its stations 10 to 40 m below the top of a box.
func randomStations(random *rand.Rand, box grid.Box) rtmtest.Shot {
	anywhere := func() (p grid.Point) {
		for a := range grid.Z {
			p[a] = dotSpacing * float64(box.Max[a]-1) * random.Float64()
		}
		p[grid.Z] = 10 + 30*random.Float64()
		return p
	}
	shot := rtmtest.Shot{Number: 1, Source: anywhere(), Traces: make([][]float32, 24)}
	for range shot.Traces {
		shot.Receivers = append(shot.Receivers, anywhere())
	}
	return shot.Lasting(dotDuration)
}

// randomTrace returns noise d within the band of the migration, and −∂²d/∂t². It is a sum of
// Gaussian wave packets, which vanish at both ends of the trace.
func randomTrace(random *rand.Rand, samples int) (d []float64, minusSecondDerivative []float32) {
	const packets, width = 8, 0.025 // the width is a standard deviation, in seconds
	d = make([]float64, samples)
	minusSecondDerivative = make([]float32, samples)
	for range packets {
		centre := 4.5*width + (dotDuration-9*width)*random.Float64()
		omega := 2 * math.Pi * (10 + 8*random.Float64())
		amplitude := complex(random.NormFloat64(), random.NormFloat64())
		for k := range d {
			u := float64(k)*rtmtest.Interval - centre
			packet := amplitude * cmplx.Exp(complex(-u*u/(2*width*width), omega*u))
			rate := complex(-u/(width*width), omega) // the derivative of the exponent
			d[k] += real(packet)
			minusSecondDerivative[k] -= float32(real(packet * (rate*rate - 1/(width*width))))
		}
	}
	return d, minusSecondDerivative
}
