package doctor

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"rtm.example/rtm/internal/run/topology"
)

// A pair is two hosts, of which the first sends.
type pair [2]int

func (p pair) sorted() pair { return pair{min(p[0], p[1]), max(p[0], p[1])} }

// A sample is one measurement. Its bandwidth is 0 if the hosts could not reach each other.
type sample struct {
	pair
	round int
	topology.Speed
}

// Findings are what a survey learnt about hosts numbered from 0.
type findings struct {
	hosts, rounds   int
	samples, broken []sample
	silent          map[int]bool
}

// mostBadRounds ends a survey of a broken network, where every round takes the whole timeout.
const mostBadRounds = 3

func fewestRounds(hosts int) int { return bits.Len(uint(hosts)) + 1 }
func mostRounds(hosts int) int   { return 4 * fewestRounds(hosts) }

// survey measures routes in rounds, in each of which a host has at most one partner.
// There are between log₂ N and about 4·log₂ N rounds. Each pairs sets of hosts that may share
// a leaf switch but have not been compared; a set of m hosts is compared with m others at once,
// so the sets merge quickly. Rounds alternate between name order and a shuffle.
func survey(hosts int, measure func(round int, pairs []pair) (samples []sample, silent []int)) findings {
	f := findings{hosts: hosts, silent: map[int]bool{}}
	shuffle := rand.New(rand.NewPCG(1, 1))
	for bad := 0; f.rounds < mostRounds(hosts) && bad < mostBadRounds; {
		order := f.answering()
		if f.rounds%2 == 1 {
			shuffle.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		}
		pairs, spare := f.match(order, f.sets(false))
		if len(pairs) == 0 && f.rounds >= fewestRounds(hosts) {
			break
		}
		more, _ := f.match(spare, f.join(nil))
		if pairs = append(pairs, more...); len(pairs) == 0 {
			break
		}
		f.rounds++
		if !f.record(measure(f.rounds, pairs)) {
			bad++
		}
	}
	return f
}

// record keeps a round's samples, and reports whether all went well.
func (f *findings) record(samples []sample, silent []int) bool {
	for _, h := range silent {
		f.silent[h] = true
	}
	before := len(f.samples)
	for _, s := range samples {
		if s.Bandwidth > 0 {
			f.samples = append(f.samples, s)
		} else if !f.silent[s.pair[0]] && !f.silent[s.pair[1]] {
			f.broken = append(f.broken, s)
		}
	}
	return len(silent) == 0 && len(f.samples)-before == len(samples)
}

func (f *findings) answering() (hosts []int) {
	for h := range f.hosts {
		if !f.silent[h] {
			hosts = append(hosts, h)
		}
	}
	return hosts
}

// match pairs each host with the next whose set has not been compared with its own, and returns the rest.
func (f *findings) match(hosts, set []int) (pairs []pair, spare []int) {
	compared := map[pair]bool{}
	sets := func(a, b int) pair { return pair{set[a], set[b]}.sorted() }
	for _, s := range slices.Concat(f.samples, f.broken) {
		compared[sets(s.pair[0], s.pair[1])] = true
	}
	for hosts = slices.Clone(hosts); len(hosts) > 0; hosts = hosts[1:] {
		a := hosts[0]
		i := slices.IndexFunc(hosts, func(b int) bool { return set[a] != set[b] && !compared[sets(a, b)] })
		if i < 0 {
			spare = append(spare, a)
			continue
		}
		pairs, compared[sets(a, hosts[i])] = append(pairs, pair{a, hosts[i]}), true
		hosts = slices.Delete(hosts, i, i+1)
	}
	return pairs, spare
}
