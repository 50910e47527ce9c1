package plan

import (
	"context"
	"errors"
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/data/wavelet"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/config"
)

// A SavedStack is a stack that is to be summed.
type SavedStack struct {
	// Folder is where the stack is kept, for messages.
	Folder string
	stack.Manifest
}

// These sentences end the refusals of `rtm stack`.
const (
	sameSettingsAdvice = "`rtm stack` can only filter and sum what was migrated. " +
		"Restore those keys or migrate again; with no -config and none of those keys, it opens any stack"
	sameShotsAdvice = "a stack holds only the sum of its shots, so `rtm stack` cannot take one out. " +
		"Leave that stack out, or migrate the wanted shots again"
)

// A stackChecker compares a configuration with stacks that share one fingerprint.
type stackChecker struct {
	config  config.Config
	stacks  []SavedStack
	threads int

	// plan holds only the configuration's model and survey, as far as they could be read.
	plan *Plan
	// hasModel says that the model was read.
	hasModel bool
	// index finds the stacked shots in the survey. It finds none if there is no survey.
	index shotIndex
	// whyNoSurvey is the reason for that, if plan.Survey is nil.
	whyNoSurvey error

	// notes tells the user what could not be compared.
	notes []string
}

// CheckStacks refuses a configuration that `rtm stack` cannot honour, because it asks for other shots
// or settings than the stacks were migrated with. A key that is not given asks for nothing. It also
// refuses to sum shots that different revisions of the algorithm image differently.
//
// Stacks outlive their inputs, so files that cannot be read are not compared. The notes say which.
func CheckStacks(ctx context.Context, c config.Config, stacks []SavedStack, threads int) (notes []string, err error) {
	s := stackChecker{
		config:  c,
		stacks:  stacks,
		threads: threads,
		plan:    revisionPlan(c, stacks[0].Grid),
	}
	if err := s.checkComparable(); err != nil {
		return nil, err
	}
	if err := s.checkShotNumbers(); err != nil {
		return nil, err
	}
	wanted := s.fingerprintWithoutModel()
	s.whyNoSurvey = s.readInputs(ctx)
	s.addModelSettings(wanted)
	if err := s.checkSettings(wanted); err != nil {
		return nil, err
	}
	for _, check := range []func() error{s.checkSpacing, s.checkShotsListed, s.checkTraces, s.checkRevisions} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return s.notes, nil
}

// revisionPlan returns a plan with the settings by which [algorithmChanges] judges the shots on a grid.
// A configuration that does not describe a whole run gives no band.
func revisionPlan(c config.Config, g grid.Grid) *Plan {
	p := &Plan{LowPassedRicker: lowPassesRicker(c), Scheme: physics.Scheme{Grid: g}}
	if isAutomatic(c.Propagation) {
		p.Grading = &Grading{}
	}
	p.Conditioning.EdgeTaper = c.Data.EdgeTaper
	if c.Check() != nil {
		return p
	}
	if signature, _, err := wavelet.Make(c.Source, c.Propagation.MaxFrequency); err == nil {
		p.Wavelet, p.Band, _ = signature.ForMigration(nilIfEmpty(c.Data.Bandpass))
	}
	return p
}

// namesModel reports whether the configuration has a model. That of `rtm stack` need not.
func (s *stackChecker) namesModel() bool { return s.config.Model.VP != config.Property{} }

// readInputs reads the model, and then indexes every shot in data.files. Its error says why it could
// not get that far, which is no reason to refuse the stacks.
func (s *stackChecker) readInputs(ctx context.Context) (err error) {
	if !s.namesModel() {
		return errors.New("no configuration names the model and the traces")
	}
	s.plan.Earth, err = loadModel(ctx, s.config, s.threads)
	if err != nil {
		s.notef("the model and the traces are not compared with the stack's: %v", err)
		return err
	}
	s.hasModel = true
	if s.config.Survey != nil {
		return errors.New("[survey] holds no traces")
	}
	options := survey.OptionsOf(s.config.Data)
	options.Shots = "all"
	all, err := survey.Index(ctx, options, s.plan.Earth.Volume.Grid)
	if err != nil {
		s.notef("the stacked shots are not compared with data.files: %v", err)
		return err
	}
	s.plan.Survey = all
	s.index = newShotIndex(all.Shots)
	return nil
}

func (s *stackChecker) notef(format string, values ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, values...))
}
