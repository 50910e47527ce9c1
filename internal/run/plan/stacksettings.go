package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/wavelet"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/rtm/config"
)

// This file holds the part of CheckStacks that compares settings.

// checkComparable refuses keys that can be compared only by reading the model, if none is named.
func (s *stackChecker) checkComparable() error {
	if s.namesModel() {
		return nil
	}
	for _, key := range s.config.Written() {
		needsModel := strings.HasPrefix(key, "model.") || strings.HasPrefix(key, "survey.") ||
			key == "data.files" || key == "propagation.max_depth" ||
			key == "propagation.spacing" && s.config.Propagation.Spacing.Model
		if needsModel {
			return fmt.Errorf("%s cannot be compared with the stack without the run's model; "+
				"add -config, or leave the key out", key)
		}
	}
	return nil
}

// fingerprintWithoutModel returns as much of the configuration's fingerprint as is known without
// reading the model or choosing a grid.
func (s *stackChecker) fingerprintWithoutModel() map[string]string {
	c := s.config
	wanted := settings(c)
	// The gathers are compared when they are written, since `rtm stack` may leave them out.
	s.assumeUnchanged(wanted, "gathers.", "propagation.max_frequency", "propagation.time_step")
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
			s.notef("the wavelet is not compared with the stack's: %v", err)
			s.assumeUnchanged(wanted, "source.wavelet")
		}
	}
	return wanted
}

// addModelSettings adds the part of the fingerprint that the model decides.
func (s *stackChecker) addModelSettings(wanted map[string]string) {
	if !s.hasModel {
		s.assumeUnchanged(wanted, "model.", "propagation.max_depth")
		return
	}
	maps.Copy(wanted, modelSettings(s.plan.Earth))
}

// assumeUnchanged gives a fingerprint the stacks' own values for the keys with those prefixes. It is
// for settings that cannot be compared.
func (s *stackChecker) assumeUnchanged(wanted map[string]string, prefixes ...string) {
	for key, value := range s.stacks[0].Fingerprint {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			wanted[key] = value
		}
	}
}

// checkSettings refuses the keys that the user gave, if their values are not those of the stacks.
func (s *stackChecker) checkSettings(wanted map[string]string) error {
	saved := s.stacks[0].Fingerprint
	defaults := settings(config.Default())
	keys := slices.AppendSeq(slices.Collect(maps.Keys(wanted)), maps.Keys(saved))
	slices.Sort(keys)
	var differences []string
	for _, key := range slices.Compact(keys) {
		given := slices.Contains(s.config.Written(), key) || wanted[key] != defaults[key]
		if !given || wanted[key] == saved[key] {
			continue
		}
		if key == "imaging.window" && containsWindow(saved[key], s.config.Imaging.Window) {
			continue // The image can be cut down to a smaller window.
		}
		difference := fmt.Sprintf("%s is %s, but was %s", key, displaySetting(wanted, key), displaySetting(saved, key))
		if key == "model.vp" {
			difference += " (the digest covers its values, extent and place on the map)"
		}
		differences = append(differences, difference)
	}
	if len(differences) == 0 {
		return nil
	}
	return fmt.Errorf("%s was migrated with other settings: %s. %s",
		s.stacks[0].Folder, strings.Join(differences, "; "), sameSettingsAdvice)
}

// displaySetting returns the value of a key in a fingerprint, for a message.
func displaySetting(fingerprint map[string]string, key string) string {
	if key == "data.end_taper" {
		return cmp.Or(fingerprint[key], "0") // A fingerprint leaves this key out when it is 0.
	}
	return stack.DisplayValue(cmp.Or(fingerprint[key], "not set"))
}

// containsWindow reports whether a window lies within one that a fingerprint holds as text, such as
// "[[2000 5000] [0 1500]]". An empty text stands for the whole image.
func containsWindow(text string, window [][2]float64) bool {
	limits := strings.Fields(strings.NewReplacer("[", " ", "]", " ").Replace(text))
	if len(limits) == 0 {
		return true
	}
	if len(limits) != 2*len(window) {
		return false
	}
	for a, inner := range window {
		first, _ := strconv.ParseFloat(limits[2*a], 64)
		last, _ := strconv.ParseFloat(limits[2*a+1], 64)
		if inner[0] < first || inner[1] > last {
			return false
		}
	}
	return true
}

// checkSpacing refuses a propagation.spacing that is not that of the stacks.
func (s *stackChecker) checkSpacing() error {
	given := s.config.Propagation.Spacing
	wanted := given.Metres
	if given.Model && s.hasModel {
		model := s.plan.Earth.Volume.Grid
		wanted = grid.PerAxis(model.Dims, model.Spacing)
	}
	first := s.stacks[0]
	saved := grid.PerAxis(first.Grid.Dims, first.Grid.Spacing)
	if wanted != nil && !slices.Equal(wanted, saved) {
		return fmt.Errorf("propagation.spacing is %v, but %s was migrated with %v; "+
			"output.spacing resamples the image. %s", wanted, first.Folder, saved, sameSettingsAdvice)
	}
	return nil
}
