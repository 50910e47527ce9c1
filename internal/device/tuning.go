package device

import (
	"cmp"
	"fmt"
	"strings"

	"rtm.example/rtm/internal/device/kernel"
)

// A Tuning is how a device arranges its work. It never changes a result. Zero stands for each default.
type Tuning struct {
	// On a CPU:
	Vectors  string `json:"vectors,omitempty"`   // the instruction set
	CacheKiB int    `json:"cache_kib,omitempty"` // what one thread's tile may keep warm
	Separate bool   `json:"separate,omitempty"`  // the stages of a step are not fused

	// On a GPU:
	TileY  int  `json:"tile_y,omitempty"` // threads of an update's work group; each has four cells in z
	TileZ  int  `json:"tile_z,omitempty"`
	Planes int  `json:"planes,omitempty"` // that each of them sweeps
	Cached bool `json:"cached,omitempty"` // they read neighbours through the cache, and not from shared memory
	Group  int  `json:"group,omitempty"`  // threads in the work groups of other kernels
}

func (t Tuning) String() string {
	var parts []string
	say := func(set bool, format string, values ...any) {
		if set {
			parts = append(parts, fmt.Sprintf(format, values...))
		}
	}
	say(t.Vectors != "", "%s", t.Vectors)
	say(t.Separate, "separate stages")
	say(t.CacheKiB > 0, "tiles of %d KiB", t.CacheKiB)
	say(t.Cached, "no shared memory")
	say(t.TileZ > 0, "tiles of %d × %d threads", t.TileY, t.TileZ)
	say(t.Planes > 0, "%d planes a thread", t.Planes)
	say(t.Group > 0, "groups of %d", t.Group)
	return cmp.Or(strings.Join(parts, ", "), "the default")
}

// A Tunable is a device with more than one way to do its work.
type Tunable interface {
	Device
	// Tune takes effect between shots.
	Tune(Tuning)
	// Knobs returns each choice that matters to steps of that kind, as the changes to try.
	Knobs(s *kernel.Stencil, staged bool) []Knob
}

// A Knob lists the settings of one part of a tuning, each as a function that makes it.
type Knob []func(*Tuning)

// KnobOf returns the knob that sets each of the values.
func KnobOf[T any](set func(*Tuning, T), values ...T) (k Knob) {
	for _, v := range values {
		k = append(k, func(t *Tuning) { set(t, v) })
	}
	return k
}
