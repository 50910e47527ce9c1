package bench

import (
	"fmt"
	"time"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/sys/energy"
)

// A gauge measures the cost that tuning minimises, in seconds or in joules.
type gauge struct {
	// lap returns the cost since it was last called.
	lap func() (float64, error)
	// shortest is the least time between two laps that gives a reliable reading.
	shortest time.Duration
}

func timeGauge() gauge {
	last := time.Now()
	lap := func() (float64, error) {
		previous := last
		last = time.Now()
		return last.Sub(previous).Seconds(), nil
	}
	return gauge{lap: lap, shortest: 150 * time.Millisecond}
}

func energyGauge(meter interface{ Lap() energy.Reading }) gauge {
	lap := func() (float64, error) {
		r := meter.Lap()
		if r.Unknown != "" {
			return 0, fmt.Errorf("the energy is unknown: %s", r.Unknown)
		}
		return r.Joules, nil
	}
	return gauge{lap: lap, shortest: 2 * time.Second}
}

// openMeter opens the energy meter of the GPU, or of the processors, on which the device computes.
func openMeter(d device.Device) *energy.Meter {
	if info := d.Info(); info.Kind != "cpu" {
		return energy.GPU(info.UUID)
	}
	return energy.Processors()
}

// measure returns the cost of the work.
func (g gauge) measure(work func() error) (float64, error) {
	if _, err := g.lap(); err != nil {
		return 0, err
	}
	if err := work(); err != nil {
		return 0, err
	}
	return g.lap()
}
