package doctor

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"rtm.example/rtm/internal/run/topology"
)

// A pair holds the numbers of two hosts. The first host sends, and the second acknowledges.
type pair [2]int

func (p pair) sorted() pair { return pair{min(p[0], p[1]), max(p[0], p[1])} }

// A sample is one measurement of a route. Its bandwidth is 0 if the route did not work.
type sample struct {
	pair
	round int
	topology.Speed
}

// measurements holds what the rounds so far have shown. The hosts are numbered from 0.
type measurements struct {
	hosts, rounds int
	// samples holds the routes that worked. broken holds those that failed although both of their
	// hosts still answer the coordinator.
	samples, broken []sample
	// silent marks the hosts that have stopped answering the coordinator.
	silent map[int]bool
}

// A roundFunc measures the routes of all the pairs at once. It returns a sample for each pair, and
// the hosts that did not reply.
type roundFunc func(round int, pairs []pair) (samples []sample, silent []int)

// maxFailedRounds limits the time spent on a broken network, where every round lasts for the whole
// timeout.
const maxFailedRounds = 3

func minRounds(hosts int) int { return bits.Len(uint(hosts)) + 1 }
func maxRounds(hosts int) int { return 4 * minRounds(hosts) }

// measureNetwork measures routes in rounds, in each of which a host has at most one partner.
//
// Measuring every route of N hosts would take N − 1 rounds. This takes from log₂ N to about
// 4·log₂ N. It keeps clusters of hosts that seem to share a leaf switch, and measures one route
// between each two clusters. A cluster of m hosts is compared with m others in one round, so the
// clusters merge quickly. The rounds alternate between the order of the names and a random order.
func measureNetwork(hosts int, measure roundFunc) measurements {
	m := measurements{hosts: hosts, silent: map[int]bool{}}
	random := rand.New(rand.NewPCG(1, 1))
	failedRounds := 0
	for m.rounds < maxRounds(hosts) && failedRounds < maxFailedRounds {
		order := m.answeringHosts()
		if m.rounds%2 == 1 {
			random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		}
		pairs, unpaired := m.pairUp(order, m.clusters(false))
		if len(pairs) == 0 && m.rounds >= minRounds(hosts) {
			break
		}
		// The hosts that are left over measure any route that is still unmeasured.
		extra, _ := m.pairUp(unpaired, m.singletons())
		pairs = append(pairs, extra...)
		if len(pairs) == 0 {
			break
		}
		m.rounds++
		samples, silent := measure(m.rounds, pairs)
		if ok := m.record(samples, silent); !ok {
			failedRounds++
		}
	}
	return m
}

// record stores a round's results. It reports whether every host replied and every route worked.
func (m *measurements) record(samples []sample, silent []int) (ok bool) {
	for _, h := range silent {
		m.silent[h] = true
	}
	ok = len(silent) == 0
	for _, s := range samples {
		if s.Bandwidth > 0 {
			m.samples = append(m.samples, s)
			continue
		}
		ok = false
		if !m.silent[s.pair[0]] && !m.silent[s.pair[1]] {
			m.broken = append(m.broken, s)
		}
	}
	return ok
}

func (m *measurements) answeringHosts() (hosts []int) {
	for h := range m.hosts {
		if !m.silent[h] {
			hosts = append(hosts, h)
		}
	}
	return hosts
}

// pairUp pairs each host with the next one in the list whose cluster has not yet been compared with
// its own. It also returns the hosts for which there is no such partner.
func (m *measurements) pairUp(hosts, clusterOf []int) (pairs []pair, unpaired []int) {
	clusters := func(a, b int) pair { return pair{clusterOf[a], clusterOf[b]}.sorted() }
	compared := map[pair]bool{}
	for _, s := range slices.Concat(m.samples, m.broken) {
		compared[clusters(s.pair[0], s.pair[1])] = true
	}
	waiting := slices.Clone(hosts)
	for len(waiting) > 0 {
		a := waiting[0]
		waiting = waiting[1:]
		i := slices.IndexFunc(waiting, func(b int) bool {
			return clusterOf[a] != clusterOf[b] && !compared[clusters(a, b)]
		})
		if i < 0 {
			unpaired = append(unpaired, a)
			continue
		}
		b := waiting[i]
		waiting = slices.Delete(waiting, i, i+1)
		pairs = append(pairs, pair{a, b})
		compared[clusters(a, b)] = true
	}
	return pairs, unpaired
}
