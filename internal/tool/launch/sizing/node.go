package sizing

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/internal/device/pick"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/run/topology"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/internal/tool/launch/target"
	"rtm.example/rtm/rtm/config"
)

// What is assumed of a node where its target is silent, in bytes.
const (
	memoryPerCore = 4 << 30
	memoryPerGPU  = 40 << 30
	residentCPU   = 30 << 20 // of a rank before any shot
	residentGPU   = 300 << 20
)

// A Node is what a job may use of each of a target's machines. Sizes are in bytes.
type Node struct {
	Cores, GPUs        int
	Memory, Card, Disk int
	Assumed            string // the keys that had to be guessed, in words
}

// describe completes the target's account of its nodes. Only a target that is this machine is measured.
func describe(t target.Target, c config.Compute) (Node, error) {
	n := Node{Cores: t.CoresPerNode, GPUs: t.GPUsPerNode, Memory: int(t.MemoryPerNode), Card: int(t.MemoryPerGPU), Disk: int(t.ScratchPerNode)}
	if t.Kind == target.Local && t.SSH == "" {
		if err := n.measure(c); err != nil {
			return n, err
		}
	}
	if c.Device == "cpu" {
		n.GPUs = 0
	} else if c.Device == "cuda" && n.GPUs == 0 {
		return n, fmt.Errorf(`compute.device is "cuda", but the target %s has no GPUs; set its gpus_per_node`, t.Name)
	}
	var guesses []string
	guess := func(value *int, key string, assumed int, text string) {
		if *value == 0 {
			*value, guesses = assumed, append(guesses, key+" = "+text)
		}
	}
	cores := max(len(host.Cores()), n.GPUs)
	guess(&n.Cores, "cores_per_node", cores, fmt.Sprint(cores))
	if n.GPUs > 0 {
		guess(&n.Card, "memory_per_gpu", memoryPerGPU, humanize.IBytes(memoryPerGPU))
	}
	memory := n.Cores*memoryPerCore + n.GPUs*n.Card
	guess(&n.Memory, "memory_per_node", memory, humanize.IBytes(uint64(memory)))
	n.Assumed = strings.Join(guesses, ", ")
	return n, nil
}

// measure fills what is zero from this machine.
func (n *Node) measure(c config.Compute) error {
	cores := host.Cores()
	memory, _ := host.Memory()
	n.Cores, n.Memory = cmp.Or(n.Cores, host.Threads(cores, [][]int{cores})), cmp.Or(n.Memory, memory)
	if free, inMemory, err := host.Disk(cmp.Or(c.Scratch, os.TempDir())); err == nil && !inMemory {
		n.Disk = cmp.Or(n.Disk, free)
	}
	if n.GPUs > 0 {
		return nil
	}
	choice, err := pick.GPU(c.Device, 0)
	if err != nil {
		return fmt.Errorf("compute.device = %q: %w", c.Device, err)
	}
	if choice.GPU == nil {
		return nil
	}
	n.GPUs, n.Card = choice.Cards, cmp.Or(n.Card, choice.GPU.Info().Free)
	return choice.GPU.Close()
}

// machine returns what each of that many ranks has, with perNode of them on a node.
func (n Node) machine(ranks, perNode int, c config.Compute) (m plan.Machine, err error) {
	const usable = 0.9 // as a run takes of what it finds free
	share := func(bytes, ranks int) int { return int(usable*float64(bytes)) / ranks }
	m = plan.Machine{
		Device: "cpu", Threads: cmp.Or(int(c.Threads), max(n.Cores/perNode, 1)), Resident: residentCPU,
		Memory: share(n.Memory, perNode), MemoryOrigin: "its share of memory_per_node",
		Disk: share(n.Disk, perNode), Scratch: "the target's scratch_per_node",
	}
	if n.GPUs > 0 {
		m.Device, m.Resident, m.Card = "cuda", residentGPU, share(n.Card, ceil(perNode, n.GPUs))
	}
	if c.Memory > 0 {
		m.Memory, m.MemoryOrigin = int(c.Memory), "compute.memory"
	}
	m.Network, err = topology.Assume(ranks, perNode, c.Topology)
	return m, err
}

func ceil(a, b int) int { return (a + b - 1) / b }
