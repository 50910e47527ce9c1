package energy

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"
)

// A board is NVML with cards by UUID. Calls that it does not define panic.
type board struct {
	nvml.Interface
	init  nvml.Return
	cards map[string]*gpu
	users int
}

type gpu struct {
	nvml.Device
	millijoules uint64
	status      nvml.Return
}

func (b *board) Init() nvml.Return {
	if b.init == nvml.SUCCESS {
		b.users++
	}
	return b.init
}

func (b *board) Shutdown() nvml.Return { b.users--; return nvml.SUCCESS }

func (b *board) DeviceGetHandleByUUID(uuid string) (nvml.Device, nvml.Return) {
	if b.users == 0 {
		panic("a device call without Init")
	}
	if b.cards[uuid] == nil {
		return nil, nvml.ERROR_NOT_FOUND
	}
	return b.cards[uuid], nvml.SUCCESS
}

func (g *gpu) GetTotalEnergyConsumption() (uint64, nvml.Return) { return g.millijoules, g.status }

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

func TestACardIsFoundByItsUUID(t *testing.T) {
	mine, other := &gpu{millijoules: 7e9}, &gpu{}
	b := &board{cards: map[string]*gpu{"GPU-a": other, "GPU-b": mine}}
	m := card(b, "GPU-b")
	for _, joules := range []float64{2.5, 700} {
		mine.millijoules, other.millijoules = mine.millijoules+uint64(1e3*joules), other.millijoules+1
		wantJoules(t, m, joules)
	}
	wantUnknown(t, m, "did not move")
	mine.millijoules = 5
	wantUnknown(t, m, "was reset")
	if m.Close(); b.users != 0 {
		t.Error("NVML was not shut down")
	}
}

func TestACardWithoutACounterIsUnknown(t *testing.T) {
	old := map[string]*gpu{"GPU-a": {status: nvml.ERROR_NOT_SUPPORTED}}
	for _, c := range []struct {
		board        board
		uuid, reason string
	}{
		{board{init: nvml.ERROR_LIBRARY_NOT_FOUND}, "GPU-a", "does not start"},
		{board{}, "GPU-a", "does not find GPU-a"},
		{board{cards: old}, "GPU-a", "no energy for GPU-a"},
		{board{}, "", "NVIDIA"},
	} {
		m := card(&c.board, c.uuid)
		wantUnknown(t, m, c.reason)
		if m.Close(); c.board.users != 0 {
			t.Errorf("%s: NVML has %d users", c.reason, c.board.users)
		}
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
	joules int
	secret bool // as on a kernel that shows energy only to root
}

func (s *sysfs) Open(name string) (fs.File, error) {
	s.Lock()
	defer s.Unlock()
	if s.secret && path.Base(name) == "energy_uj" {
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
		m := sockets(host, time.Second)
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
	for reason, files := range map[string]fs.FS{"permission denied": &sysfs{secret: true}, "no counter": fstest.MapFS{}} {
		m := sockets(files, time.Hour)
		wantUnknown(t, m, reason)
		m.Close()
	}
}
