// Package topology finds where ranks run, from GPUs and NUMA nodes up to
// switches, and joins them into the weighted tree on which decomp places them.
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

// A Rank is where one process runs.
type Rank struct {
	Host   string
	Node   string // Slurm's name for the host, or ""
	Switch string // the switches above it, outermost first, as "spine.leaf1"; or ""
	Cores  []int  // the affinity mask
	NUMA   int    // of the cores near the GPU, else of the mask; -1 if they are on several nodes or it is unknown

	GPU    string             // UUID, or ""
	Near   []int              // the cores near the GPU
	NVLink map[string]float64 // bytes per second to other GPUs, by UUID
	PCIe   []string           // the other GPUs behind the same PCIe switch
}

// Here describes this process, which uses the GPU with that UUID, or none if it is "".
// What the system does not tell is left empty.
func Here(gpuUUID string) Rank {
	r := Rank{GPU: gpuUUID}
	if gpuUUID != "" {
		all := gpus(nvml.GPUs())
		if i := slices.IndexFunc(all, func(g Rank) bool { return g.GPU == gpuUUID }); i >= 0 {
			r = all[i]
		}
	}
	r.Host, _ = os.Hostname()
	r.Switch, r.Node = splitAddress(os.Getenv("SLURM_TOPOLOGY_ADDR"), os.Getenv("SLURM_TOPOLOGY_ADDR_PATTERN"))
	r.Cores = host.Cores()
	r.NUMA = r.numa(os.DirFS(cpuFolder))
	return r
}

// splitAddress parts "spine.leaf1.n1" into switches and node. The pattern, such
// as "switch.switch.node", tells where they meet when the node's name has dots.
func splitAddress(address, pattern string) (switches, node string) {
	parts := strings.Split(address, ".")
	n := len(parts) - 1
	if pattern != "" {
		n = min(n, strings.Count(pattern, "."))
	}
	return strings.Join(parts[:n], "."), strings.Join(parts[n:], ".")
}

const cpuFolder = "/sys/devices/system/cpu"

// numa returns the value for r.NUMA, given the kernel's folder of CPUs.
func (r Rank) numa(cpus fs.FS) int {
	cores := r.Near
	if len(cores) == 0 {
		cores = r.Cores
	}
	common := -1
	for _, core := range cores {
		links, _ := fs.Glob(cpus, fmt.Sprintf("cpu%d/node[0-9]*", core))
		var node int
		if _, err := fmt.Sscanf(strings.Join(links, ""), "cpu%d/node%d", &core, &node); err != nil || common >= 0 && node != common {
			return -1
		}
		common = node
	}
	return common
}

// NearCores returns the cores that onHost[me] should bind to, or nil for no change:
// those of its mask that are near its GPU, dealt among the ranks that want the same ones.
// Dealing in turn keeps a core's hardware threads together under the usual x86 numbering.
func NearCores(me int, onHost []Rank) []int {
	wanted := onHost[me].wanted()
	turn, rivals := 0, 0
	for i, r := range onHost {
		if i == me {
			turn = rivals
		}
		if slices.Equal(r.wanted(), wanted) {
			rivals++
		}
	}
	var mine []int
	for i, core := range wanted {
		if i%rivals == turn || len(wanted) < rivals {
			mine = append(mine, core)
		}
	}
	if len(mine) == len(onHost[me].Cores) {
		return nil
	}
	return mine
}

func (r Rank) wanted() []int {
	return slices.DeleteFunc(slices.Clone(r.Cores), func(core int) bool { return !slices.Contains(r.Near, core) })
}
