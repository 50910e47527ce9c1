package shot_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/wavetest"
)

// This file holds the dot test of forward against backward propagation. Let S be the traces that Model
// makes from the wavelet w, and R the receiver wavefield that Migrate makes from any traces d. Then
//
//	Σ over receivers b ∫ S d dt  =  b ∫ w R dt at the source,
//
// where b is the buoyancy at each station, the weight of the equation's own inner product. The traces
// d are white noise, every property is random from cell to cell, and the stations lie between the cells.

// A dotCase is one physics.
type dotCase struct {
	name                             string
	dims                             int
	density, anisotropic, elliptical bool
	freeSurface, underWater          bool
	// seams is the number of seams of a graded mesh. With none, the waves are propagated on the grid.
	seams int
	// If long, the case runs only with RTM_TEST_LONG=1.
	long bool
}

func TestBackwardPropagationIsTheTransposeOfForward(t *testing.T) {
	t.Parallel()
	const mismatch = 1e-3 // The filters and the interpolation in time leave up to 9·10⁻⁴.
	for _, c := range []dotCase{
		{name: "acoustic", dims: 2},
		{name: "acoustic, free surface", dims: 2, freeSurface: true},
		{name: "density", dims: 2, density: true},
		{name: "density, free surface", dims: 2, density: true, freeSurface: true},
		{name: "elliptical", dims: 2, anisotropic: true, elliptical: true},
		{name: "TTI", dims: 2, anisotropic: true},
		{name: "TTI with density", dims: 2, anisotropic: true, density: true},
		{name: "TTI with density, under water", dims: 2, anisotropic: true, density: true, underWater: true},
		{name: "TTI with density, free surface", dims: 2, anisotropic: true, density: true, freeSurface: true},
		{name: "acoustic in 3D", dims: 3},
		{name: "density in 3D, free surface", dims: 3, density: true, freeSurface: true, long: true},
		{name: "TTI with density in 3D", dims: 3, anisotropic: true, density: true, long: true},

		{name: "graded, acoustic", dims: 2, seams: 2},
		{name: "graded, density, free surface", dims: 2, seams: 2, density: true, freeSurface: true},
		{name: "graded, TTI", dims: 2, seams: 2, anisotropic: true, long: true},
		{name: "graded, TTI with density, under water", dims: 2, seams: 2, anisotropic: true, density: true, underWater: true},
		{name: "graded, acoustic in 3D, free surface", dims: 3, seams: 1, freeSurface: true, long: true},
		{name: "graded, TTI with density in 3D", dims: 3, seams: 1, anisotropic: true, density: true, long: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.long {
				rtmtest.Long(t)
			}
			if got := c.measure(t); !(got < mismatch) {
				t.Errorf("the two sides differ by %.2g, want under %g", got, mismatch)
			}
		})
	}
}

// measure returns the difference between the two sides, relative to their RMS size over all traces d.
func (c dotCase) measure(t *testing.T) float64 {
	random := rand.New(rand.NewPCG(1, 2))
	m, count := c.randomModel(random), 126
	if c.dims == 3 {
		count = 76
	}
	s := newTestShot(m).lasting(count)
	s.Imaging.Reflectivity = false
	s.Band.Limit = 4.5 * frequency // The band holds all of the wavelet, even where a ghost strengthens its high end.
	gather := c.randomStations(random, m.Grid, count)
	s.modelTraces(t, gather)

	var forward, variance float64
	for i := range gather.Traces {
		trace := &gather.Traces[i]
		b := buoyancyAt(m, trace.Receiver)
		for k, modelled := range trace.Samples {
			// Like any record, the noise fades out before its ends.
			size := signal.Ramp(float64(min(k, count-1-k)), 0, 20)
			trace.Samples[k] = float32(size * random.NormFloat64())
			forward += b * float64(modelled*trace.Samples[k]) * interval
			variance += math.Pow(b*float64(modelled)*size*interval, 2)
		}
	}

	times, received := s.receiverWavefieldAt(t, gather, gather.Source)
	wavelet := make([]float32, times.Count)
	s.Wavelet.Fill(wavelet, times, s.Dispersion)
	backward := buoyancyAt(m, gather.Source) * floats.Dot(widen(wavelet), received[0]) * times.Interval
	return math.Abs(forward-backward) / math.Sqrt(variance)
}

// randomModel returns a medium in which each property is white noise about a trend with depth.
func (c dotCase) randomModel(random *rand.Rand) wavetest.Model {
	const seaFloor, fastest = 140, 3500
	shape := grid.Index{70, 1, 45}
	if c.dims == 3 {
		shape = grid.Index{24, 20, 22}
	}
	if c.seams > 0 {
		shape[grid.Z] = 10 + 40*c.seams
	}
	m := wavetest.New(shape, grid.Point{10, 11, 9}, 8, frequency, fastest, nil)
	speeds, materials := map[grid.Point]float64{}, map[grid.Point]wavetest.Material{}
	for cell := range m.Grid.Box().All() {
		p := m.Grid.Position(cell)
		speeds[p] = 2000 + p[grid.Z] + 200*random.Float64()
		material := wavetest.Material{
			Density: 1900 + p[grid.Z] + 400*random.Float64(),
			Epsilon: 0.18 + 0.1*random.Float64(), Delta: 0.08 * random.Float64(),
			Tilt: 20 + 20*random.Float64(), Azimuth: 30 + 20*random.Float64(),
		}
		if c.elliptical {
			material.Delta = material.Epsilon
		}
		if !c.density {
			material.Density = physics.WaterDensity
		}
		if c.underWater && p[grid.Z] < seaFloor {
			speeds[p], material = 1500, wavetest.Material{Density: physics.WaterDensity}
		}
		materials[p] = material
	}
	nearestCell := func(p grid.Point) grid.Point {
		var cell grid.Index
		for a, h := range m.Grid.Spacing {
			cell[a] = int(math.Round(p[a] / h))
		}
		return m.Grid.Position(cell)
	}
	m.Speed = func(p grid.Point) float64 { return speeds[nearestCell(p)] }
	if c.density || c.anisotropic {
		m = m.With(c.anisotropic, fastest, func(p grid.Point) wavetest.Material { return materials[nearestCell(p)] })
	}
	m.Density, m.FreeSurface = c.density, c.freeSurface
	if c.seams > 0 {
		m.Mesh = gradedMesh(m.Scheme, c.seams)
	}
	return m
}

// randomStations returns a gather without samples. Half of its receivers are shallow, and the others
// lie at any depth.
func (c dotCase) randomStations(random *rand.Rand, g grid.Grid, count int) *survey.Gather {
	// The receiver wavefield is read only inside the model, so the stations keep away from its edges.
	const margin = 45
	anywhere := func() (p grid.Point) {
		for _, a := range grid.Axes(g.Dims) {
			p[a] = margin + (g.Extent()[a]-2*margin)*random.Float64()
		}
		return p
	}
	shallow := func() grid.Point {
		p := anywhere()
		p[grid.Z] = 10 + 20*random.Float64()
		if !c.freeSurface {
			p[grid.Z] += margin
		}
		return p
	}
	gather := &survey.Gather{Source: shallow()}
	for range 8 {
		for _, p := range []grid.Point{shallow(), anywhere()} {
			gather.Traces = append(gather.Traces, survey.Trace{Receiver: p, Interval: interval, Count: count})
		}
	}
	return gather
}

// buoyancyAt returns 1/ρ relative to that of water, with the density interpolated linearly.
func buoyancyAt(m wavetest.Model, p grid.Point) float64 {
	if !m.Density {
		return 1
	}
	var density float64
	for cell := range m.Grid.Box().All() {
		weight := 1.0
		for _, a := range grid.Axes(m.Grid.Dims) {
			weight *= max(1-math.Abs(p[a]/m.Grid.Spacing[a]-float64(cell[a])), 0)
		}
		if weight > 0 {
			density += weight * m.Material(m.Grid.Position(cell)).Density
		}
	}
	return physics.WaterDensity / density
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}
