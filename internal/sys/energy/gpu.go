package energy

import (
	"errors"
	"fmt"

	"rtm.example/rtm/internal/sys/nvml"
)

// GPU starts to measure the NVIDIA card with that UUID.
func GPU(uuid string) *Meter {
	if uuid == "" {
		return failedMeter(errors.New("only an NVIDIA card's energy can be read"))
	}
	counter, err := nvml.OpenEnergyCounter(uuid)
	if err != nil {
		return failedMeter(err)
	}
	return gpuMeter(counter, uuid)
}

// A gpuCounter is an [nvml.EnergyCounter], or a test's stand-in for one.
type gpuCounter interface {
	Millijoules() (uint64, error)
	Close()
}

func gpuMeter(counter gpuCounter, uuid string) *Meter {
	var previous uint64
	readIncrease := func() (joules float64, err error) {
		current, err := counter.Millijoules()
		if err != nil {
			return 0, err
		}
		if current < previous {
			return 0, fmt.Errorf("the energy counter of %s was reset", uuid)
		}
		increase := current - previous
		previous = current
		return float64(increase) / 1e3, nil
	}
	return newMeter(readIncrease, counter.Close)
}
