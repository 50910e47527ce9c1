package topology

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// join hangs the ranks under the fabric's hosts or, if it is nil, under their own switches.
func (f *fabric) join(ranks []Rank) (*Network, error) {
	n := &Network{ranks: ranks, paths: make([][]int, len(ranks)), hosts: make([]int, len(ranks))}
	b := builder{n: n, numbers: map[child]int{}, onHost: map[int][]int{}}
	for r, rank := range ranks {
		route, err := f.route(rank)
		if err != nil {
			return nil, fmt.Errorf("%w, where rank %d runs; add it, or leave compute.topology out", err, r)
		}
		for _, hop := range route {
			b.descend(r, hop.name, hop.part)
		}
		n.hosts[r] = len(route) - 1
		h := n.paths[r][n.hosts[r]]
		b.onHost[h] = append(b.onHost[h], r)
	}
	b.weighNominal()
	for r := range ranks {
		if onHost := b.onHost[n.paths[r][n.hosts[r]]]; onHost[0] == r {
			b.divide(onHost)
		}
	}
	return n, nil
}

// A builder numbers the parts as ranks first reach them.
type builder struct {
	n       *Network
	numbers map[child]int
	onHost  map[int][]int // ranks, by the number of their host
}

type child struct {
	parent int
	name   string
}

// descend extends a rank's path into the named part, which is p if it is new.
func (b builder) descend(rank int, name string, p part) {
	key := child{-1, name}
	if path := b.n.paths[rank]; len(path) > 0 {
		key.parent = path[len(path)-1]
	}
	number, ok := b.numbers[key]
	if !ok {
		number, b.n.parts = len(b.n.parts), append(b.n.parts, p)
		b.numbers[key], b.n.names = number, append(b.n.names, name)
	}
	b.n.paths[rank] = append(b.n.paths[rank], number)
}

// weighNominal gives nominal figures to the hosts and switches that have no measured ones.
// A stream that climbs h switches above its leaf gets 1/(1+h) of a host's bandwidth.
func (b builder) weighNominal() {
	hosts, height := make([]int, len(b.n.parts)), make([]int, len(b.n.parts))
	for _, ranks := range b.onHost {
		path := b.n.paths[ranks[0]]
		for depth, p := range path {
			hosts[p], height[p] = hosts[p]+1, max(height[p], len(path)-1-depth)
		}
	}
	for i, p := range b.n.parts {
		if p.bandwidth == 0 {
			stream := hostBandwidth / float64(1+height[i])
			b.n.parts[i] = part{stream, max(stream, float64(hosts[i])*hostBandwidth/oversubscription), hopLatency}
		}
	}
}

// divide extends the paths of one host's ranks into NUMA nodes, and into NVLink islands or
// PCIe switches. An island that spans NUMA nodes stands beside them.
func (b builder) divide(onHost []int) {
	inner := part{outlet: math.Inf(1)}
	for _, island := range b.islands(onHost) {
		first := b.n.ranks[island[0]]
		spans := slices.ContainsFunc(island, func(r int) bool { return b.n.ranks[r].NUMA != first.NUMA })
		name := ""
		if len(island) > 1 {
			name = "NVLink " + first.GPU
		} else if len(first.PCIe) > 0 {
			name = "PCIe " + min(first.GPU, slices.Min(first.PCIe))
		}
		for _, r := range island {
			if first.NUMA >= 0 && !spans {
				b.descend(r, strconv.Itoa(first.NUMA), inner)
			}
			if name != "" {
				b.descend(r, name, inner)
			}
		}
	}
}

// islands divides ranks into sets in which NVLink joins every two GPUs.
func (b builder) islands(onHost []int) (islands [][]int) {
	for _, r := range onHost {
		i, me := -1, b.n.ranks[r]
		if len(me.NVLink) > 0 {
			i = slices.IndexFunc(islands, func(island []int) bool {
				return !slices.ContainsFunc(island, func(s int) bool { return me.NVLink[b.n.ranks[s].GPU] == 0 })
			})
		}
		if i < 0 {
			i, islands = len(islands), append(islands, nil)
		}
		islands[i] = append(islands[i], r)
	}
	return islands
}
