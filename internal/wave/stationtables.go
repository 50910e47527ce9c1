package wave

import (
	"cmp"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/physics"
)

// This file lays out the stations' weights as the kernels Sample and Inject read them. Package
// kernel describes the tables.

// probeTable returns kernel.Sample's table for those cells of the footprints that lie in a box.
func probeTable(footprints []footprint, box grid.Box) []float32 {
	table := make([]float32, len(footprints)*kernel.ProbeWords)
	for i, f := range footprints {
		probe := table[i*kernel.ProbeWords:]
		inside := f.box.Intersect(box)
		for a := 0; a < len(inside.Min) && !inside.Empty(); a++ {
			probe[kernel.ProbeFirst+a] = kernel.Integer(inside.Min[a])
			probe[kernel.ProbeCount+a] = kernel.Integer(inside.Size()[a])
			copy(probe[kernel.ProbeWeights+a*kernel.Taps:], f.weights[a][inside.Min[a]-f.box.Min[a]:])
		}
	}
	return table
}

// depthOffset returns where the vertical weights of one term of a station start in the depth table.
func depthOffset(station, term int) int { return station*kernel.DepthWords + (2*term+1)*kernel.Taps }

// depthTable returns kernel.Inject's vertical weights, divided by the volumes of a block's cells.
func depthTable(footprints []footprint, b *physics.Block) []float32 {
	area := b.Grid.Spacing[grid.X] * b.Grid.Spacing[grid.Y]
	table := make([]float32, depthOffset(len(footprints), 0))
	for i := range footprints {
		for k := range kernel.Taps {
			volume := area * b.Depths.Height(footprints[i].box.Min[grid.Z]+k-b.Shift)
			for term, w := range footprints[i].verticalWeights(k) {
				table[depthOffset(i, term)+k] = float32(w / volume)
			}
		}
	}
	return table
}

// injectionTables list the stations by the cells that they touch. Each cell adds up its stations in
// their given order, so the result does not depend on how the shot is split.
type injectionTables struct{ rows, strips, entries []float32 }

// newInjectionTables returns kernel.Inject's tables for those cells of the footprints that lie in a box.
func newInjectionTables(footprints []footprint, box grid.Box) injectionTables {
	all := make([]int32, len(footprints))
	for i := range all {
		all[i] = int32(i)
	}
	byPlane := make([][]int32, max(box.Size()[grid.X], 0))
	byRow := make([][]int32, max(box.Size()[grid.Y], 0))
	sortAlong(grid.X, byPlane, all, footprints, box)

	var t injectionTables
	for i, inPlane := range byPlane {
		sortAlong(grid.Y, byRow, inPlane, footprints, box)
		for j, inRow := range byRow {
			t.rows = append(t.rows, kernel.Integer(t.stripCount()))
			top := grid.Index{box.Min[grid.X] + i, box.Min[grid.Y] + j, box.Min[grid.Z]}
			t.addRow(footprints, inRow, top, box.Max[grid.Z])
		}
	}
	// A last row and a last strip mark where those before them end.
	t.rows = append(t.rows, kernel.Integer(t.stripCount()))
	t.addStrip(0)
	return t
}

// sortAlong fills lists[i] with the stations that touch the box's cell i along an axis.
func sortAlong(axis int, lists [][]int32, stations []int32, footprints []footprint, box grid.Box) {
	for i := range lists {
		lists[i] = lists[i][:0]
	}
	for _, station := range stations {
		inside := footprints[station].box.Intersect(box)
		for i := inside.Min[axis]; i < inside.Max[axis]; i++ {
			lists[i-box.Min[axis]] = append(lists[i-box.Min[axis]], station)
		}
	}
}

func (t *injectionTables) stripCount() int { return len(t.strips) / kernel.StripWords }

func (t *injectionTables) addStrip(z int) {
	t.strips = append(t.strips, kernel.Integer(z), kernel.Integer(len(t.entries)/kernel.EntryWords))
}

// addRow covers with strips the cells that the stations touch in one row, from the cell top down to
// the depth index end. It overwrites the list of stations.
func (t *injectionTables) addRow(footprints []footprint, stations []int32, top grid.Index, end int) {
	firstDepth := func(station int32) int { return footprints[station].box.Min[grid.Z] }
	covered := top[grid.Z]
	for len(stations) > 0 && covered < end {
		shallowest := slices.MinFunc(stations, func(a, b int32) int { return cmp.Compare(firstDepth(a), firstDepth(b)) })
		z := max(covered, firstDepth(shallowest))
		covered = min(z+kernel.Taps, end)
		t.addStrip(z)
		for _, station := range stations {
			if firstDepth(station) >= covered {
				continue
			}
			for term, weight := range footprints[station].horizontalWeights(top) {
				if weight != 0 {
					offset := depthOffset(int(station), term) + z - firstDepth(station)
					t.entries = append(t.entries, kernel.Integer(offset), weight)
				}
			}
		}
		stations = slices.DeleteFunc(stations, func(station int32) bool {
			return footprints[station].box.Max[grid.Z] <= covered
		})
	}
}
