package replay

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/devicetest"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/wavetest"
)

// A testShot is one shot to replay.
type testShot struct {
	wavetest.Model
	source   grid.Point
	schedule SnapshotSchedule
	scratch  string
}

func newTestShot(t *testing.T, shape grid.Index) testShot {
	m := wavetest.New(shape, grid.Point{10, 10, 10}, 8, 15, 3000, wavetest.RoughSpeed)
	return testShot{m, grid.Point{123, 94, 17}, SnapshotSchedule{Every: 8, Count: 14, BoundaryEvery: 5}, t.TempDir()}
}

// snapshots returns every snapshot, by the method that fit returns for each rank.
func (s testShot) snapshots(t *testing.T, devices []device.Device, cuts decomp.Cuts, fit func(wave.Part, SnapshotSchedule) Method) ([][]float32, error) {
	system := s.System()
	var imaged []grid.Box
	for _, b := range system.Blocks {
		imaged = append(imaged, b.Around(s.Grid, s.Grid.Box()).Intersect(b.Interior))
	}
	all := make([][]float32, s.schedule.Count)
	for k := range all {
		all[k] = make([]float32, SnapshotSchedule{Boxes: imaged}.Cells())
	}
	signals := s.Ricker(1, s.source)
	next := func() (d device.Device) { d, devices = devices[0], devices[1:]; return d }
	return all, errors.Join(wavetest.Group(t, next, system, cuts, func(m *wave.Medium) (err error) {
		schedule := s.schedule
		for i, cells := range imaged {
			schedule.Boxes = append(schedule.Boxes, cells.Intersect(m.Own[i]))
		}
		if err := m.Load(s.Properties); err != nil {
			return err
		}
		p, err := m.NewPropagator()
		if err != nil {
			return err
		}
		replay, err := New(fit(m.Part, schedule), Source{Propagator: p, Wavelet: signals}, schedule, s.scratch)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, replay.Close()) }()
		if err := replay.Forward(t.Context()); err != nil {
			return err
		}
		p.Reset() // as imaging does
		for k := schedule.Count; k > 0; k-- {
			snapshot, err := replay.Snapshot(t.Context(), k)
			if err != nil {
				return err
			}
			p.Apply(k*schedule.Every, snapshot.Ops...)
			rest := all[k-1]
			for i, cells := range imaged {
				whole := grid.Block{Box: cells, Data: rest[:cells.Cells()]}
				if err := wavetest.Gather(m.Runtime.Stream, whole, snapshot.Fields[i], m.Own[i]); err != nil {
					return err
				}
				rest = rest[cells.Cells():]
			}
		}
		return nil
	})...)
}

// room returns the method with room for so many records on the device and on the host.
func room(kind string, bits, onDevice, onHost int) func(wave.Part, SnapshotSchedule) Method {
	return func(p wave.Part, f SnapshotSchedule) Method {
		words := 0
		for _, b := range f.Boxes {
			words += recordLayout(b, bits).Words
		}
		if kind == Boundaries {
			words = shellOf(p).words
		}
		return Method{Kind: kind, Bits: bits, States: onDevice, Room: Budget{Device: onDevice * device.Footprint(words), Host: onHost * words}}
	}
}

func TestEveryMethodReplaysTheSameSnapshotsWholeAndSplit(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, open devicetest.Opener) {
		devices := []device.Device{open(t), open(t), open(t), open(t)}
		for shape, cuts := range map[grid.Index]decomp.Cuts{{40, 1, 45}: {2, 1, 2}, {24, 20, 26}: {1, 2, 1}} {
			s := newTestShot(t, shape)
			want, err := s.snapshots(t, devices, decomp.Cuts{1, 1, 1}, room(Snapshots, Plain, 99, 0))
			wavetest.Must(t, err)
			for name, c := range map[string]struct {
				fit   func(wave.Part, SnapshotSchedule) Method
				limit float64
			}{
				"spilled":            {room(Snapshots, Plain, 5, 6), 0},
				"all spilled":        {room(Snapshots, Plain, 0, 0), 0},
				"packed":             {room(Snapshots, Packed, 4, 0), 0.006 / 256},
				"boundaries":         {room(Boundaries, Plain, 99, 0), 0.003},
				"spilled boundaries": {room(Boundaries, Plain, 3, 5), 0.003},
				"checkpoints":        {room(Checkpoints, Plain, 2, 0), 0},
			} {
				if shape[grid.Y] > 1 && devices[0].Info().Async && name != "packed" && name != "boundaries" {
					continue // the others do nothing new in 3D
				}
				whole, err := s.snapshots(t, devices, decomp.Cuts{1, 1, 1}, c.fit)
				split, splitErr := s.snapshots(t, devices, cuts, c.fit)
				wavetest.Must(t, errors.Join(err, splitErr))
				if e := wavetest.Misfit(slices.Concat(whole...), slices.Concat(want...)); !(e <= c.limit) {
					t.Errorf("%s, %v: misfit %.2g", name, shape, e)
				}
				if !slices.Equal(slices.Concat(split...), slices.Concat(whole...)) {
					t.Errorf("%s, %v: splitting changes the snapshots", name, shape)
				}
			}
			if left, _ := os.ReadDir(s.scratch); len(left) > 0 {
				t.Errorf("the scratch folder still holds %v", left)
			}
		}
	})
}

func TestEveryPhysicsCanBeReplayed(t *testing.T) {
	devices := []device.Device{devicetest.CPU(t), devicetest.CPU(t), devicetest.CPU(t), devicetest.CPU(t)}
	s := newTestShot(t, grid.Index{40, 1, 45})
	for name, m := range wavetest.Each(s.Grid.Shape, 8, 15) {
		s.Model, s.schedule.Count = m, 30
		want, err := s.snapshots(t, devices, decomp.Cuts{1, 1, 1}, room(Snapshots, Plain, 99, 0))
		wavetest.Must(t, err)
		for kind, limit := range map[string]float64{Boundaries: 0.003, Checkpoints: 0} {
			got, err := s.snapshots(t, devices, decomp.Cuts{2, 1, 2}, room(kind, Plain, 3, 99))
			if e := wavetest.Misfit(slices.Concat(got...), slices.Concat(want...)); err != nil || !(e <= limit) {
				t.Errorf("%s, by %s: misfit %.2g, error %v", name, kind, e, err)
			}
		}
	}
}

// The source lies beside the first seam, and its wave crosses both.
func TestEveryMethodReplaysAMeshOfSeveralBlocks(t *testing.T) {
	devices := []device.Device{devicetest.CPU(t), devicetest.CPU(t)}
	shapes := []grid.Index{{50, 1, 85}}
	if need.Long() {
		shapes = append(shapes, grid.Index{28, 24, 45})
	}
	for _, shape := range shapes {
		s := newTestShot(t, shape)
		s.source[grid.Z], s.schedule.Count = 235, 30
		ratios := []float64{1.25, 1.15}
		if shape[grid.Y] > 1 {
			ratios, s.schedule.Count = ratios[:1], 12
		}
		for name, m := range wavetest.Each(shape, 8, 15) {
			if shape[grid.Y] > 1 && name != "acoustic" {
				continue
			}
			s.Model = m.Graded(ratios...)
			want, err := s.snapshots(t, devices, decomp.Cuts{1, 1, 1}, room(Snapshots, Plain, 99, 0))
			wavetest.Must(t, err)
			for _, c := range []struct {
				kind  string
				bits  int
				limit float64
			}{{Snapshots, Plain, 0}, {Snapshots, Packed, 0.006 / 256}, {Boundaries, Plain, 0.003}, {Checkpoints, Plain, 0}} {
				got, err := s.snapshots(t, devices, decomp.Cuts{2, 1, 1}, room(c.kind, c.bits, 6, 6))
				e := wavetest.Misfit(slices.Concat(got...), slices.Concat(want...))
				if err != nil || !(e <= c.limit) {
					t.Errorf("%s, %v, by %s of %d bits: misfit %.2g, error %v", name, shape, c.kind, c.bits, e, err)
				}
			}
		}
	}
}

func TestPackingKeepsItsErrorBound(t *testing.T) {
	s, devices := newTestShot(t, grid.Index{40, 1, 48}), []device.Device{devicetest.CPU(t)}
	plain, err := s.snapshots(t, devices, decomp.Cuts{1, 1, 1}, room(Snapshots, Plain, 99, 0))
	wavetest.Must(t, err)
	const steps = 64500 // 65534, less float32's rounding
	packed, err := s.snapshots(t, devices, decomp.Cuts{1, 1, 1}, room(Snapshots, Packed, 99, 0))
	wavetest.Must(t, err)
	want, got := slices.Concat(plain...), slices.Concat(packed...)
	for i := range want {
		block := want[i/kernel.Block*kernel.Block:][:kernel.Block]
		if peak := float64(max(slices.Max(block), -slices.Min(block))); math.Abs(float64(got[i]-want[i])) > peak/steps+1e-30 {
			t.Fatalf("cell %d is %g, from %g in a block that peaks at %g", i, got[i], want[i], peak)
		}
	}
}

func TestAnUnusableScratchFolderIsNamed(t *testing.T) {
	s := newTestShot(t, grid.Index{30, 1, 30})
	s.scratch = filepath.Join(os.DevNull, "scratch")
	_, err := s.snapshots(t, []device.Device{devicetest.CPU(t)}, decomp.Cuts{1, 1, 1}, room(Snapshots, Plain, 0, 0))
	if text := fmt.Sprint(err); !strings.Contains(text, s.scratch) || !strings.Contains(text, "compute.scratch") {
		t.Error(err)
	}
}

// The truth is dynamic programming over every place for the next checkpoint.
func TestCheckpointsRecomputeTheLeastPossible(t *testing.T) {
	const most = 70
	var least [6][most + 1]int // by free slots, and snapshots after the last checkpoint
	for slots := range least {
		for n := 1; n <= most; n++ {
			least[slots][n] = n + least[slots][n-1]
			for m := 1; m < n && slots > 0; m++ {
				least[slots][n] = min(least[slots][n], m+least[slots-1][n-m]+least[slots][m-1])
			}
			s, got := newCheckpointPlan(slots), 0
			for k := n; k > 0; k-- {
				for s.rewind(k); s.current < k; {
					from := s.current
					s.advance(k)
					got += s.current - from
				}
			}
			if got != least[slots][n] || snapshotsComputed(n, slots) != got {
				t.Fatalf("%d snapshots with %d slots: %d computed, %d predicted, and %d is possible", n, slots, got, snapshotsComputed(n, slots), least[slots][n])
			}
		}
	}
}
