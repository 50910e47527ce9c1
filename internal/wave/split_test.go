package wave_test

import (
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/devicetest"
	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/wavetest"
)

// wavefield returns the last level of a split shot, put together, block after block.
func wavefield(t *testing.T, open func() device.Device, m wavetest.Model, s wave.Sources, cuts decomp.Cuts) []float32 {
	return wavefieldAfter(t, open, m, s, cuts, func(medium *wave.Medium) error { return medium.Load(m.Properties) })
}

// wavefieldAfter is like wavefield, and lets the caller load each rank's medium.
func wavefieldAfter(t *testing.T, open func() device.Device, m wavetest.Model, s wave.Sources, cuts decomp.Cuts,
	load func(*wave.Medium) error,
) (values []float32) {
	system := m.System()
	var whole []grid.Block
	for _, b := range system.Blocks {
		whole = append(whole, grid.NewBlock(b.Stepped))
	}
	wavetest.Must(t, errors.Join(wavetest.Group(t, open, system, cuts, func(medium *wave.Medium) error {
		if err := load(medium); err != nil {
			return err
		}
		p, err := medium.NewPropagator()
		if err != nil {
			return err
		}
		e, err := p.NewInjector(s)
		if err != nil {
			return err
		}
		err = p.Advance(t.Context(), 0, s.Clock.Last, e)
		for i, block := range whole {
			err = errors.Join(err, wavetest.Gather(p.Runtime.Stream, block, p.Now(i), p.Own[i]))
		}
		return err
	})...))
	for _, block := range whole {
		values = append(values, block.Data...)
	}
	return values
}

// randomCuts returns cuts that split a model into at least two pieces, and at most so many, with the last piece.
func randomCuts(t *testing.T, r *rand.Rand, m wavetest.Model, most int) (cuts decomp.Cuts, last grid.Box) {
	layout := m.LayOut(m.Grid.Box())
	for range 1000 {
		cuts = decomp.Cuts{1 + r.IntN(4), 1 + r.IntN(3), 1 + r.IntN(3)}
		if pieces, err := wave.Domain(&layout).Split(cuts); err == nil && len(pieces) > 1 && len(pieces) <= most {
			return cuts, pieces[len(pieces)-1]
		}
	}
	t.Fatalf("no cuts fit %v cells at order %d", m.Grid.Shape, m.Order)
	return cuts, last
}

// pool returns what hands out the same devices again after each rewind, since a GPU compiles once per device.
func pool(t *testing.T, open devicetest.Opener) (next func() device.Device, rewind func()) {
	var devices []device.Device
	used := 0
	return func() device.Device {
		used++
		if used > len(devices) {
			devices = append(devices, open(t))
		}
		return devices[used-1]
	}, func() { used = 0 }
}

func TestAnySplitGivesTheSameWavefield(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, open devicetest.Opener) {
		next, rewind := pool(t, open)
		trials, most := 36, 12
		if next().Info().Async {
			trials, most = 8, 4
		}
		if !need.Long() {
			trials /= 3
		}
		for trial := range trials {
			r := rand.New(rand.NewPCG(7, uint64(trial)))
			shape := grid.Index{20 + r.IntN(20), 1 + trial%2*(19+r.IntN(12)), 25 + r.IntN(30)}
			models := wavetest.Each(shape, 4+trial/2%4*4, 90)
			name := slices.Sorted(maps.Keys(models))[(trial+trial/6)%len(models)]
			m := models[name]
			m.Grid.Shape[grid.X] = max(shape[grid.X], 3*m.Reach()) // Two pieces must fit.
			cuts, last := randomCuts(t, r, m, most)
			var points []grid.Point // on, beside and across the corner that the last part shares
			for _, jitter := range []float64{0, 0, 5, 12, 40} {
				p := m.Grid.Position(last.Intersect(m.Grid.Box()).Min)
				points = append(points, grid.Point{p[0] + jitter*(r.Float64()-0.5), p[1] + jitter*(r.Float64()-0.5), math.Abs(p[2] + jitter*(r.Float64()-0.5))})
			}
			s := m.Ricker(0, points...)
			rewind()
			want := wavefield(t, next, m, s, decomp.Cuts{1, 1, 1})
			rewind()
			if got := wavefield(t, next, m, s, cuts); !slices.Equal(got, want) || !(slices.Max(want) > 0) {
				t.Errorf("%s, %v, order %d, cut %v: the wavefield differs by %.2g", name, m.Grid.Shape, m.Order, cuts, wavetest.Misfit(got, want))
			}
		}
	})
}

func TestOneRankGivingUpReleasesAllTheOthers(t *testing.T) {
	m := wavetest.New(grid.Index{90, 1, 60}, grid.Point{10, 0, 10}, 8, 25, 3000, nil)
	for _, steps := range []int{-1, 0, 7} {
		var first sync.Once
		unreadable := errors.New("unreadable")
		errs := wavetest.Group(t, func() device.Device { return devicetest.CPU(t) }, m.System(), decomp.Cuts{4, 1, 2}, func(medium *wave.Medium) error {
			quits := false
			first.Do(func() { quits = true })
			if quits && steps < 0 {
				return unreadable
			}
			if err := medium.Load(m.Properties); err != nil {
				return err
			}
			p, err := medium.NewPropagator()
			if err != nil {
				return err
			}
			if quits {
				return errors.Join(p.Advance(t.Context(), 0, steps, nil), unreadable)
			}
			return p.Advance(t.Context(), 0, 1000, nil)
		})
		errs = slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, wave.ErrAbandoned) })
		if len(errs) != 1 || !errors.Is(errs[0], unreadable) {
			t.Errorf("after %d steps, the ranks that were not abandoned say %v", steps, errs)
		}
	}
}
