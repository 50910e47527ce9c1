package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/data/wavelet"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/rtm/config"
)

// A SavedStack is a stack that is to be summed, and its folder.
type SavedStack struct {
	Folder string
	stack.Manifest
}

// A stackCheck compares a configuration with stacks that share one fingerprint.
type stackCheck struct {
	*Plan   // with its model and its survey, as far as they could be read
	config  config.Config
	stacks  []SavedStack
	threads int
	notes   []string
	unread  error // why there is no survey
}

// CheckStacks refuses a configuration that `rtm stack` cannot honour, because it asks for other shots or settings than the stacks
// were migrated with. A key that is not given asks for nothing. It also refuses to sum shots that different methods imaged differently.
//
// Stacks outlive their inputs, so files that cannot be read are not compared. The notes say so.
func CheckStacks(ctx context.Context, c config.Config, stacks []SavedStack, threads int) (notes []string, err error) {
	s := stackCheck{Plan: &Plan{LowPassedRicker: cutsRicker(c)}, config: c, stacks: stacks, threads: threads}
	if err := cmp.Or(s.checkComparable(), s.checkNumbers()); err != nil {
		return nil, err
	}
	wanted := s.wanted(ctx)
	for _, check := range []func() error{func() error { return s.checkSettings(wanted) }, s.checkSpacing, s.checkShots, s.checkTraces, s.checkMethods} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return s.notes, nil
}

// wanted reads the inputs, and returns as much of the configuration's fingerprint as is known without choosing a grid.
func (s *stackCheck) wanted(ctx context.Context) map[string]string {
	c, held := s.config, s.stacks[0].Fingerprint
	wanted := settings(c)
	keep := func(prefixes ...string) { // what cannot be compared counts as unchanged
		for key, value := range held {
			if slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(key, p) }) {
				wanted[key] = value
			}
		}
	}
	keep("propagation.max_frequency", "propagation.time_step")
	keep("gathers.") // they are compared where they are written
	if f := c.Propagation.MaxFrequency; f != 0 {
		wanted["propagation.max_frequency"] = fmt.Sprint(f)
	}
	if step := c.Propagation.TimeStep; step != 0 {
		wanted["propagation.time_step"] = fmt.Sprint(float64(step))
	}
	if c.Source.File() != "" {
		w, _, err := wavelet.Make(c.Source, c.Propagation.MaxFrequency)
		wanted["source.wavelet"] = w.Name
		if err != nil {
			s.notes = append(s.notes, fmt.Sprintf("the wavelet is not compared with the stack's: %v", err))
			keep("source.wavelet")
		}
	}
	if s.unread = s.readModel(ctx); s.unread != nil {
		keep("model.", "propagation.max_depth")
		return wanted
	}
	maps.Copy(wanted, modelSettings(s.Earth))
	if c.Survey != nil {
		s.unread = errors.New("[survey] holds no traces")
		return wanted
	}
	options := survey.OptionsOf(c.Data)
	options.Shots = "all"
	if s.Survey, s.unread = survey.Index(ctx, options, s.Earth.Volume.Grid); s.unread != nil {
		s.notes = append(s.notes, fmt.Sprintf("the stacked shots are not compared with data.files: %v", s.unread))
	}
	return wanted
}

func (s *stackCheck) readModel(ctx context.Context) (err error) {
	if s.config.Model.VP == (config.Property{}) {
		return errors.New("no configuration names the model and the traces")
	}
	if s.Earth, err = setting(ctx, s.config).Load(ctx, s.config.Model, s.threads); err != nil {
		s.notes = append(s.notes, fmt.Sprintf("the model and the traces are not compared with the stack's: %v", err))
	}
	return err
}

const asMigrated = "`rtm stack` can only filter and sum what was migrated. Restore those keys or migrate again; with no -config and none of those keys, it opens any stack"

// checkComparable refuses keys that describe files, if no model is named by which they could be read.
func (s *stackCheck) checkComparable() error {
	if s.config.Model.VP != (config.Property{}) {
		return nil
	}
	for _, key := range s.config.Written() {
		if strings.HasPrefix(key, "model.") || strings.HasPrefix(key, "survey.") || key == "data.files" || key == "propagation.max_depth" ||
			key == "propagation.spacing" && s.config.Propagation.Spacing.Model {
			return fmt.Errorf("%s cannot be compared with the stack without the run's model; add -config, or leave the key out", key)
		}
	}
	return nil
}

// described returns the value of a key in some settings, for a message.
func described(key string, settings map[string]string) string {
	if key == "data.end_taper" { // the settings leave it out when it is 0
		return cmp.Or(settings[key], "0")
	}
	return stack.DisplayValue(cmp.Or(settings[key], "not set"))
}

// checkSettings refuses the given keys whose values are not the stacks'.
func (s *stackCheck) checkSettings(wanted map[string]string) error {
	held, defaults := s.stacks[0].Fingerprint, settings(config.Default())
	keys := slices.AppendSeq(slices.Collect(maps.Keys(wanted)), maps.Keys(held))
	slices.Sort(keys)
	var differences []string
	for _, key := range slices.Compact(keys) {
		given := slices.Contains(s.config.Written(), key) || wanted[key] != defaults[key]
		if !given || wanted[key] == held[key] || key == "imaging.window" && holdsWindow(held[key], s.config.Imaging.Window) {
			continue
		}
		differences = append(differences, fmt.Sprintf("%s is %s, but was %s", key, described(key, wanted), described(key, held)))
		if key == "model.vp" {
			differences[len(differences)-1] += " (the digest covers its values, extent and place on the map)"
		}
	}
	if differences != nil {
		return fmt.Errorf("%s was migrated with other settings: %s. %s", s.stacks[0].Folder, strings.Join(differences, "; "), asMigrated)
	}
	return nil
}

// holdsWindow reports whether a window lies within the one in a fingerprint, so that the image can be cut down to it.
func holdsWindow(migrated string, window [][2]float64) bool {
	limits := strings.Fields(strings.NewReplacer("[", " ", "]", " ").Replace(migrated))
	if len(limits) != 2*len(window) {
		return len(limits) == 0
	}
	for a, r := range window {
		first, _ := strconv.ParseFloat(limits[2*a], 64)
		last, _ := strconv.ParseFloat(limits[2*a+1], 64)
		if r[0] < first || r[1] > last {
			return false
		}
	}
	return true
}

// checkSpacing refuses a propagation.spacing that is not the stacks'.
func (s *stackCheck) checkSpacing() error {
	g, given := s.stacks[0].Grid, s.config.Propagation.Spacing
	wanted := given.Metres
	if model := s.Earth.Volume.Grid; given.Model && model.Dims != 0 {
		wanted = grid.PerAxis(model.Dims, model.Spacing)
	}
	if held := grid.PerAxis(g.Dims, g.Spacing); wanted != nil && !slices.Equal(wanted, held) {
		return fmt.Errorf("propagation.spacing is %v, but %s was migrated with %v; output.spacing resamples the image. %s", wanted, s.stacks[0].Folder, held, asMigrated)
	}
	return nil
}

const summed = "a stack holds only the sum of its shots, so `rtm stack` cannot take one out. Leave that stack out, or migrate the wanted shots again"

// checkNumbers refuses a stacked shot that data.shots leaves out.
func (s *stackCheck) checkNumbers() error {
	selects, err := survey.Selects(s.config.Data.Shots)
	if err != nil {
		return err
	}
	for _, saved := range s.stacks {
		for _, shot := range saved.Shots {
			if !selects(shot.Number) {
				return fmt.Errorf("data.shots = %q leaves out shot %d, which %s holds; %s", s.config.Data.Shots, shot.Number, saved.Folder, summed)
			}
		}
	}
	return nil
}

// checkShots refuses a stacked shot that data.files or data.shot_step leaves out. A stack with none of
// the files' shots is the work of another job, and is welcome beside one that has some.
func (s *stackCheck) checkShots() error {
	d := s.config.Data
	if s.Survey == nil {
		if d.ShotStep > 1 {
			return fmt.Errorf("data.shot_step = %d cannot be compared with the stack, since %w; leave the key out", d.ShotStep, s.unread)
		}
		return nil
	}
	selects, _ := survey.Selects(d.Shots)
	taken, selected := make([]bool, len(s.Survey.Shots)), 0
	for i, shot := range s.Survey.Shots {
		if selects(shot.Number) {
			taken[i], selected = selected%d.ShotStep == 0, selected+1
		}
	}
	index, related := s.shotIndex(), false
	for _, saved := range s.stacks {
		var absent []stack.Shot
		for _, shot := range saved.Shots {
			switch i, found := index.find(shot); {
			case !found:
				absent = append(absent, shot)
			case !taken[i] && d.ShotStep > 1:
				return fmt.Errorf("data.shot_step = %d leaves out shot %d, which %s holds; %s", d.ShotStep, shot.Number, saved.Folder, summed)
			}
		}
		if len(absent) > 0 && len(absent) < len(saved.Shots) {
			return fmt.Errorf("data.files lack shot %d (%s), which %s holds; %s", absent[0].Number, absent[0].ID, saved.Folder, summed)
		}
		related = related || len(absent) == 0
	}
	if !related {
		return fmt.Errorf("data.files hold none of the shots in %s. %s", s.stacks[0].Folder, asMigrated)
	}
	return nil
}

// checkTraces refuses files that hold other traces under the names of the stacked shots, as a new delivery does.
// It reads three shots of each stack, since reading all could take as long as the migration's own input did.
func (s *stackCheck) checkTraces() error {
	if s.Survey == nil {
		return nil
	}
	index := s.shotIndex()
	for _, saved := range s.stacks {
		for _, k := range spreadOver(len(saved.Shots), 3) {
			shot := saved.Shots[k]
			i, found := index.find(shot)
			if !found || s.outdated(shot, index) != "" {
				continue
			}
			if g, err := s.Survey.Read(i); err == nil && GatherDigest(g, s.threads) != shot.Digest {
				return fmt.Errorf("data.files hold other traces or receivers for shot %d than %s was migrated from. %s", shot.Number, saved.Folder, asMigrated)
			}
		}
	}
	return nil
}

// checkMethods refuses to merge stacks of different methods, unless every shot of another method would be migrated alike today.
func (s *stackCheck) checkMethods() error {
	methods := map[int]bool{}
	for _, saved := range s.stacks {
		for _, shot := range saved.Shots {
			methods[shot.Method] = true
		}
	}
	if len(s.stacks) == 1 || len(methods) == 1 {
		return nil
	}
	var index shotIndex
	if s.Survey != nil {
		index = s.shotIndex()
	}
	for _, saved := range s.stacks {
		for _, shot := range saved.Shots {
			if why := s.outdated(shot, index); why != "" {
				return fmt.Errorf("%s holds shot %d, which %s. It opens alone, but cannot be summed with shots of another method; migrate it again", saved.Folder, shot.Number, why)
			}
			if _, found := index.find(shot); !found && shot.Method != AlgorithmRevision {
				return fmt.Errorf("%s holds shot %d, which an earlier rtm migrated by method %d. Only its traces can show whether method %d gives the same image, so add their file to data.files",
					saved.Folder, shot.Number, shot.Method, AlgorithmRevision)
			}
		}
	}
	return nil
}
