package infill

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r2"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/spread"
	"rtm.example/rtm/internal/dsp/signal"
)

// Receivers alias beyond 25 m in this medium, and the dominant wavelength is 100 m.
const velocity, dominant = 2000.0, 20.0

func testAxis() signal.Axis { return signal.Axis{Interval: 0.005, Count: 280} }

func samplingIn(dims int) Sampling {
	g := grid.Grid{Dims: dims, Shape: grid.Index{300, 1 + 299*(dims-2), 10}, Spacing: grid.Point{11.6, 11.6, 11.6}}
	return Sampling{Grid: g, Velocity: velocity, Dominant: dominant, Top: 2 * dominant}
}

// An event is a spherical wave that leaves a point at a time. A reflection comes from the source's mirror
// image at time 0, and a diffraction from the diffractor when the source's wave reaches that.
type event struct {
	from           grid.Point
	time, strength float64
}

// A scene is some events under a spread of that length and width, at whose centre the source is.
type scene struct {
	length, width float64
	events        []event
	noise         float64
}

func (s scene) source() grid.Point { return grid.Point{s.length / 2, s.width / 2} }

// reflector returns the reflection from a plane at a distance from the source, with a dip and azimuth in degrees.
func (s scene) reflector(distance, dip, azimuth, strength float64) event {
	sin, cos := math.Sincos(dip * math.Pi / 180)
	y, x := math.Sincos(azimuth * math.Pi / 180)
	from := grid.Point{s.length/2 + 2*distance*sin*x, s.width/2 + 2*distance*sin*y, 2 * distance * cos}
	return event{from, 0, strength}
}

func (s scene) diffractor(x, depth, strength float64) event {
	return event{grid.Point{s.length/2 + x, s.width / 2, depth}, math.Hypot(x, depth) / velocity, strength}
}

// lattice returns receivers that cover the scene.
func (s scene) lattice(dx, dy float64) (receivers []grid.Point) {
	for x := 0.0; x <= s.length; x += dx {
		for y := 0.0; y <= s.width; y += dy {
			receivers = append(receivers, grid.Point{x, y})
		}
	}
	return receivers
}

// record writes the trace at a receiver. A Ricker wavelet that is integrated twice is a Gaussian.
// The amplitudes fall to zero at the edges, so that spreads of any density have the same aperture.
func (s scene) record(series []float32, p grid.Point) {
	taper := signal.Ramp(min(p[grid.X], s.length-p[grid.X]), 0, s.length/4)
	if s.width > 0 {
		taper *= signal.Ramp(min(p[grid.Y], s.width-p[grid.Y]), 0, s.width/2)
	}
	clear(series)
	a := testAxis()
	for _, e := range s.events {
		r := math.Sqrt(r2.Norm2(r2.Sub(plan(p), plan(e.from))) + e.from[grid.Z]*e.from[grid.Z])
		due := e.time + r/velocity
		for k := max(int(due/a.Interval)-15, 0); k < min(int(due/a.Interval)+15, a.Count); k++ {
			phase := math.Pi * dominant * (a.Time(k) - due)
			series[k] += float32(taper * e.strength * 1000 / r * math.Exp(-phase*phase))
		}
	}
	if s.noise == 0 {
		return
	}
	random := rand.New(rand.NewPCG(math.Float64bits(p[grid.X]), math.Float64bits(p[grid.Y])))
	for centre := 10; centre < a.Count-10; centre++ { // The noise has the spectrum of the wavelet.
		size := taper * s.noise * random.NormFloat64()
		for k := -10; k <= 10; k++ {
			series[centre+k] += float32(size * math.Exp(-math.Pow(math.Pi*dominant*a.Time(k), 2)))
		}
	}
}

// An injection is stations, with their areas and series.
type injection struct {
	points []grid.Point
	areas  []float64
	series [][]float32
}

func (s scene) dims() int {
	if s.width > 0 {
		return 3
	}
	return 2
}

func (s scene) recorded(receivers []grid.Point) Recorded {
	return Recorded{Source: s.source(), Axis: testAxis(), Fill: func(listed []int, samples [][]float32) {
		for k, i := range listed {
			s.record(samples[k], receivers[i])
		}
	}}
}

// inject returns the injection of the scene at some receivers, and at the new stations that they need.
func (s scene) inject(receivers []grid.Point, threads int) injection {
	sp := spread.New(receivers, s.dims(), velocity/dominant)
	var in injection
	for i, p := range receivers {
		in.points, in.areas = append(in.points, p), append(in.areas, sp.Patches[i].Area)
	}
	fill := s.recorded(receivers).Fill
	if layout := New(sp, samplingIn(s.dims())); len(layout.Stations) > 0 {
		for _, station := range layout.Stations {
			in.points, in.areas = append(in.points, station.At), append(in.areas, station.Area)
		}
		fill = layout.Interpolator(s.recorded(receivers), threads).Fill
	}
	all := make([]int, len(in.points))
	for i := range all {
		all[i] = i
		in.series = append(in.series, make([]float32, testAxis().Count))
	}
	fill(all, in.series)
	return in
}

// planeWaves returns a seeded sample of the plane waves that an injection radiates, over the band and up
// to 65° from the vertical, with the double integral undone.
func (in injection) planeWaves(dims int) (waves []complex128) {
	random, a := rand.New(rand.NewPCG(1, 2)), testAxis()
	for f := 7.0; f < 2.3*dominant; f += 4.7 {
		spectra := make([]complex128, len(in.points))
		step := cmplx.Rect(1, -2*math.Pi*f*a.Interval)
		for i, series := range in.series {
			phase := complex(f*f*in.areas[i], 0)
			for _, v := range series {
				spectra[i] += complex(float64(v)*real(phase), float64(v)*imag(phase))
				phase *= step
			}
		}
		for range 60 {
			var k r2.Vec
			for k = (r2.Vec{X: 1}); r2.Norm(k) >= 0.9; {
				k = r2.Vec{X: 2*random.Float64() - 1, Y: (2*random.Float64() - 1) * float64(dims-2)}
			}
			var sum complex128
			for i, p := range in.points {
				sum += spectra[i] * cmplx.Rect(1, 2*math.Pi*f/velocity*r2.Dot(k, plan(p)))
			}
			// The wavenumbers that propagate span a length or an area that grows with the frequency.
			waves = append(waves, sum*complex(math.Pow(f, float64(dims-1)/2), 0))
		}
	}
	return waves
}

func misfit(got, want []complex128) float64 {
	var difference, size float64
	for i := range want {
		difference += math.Pow(cmplx.Abs(got[i]-want[i]), 2)
		size += math.Pow(cmplx.Abs(want[i]), 2)
	}
	return math.Sqrt(difference / size)
}
