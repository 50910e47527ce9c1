package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/tags"
)

// A coordinator is rank 0's side of the examination.
type coordinator struct {
	comm    comm.Comm
	timeout time.Duration
	// ranks holds the description of each rank that sent a hello.
	ranks map[int]rankInfo
	// hosts lists the ranks of each host. The first rank of a host probes the network for it.
	hosts [][]int
}

// collectHellos receives hellos until every rank has sent one, or none comes within the timeout.
func (co *coordinator) collectHellos(ctx context.Context) {
	_, size := co.comm.Place()
	co.ranks = map[int]rankInfo{}
	var acknowledgements errgroup.Group
	for len(co.ranks) < size {
		wait, cancel := context.WithTimeout(ctx, co.timeout)
		info, rank, err := comm.RecvValue[rankInfo](wait, co.comm, comm.Any, tags.DoctorHello)
		cancel()
		if err != nil {
			break
		}
		co.ranks[rank] = info
		acknowledgements.Go(func() error { return co.send(ctx, rank, request{}) })
	}
	// Wait, so that no later request overtakes an acknowledgement. A loss shows as a timeout later.
	_ = acknowledgements.Wait()
}

// groupByHost fills co.hosts. It sorts the hosts by name, with n9 before n10, since hosts with
// neighbouring names tend to share a switch.
func (co *coordinator) groupByHost() {
	byName := map[string][]int{}
	for _, rank := range slices.Sorted(maps.Keys(co.ranks)) {
		name := co.ranks[rank].Where.Host
		byName[name] = append(byName[name], rank)
	}
	shorterFirst := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(byName), shorterFirst) {
		co.hosts = append(co.hosts, byName[name])
	}
}

// measureRound has all the pairs of hosts probe their routes at once. It is a [roundFunc].
func (co *coordinator) measureRound(ctx context.Context, round int, pairs []pair) (samples []sample, silent []int) {
	ctx, cancel := context.WithTimeout(ctx, 2*co.timeout)
	defer cancel()
	rankOf := func(host int) int { return co.hosts[host][0] }
	for _, p := range pairs {
		leader, peer := rankOf(p[0]), rankOf(p[1])
		sendAsync(ctx, co.comm, leader, tags.DoctorOrder, request{Round: round, Peer: peer, Lead: true})
		sendAsync(ctx, co.comm, peer, tags.DoctorOrder, request{Round: round, Peer: leader})
	}
	replies := co.collectReplies(ctx, round, 2*len(pairs))
	for _, p := range pairs {
		measured := replies[rankOf(p[0])]
		s := sample{pair: p, round: round}
		s.Bandwidth, s.Latency = measured.Bandwidth, measured.Latency
		samples = append(samples, s)
		for _, host := range p {
			if _, ok := replies[rankOf(host)]; !ok {
				silent = append(silent, host)
			}
		}
	}
	return samples, silent
}

// collectReplies returns a round's replies by rank, once the expected number has come or ctx ends.
func (co *coordinator) collectReplies(ctx context.Context, round, expected int) map[int]reply {
	replies := map[int]reply{}
	for len(replies) < expected {
		r, rank, err := comm.RecvValue[reply](ctx, co.comm, comm.Any, tags.DoctorResult)
		if err != nil {
			break
		}
		if r.Round == round {
			replies[rank] = r
		}
	}
	return replies
}

// releaseRanks tells every rank that the examination is over.
func (co *coordinator) releaseRanks(ctx context.Context) error {
	var sends errgroup.Group
	for rank := range co.ranks {
		sends.Go(func() error { return co.send(ctx, rank, request{Done: true}) })
	}
	return sends.Wait()
}

func (co *coordinator) send(ctx context.Context, rank int, req request) error {
	ctx, cancel := context.WithTimeout(ctx, co.timeout)
	defer cancel()
	return comm.SendValue(ctx, co.comm, rank, tags.DoctorOrder, req)
}
