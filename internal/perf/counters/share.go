package counters

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"rtm.example/rtm/internal/sys/energy"
	"rtm.example/rtm/rtm/result"
)

// A Share is one rank's part of the counters, which it sends to rank 0 at the end of a run.
// Its size does not grow with the number of ranks.
type Share struct {
	Rank result.Rank
	// Shots lists the shots of the group, if this rank leads it. Their Start is counted from the
	// start of the first shot.
	Shots []result.Shot
	// Storage holds the waits for storage, except that of the last save.
	Storage result.StorageWaits
	// BusyAfterShots is the seconds of computing since the rank's last shot, which went into the
	// last save.
	BusyAfterShots float32
	// Loads is nil unless shots are split.
	Loads *Loads
	// Card and Processors are the energy that the GPU and the host's processors drew. Each is nil
	// except on the one rank that read that meter.
	Card, Processors *energy.Reading
}

// Spend sets the rank's time in each phase.
func (s *Share) Spend(spent [result.Phases]time.Duration) {
	for p, d := range spent {
		s.Rank.Seconds[p] = float32(d.Seconds())
	}
}

// Join fills in the phases, ranks and shots of c from all ranks' shares.
// The caller must have set c.Start and c.Seconds.
func Join(c *result.Counters, shares []Share) {
	for p := range result.Phase(result.Phases) {
		c.Phases = append(c.Phases, p.String())
	}
	lastShotEnd := joinShots(c, shares)
	paces := pacesByGroup(shares)
	// The ranks wait for each other in the last save, so the busiest decides how much was computing.
	var summing float32
	for _, share := range shares {
		summing = max(summing, share.BusyAfterShots)
	}
	for _, share := range shares {
		r := share.Rank
		// A rank cannot tell waiting for the last shot from waiting for the save that follows it.
		saving := min(max(float32(c.Seconds)-lastShotEnd, 0), r.Seconds[result.Idle])
		r.Seconds[result.Idle] -= saving
		r.Seconds[result.Save] += saving
		for p, seconds := range r.Seconds {
			r.Seconds[p] = fiveDigits(float64(seconds))
		}
		r.Storage = &result.StorageWaits{
			Start:  fiveDigits(float64(share.Storage.Start)),
			Read:   min(fiveDigits(float64(share.Storage.Read)), r.Seconds[result.Read]),
			Save:   min(fiveDigits(float64(share.Storage.Save+max(saving-summing, 0))), r.Seconds[result.Save]),
			Finish: fiveDigits(float64(share.Storage.Finish)),
		}
		r.Work = fiveDigits(float64(r.Work))
		r.Pace = paces[r.Group]
		c.Ranks = append(c.Ranks, r)
	}
}

// joinShots sets c.Shots. It returns when the last shot ended, in seconds after c.Start.
func joinShots(c *result.Counters, shares []Share) (end float32) {
	c.Shots = []result.Shot{}
	for _, share := range shares {
		for _, shot := range share.Shots {
			end = max(end, shot.Start+shot.Seconds)
			shot.Start += float32(c.Start)
			shot.Seconds = fiveDigits(float64(shot.Seconds))
			shot.Group = share.Rank.Group
			c.Shots = append(c.Shots, shot)
		}
	}
	slices.SortStableFunc(c.Shots, func(a, b result.Shot) int { return cmp.Compare(a.Start, b.Start) })
	return end
}

func pacesByGroup(shares []Share) map[int]float32 {
	groups := map[int][]*Share{}
	for i, share := range shares {
		groups[share.Rank.Group] = append(groups[share.Rank.Group], &shares[i])
	}
	paces := map[int]float32{}
	for g, group := range groups {
		paces[g] = groupPace(group)
	}
	return paces
}

// fiveDigits rounds to five significant digits, which keeps the report small.
func fiveDigits(v float64) float32 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 4, 64), 64)
	return float32(v)
}
