package doctor

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"rtm.example/rtm/internal/run/topology"
)

// A simulation is hosts with 10 GB/s ports under leaf switches, measured with ±10% of noise.
type simulation struct {
	leaf   []int   // of each host
	uplink float64 // bytes per second, shared by the streams that leave a leaf in one round
	far    float64 // the latency between leaves, over that within one
	slow   []int   // hosts with 0.1 GB/s ports
}

func (n simulation) run(t *testing.T) (f measurements, leaves []topology.Leaf, complete bool) {
	r := rand.New(rand.NewPCG(5, 5))
	f = measureNetwork(len(n.leaf), func(round int, pairs []pair) (samples []sample, _ []int) {
		busy, leaving := map[int]bool{}, map[int]float64{}
		for _, p := range pairs {
			if busy[p[0]] || busy[p[1]] || p[0] == p[1] {
				t.Fatalf("round %d gives a host of %v two partners", round, p)
			}
			busy[p[0]], busy[p[1]] = true, true
			if n.leaf[p[0]] != n.leaf[p[1]] {
				leaving[n.leaf[p[0]]]++
			}
		}
		for _, p := range pairs {
			s := topology.Speed{Bandwidth: 10e9, Latency: 2e-6}
			if n.leaf[p[0]] != n.leaf[p[1]] {
				s = topology.Speed{Bandwidth: min(10e9, n.uplink/leaving[n.leaf[p[0]]]), Latency: 2e-6 * n.far}
			}
			if slices.Contains(n.slow, p[0]) || slices.Contains(n.slow, p[1]) {
				s.Bandwidth = min(s.Bandwidth, 0.1e9)
			}
			s.Bandwidth, s.Latency = s.Bandwidth*(0.9+0.2*r.Float64()), s.Latency*(0.9+0.2*r.Float64())
			samples = append(samples, sample{p, round, s})
		}
		return samples, nil
	})
	var names []string
	for h := range n.leaf {
		names = append(names, strconv.Itoa(h))
	}
	leaves, complete = f.leaves(names)
	return f, leaves, complete
}

// layouts returns ways to put hosts under that many leaves.
func layouts(hosts, leaves int) map[string][]int {
	blocks, alternate := make([]int, hosts), make([]int, hosts)
	for h := range hosts {
		blocks[h], alternate[h] = h*leaves/hosts, h%leaves
	}
	mixed := slices.Clone(blocks)
	rand.New(rand.NewPCG(6, 6)).Shuffle(hosts, func(i, j int) { mixed[i], mixed[j] = mixed[j], mixed[i] })
	return map[string][]int{"blocks": blocks, "alternate": alternate, "mixed": mixed}
}

// mixed reports whether an inferred leaf holds hosts of two true ones.
func (n simulation) mixed(leaves []topology.Leaf) bool {
	truth := func(p topology.Port) int { h, _ := strconv.Atoi(p.Name); return n.leaf[h] }
	return slices.ContainsFunc(leaves, func(l topology.Leaf) bool {
		return slices.ContainsFunc(l.Hosts, func(p topology.Port) bool { return truth(p) != truth(l.Hosts[0]) })
	})
}

func TestLeavesAreInferredInLogarithmicRounds(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {2, 1}, {9, 1}, {4, 2}, {7, 2}, {12, 3}, {50, 5}, {128, 8}, {256, 16}} {
		for name, leaf := range layouts(size[0], size[1]) {
			for kind, n := range map[string]simulation{
				"thin uplinks":   {leaf: leaf, uplink: 2e9, far: 1},
				"full bisection": {leaf: leaf, uplink: math.Inf(1), far: 2},
				"shared uplinks": {leaf: leaf, uplink: 40e9, far: 2},
			} {
				f, leaves, complete := n.run(t)
				slow, _ := slowHosts(leaves, complete)
				if len(leaves) != size[1] || n.mixed(leaves) || !complete || len(slow) > 0 || float64(f.rounds) > 4*math.Log2(float64(size[0]))+8 {
					t.Errorf("%v, %s, %s: %d leaves in %d rounds; mixed %v, complete %v, slow %v", size, name, kind, len(leaves), f.rounds, n.mixed(leaves), complete, slow)
				}
			}
		}
	}
}

func TestTooManyScatteredLeavesAreSplitButNeverMixed(t *testing.T) {
	n := simulation{uplink: 2e9, far: 1}
	for _, n.leaf = range [][]int{layouts(400, 50)["mixed"], layouts(400, 80)["mixed"]} {
		f, leaves, complete := n.run(t)
		if slow, _ := slowHosts(leaves, complete); complete || n.mixed(leaves) || f.rounds > 40 || len(slow) > 0 {
			t.Errorf("%d leaves in %d rounds; complete %v, mixed %v, slow %v", len(leaves), f.rounds, complete, n.mixed(leaves), slow)
		}
	}
}

func TestSlowHostsAreNamedAndUplinksMeasured(t *testing.T) {
	n := simulation{leaf: layouts(24, 3)["alternate"], uplink: 2e9, far: 1, slow: []int{7}}
	_, leaves, complete := n.run(t)
	slow, median := slowHosts(leaves, complete)
	if len(slow) != 1 || slow[0].Name != "7" || math.Abs(median/10e9-1) > 0.1 || len(leaves) != 4 || n.mixed(leaves) {
		t.Fatalf("slow %v against %g, in %v", slow, median, leaves)
	}
	if got := leaves[0].Outlet; got < 1.8e9 || got > 2*2.2e9 {
		t.Errorf("the first leaf's uplinks carry %g bytes/s, want about 2e9", got)
	}
}
