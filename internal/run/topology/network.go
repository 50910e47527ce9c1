package topology

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/internal/sys/nvml"
)

// Nominal figures, in bytes per second and seconds, for links that nobody measured.
// They rank the links; they promise no speed.
const (
	pcieSwitchBandwidth = 24e9
	memoryBandwidth     = 20e9
	farMemoryBandwidth  = 15e9   // between NUMA nodes
	hostBandwidth       = 12.5e9 // 100 Gbit/s
	oversubscription    = 4      // of a switch's hosts to its uplinks
	localLatency        = 1e-6
	hopLatency          = 1e-6
)

// A part is a switch, a host, or some of a host.
type part struct {
	bandwidth float64 // of one stream that leaves it
	outlet    float64 // of all the streams that leave it
	latency   float64 // added by leaving or entering it
}

// A Network is the tree of switches, hosts, NUMA nodes and GPU islands that holds
// the ranks. It implements [decomp.Network] in memory proportional to their number.
type Network struct {
	ranks []Rank
	paths [][]int
	hosts []int // the position of each rank's host in its path
	parts []part
	names []string // of the parts
}

// New joins the ranks into a network. The file is compute.topology: a Slurm
// topology.conf, the output of rtm doctor -json, or "" for the ranks' own switches.
func New(ranks []Rank, file string) (*Network, error) {
	f, err := readFabric(file)
	if err != nil {
		return nil, err
	}
	return f.join(ranks)
}

// Assume returns the network of a job that is not running: perHost ranks on each of the file's
// hosts in turn or, without a file, on as many hosts as they need. Each host is like this one.
func Assume(ranks, perHost int, file string) (*Network, error) {
	if ranks < 1 || perHost < 1 {
		return nil, fmt.Errorf("cannot plan for %d ranks with %d on each host; both must be at least 1", ranks, perHost)
	}
	const bytesPerRank = 800 // while the ranks are placed
	if err := host.CheckAllocatable(ranks * bytesPerRank); err != nil {
		return nil, fmt.Errorf("planning for %d ranks %w; plan for fewer, or on a larger machine", ranks, err)
	}
	f, err := readFabric(file)
	if err != nil {
		return nil, err
	}
	if need := (ranks-1)/perHost + 1; f != nil && len(f.hosts) < need {
		return nil, fmt.Errorf("compute.topology: %s has %d hosts, but %d ranks at %d on each need %d; plan for fewer ranks, or without the file",
			file, len(f.hosts), ranks, perHost, need)
	}
	local := gpus(nvml.GPUs())
	for i := range local {
		local[i].NUMA = local[i].numa(os.DirFS(cpuFolder))
	}
	if len(local) == 0 {
		local = []Rank{{NUMA: -1}}
	}
	all := make([]Rank, ranks)
	for r := range all {
		all[r] = local[r%perHost%len(local)]
		if all[r].Host = "host" + strconv.Itoa(r/perHost+1); f != nil {
			all[r].Host = f.hosts[r/perHost].name
		}
	}
	return f.join(all)
}

// Ranks returns the number of ranks.
func (n *Network) Ranks() int { return len(n.ranks) }

// Host returns the name of a rank's host.
func (n *Network) Host(rank int) string { return n.ranks[rank].Host }

// Switch returns a name for the switch above a rank's host, or "" if that is not known.
func (n *Network) Switch(rank int) string {
	if n.hosts[rank] == 0 {
		return ""
	}
	return strconv.Itoa(n.paths[rank][n.hosts[rank]-1])
}

// Switches returns the names of the switches above a rank's host, outermost first, as "spine.leaf1".
func (n *Network) Switches(rank int) string {
	var names []string
	for _, part := range n.paths[rank][:n.hosts[rank]] {
		names = append(names, strings.TrimPrefix(n.names[part], switchName("")))
	}
	return strings.Join(names, ".")
}

// Path returns the parts that hold a rank, outermost first.
func (n *Network) Path(rank int) []int { return n.paths[rank] }

// Outlet returns the bytes per second that all traffic leaving a part shares.
func (n *Network) Outlet(part int) float64 { return n.parts[part].outlet }

// Link returns the route between two ranks.
func (n *Network) Link(a, b int) decomp.Link {
	p, q := n.paths[a][:n.hosts[a]+1], n.paths[b][:n.hosts[b]+1]
	known := len(p)+len(q) > 2
	for len(p) > 0 && len(q) > 0 && p[0] == q[0] {
		p, q = p[1:], q[1:]
	}
	link := decomp.Link{Bandwidth: math.Inf(1), Kind: "uplink"}
	switch {
	case len(p)+len(q) == 0:
		return localLink(&n.ranks[a], &n.ranks[b])
	case !known:
		link.Kind = "network"
	case len(p)+len(q) == 2:
		link.Kind = "leaf switch"
	}
	for _, side := range [...][]int{p, q} {
		for _, i := range side {
			link.Bandwidth = min(link.Bandwidth, n.parts[i].bandwidth)
			link.Latency += n.parts[i].latency
		}
	}
	return link
}

func localLink(a, b *Rank) decomp.Link {
	link := decomp.Link{Bandwidth: memoryBandwidth, Latency: localLatency, Kind: "memory"}
	switch {
	case a.NVLink[b.GPU] > 0:
		link.Bandwidth, link.Kind = a.NVLink[b.GPU], "NVLink"
	case slices.Contains(a.PCIe, b.GPU):
		link.Bandwidth, link.Kind = pcieSwitchBandwidth, "PCIe switch"
	case a.NUMA != b.NUMA:
		link.Bandwidth, link.Kind = farMemoryBandwidth, "memory across NUMA nodes"
	}
	return link
}
