// Package restart keeps a run's work folder: who may use it, which of its saves
// can be trusted, and how it becomes the finished stack.
package restart

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"rtm.example/rtm/internal/image/stack"
)

// state is what a work folder offers a run.
type state struct {
	saves  []stack.Manifest // at most two, newest first; the first is verified
	damage error            // why a newer save was passed over
}

// Inspect returns the shots that a run would keep from dir, or the error with
// which it would refuse the saved state. It changes nothing.
func Inspect(dir string, want stack.Manifest) ([]stack.Shot, error) {
	s, err := load(stack.Folder{Dir: dir}, want)
	if err != nil || len(s.saves) == 0 {
		return nil, err
	}
	return s.saves[0].Shots, nil
}

// load finds the newest save that is intact.
func load(f stack.Folder, want stack.Manifest) (s state, err error) {
	err = f.ReadSaves(func(saves []int) error {
		s = state{}
		for i, save := range saves {
			m, err := verify(f, save, want)
			if errors.Is(err, stack.ErrDamaged) {
				s.damage = cmp.Or(s.damage, err)
				continue
			}
			if err != nil {
				return err
			}
			s.saves = []stack.Manifest{m}
			if i+1 < len(saves) {
				if previous, err := f.Manifest(saves[i+1]); err == nil {
					s.saves = append(s.saves, previous)
				}
			}
			return nil
		}
		if s.damage != nil {
			return fmt.Errorf("%w. No earlier save is intact: restore the folder from a backup, or start afresh with -discard-state", s.damage)
		}
		return nil
	})
	if err != nil {
		return s, fmt.Errorf("output.work: %w", err)
	}
	return s, nil
}

// verify checks a save's settings, then all its tiles.
func verify(f stack.Folder, save int, want stack.Manifest) (stack.Manifest, error) {
	s, err := f.Open(save)
	if err != nil {
		return stack.Manifest{}, err
	}
	defer s.Close()
	differences := stack.Differences(s.Manifest(), want)
	var oldDefaults []string
	for _, d := range differences {
		if d.B == "auto" && s.Manifest().Version == 1 { // its keys had no such default
			oldDefaults = append(oldDefaults, d.Name+" = "+strings.NewReplacer("unset", "0", "+Inf", "inf", " ", ", ").Replace(d.A))
		}
	}
	if len(oldDefaults) > 0 && len(oldDefaults) == len(differences) {
		return stack.Manifest{}, fmt.Errorf("the shots saved in %s were migrated by an earlier rtm, with other defaults. They are kept, and `rtm stack` opens them. "+
			"To finish the run as it was begun, set %s; for a better image, start afresh with -discard-state", f.Dir, strings.Join(oldDefaults, ", "))
	}
	if len(differences) > 0 {
		return stack.Manifest{}, otherInputs(f.Dir, "migrated", differences)
	}
	return s.Manifest(), s.Verify()
}

// otherInputs refuses the shots in dir, which were "migrated" or "modelled" with other settings than are now asked for.
func otherInputs(dir, computed string, differences []stack.Difference) error {
	var changes []string
	for _, d := range differences {
		changes = append(changes, fmt.Sprintf("%s was %s and is now %s", d.Name, d.A, d.B))
	}
	return fmt.Errorf("the shots saved in %s were %s with other inputs: %s. Change them back, or start afresh with -discard-state",
		dir, computed, strings.Join(changes, "; "))
}
