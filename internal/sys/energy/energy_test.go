package energy

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"
)

// A fakeCounter stands in for NVML's counter of one GPU.
type fakeCounter struct {
	millijoules uint64
	err         error
	closed      bool
}

func (c *fakeCounter) Millijoules() (uint64, error) { return c.millijoules, c.err }
func (c *fakeCounter) Close()                       { c.closed = true }

func wantJoules(t *testing.T, m *Meter, joules float64) {
	t.Helper()
	if r := m.Lap(); r != (Reading{Joules: joules}) {
		t.Errorf("got %+v, want %g J", r, joules)
	}
}

func wantUnknown(t *testing.T, m *Meter, reason string) {
	t.Helper()
	if r := m.Lap(); r.Joules != 0 || !strings.Contains(r.Unknown, reason) {
		t.Errorf("got %+v, want no figure because of %q", r, reason)
	}
}

func TestEachLapOfAGPUIsTheIncreaseOfItsCounter(t *testing.T) {
	counter := &fakeCounter{millijoules: 7e9}
	m := gpuMeter(counter, "GPU-a")
	for _, joules := range []float64{2.5, 700} {
		counter.millijoules += uint64(1e3 * joules)
		wantJoules(t, m, joules)
	}
	wantUnknown(t, m, "did not move")
	counter.millijoules = 5
	wantUnknown(t, m, "was reset")
	m.Close()
	if !counter.closed {
		t.Error("NVML was not shut down")
	}
}

func TestAGPUWithoutACounterIsUnknown(t *testing.T) {
	for reason, m := range map[string]*Meter{
		"NVIDIA":    GPU(""),
		"no energy": gpuMeter(&fakeCounter{err: errors.New("no energy")}, "GPU-a"),
	} {
		wantUnknown(t, m, reason)
		m.Close()
	}
}

func TestTheRealLibraryRefusesAnAbsentCard(t *testing.T) {
	m := GPU("GPU-00000000-0000-0000-0000-000000000000")
	defer m.Close()
	wantUnknown(t, m, "NVML")
}

// A sysfs is the powercap folder of a host with two sockets, whose counters all show the same and wrap at 1 kJ.
type sysfs struct {
	sync.Mutex
	joules   int
	rootOnly bool // as on a kernel that shows energy only to root
}

func (s *sysfs) Open(name string) (fs.File, error) {
	s.Lock()
	defer s.Unlock()
	if s.rootOnly && path.Base(name) == "energy_uj" {
		return nil, fs.ErrPermission
	}
	files := fstest.MapFS{"intel-rapl/enabled": {}}
	for folder, kind := range map[string]string{
		"intel-rapl:0": "package-0", "intel-rapl:0:0": "core", "intel-rapl:0:1": "uncore", "intel-rapl:0:2": "dram",
		"intel-rapl:1": "package-1", "intel-rapl:1:0": "dram", "intel-rapl:2": "psys", "intel-rapl-mmio:0": "package-0",
	} {
		for file, value := range map[string]any{"name": kind, "energy_uj": s.joules % 1000 * 1e6, "max_energy_range_uj": int(1e9)} {
			files[folder+"/"+file] = &fstest.MapFile{Data: fmt.Appendln(nil, value)}
		}
	}
	return files.Open(name)
}

func TestSocketsCountOnceAcrossWraps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := &sysfs{joules: 900}
		m := raplMeter(host, time.Second)
		defer m.Close()
		for range 10 {
			host.Lock()
			host.joules += 600
			host.Unlock()
			time.Sleep(1500 * time.Millisecond)
		}
		wantJoules(t, m, 4*6000) // two packages and their memory
	})
}

func TestUnreadableSocketsAreUnknown(t *testing.T) {
	for reason, files := range map[string]fs.FS{"permission denied": &sysfs{rootOnly: true}, "no counter": fstest.MapFS{}} {
		m := raplMeter(files, time.Hour)
		wantUnknown(t, m, reason)
		m.Close()
	}
}
