package wave_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/devicetest"
	"rtm.example/rtm/internal/device/reference"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/wavetest"
)

// With the time step too small to matter, refining the grid by 1.2 must cut the error by
// about 1.2^order. The wavelet's tail is not in the asymptotic range, so high orders gain less.
func TestConvergesToTheExactSolutionAtEachOrder(t *testing.T) {
	for _, c := range []struct {
		order          int
		h, rate, limit float64
	}{{4, 15, 3.6, 0.015}, {8, 30, 5, 0.025}, {12, 30, 7, 0.006}, {16, 30, 8.5, 0.002}} {
		misfit := func(h float64) float64 {
			m := wavetest.New(grid.Index{int(840 / h), 1, int(300 / h)}, grid.Point{h, 0, h}, c.order, 10, 2000, nil)
			m.Step = 1e-4
			from, to := grid.Point{150, 0, 150}, grid.Point{750, 0, 150} // on every grid
			s := m.Ricker(0.45, from)
			return wavetest.Misfit(record(t, devicetest.CPU(t), m, s, to)[0], exact(m.Scheme, s.Clock, from, to))
		}
		finer := c.h / 1.2
		coarse, fine := misfit(c.h), misfit(finer)
		rate := math.Log(coarse/fine) / math.Log(c.h/finer)
		t.Logf("order %d: %.2g, then %.2g, rate %.1f", c.order, coarse, fine, rate)
		if !(rate >= c.rate && fine <= c.limit) {
			t.Errorf("order %d: misfit %.2g at %g m and %.2g at %g m, a rate of %.1f", c.order, coarse, c.h, fine, finer, rate)
		}
	}
}

func TestPointSourceIn3DHasTheExactAmplitudeOffTheGrid(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, open devicetest.Opener) {
		m := wavetest.New(grid.Index{20, 18, 24}, grid.Point{12, 13, 10}, 8, 12, 2000, nil)
		m.Step = 0.001
		from, to := grid.Point{53, 61.5, 47}, grid.Point{171.2, 150, 183.3}
		s := m.Ricker(0.25, from)
		if e := wavetest.Misfit(record(t, open(t), m, s, to)[0], exact(m.Scheme, s.Clock, from, to)); !(e < 0.01) {
			t.Errorf("misfit %.2g", e)
		}
	})
}

func TestFastDevicesPropagateLikeTheReference(t *testing.T) {
	m := wavetest.New(grid.Index{37, 1, 29}, grid.Point{10, 0, 8}, 8, 15, 3000, wavetest.Rough)
	s, to := m.Ricker(0.3, grid.Point{101, 0, 77}), grid.Point{280, 0, 165}
	want := record(t, reference.Device{}, m, s, to)[0]
	devicetest.Each(t, func(t *testing.T, open devicetest.Opener) {
		if e := wavetest.Misfit(record(t, open(t), m, s, to)[0], want); !(e < 1e-4) {
			t.Errorf("misfit %.2g", e)
		}
	})
}

func TestSourceAndReceiverMaySwap(t *testing.T) {
	for _, shape := range []grid.Index{{60, 1, 50}, {26, 22, 24}} {
		m := wavetest.New(shape, grid.Point{10, 11, 9}, 8, 15, 3000, wavetest.Rough)
		a, b := grid.Point{43, 52, 38}, grid.Point{207, 160, 171}
		there, back := record(t, devicetest.CPU(t), m, m.Ricker(0.4, a), b), record(t, devicetest.CPU(t), m, m.Ricker(0.4, b), a)
		if e := wavetest.Misfit(there[0], back[0]); !(e < 1e-4) {
			t.Errorf("%v: the traces differ by %.2g", shape, e)
		}
	}
}

// <F s, d> = <s, Fᵀ d>, where Fᵀ is the same propagator run backward from the receivers.
func TestBackwardPropagationIsTheAdjoint(t *testing.T) {
	models := wavetest.Each(grid.Index{40, 1, 30}, 12, 15)
	models["3D"], models["3D tti"] = wavetest.Each(grid.Index{20, 18, 22}, 12, 15)["acoustic"], wavetest.Each(grid.Index{20, 18, 22}, 4, 30)["tti under a free surface"]
	for name, m := range models {
		if m.Rest != nil { // sources carry the buoyancy, so the points must share theirs
			m.Rest = func(p grid.Point) wavetest.Stone {
				s := wavetest.Rubble(p)
				if p[grid.Z] < 130 {
					s.Density = 2000
				}
				return s
			}
		}
		r, shallowest := rand.New(rand.NewPCG(1, 2)), map[bool]float64{true: 5, false: 40}[m.FreeSurface]
		clock := wave.Clock{Step: m.Step, Last: 150}
		noisy := func(count int) (s wave.Signals, series [][]float32) {
			for range count {
				s.Points = append(s.Points, grid.Point{40 + 100*r.Float64(), 45 + 90*r.Float64(), shallowest + 45*r.Float64()})
				series = append(series, make([]float32, clock.Last+1))
				for n := range clock.Last + 1 {
					series[len(series)-1][n] = float32(r.NormFloat64())
				}
			}
			s.Clock, s.Every, s.Peak = clock, 1, 4
			s.Fill = func(points []int, samples [][]float32) {
				for i, p := range points {
					copy(samples[i][4:], series[p])
				}
			}
			return s, series
		}
		sources, s := noisy(3)
		receivers, d := noisy(300)
		forward := record(t, devicetest.CPU(t), m, sources, receivers.Points...)
		for _, trace := range d {
			slices.Reverse(trace)
		}
		backward := record(t, devicetest.CPU(t), m, receivers, sources.Points...)
		reversedDot := func(a, b [][]float32) (sum float64) {
			for i := range a {
				for n, v := range a[i] {
					sum += float64(v) * float64(b[i][clock.Last-n])
				}
			}
			return sum
		}
		if left, right := reversedDot(forward, d), reversedDot(backward, s); !(math.Abs(left-right) < 1e-4*math.Abs(left)) {
			t.Errorf("%s: %g forward, %g backward", name, left, right)
		}
	}
}

// The truth is the same run with the edges too far away to be heard.
func TestEdgesReflectUnderOnePercent(t *testing.T) {
	for _, c := range []struct{ speed, fastest, frequency, until float64 }{{1500, 1500, 15, 1.2}, {1500, 5500, 10, 1.2}, {3000, 3000, 3, 1.1}} {
		m := wavetest.New(grid.Index{171, 1, 41}, grid.Point{10, 0, 10}, 8, c.frequency, c.fastest, func(grid.Point) float64 { return c.speed })
		from, to := grid.Point{105, 0, 43}, []grid.Point{{300, 0, 200}, {45, 0, 355}, {1600, 0, 45}} // the last at grazing incidence
		got := record(t, devicetest.CPU(t), m, m.Ricker(c.until, from), to...)
		margin := int(c.speed * (c.until + 1.3/c.frequency) / 20)
		m.Grid.Shape[grid.X], m.Grid.Shape[grid.Z] = 171+2*margin, 41+2*margin
		for _, p := range []*grid.Point{&from, &to[0], &to[1], &to[2]} {
			p[grid.X], p[grid.Z] = p[grid.X]+10*float64(margin), p[grid.Z]+10*float64(margin)
		}
		for i, want := range record(t, devicetest.CPU(t), m, m.Ricker(c.until, from), to...) {
			if e := wavetest.Misfit(got[i], want); !(e < 0.01) {
				t.Errorf("%+v, receiver %d: the edges add %.2g", c, i, e)
			}
		}
	}
}

func TestTheAutomaticStepStaysStable(t *testing.T) {
	waterOnBasalt := func(p grid.Point) float64 {
		return map[bool]float64{true: 1500, false: 5500}[p[grid.Z] < 150+p[grid.X]/5]
	}
	for order := 4; order <= 16; order += 4 {
		m := wavetest.New(grid.Index{50, 1, 50}, grid.Point{12, 0, 7}, order, 12, 5500, waterOnBasalt)
		trace := record(t, devicetest.CPU(t), m, m.Ricker(12000*m.Step, grid.Point{200, 0, 50}), grid.Point{400, 0, 60})[0]
		late := trace[len(trace)-1000:]
		if left := max(slices.Max(late), -slices.Min(late)) / slices.Max(trace); !(left < 1e-4) {
			t.Errorf("order %d: %.2g of the peak is left after 12,000 steps", order, left)
		}
	}
}

func TestAStepPastTheBoundIsCaught(t *testing.T) {
	for factor, want := range map[float64]error{0.995: nil, 1.005: wave.ErrDiverged} {
		m := wavetest.New(grid.Index{80, 1, 80}, grid.Point{10, 0, 7}, 8, 12, 3000, nil)
		m.Step *= factor / 0.85
		system := m.Bare()
		p := wavetest.Start(t, wavetest.Rig(t, devicetest.CPU(t)), wave.Whole(system), m.Rock)
		s := m.Ricker(0.3, grid.Point{400, 0, 280})
		e, err := p.Injector(s)
		wavetest.Must(t, errors.Join(err, p.Advance(t.Context(), 0, s.Clock.Last, e)))
		if err := p.Check(e); !errors.Is(err, want) {
			t.Errorf("at %g of the bound: %v, want %v", factor, err, want)
		}
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, open devicetest.Opener) {
		m := wavetest.New(grid.Index{300, 1, 200}, grid.Point{10, 0, 10}, 8, 12, 3000, nil)
		p := wavetest.Start(t, wavetest.Rig(t, open(t)), wave.Whole(m.System()), m.Rock)
		e, err := p.Injector(m.Ricker(1, grid.Point{405, 0, 283}))
		wavetest.Must(t, err)
		if n := testing.AllocsPerRun(40, func() { _ = p.Step(t.Context(), 5, e) }); n > 0 {
			t.Errorf("%g allocations in a step", n)
		}
	})
}
