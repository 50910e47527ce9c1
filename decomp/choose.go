package decomp

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Shot is one unit of work for a group.
type Shot struct {
	Domain  Domain
	Seconds float64 // predicted time on one rank
	Steps   int     // time steps in all its passes, each with an exchange
}

// A Job is the shots to share out, and the user's limits.
type Job struct {
	Shots        []Shot
	RanksPerShot int  // 0 lets Choose decide
	RankOrder    bool // see [Place]
	// Memory returns an error, with figures, if a rank cannot hold its piece of the largest shot.
	// It may be nil. It may be asked about thousands of cuts: see [Domain.Largest].
	Memory func(Cuts) error
}

// A Choice is a placement, for the costliest shot, whose cuts fit every shot.
type Choice struct {
	Placement
	Seconds float64 // predicted time until the last shot is done
}

// What splitting costs at each step beyond the exchange, so that a near tie goes to the smaller group.
const (
	splitSeconds = 20e-6 // starting more kernels and messages
	splitWaiting = 1.03  // pieces never finish quite together
)

// Choose picks the group size that is predicted to finish first, among the divisors
// of the rank count that fit every shot and fit in memory, and places the groups.
// Groups take shots from a queue, costliest first, so ranks left idle at the end count.
// A forced size that cannot serve is refused with the nearest that can.
func Choose(net Network, job Job) (Choice, error) {
	if len(job.Shots) == 0 || net.Ranks() < 1 {
		return Choice{}, errors.New("there must be at least one shot and one rank")
	}
	s := newSearch(net, job)
	sizes := divisors(net.Ranks())
	if job.RanksPerShot != 0 {
		if _, err := s.candidates(job.RanksPerShot); err != nil {
			return Choice{}, fmt.Errorf("compute.ranks_per_shot = %d: %w; %s", job.RanksPerShot, err, s.nearest(sizes))
		}
		sizes = []int{job.RanksPerShot}
	}
	var best Cuts
	var tooBig error
	soonest := math.Inf(1)
	for _, size := range sizes {
		list, err := s.candidates(size)
		if err != nil && !errors.Is(err, errTooThin) {
			if tooBig = err; size > 1 {
				tooBig = fmt.Errorf("no compute.ranks_per_shot fits in memory on %d ranks; with %d: %w", net.Ranks(), size, err)
			}
		}
		if err != nil || best.Pieces() > 0 && s.bound(list) >= soonest {
			continue
		}
		p := s.quickest(s.domain, list)
		if finish := s.finish(size, s.share(p.Cuts, p.Exchange)); best.Pieces() == 0 || finish < soonest {
			best, soonest = p.Cuts, finish
		}
	}
	if best.Pieces() == 0 {
		return Choice{}, tooBig
	}
	p := s.place(s.domain.layout(best), s.groups(best.Pieces()))
	return Choice{p, s.finish(best.Pieces(), s.share(best, p.Exchange))}, nil
}

var errTooThin = errors.New("a shot's domain is too small for that many pieces, each thicker than the stencil")

// A search is a job, with its shots costliest first, on a network.
type search struct {
	*tree
	Job
	domain Domain // of the costliest shot
	most   Cuts   // that every shot allows
}

func newSearch(net Network, job Job) search {
	job.Shots = slices.SortedStableFunc(slices.Values(job.Shots), func(a, b Shot) int { return cmp.Compare(b.Seconds, a.Seconds) })
	s := search{newTree(net, job.RankOrder), job, job.Shots[0].Domain, job.Shots[0].Domain.most()}
	for _, shot := range job.Shots {
		for a, n := range shot.Domain.most() {
			s.most[a] = min(s.most[a], n)
		}
	}
	return s
}

// candidates returns the cuts worth trying for a group size, or why there is none.
func (s search) candidates(size int) ([]Cuts, error) {
	if size < 1 || s.Ranks()%size != 0 {
		return nil, fmt.Errorf("that does not divide the %d ranks", s.Ranks())
	}
	fit := slices.DeleteFunc(Factor(size, 3), func(c Cuts) bool { return !c.within(s.most) })
	if len(fit) == 0 {
		return nil, errTooThin
	}
	return s.domain.shortlist(fit, s.Memory)
}

// nearest advises on the sizes that work on either side of the forced one.
func (s search) nearest(sizes []int) string {
	sizes = slices.DeleteFunc(sizes, func(size int) bool { _, err := s.candidates(size); return err != nil })
	i, _ := slices.BinarySearch(sizes, s.RanksPerShot)
	var near []string
	for _, size := range sizes[max(i-1, 0):min(i+1, len(sizes))] {
		near = append(near, strconv.Itoa(size))
	}
	if near == nil {
		return "no other value fits in memory, so use more ranks or more memory"
	}
	return fmt.Sprintf(`use %s, or "auto"`, strings.Join(near, " or "))
}

// share returns a group's time for a step as a fraction of one rank's. A rank updates its borders,
// packs and unpacks them at about the same cost, and updates the rest while they travel.
func (s search) share(c Cuts, exchange float64) float64 {
	if c.Pieces() == 1 {
		return 1
	}
	d, costliest := s.domain, s.Shots[0]
	piece, inner := 1.0, 1.0
	for a, n := range c {
		edges, heaviest := d.edges(a, n), 0.0
		for i := range n {
			heaviest = max(heaviest, d.Cost(d.Box.Slab(a, edges[i], edges[i+1])))
		}
		piece *= heaviest / d.Cost(d.Box)
		inner *= 1 - float64(min(n-1, 2)*d.Reach*n)/float64(d.Box.Size()[a])
	}
	rest := piece * inner
	if step := costliest.Seconds / float64(costliest.Steps); step > 0 {
		rest = max(rest, exchange/step)
	}
	return splitWaiting * (2*piece*(1-inner) + rest)
}

// bound returns a time before which none of the cuts can finish, on any network.
func (s search) bound(list []Cuts) float64 {
	least := math.Inf(1)
	for _, c := range list {
		least = min(least, s.share(c, 0))
	}
	return s.finish(list[0].Pieces(), least)
}

// finish returns when the last shot is done if each goes to the first group that is free.
func (s search) finish(size int, share float64) float64 {
	free := make(clocks, min(s.Ranks()/size, len(s.Shots)))
	for _, shot := range s.Shots {
		free[0] += shot.Seconds * share
		if size > 1 {
			free[0] += float64(shot.Steps) * splitSeconds
		}
		heap.Fix(&free, 0)
	}
	return slices.Max(free)
}

// clocks is a heap, of fixed length, of the times at which the groups are next free.
type clocks []float64

func (c clocks) Len() int           { return len(c) }
func (c clocks) Less(i, j int) bool { return c[i] < c[j] }
func (c clocks) Swap(i, j int)      { c[i], c[j] = c[j], c[i] }
func (clocks) Push(any)             {}
func (clocks) Pop() any             { return nil }
