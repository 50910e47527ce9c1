package counters

import (
	"cmp"
	"slices"
	"time"

	"rtm.example/rtm/internal/sys/energy"
	"rtm.example/rtm/rtm/result"
)

// A Share is what one rank sends to rank 0. It does not grow with the number of ranks.
type Share struct {
	Rank  result.Rank
	Shots []result.Shot // of the group that it leads, timed from the start of the shots
	Loads *Loads        // nil unless shots are split
	// Card and Processors are nil unless this rank was the one to read their meter.
	Card, Processors *energy.Reading
}

// Spend sets the rank's time in each phase.
func (s *Share) Spend(spent [result.Phases]time.Duration) {
	for p, d := range spent {
		s.Rank.Seconds[p] = float32(d.Seconds())
	}
}

// Join fills in the ranks and shots of c, whose Start and Seconds must be set.
func Join(c *result.Counters, shares []Share) {
	for p := range result.Phase(result.Phases) {
		c.Phases = append(c.Phases, p.String())
	}
	c.Shots = []result.Shot{}
	var end float32 // of the last shot
	groups := map[int][]*Share{}
	for i, share := range shares {
		groups[share.Rank.Group] = append(groups[share.Rank.Group], &shares[i])
		for _, s := range share.Shots {
			end = max(end, s.Start+s.Seconds)
			s.Start, s.Group = s.Start+float32(c.Start), share.Rank.Group
			s.Seconds = short(float64(s.Seconds))
			c.Shots = append(c.Shots, s)
		}
	}
	slices.SortStableFunc(c.Shots, func(a, b result.Shot) int { return cmp.Compare(a.Start, b.Start) })
	paces := map[int]float32{}
	for g, group := range groups {
		paces[g] = pace(group)
	}
	for _, share := range shares {
		r := share.Rank
		// No rank can tell waiting for the last shot from waiting for the save that follows it.
		saving := min(max(float32(c.Seconds)-end, 0), r.Seconds[result.Idle])
		r.Seconds[result.Idle] -= saving
		r.Seconds[result.Save] += saving
		for p, seconds := range r.Seconds {
			r.Seconds[p] = short(float64(seconds))
		}
		r.Work, r.Pace = short(float64(r.Work)), paces[r.Group]
		c.Ranks = append(c.Ranks, r)
	}
}
