package counters

import (
	"math/rand/v2"
	"slices"
)

// sampledSteps is the size of the sample of time steps that stands for a whole run.
const sampledSteps = 128

// Loads keeps a rank's work in a uniform random sample of its time steps, by reservoir sampling
// (Vitter 1985, algorithm R). The choice depends only on the steps' numbers, so the ranks of a
// group keep the same steps without a message.
type Loads struct {
	Steps  int
	Sample [sampledSteps]float32
}

// Add counts a time step and its work.
func (l *Loads) Add(work float64) {
	step := uint64(l.Steps)
	l.Steps++
	slot := step
	if step >= sampledSteps {
		var random rand.PCG
		random.Seed(step, step)
		slot = random.Uint64() % (step + 1)
	}
	if slot < sampledSteps {
		l.Sample[slot] = float32(work)
	}
}

// groupPace estimates result.Rank.Pace, which is Σ over steps of the most work that any rank of
// the group had in the step. The sample is scaled to the whole run by the rank with the most work,
// so the estimate is exact if that rank is the busiest in every step.
//
// It returns 0 if shots are not split, or if a failed shot left the ranks with different steps.
func groupPace(group []*Share) float32 {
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
		own += float64(work)
		most += float64(slices.Max(step))
	}
	if own == 0 {
		return 0
	}
	return fiveDigits(float64(busiest.Rank.Work) * most / own)
}
