package nvml

// #include <stdlib.h>
// #include "call.h"
import "C"

import (
	"fmt"
	"unsafe"
)

// An EnergyCounter reads the energy that one GPU has used. It must be closed.
type EnergyCounter struct {
	lib    library
	device C.nvmlDevice_t
	uuid   string
}

// OpenEnergyCounter finds the GPU with that UUID, such as "GPU-8932f937-…".
func OpenEnergyCounter(uuid string) (*EnergyCounter, error) {
	return openEnergyCounter(libraryName, uuid)
}

func openEnergyCounter(path, uuid string) (*EnergyCounter, error) {
	lib, err := open(path)
	if err != nil {
		return nil, fmt.Errorf("NVML does not start: %w", err)
	}
	name := C.CString(uuid)
	defer C.free(unsafe.Pointer(name))
	var device C.nvmlDevice_t
	if err := lib.check(C.call_by_uuid(lib.handle, name, &device)); err != nil {
		lib.close()
		return nil, fmt.Errorf("NVML does not find %s: %w", uuid, err)
	}
	return &EnergyCounter{lib: lib, device: device, uuid: uuid}, nil
}

// Millijoules returns the energy that the GPU has used since the driver was loaded.
// It fails on GPUs older than Volta, which have no such counter.
func (c *EnergyCounter) Millijoules() (uint64, error) {
	var total C.ulonglong
	if err := c.lib.check(C.call_energy(c.lib.handle, c.device, &total)); err != nil {
		return 0, fmt.Errorf("NVML gives no energy for %s: %w", c.uuid, err)
	}
	return uint64(total), nil
}

// Close ends the counter's session of NVML.
func (c *EnergyCounter) Close() { c.lib.close() }
