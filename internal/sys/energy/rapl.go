package energy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"
)

// powercap is where Linux shows the energy counters of RAPL (Running Average Power Limit), with a
// folder for each zone. The folders are named after Intel on AMD's processors too.
const powercap = "/sys/class/powercap"

// Processors starts to measure all of this host's sockets, and their memory.
func Processors() *Meter {
	// A counter takes minutes to wrap around, and must be read before it does so twice.
	const pollInterval = 10 * time.Second
	return raplMeter(os.DirFS(powercap), pollInterval)
}

// raplMeter sums the zones in a powercap folder, which it polls in the background.
func raplMeter(files fs.FS, pollInterval time.Duration) *Meter {
	zones, err := findZones(files)
	if err != nil {
		return failedMeter(raplError(err))
	}
	readIncrease := func() (joules float64, err error) {
		for _, z := range zones {
			microjoules, err := z.readIncrease(files)
			if err != nil {
				return 0, raplError(err)
			}
			joules += float64(microjoules) / 1e6
		}
		return joules, nil
	}
	closed := make(chan struct{})
	m := newMeter(readIncrease, func() { close(closed) })
	go func() {
		tick := time.Tick(pollInterval)
		for {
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

func raplError(err error) error { return fmt.Errorf("RAPL, in %s: %w", powercap, err) }

// A zone is one of RAPL's counters. Its values are in µJ.
type zone struct {
	folder string
	// previous is the counter's value when it was last read.
	previous uint64
	// wrapsAt is the value at which the counter starts again from zero.
	wrapsAt uint64
}

// findZones returns the zones of the sockets ("package-N") and of their memory ("dram").
// The other zones would count the same energy twice: a package includes its cores and its
// graphics, and "psys" and intel-rapl-mmio include the packages.
func findZones(files fs.FS) ([]*zone, error) {
	var zones []*zone
	folders, _ := fs.Glob(files, "intel-rapl:*") // Only a malformed pattern is an error.
	for _, folder := range folders {
		name, err := fs.ReadFile(files, folder+"/name")
		if err != nil {
			return nil, err
		}
		kind, _, _ := strings.Cut(strings.TrimSpace(string(name)), "-")
		if kind != "package" && kind != "dram" {
			continue
		}
		wrapsAt, err := readNumber(files, folder+"/max_energy_range_uj")
		if err != nil {
			return nil, err
		}
		zones = append(zones, &zone{folder: folder, wrapsAt: wrapsAt})
	}
	if len(zones) == 0 {
		return nil, errors.New("there is no counter")
	}
	return zones, nil
}

// readIncrease returns the energy that was used since its previous call.
func (z *zone) readIncrease(files fs.FS) (microjoules uint64, err error) {
	current, err := readNumber(files, z.folder+"/energy_uj")
	if err != nil {
		return 0, err
	}
	increase := current - z.previous
	if current < z.previous {
		increase += z.wrapsAt
	}
	z.previous = current
	return increase, nil
}

func readNumber(files fs.FS, name string) (uint64, error) {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return 0, err
	}
	return strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64)
}
