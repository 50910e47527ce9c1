// Package topology finds where the ranks run, from their GPUs and NUMA nodes up to the network's
// switches. It joins them into a tree with bandwidths, on which package decomp places the shot
// groups. The switches come from Slurm, or from the file that compute.topology names.
package topology

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/internal/sys/nvml"
)

// A Rank describes where one process runs.
type Rank struct {
	Host string
	// Node is Slurm's name for the host, or "".
	Node string
	// Switch names the switches above the host, outermost first, as in "spine.leaf1". It may be "".
	Switch string
	// Cores lists the cores in the process's affinity mask.
	Cores []int
	// NUMA is the NUMA node of the cores in Near or, without those, of the cores in Cores.
	// It is −1 if they are on several nodes, or if it is unknown.
	NUMA int

	// GPU is the UUID of the process's GPU, or "".
	GPU string
	// Near lists the cores that are nearest to the GPU.
	Near []int
	// NVLink gives the bandwidth to other GPUs, by their UUIDs, in bytes per second.
	NVLink map[string]float64
	// PCIe lists the UUIDs of the other GPUs behind the same PCIe switch.
	PCIe []string
}

// Here describes this process, which uses the GPU with that UUID, or none if it is "".
// What the system does not report is left empty.
func Here(gpuUUID string) Rank {
	r := Rank{GPU: gpuUUID}
	if gpuUUID != "" {
		all := describeGPUs(nvml.GPUs())
		if i := slices.IndexFunc(all, func(g Rank) bool { return g.GPU == gpuUUID }); i >= 0 {
			r = all[i]
		}
	}
	r.Host, _ = os.Hostname()
	address, pattern := os.Getenv("SLURM_TOPOLOGY_ADDR"), os.Getenv("SLURM_TOPOLOGY_ADDR_PATTERN")
	r.Switch, r.Node = splitAddress(address, pattern)
	r.Cores = host.Cores()
	r.NUMA = r.numaNode(os.DirFS(cpuFolder))
	return r
}

// splitAddress splits "spine.leaf1.n1" into the switches and the node. The pattern, such as
// "switch.switch.node", tells where to split if the node's name has dots.
func splitAddress(address, pattern string) (switches, node string) {
	parts := strings.Split(address, ".")
	n := len(parts) - 1
	if pattern != "" {
		n = min(n, strings.Count(pattern, "."))
	}
	return strings.Join(parts[:n], "."), strings.Join(parts[n:], ".")
}

const cpuFolder = "/sys/devices/system/cpu"

// numaNode returns the value for r.NUMA, given the kernel's folder of CPUs.
func (r Rank) numaNode(cpus fs.FS) int {
	cores := r.Near
	if len(cores) == 0 {
		cores = r.Cores
	}
	common := -1
	for _, core := range cores {
		node, ok := nodeOfCore(cpus, core)
		if !ok || common >= 0 && node != common {
			return -1
		}
		common = node
	}
	return common
}

// nodeOfCore returns the NUMA node of a core, which the kernel gives as a link such as cpu7/node1.
func nodeOfCore(cpus fs.FS, core int) (node int, ok bool) {
	prefix := fmt.Sprintf("cpu%d/node", core)
	links, _ := fs.Glob(cpus, prefix+"[0-9]*")
	if len(links) == 0 {
		return 0, false
	}
	_, err := fmt.Sscanf(links[0], prefix+"%d", &node)
	return node, err == nil
}

// NearCores returns the cores that the rank onHost[me] should bind to, or nil for no change. They
// are the cores of its affinity mask that are near its GPU. Ranks that want the same cores take
// them round-robin, which keeps a core's hardware threads together under the usual x86 numbering.
// If there are fewer cores than such ranks, each gets all of them.
func NearCores(me int, onHost []Rank) []int {
	wanted := onHost[me].usableNearCores()
	// This rank is number position among the sharers that want those cores.
	position, sharers := 0, 0
	for i, r := range onHost {
		if i == me {
			position = sharers
		}
		if slices.Equal(r.usableNearCores(), wanted) {
			sharers++
		}
	}
	var mine []int
	for i, core := range wanted {
		if i%sharers == position || len(wanted) < sharers {
			mine = append(mine, core)
		}
	}
	if len(mine) == len(onHost[me].Cores) {
		return nil
	}
	return mine
}

// usableNearCores returns the cores that are both in the rank's affinity mask and near its GPU.
func (r Rank) usableNearCores() []int {
	far := func(core int) bool { return !slices.Contains(r.Near, core) }
	return slices.DeleteFunc(slices.Clone(r.Cores), far)
}
