package shot_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/wavetest"
)

// This file sends a P wave across a sharp interface into anelliptic rock, or starts one there. It must
// arrive on time, with no slow shear wave behind it. The dominant wavelength in the rock is 133 m.

// These are a common shale and an extreme one.
var (
	shale       = wavetest.Material{Density: 1000, Epsilon: 0.22, Delta: 0.08, Tilt: 20}
	strongShale = wavetest.Material{Density: 1000, Epsilon: 0.3, Delta: 0.05, Tilt: 45}
)

// A halfSpace is a TTI rock on one side of a plane. The other side is isotropic.
type halfSpace struct {
	rock wavetest.Material
	// The plane passes through a point, and dips by an angle in degrees toward increasing x. The rock
	// lies below it.
	through grid.Point
	dip     float64
	// beyond is the speed on the other side, and density is the density there.
	beyond, density float64
}

// downDip returns the unit vector down the dip of the plane.
func (h halfSpace) downDip() grid.Point {
	sin, cos := math.Sincos(h.dip * math.Pi / 180)
	return grid.Point{cos, 0, sin}
}

func (h halfSpace) inRock(p grid.Point) bool {
	d := h.downDip()
	return (p[grid.Z]-h.through[grid.Z])*d[grid.X] > (p[grid.X]-h.through[grid.X])*d[grid.Z]
}

func (h halfSpace) model(shape grid.Index, spacing float64) wavetest.Model {
	fastest := max(h.beyond, speed*math.Sqrt(1+2*h.rock.Epsilon))
	m := wavetest.New(shape, grid.Point{spacing, spacing, spacing}, 8, frequency, fastest, func(p grid.Point) float64 {
		if h.inRock(p) {
			return speed
		}
		return h.beyond
	})
	return m.With(true, fastest, func(p grid.Point) wavetest.Material {
		if h.inRock(p) {
			return h.rock
		}
		return wavetest.Material{Density: h.density, Tilt: h.rock.Tilt, Azimuth: h.rock.Azimuth}
	})
}

// rockTime returns the exact time of the qP wave between two points of the rock. The wavefront is the
// envelope of the plane waves, so this is the latest of their arrivals. The phase speed is that of
// Tsvankin (1996, Geophysics 61).
func (h halfSpace) rockTime(from, to grid.Point) (latest float64) {
	const f = physics.ShearFactorF
	lean, z := math.Sincos(h.rock.Tilt * math.Pi / 180)
	sin, cos := math.Sincos(h.rock.Azimuth * math.Pi / 180)
	floats.Sub(to[:], from[:])
	distance := floats.Norm(to[:], 2)
	angle := math.Acos(min(math.Abs(floats.Dot(to[:], []float64{lean * cos, lean * sin, z}))/distance, 1))
	for turn := -0.5; turn < 0.5; turn += 0.01 {
		sin2 := math.Pow(math.Sin(angle+turn), 2)
		elliptic := 1 + 2*h.rock.Epsilon*sin2/f
		root := math.Sqrt(elliptic*elliptic - 8*(h.rock.Epsilon-h.rock.Delta)*sin2*(1-sin2)/f)
		latest = max(latest, distance*math.Cos(turn)/(speed*math.Sqrt(1+h.rock.Epsilon*sin2-f/2+f/2*root)))
	}
	return latest
}

// timeByPlane returns the least time to a receiver in the rock over the paths that touch the plane
// (Fermat's principle). That is the transmitted wave's time, or from a source in the rock the reflection's.
func (h halfSpace) timeByPlane(t *testing.T, source, receiver grid.Point) float64 {
	time := func(x []float64) float64 {
		p, down := h.through, h.downDip()
		floats.AddScaled(p[:], x[0], down[:])
		p[grid.Y] = x[1]
		if h.inRock(source) {
			return h.rockTime(source, p) + h.rockTime(p, receiver)
		}
		return floats.Distance(source[:], p[:], 2)/h.beyond + h.rockTime(p, receiver)
	}
	settings := &optimize.Settings{FuncEvaluations: 100}
	method := &optimize.NelderMead{SimplexSize: 100}
	least, err := optimize.Minimize(optimize.Problem{Func: time}, []float64{0, 0}, settings, method)
	wavetest.Must(t, err)
	return least.F
}

// measureArrival returns how late the P wave peaks in a series, in seconds, and the size of what follows
// it relative to its own. In 2D that includes the tail of the P wave, which is 1.5% of it.
func measureArrival(series []float64, times signal.Axis, due float64, dims int) (late, slow float64) {
	const period = 1 / frequency
	if dims == 2 {
		due += 0.101 * period // The wave of a line source peaks that long after it arrives.
	}
	var peak float64
	for since := -period / 3; since < period/3; since += 1e-4 {
		var value float64
		for k, v := range series {
			if x := math.Pi * (due + since - times.Time(k)) / times.Interval; x != 0 {
				v *= math.Sin(x) / x
			}
			value += v
		}
		if value > peak {
			peak, late = value, since
		}
	}
	for k, v := range series {
		if times.Time(k) > due+1.5*period {
			slow = max(slow, math.Abs(v)/peak)
		}
	}
	return late, slow
}

// row returns n points from one to another.
func row(from, to grid.Point, n int) (points []grid.Point) {
	for i := range n {
		p := from
		for a := range p {
			p[a] += (to[a] - from[a]) * float64(i) / float64(n-1)
		}
		points = append(points, p)
	}
	return points
}

func landSpread() []grid.Point { return row(grid.Point{0, 0, 20}, grid.Point{1200, 0, 20}, 61) }

func gatherOf(source grid.Point, receivers []grid.Point, count int) *survey.Gather {
	g := &survey.Gather{Source: source}
	for _, p := range receivers {
		g.Traces = append(g.Traces, survey.Trace{Receiver: p, Interval: interval, Count: count})
	}
	return g
}

// An arrivalBound is the most that a P wave may be early or late, in seconds, and the largest slow wave.
type arrivalBound struct{ late, slow float64 }

func (b arrivalBound) check(t *testing.T, worst arrivalBound) {
	t.Helper()
	if !(worst.late < b.late && worst.slow < b.slow) {
		t.Errorf("the P wave is up to %.2f ms off its time, and the slow wave is %.2f%% of it",
			1e3*worst.late, 100*worst.slow)
	}
}

func (b *arrivalBound) include(late, slow float64) {
	b.late, b.slow = max(b.late, math.Abs(late)), max(b.slow, slow)
}

func TestNoSlowWaveFollowsTheModelledPWave(t *testing.T) {
	t.Parallel()
	vertical, skew := strongShale, shale
	vertical.Tilt = 0
	skew.Tilt, skew.Azimuth = 35, 50
	dense := shale
	dense.Density = 2000
	floor, nowhere, flank := grid.Point{600, 0, 205}, grid.Point{0, 0, -1e4}, grid.Point{805, 0, 400}
	atTop, deep := grid.Point{600, 0, 20}, row(grid.Point{150, 0, 650}, grid.Point{1050, 0, 650}, 7)
	for name, c := range map[string]struct {
		halfSpace
		source    grid.Point
		receivers []grid.Point
		// spread adds land receivers along the top, which only change the medium.
		spread, in3D bool
		arrivalBound
	}{
		"sea floor": {
			halfSpace: halfSpace{dense, floor, 0, 1500, 1000}, source: atTop, receivers: deep,
			arrivalBound: arrivalBound{0.4e-3, 0.022},
		},
		"sea floor, strong TTI": {
			halfSpace: halfSpace{strongShale, floor, 0, 1500, 1000}, source: atTop, receivers: deep,
			arrivalBound: arrivalBound{0.3e-3, 0.029},
		},
		"dipping sea floor, strong VTI": {
			halfSpace: halfSpace{vertical, floor, 12, 1500, 1000}, source: atTop, receivers: deep,
			arrivalBound: arrivalBound{0.3e-3, 0.036},
		},
		"out of a salt flank": {
			halfSpace: halfSpace{strongShale, flank, 70, 4000, 1000}, source: grid.Point{1000, 0, 330},
			receivers:    row(grid.Point{200, 0, 150}, grid.Point{450, 0, 750}, 5),
			arrivalBound: arrivalBound{1.6e-3, 0.026},
		},
		"reflected by a salt flank": {
			halfSpace: halfSpace{strongShale, flank, 90, 4000, 1000}, source: grid.Point{250, 0, 400},
			receivers:    []grid.Point{{250, 0, 360}, {250, 0, 440}},
			arrivalBound: arrivalBound{1.8e-3, 0.02},
		},
		"land": {
			halfSpace: halfSpace{strongShale, nowhere, 0, speed, 1000}, source: atTop, receivers: deep,
			arrivalBound: arrivalBound{0.9e-3, 0.021},
		},
		"land, under a spread": {
			halfSpace: halfSpace{strongShale, nowhere, 0, speed, 1000}, source: atTop, receivers: deep, spread: true,
			arrivalBound: arrivalBound{1e-3, 0.029},
		},
		"sea floor in 3D": {
			halfSpace: halfSpace{skew, grid.Point{0, 0, 66}, 0, 1500, 1000}, source: grid.Point{30, 30, 15}, in3D: true,
			receivers:    []grid.Point{{30, 30, 380}, {260, 30, 380}, {30, 260, 380}, {260, 260, 380}},
			arrivalBound: arrivalBound{0.6e-3, 0.008},
		},
	} {
		t.Run(name, func(t *testing.T) {
			m, count := c.model(grid.Index{121, 1, 81}, 10), 300
			if c.in3D {
				rtmtest.Long(t)
				m, count = c.model(grid.Index{26, 26, 36}, 12), 125
			}
			gather := gatherOf(c.source, c.receivers, count)
			if c.spread {
				gather = gatherOf(c.source, slices.Concat(c.receivers, landSpread()), count)
			}
			newTestShot(m).lasting(count).modelTraces(t, gather)

			var worst arrivalBound
			for i, receiver := range c.receivers {
				due := c.rockTime(c.source, receiver)
				if c.through != nowhere {
					due = c.timeByPlane(t, c.source, receiver)
				}
				trace := gather.Traces[i]
				worst.include(measureArrival(widen(trace.Samples), trace.Axis(), due, m.Grid.Dims))
			}
			c.check(t, worst)
		})
	}
}

// One receiver of a land spread records a wavelet, so it radiates as a point source in reverse time.
func TestALandReceiverInjectsNoSlowWave(t *testing.T) {
	t.Parallel()
	const count, recordedAt = 300, 1.1
	land := halfSpace{rock: shale, through: grid.Point{0, 0, -1e4}}
	m := land.model(grid.Index{121, 1, 81}, 10)
	m.Step /= 3 // A wavefield, unlike a trace, keeps the time dispersion.
	s := newTestShot(m).lasting(count)
	s.Imaging.Reflectivity, s.ActiveRegions = false, false
	s.Band.Limit = 4 * frequency
	receivers := landSpread()
	gather := gatherOf(grid.Point{0, 0, 20}, receivers, count)
	for i := range gather.Traces {
		gather.Traces[i].Samples = make([]float32, count)
	}
	const live = 36
	wavelet := signal.Ricker{Frequency: frequency}
	for k := range count {
		gather.Traces[live].Samples[k] = float32(wavelet.At(float64(k)*interval - recordedAt))
	}

	points := row(grid.Point{300, 0, 650}, grid.Point{1100, 0, 650}, 5)
	times, wavefield := s.receiverWavefieldAt(t, gather, points...)
	times.Start, times.Interval = recordedAt-times.Start, -times.Interval // Time now runs as the wave does.
	var worst arrivalBound
	for i, p := range points {
		worst.include(measureArrival(wavefield[i], times, land.rockTime(receivers[live], p), 2))
	}
	arrivalBound{0.7e-3, 0.024}.check(t, worst)
}
