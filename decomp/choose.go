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
	Domain Domain
	// Seconds is the predicted time of the shot on one rank.
	Seconds float64
	// Steps counts the time steps of all its propagations. Each has a border exchange.
	Steps int
}

// A Job is the shots to share out, and the user's limits.
type Job struct {
	Shots []Shot
	// RanksPerShot forces the size of a group. If it is 0, Choose decides.
	RanksPerShot int
	// RankOrder makes groups and pieces take the ranks in order, whatever the network.
	RankOrder bool
	// Memory returns an error, with figures, if a rank cannot hold its piece of the largest shot.
	// It may be nil. It may be asked about thousands of cuts: see [Domain.Largest].
	Memory func(Cuts) error
}

// A Choice is a placement, for the costliest shot, whose cuts fit every shot.
type Choice struct {
	Placement
	// Seconds is the predicted time until the last shot is done.
	Seconds float64
}

// Splitting a shot has these costs beyond the exchange, so that a near tie goes to the smaller group.
const (
	// splitSeconds is the time in each step for starting more kernels and messages.
	splitSeconds = 20e-6
	// splitWaiting multiplies the time of a step, since pieces never finish quite together.
	splitWaiting = 1.03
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
			return Choice{}, fmt.Errorf("compute.ranks_per_shot = %d: %w; %s",
				job.RanksPerShot, err, s.suggestSizes(sizes))
		}
		sizes = []int{job.RanksPerShot}
	}
	best, err := s.bestCuts(sizes)
	if err != nil {
		return Choice{}, err
	}
	p := s.place(s.domain.layout(best), s.groups(best.Pieces()))
	return Choice{p, s.makespan(best.Pieces(), s.relativeStepTime(best, p.Exchange))}, nil
}

var errTooThin = errors.New("a shot's domain is too small for that many pieces, each thicker than the stencil")

// A search holds a job, with its shots sorted costliest first, and the network to run it on.
type search struct {
	*tree
	Job
	// domain is that of the costliest shot.
	domain Domain
	// limit holds the most pieces along each axis that every shot allows.
	limit Cuts
}

func newSearch(net Network, job Job) search {
	costliestFirst := func(a, b Shot) int { return cmp.Compare(b.Seconds, a.Seconds) }
	job.Shots = slices.SortedStableFunc(slices.Values(job.Shots), costliestFirst)
	domain := job.Shots[0].Domain
	s := search{tree: newTree(net, job.RankOrder), Job: job, domain: domain, limit: domain.maxCuts()}
	for _, shot := range job.Shots {
		for a, n := range shot.Domain.maxCuts() {
			s.limit[a] = min(s.limit[a], n)
		}
	}
	return s
}

// bestCuts returns the cuts with which the job ends soonest, over the given sizes of group.
// If none fits in memory, it returns the error of the largest size that the shots allow.
func (s search) bestCuts(sizes []int) (Cuts, error) {
	var best Cuts
	var memoryErr error
	found := false
	soonest := math.Inf(1)
	for _, size := range sizes {
		list, err := s.candidates(size)
		if errors.Is(err, errTooThin) {
			continue
		}
		if err != nil {
			memoryErr = err
			if size > 1 {
				memoryErr = fmt.Errorf("no compute.ranks_per_shot fits in memory on %d ranks; with %d: %w",
					s.Ranks(), size, err)
			}
			continue
		}
		if found && s.lowerBound(list) >= soonest {
			continue
		}
		p := s.quickest(s.domain, list)
		end := s.makespan(size, s.relativeStepTime(p.Cuts, p.Exchange))
		if !found || end < soonest {
			best, soonest, found = p.Cuts, end, true
		}
	}
	if !found {
		return Cuts{}, memoryErr
	}
	return best, nil
}

// candidates returns the cuts worth trying for a group size, or why there is none.
func (s search) candidates(size int) ([]Cuts, error) {
	if size < 1 || s.Ranks()%size != 0 {
		return nil, fmt.Errorf("that does not divide the %d ranks", s.Ranks())
	}
	fit := slices.DeleteFunc(Factor(size, 3), func(c Cuts) bool { return !c.within(s.limit) })
	if len(fit) == 0 {
		return nil, errTooThin
	}
	return s.domain.shortlist(fit, s.Memory)
}

// suggestSizes advises the user of the nearest sizes that work, on either side of the forced one.
func (s search) suggestSizes(sizes []int) string {
	sizes = slices.DeleteFunc(sizes, func(size int) bool {
		_, err := s.candidates(size)
		return err != nil
	})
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

// relativeStepTime returns a group's time for a step, as a fraction of one rank's time alone,
// given the seconds that its border exchange takes.
//
// A rank first updates its borders. Packing and unpacking them costs about as much again. It then
// updates the inner cells while the borders travel. So a step takes 2·borders + max(inner, exchange).
func (s search) relativeStepTime(c Cuts, exchange float64) float64 {
	if c.Pieces() == 1 {
		return 1
	}
	d, costliest := s.domain, s.Shots[0]
	// piece is the heaviest piece's fraction of the shot, and inner is the fraction of a piece that
	// is not border.
	piece, inner := 1.0, 1.0
	for a, n := range c {
		edges := d.edges(a, n)
		heaviest := 0.0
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

// lowerBound returns a time before which none of the cuts can finish, on any network.
func (s search) lowerBound(list []Cuts) float64 {
	least := math.Inf(1)
	for _, c := range list {
		least = min(least, s.relativeStepTime(c, 0))
	}
	return s.makespan(list[0].Pieces(), least)
}

// makespan returns when the last shot is done, in seconds, if each shot goes to the first group that
// is free. The groups have that size, and that time for a step relative to one rank's.
func (s search) makespan(size int, stepTime float64) float64 {
	free := make(freeTimes, min(s.Ranks()/size, len(s.Shots)))
	for _, shot := range s.Shots {
		free[0] += shot.Seconds * stepTime
		if size > 1 {
			free[0] += float64(shot.Steps) * splitSeconds
		}
		heap.Fix(&free, 0)
	}
	return slices.Max(free)
}

// freeTimes is a heap, of fixed length, of the times at which the groups are next free.
type freeTimes []float64

func (c freeTimes) Len() int           { return len(c) }
func (c freeTimes) Less(i, j int) bool { return c[i] < c[j] }
func (c freeTimes) Swap(i, j int)      { c[i], c[j] = c[j], c[i] }
func (freeTimes) Push(any)             {}
func (freeTimes) Pop() any             { return nil }
