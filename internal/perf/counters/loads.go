package counters

import (
	"math/rand/v2"
	"slices"
)

// sampled is how many steps stand for a run.
const sampled = 128

// Loads is the work in a fair sample of a rank's time steps (Vitter's algorithm R).
// The choice depends only on the steps' numbers, so the ranks of a group keep the same ones without a message.
type Loads struct {
	Steps  int
	Sample [sampled]float32
}

// Add counts a step.
func (l *Loads) Add(work float64) {
	slot := uint64(l.Steps)
	if l.Steps++; slot >= sampled {
		var random rand.PCG
		random.Seed(slot, slot)
		slot = random.Uint64() % (slot + 1)
	}
	if slot < sampled {
		l.Sample[slot] = float32(work)
	}
}

// pace estimates the sum, over a group's steps, of the most work that any of its ranks had in each. It scales the sample by
// the rank of most work, and so is exact if that one always leads. It is 0 for a lone rank, and if a failed shot parted their counts.
func pace(group []*Share) float32 {
	busiest := group[0]
	for _, s := range group {
		if s.Loads == nil || s.Loads.Steps != group[0].Loads.Steps {
			return 0
		}
		if s.Rank.Work > busiest.Rank.Work {
			busiest = s
		}
	}
	var own, most float64
	step := make([]float32, len(group))
	for i, work := range busiest.Loads.Sample {
		for j, s := range group {
			step[j] = s.Loads.Sample[i]
		}
		own, most = own+float64(work), most+float64(slices.Max(step))
	}
	if own == 0 {
		return 0
	}
	return short(float64(busiest.Rank.Work) * most / own)
}
