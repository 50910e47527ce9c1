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

// The director is rank 0's side of the examination.
type director struct {
	c       comm.Comm
	timeout time.Duration
	members map[int]member // by rank, of those that said hello
	hosts   [][]int        // the ranks of each host; the first speaks for it
}

// muster takes hellos until every rank has sent one, or none comes for the timeout.
// It sorts the hosts by name, n9 before n10, since neighbours in name tend to share a switch.
func (d *director) muster(ctx context.Context) {
	_, size := d.c.Place()
	d.members = map[int]member{}
	var acknowledgements errgroup.Group // none may be overtaken by the order to go
	defer acknowledgements.Wait()       //nolint:errcheck // a loss shows as the silence that follows
	for len(d.members) < size {
		wait, cancel := context.WithTimeout(ctx, d.timeout)
		m, rank, err := comm.RecvValue[member](wait, d.c, comm.Any, tags.DoctorHello)
		cancel()
		if err != nil {
			break
		}
		d.members[rank] = m
		acknowledgements.Go(func() error { return d.tell(ctx, rank, order{}) })
	}
	byName := map[string][]int{}
	for _, rank := range slices.Sorted(maps.Keys(d.members)) {
		name := d.members[rank].Where.Host
		byName[name] = append(byName[name], rank)
	}
	for _, name := range slices.SortedFunc(maps.Keys(byName), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }) {
		d.hosts = append(d.hosts, byName[name])
	}
}

// measure runs one round. It returns a sample for each pair, and the hosts that fell silent.
func (d *director) measure(ctx context.Context, round int, pairs []pair) (samples []sample, silent []int) {
	ctx, cancel := context.WithTimeout(ctx, 2*d.timeout)
	defer cancel()
	for _, p := range pairs {
		a, b := d.hosts[p[0]][0], d.hosts[p[1]][0]
		post(ctx, d.c, a, tags.DoctorOrder, order{Round: round, Peer: b, Lead: true})
		post(ctx, d.c, b, tags.DoctorOrder, order{Round: round, Peer: a})
	}
	results := map[int]result{}
	for len(results) < 2*len(pairs) {
		r, rank, err := comm.RecvValue[result](ctx, d.c, comm.Any, tags.DoctorResult)
		if err != nil {
			break
		}
		if r.Round == round {
			results[rank] = r
		}
	}
	for _, p := range pairs {
		s, r := sample{pair: p, round: round}, results[d.hosts[p[0]][0]]
		s.Bandwidth, s.Latency = r.Bandwidth, r.Latency
		samples = append(samples, s)
		for _, h := range p {
			if _, ok := results[d.hosts[h][0]]; !ok {
				silent = append(silent, h)
			}
		}
	}
	return samples, silent
}

// dismiss lets the other ranks go, and reports whether all could be told.
func (d *director) dismiss(ctx context.Context) bool {
	var sends errgroup.Group
	for rank := range d.members {
		sends.Go(func() error { return d.tell(ctx, rank, order{Done: true}) })
	}
	return sends.Wait() == nil
}

func (d *director) tell(ctx context.Context, rank int, o order) error {
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	return comm.SendValue(ctx, d.c, rank, tags.DoctorOrder, o)
}
