// Package crosscheck compares the inputs of a run with each other, to find the slips that no reader
// can see in one file: a number in the wrong unit, a model of another place, or a depth that is given
// twice. Each check names the likely slip and its cure, and not the distant effect.
//
// To add a check, write a function of the type [check] and add it to list.go. It returns a plain error
// if the run would be wrong, and the result of [doubt] only if the input is truly ambiguous. A clean
// input must draw neither.
package crosscheck

import (
	"context"
	"errors"
	"fmt"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/data/wavelet"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/rtm/config"
)

// Inputs are the inputs of a run, each read and found sound by itself.
type Inputs struct {
	Config config.Config
	// Modelling is set if the traces are to be modelled, so that the files give only their geometry.
	Modelling bool
	// Headers sums up the trace headers of the survey, or of one file of it.
	Headers survey.HeaderStatistics
	// Earth and Survey are nil if a file of traces is checked alone.
	Earth  *earth.Model
	Survey *survey.Survey
	// Signature is the source wavelet. Only [RunOnWavelet] needs it.
	Signature wavelet.Signature
}

// A check looks for one kind of slip.
type check func(context.Context, Inputs) error

// A doubtError is a finding that may be no mistake, so the run goes on with a warning.
type doubtError string

func (d doubtError) Error() string { return string(d) }

// doubt returns a finding that is a warning, and not a refusal.
func doubt(format string, values ...any) error { return doubtError(fmt.Sprintf(format, values...)) }

// formatRange formats a range times a factor, as in "4 to 12", or "8" if its ends are equal.
func formatRange(r survey.Range[float64], factor float64) string {
	if r.Span() == 0 {
		return fmt.Sprintf("%.6g", factor*r.Low)
	}
	return fmt.Sprintf("%.6g to %.6g", factor*r.Low, factor*r.High)
}

// RunOnGrid makes the checks that need only the Config and the Earth. It returns the first refusal.
func RunOnGrid(ctx context.Context, in Inputs) error {
	_, err := run(ctx, in, gridChecks())
	return err
}

// RunOnWavelet makes the checks that need the Config, the Headers and the Signature. It returns the first
// refusal.
func RunOnWavelet(ctx context.Context, in Inputs) error {
	_, err := run(ctx, in, waveletChecks())
	return err
}

// Run makes the other checks. It returns the warnings, and the first refusal.
func Run(ctx context.Context, in Inputs) (warnings []string, err error) {
	checks := headerChecks()
	if !in.Modelling {
		checks = append(checks, sampleChecks()...)
	}
	if in.Earth != nil {
		checks = append(checks, modelChecks()...)
	}
	return run(ctx, in, checks)
}

func run(ctx context.Context, in Inputs, checks []check) (warnings []string, err error) {
	for _, c := range checks {
		err := c(ctx, in)
		if errors.As(err, new(doubtError)) {
			warnings = append(warnings, err.Error())
		} else if err != nil {
			return warnings, err
		}
	}
	return warnings, nil
}
