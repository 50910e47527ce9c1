// Package tune searches a device's tunings, and remembers the winners.
package tune

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/wave/physics"
)

// version is that of a cache file. Raise it also when the kernels change enough to have other winners.
const version = 1

// largestCache is the most bytes of a cache file, which has about 100 for each shape. A larger one counts as damaged.
const largestCache = 1 << 20

// A Job is the work that a tuning is for.
type Job struct {
	Device  device.Tunable
	Threads int // of a CPU
	Scheme  physics.Scheme
	Shape   grid.Index // of one rank's cells
}

// A record is a cache file: the winners, by shape, for one device, physics and order.
type record struct {
	Version int      `json:"version"`
	For     string   `json:"for"`
	Winners []winner `json:"winners"`
}

type winner struct {
	Shape  grid.Index    `json:"shape"`
	Tuning device.Tuning `json:"tuning"`
}

func (j Job) name() string {
	info, physics := j.Device.Info(), "isotropic"
	if j.Scheme.Anisotropic {
		physics = "anisotropic"
	} else if j.Scheme.Density {
		physics = "density"
	}
	if info.Kind == "cpu" {
		info.Name += fmt.Sprintf(", %d threads", j.Threads)
	}
	return fmt.Sprintf("%s, %s, %s, %dD, order %d", info.Kind, info.Name, physics, j.Scheme.Grid.Dims, j.Scheme.Order)
}

func (j Job) knobs() []device.Knob {
	c := j.Scheme
	return j.Device.Knobs(kernel.NewStencil(c.Grid.Dims, c.Order, c.Grid.Spacing), c.Density || c.Anisotropic)
}

// Path returns the job's cache file.
func (j Job) Path() (string, error) {
	home, err := os.UserCacheDir()
	hash := sha256.Sum256([]byte(j.name()))
	return filepath.Join(home, "rtm", "tune", fmt.Sprintf("%x.json", hash[:8])), err
}

// winners returns those in the cache that the device offers. A stale or damaged file has none.
func (j Job) winners() []winner {
	var r record
	path, err := j.Path()
	if err != nil {
		return nil
	}
	text, err := bounded.ReadFile(path, largestCache)
	if err != nil || json.Unmarshal(text, &r) != nil || r.Version != version || r.For != j.name() {
		return nil
	}
	return slices.DeleteFunc(r.Winners, func(w winner) bool { return !offered(w.Tuning, j.knobs()) })
}

// offered reports whether the knobs can make a tuning from the default.
func offered(t device.Tuning, knobs []device.Knob) bool {
	var made device.Tuning
	for _, set := range slices.Concat(knobs...) {
		again := t
		if set(&again); again == t {
			set(&made)
		}
	}
	return made == t
}

// Recall tunes the device to the winner of the nearest shape, if one is within a factor of two on every axis, and returns it.
func (j Job) Recall() (t device.Tuning, found bool) {
	nearest := 2.0
	for _, w := range j.winners() {
		factor := 1.0
		for a, n := range j.Shape {
			factor = max(factor, math.Exp2(math.Abs(math.Log2(float64(w.Shape[a])/float64(n)))))
		}
		if factor <= nearest {
			t, found, nearest = w.Tuning, true, factor
		}
	}
	j.Device.Tune(t)
	return t, found
}

// Remember stores a winner, beside those of other shapes.
func (j Job) Remember(t device.Tuning) error {
	path, err := j.Path()
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(j.winners(), func(w winner) bool { return w.Shape == j.Shape })
	return atomicfile.Write(path, func(w io.Writer) error {
		return json.NewEncoder(w).Encode(record{version, j.name(), append(others, winner{j.Shape, t})})
	})
}
