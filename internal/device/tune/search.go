package tune

import (
	"errors"
	"fmt"
	"slices"

	"rtm.example/rtm/internal/device"
)

const (
	// rounds is how often a candidate is measured, each time beside the best so far.
	rounds = 3
	// margin is the part of the cost that a candidate must save. Less is noise.
	margin = 0.02
)

// A Trial is what became of one candidate.
type Trial struct {
	Tuning device.Tuning
	Cost   float64 // as a multiple of the default's
	Fault  error   // why it was rejected unmeasured
}

// Search turns one knob at a time, keeps each setting that saves cost, and leaves the device tuned to the winner.
// check says what is wrong with the device as it is tuned, and measure returns its cost.
func (j Job) Search(check func() error, measure func() (float64, error), tell func(Trial)) (Trial, error) {
	best := Trial{Cost: 1}
	defer func() { j.Device.Tune(best.Tuning) }()
	j.Device.Tune(best.Tuning)
	if err := check(); err != nil {
		return best, fmt.Errorf("even untuned, %s fails the check: %w", j.Device.Info().Name, err)
	}
	for _, set := range slices.Concat(j.knobs()...) {
		t := Trial{Tuning: best.Tuning}
		set(&t.Tuning)
		j.Device.Tune(t.Tuning)
		if t.Fault = check(); t.Fault == nil {
			ratio, err := j.compare(t.Tuning, best.Tuning, measure)
			if err != nil {
				return best, err
			}
			if t.Cost = ratio * best.Cost; ratio < 1-margin {
				best = t
			}
		}
		tell(t)
	}
	if best.Cost < 1 { // among many candidates one is lucky, so the winner is measured afresh
		var err error
		if best.Cost, err = j.compare(best.Tuning, device.Tuning{}, measure); err != nil || best.Cost >= 1-margin {
			best = Trial{Cost: 1}
			return best, err
		}
	}
	return best, nil
}

// compare returns the median ratio of two tunings' costs. They take turns, since a machine's speed drifts.
func (j Job) compare(candidate, best device.Tuning, measure func() (float64, error)) (float64, error) {
	var ratios []float64
	for range rounds {
		j.Device.Tune(candidate)
		cost, err := measure()
		j.Device.Tune(best)
		usual, usualErr := measure()
		if err != nil || usualErr != nil {
			return 0, errors.Join(err, usualErr)
		}
		if ratios = append(ratios, cost/usual); slices.Min(ratios) > 1.3 {
			return slices.Min(ratios), nil // it is hopeless
		}
	}
	slices.Sort(ratios)
	return ratios[rounds/2], nil
}
