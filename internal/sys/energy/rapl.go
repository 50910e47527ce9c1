package energy

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"
)

// powercap holds a folder for each zone of RAPL, on AMD's processors too.
const powercap = "/sys/class/powercap"

// A zone is one of RAPL's counters, in µJ.
type zone struct {
	folder     string
	last, wrap uint64
}

// zones returns those that do not overlap. A package includes its cores and its
// graphics but not its memory, and "psys" and intel-rapl-mmio count the packages again.
func zones(files fs.FS) (all []zone, err error) {
	folders, _ := fs.Glob(files, "intel-rapl:*") // the pattern is sound
	for _, folder := range folders {
		name, err := fs.ReadFile(files, folder+"/name")
		if err != nil {
			return nil, err
		}
		if kind, _, _ := strings.Cut(strings.TrimSpace(string(name)), "-"); kind == "package" || kind == "dram" {
			wrap, err := number(files, folder+"/max_energy_range_uj")
			if err != nil {
				return nil, err
			}
			all = append(all, zone{folder: folder, wrap: wrap})
		}
	}
	if len(all) == 0 {
		return nil, errors.New("there is no counter")
	}
	return all, nil
}

func number(files fs.FS, name string) (uint64, error) {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return 0, err
	}
	return strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64)
}

func sockets(files fs.FS, poll time.Duration) *Meter {
	explain := func(err error) error { return fmt.Errorf("RAPL, in %s: %w", powercap, err) }
	all, err := zones(files)
	if err != nil {
		return broken(explain(err))
	}
	closed := make(chan struct{})
	m := start(func() (joules float64, _ error) {
		for i := range all {
			z := &all[i]
			now, err := number(files, z.folder+"/energy_uj")
			if err != nil {
				return 0, explain(err)
			}
			drawn := now - z.last
			if now < z.last {
				drawn += z.wrap
			}
			joules, z.last = joules+float64(drawn)/1e6, now
		}
		return joules, nil
	}, func() { close(closed) })
	go func() {
		for tick := time.Tick(poll); ; {
			select {
			case <-tick:
				m.sample()
			case <-closed:
				return
			}
		}
	}()
	return m
}
