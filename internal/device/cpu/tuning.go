package cpu

import (
	"slices"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/sys/host"
)

// Tune implements device.Tunable.
func (d *Device) Tune(t device.Tuning) {
	d.tuning, d.variant = t, d.untuned
	if i := slices.IndexFunc(Variants(), func(v Variant) bool { return v.Name == t.Vectors }); i >= 0 {
		d.variant = Variants()[i]
	}
	l2, l3 := host.Cache()
	if d.cache = t.CacheKiB << 10; d.cache <= 0 {
		d.cache = max(l2, min(l3/4, 8*l2))
	}
}

// Knobs implements device.Tunable.
func (d *Device) Knobs(s *kernel.Stencil, staged bool) (knobs []device.Knob) {
	if all := Variants(); len(all) > 2 { // the last has no fused multiply-add, and so other results
		knobs = append(knobs, device.KnobOf(func(t *device.Tuning, v Variant) { t.Vectors = v.Name }, all[1:len(all)-1]...))
	}
	if staged {
		knobs = append(knobs, device.KnobOf(func(t *device.Tuning, on bool) { t.Separate = on }, true))
	}
	if s.Dims == 3 {
		knobs = append(knobs, device.KnobOf(func(t *device.Tuning, n int) { t.CacheKiB = n }, 256, 512, 1<<10, 2<<10, 4<<10, 8<<10, 16<<10))
	}
	return knobs
}
