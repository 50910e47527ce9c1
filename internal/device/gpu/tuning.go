package gpu

import (
	"slices"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

// Tune implements device.Tunable.
func (d *Device) Tune(t device.Tuning) { d.tuning = t }

// Knobs implements device.Tunable.
func (d *Device) Knobs(s *kernel.Stencil, staged bool) []device.Knob {
	group := device.KnobOf(func(t *device.Tuning, n int) { t.Group = n }, slices.DeleteFunc([]int{64, 128, 512}, func(n int) bool { return n > d.info.MaxThreads })...)
	if staged { // it has no Update
		return []device.Knob{group}
	}
	tiles := [][2]int{{8, 16}, {8, 32}, {4, 32}, {16, 8}, {32, 8}, {16, 32}, {32, 16}}
	if s.Dims == 2 {
		tiles = [][2]int{{1, 32}, {1, 128}, {1, 256}}
	}
	tiles = slices.DeleteFunc(tiles, func(n [2]int) bool {
		v := variantFor(s.Dims, s.Radius, device.Tuning{TileY: n[0], TileZ: n[1]})
		return n[0]*n[1] > d.info.MaxThreads || v.sharedBytes() > d.info.SharedBytes
	})
	return []device.Knob{
		device.KnobOf(func(t *device.Tuning, on bool) { t.Cached = on }, true),
		device.KnobOf(func(t *device.Tuning, n [2]int) { t.TileY, t.TileZ = n[0], n[1] }, tiles...),
		device.KnobOf(func(t *device.Tuning, n int) { t.Planes = n }, 16, 64, 128, 512),
		group,
	}
}
