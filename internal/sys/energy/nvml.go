package energy

import (
	"errors"
	"fmt"

	"github.com/NVIDIA/go-nvml/pkg/nvml"
)

// card makes no device call after a failed Init: one would kill the process.
func card(lib nvml.Interface, uuid string) *Meter {
	if uuid == "" {
		return broken(errors.New("only an NVIDIA card's energy can be read"))
	}
	if ret := lib.Init(); ret != nvml.SUCCESS {
		return broken(fmt.Errorf("NVML does not start: %w", ret))
	}
	release := func() { _ = lib.Shutdown() } // nothing is left to lose
	d, ret := lib.DeviceGetHandleByUUID(uuid)
	if ret != nvml.SUCCESS {
		release()
		return broken(fmt.Errorf("NVML does not find %s: %w", uuid, ret))
	}
	var last uint64 // mJ since the driver was loaded
	return start(func() (float64, error) {
		now, ret := d.GetTotalEnergyConsumption()
		if ret != nvml.SUCCESS {
			return 0, fmt.Errorf("NVML gives no energy for %s: %w", uuid, ret)
		}
		if now < last {
			return 0, fmt.Errorf("the energy counter of %s was reset", uuid)
		}
		drawn := now - last
		last = now
		return float64(drawn) / 1e3, nil
	}, release)
}
