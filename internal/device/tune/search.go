package tune

import (
	"errors"
	"fmt"
	"slices"

	"rtm.example/rtm/internal/device"
)

const (
	// rounds is how many times a candidate is measured, each time beside the best tuning so far.
	rounds = 3
	// minSaving is the fraction of the cost that a candidate must save. A smaller saving is noise.
	minSaving = 0.02
	// hopelessRatio is the relative cost above which a candidate is not measured again.
	hopelessRatio = 1.3
)

// A Trial is the outcome for one candidate tuning.
type Trial struct {
	Tuning device.Tuning
	// Cost is the candidate's cost as a multiple of the default tuning's.
	Cost float64
	// Rejection says why the candidate failed the check. It was then not measured.
	Rejection error
}

// Search is a greedy coordinate search: it tries each setting of each knob in turn, and keeps those
// that lower the cost. It leaves the device with the best tuning, and returns it.
//
// The function check reports whether the device computes correctly as it is now tuned, and measure
// returns its cost in time or energy. Each trial is passed to report as it ends.
func (j Job) Search(check func() error, measure func() (float64, error), report func(Trial)) (Trial, error) {
	untuned := Trial{Cost: 1}
	best := untuned
	defer func() { j.Device.Tune(best.Tuning) }()

	j.Device.Tune(untuned.Tuning)
	if err := check(); err != nil {
		return best, fmt.Errorf("even untuned, %s fails the check: %w", j.Device.Info().Name, err)
	}
	for _, set := range slices.Concat(j.knobs()...) {
		trial := Trial{Tuning: best.Tuning}
		set(&trial.Tuning)
		j.Device.Tune(trial.Tuning)
		trial.Rejection = check()
		if trial.Rejection != nil {
			report(trial)
			continue
		}
		ratio, err := j.costRatio(trial.Tuning, best.Tuning, measure)
		if err != nil {
			return best, err
		}
		trial.Cost = ratio * best.Cost
		if ratio < 1-minSaving {
			best = trial
		}
		report(trial)
	}
	if best.Cost >= 1 {
		return best, nil
	}

	// Among many candidates one may win by chance, so the winner is measured afresh.
	cost, err := j.costRatio(best.Tuning, untuned.Tuning, measure)
	best.Cost = cost
	if err != nil || cost >= 1-minSaving {
		best = untuned
	}
	return best, err
}

// costRatio returns the median ratio of a candidate's cost to a baseline's. The two are measured in
// turns, because a machine's speed drifts.
func (j Job) costRatio(candidate, baseline device.Tuning, measure func() (float64, error)) (float64, error) {
	var ratios []float64
	for range rounds {
		j.Device.Tune(candidate)
		candidateCost, candidateErr := measure()
		j.Device.Tune(baseline)
		baselineCost, baselineErr := measure()
		if err := errors.Join(candidateErr, baselineErr); err != nil {
			return 0, err
		}
		ratios = append(ratios, candidateCost/baselineCost)
		if least := slices.Min(ratios); least > hopelessRatio {
			return least, nil
		}
	}
	slices.Sort(ratios)
	return ratios[rounds/2], nil
}
