package plan

import "rtm.example/rtm/internal/run/topology"

// A Machine is what the ranks have to work with. Where they differ, it has the least.
type Machine struct {
	Network            *topology.Network
	Device, DeviceName string
	Threads            int
	Memory             int    // bytes of host memory for one rank
	MemoryOrigin       string // what sets that figure
	Resident           int    // bytes that a rank has used before any shot
	GPUMemory          int    // bytes of GPU memory for one rank; 0 if the device computes in host memory
	Disk               int    // bytes of the scratch folder for one rank
	ScratchDir         string
}

// Nominal speeds. They choose between methods and give a rough time; they promise nothing.
const (
	coreRate   = 0.7e9 // interior cell updates per second on one core
	socketRate = 12e9  // where memory limits a rank of many cores
	cardRate   = 100e9
	launchTime = 40e-6 // s per step, to start a GPU's kernels
	diskRate   = 300e6 // bytes per second
	busRate    = 8e9   // bytes per second from a card into the host's ordinary memory
)

// seconds returns the time of that much work, in interior cell updates, over that many steps.
func (m Machine) seconds(work float64, steps int) float64 {
	if m.GPUMemory > 0 {
		return max(work/cardRate, float64(steps)*launchTime)
	}
	return work / min(float64(m.Threads)*coreRate, socketRate)
}
