package wave_test

import (
	"errors"
	"sync"
	"testing"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/devicetest"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/active"
	"rtm.example/rtm/internal/wave/wavetest"
)

// confinedTrace returns the trace of a split shot that steps only its receiver-active cells, and the number of updates.
func confinedTrace(t *testing.T, m wavetest.Model, s wave.Sources, receiver grid.Point, cuts decomp.Cuts) (trace []float32, updates int) {
	system := m.System()
	pieces, err := wave.Domain(&system.Layout).Split(cuts)
	wavetest.Must(t, err)
	var owned [][]grid.Box
	for _, part := range wave.Split(system, cuts, pieces) {
		owned = append(owned, part.Own)
	}
	trace = make([]float32, s.Clock.Last+1)
	shot := active.Shot{Source: s.Points[0], Receivers: []grid.Point{receiver}, Last: s.Clock.Last}
	var lock sync.Mutex
	wavetest.Must(t, errors.Join(wavetest.Group(t, func() device.Device { return devicetest.CPU(t) }, system, cuts, func(medium *wave.Medium) error {
		fine := active.Granularity{Nodes: 1 << 14, Shortest: grid.Index{16, 1, 16}, Smallest: 512}
		medium.RegionFinder = active.NewFinder(system, fine, medium.Runtime.Group, owned)
		if err := medium.Load(m.Properties); err != nil {
			return err
		}
		_, regions, err := medium.ActiveRegions(t.Context(), shot)
		if err != nil {
			return err
		}
		p, err := medium.NewPropagator()
		if err != nil {
			return err
		}
		p.Confine(regions)
		in, err := p.NewInjector(s)
		if err != nil {
			return err
		}
		err = p.Record(t.Context(), in, shot.Receivers, 1, len(trace), func(_ int, series []float32) { copy(trace, series) })
		lock.Lock()
		defer lock.Unlock()
		updates += p.Runtime.Cells
		return err
	})...))
	return trace, updates
}

// The wave crosses two seams on its way to the receiver, which lies on one rank.
func TestActiveRegionsOfSeveralBlocksKeepTheTrace(t *testing.T) {
	for name, m := range wavetest.Each(grid.Index{200, 1, 130}, 8, 15) {
		m = m.Graded(1.25, 1.15)
		s, receiver := m.Ricker(0.55, grid.Point{803, 0, 44}), grid.Point{1310, 0, 790}
		want := record(t, devicetest.CPU(t), m, s, receiver)[0]
		layout := m.LayOut(m.Grid.Box())
		for _, cuts := range []decomp.Cuts{unsplit, {2, 1, 1}} {
			got, updates := confinedTrace(t, m, s, receiver, cuts)
			share := float64(updates) / float64(layout.Cells()*s.Clock.Last)
			if e := wavetest.Misfit(got, want); !(e < 2e-5 && share < 0.53) {
				t.Errorf("%s, cut %v: misfit %.2g with %.2f of the updates", name, cuts, e, share)
			}
		}
	}
}
