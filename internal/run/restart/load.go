package restart

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"rtm.example/rtm/internal/image/stack"
)

// A state is what a run can resume from in a work folder.
type state struct {
	// saves holds at most two saves, newest first. The first is verified, and the second is kept in
	// case the first is later damaged.
	saves []stack.Manifest
	// damage says why a newer save was skipped, or is nil.
	damage error
}

// Inspect returns the shots that a run would keep from dir, or the error with which it would refuse
// the saved state. It changes nothing.
func Inspect(dir string, want stack.Manifest) ([]stack.Shot, error) {
	s, err := load(stack.Folder{Dir: dir}, want)
	if err != nil || len(s.saves) == 0 {
		return nil, err
	}
	return s.saves[0].Shots, nil
}

// load finds the newest save that is intact, even while a running job is adding saves.
func load(f stack.Folder, want stack.Manifest) (state, error) {
	var s state
	err := f.ReadSaves(func(saves []int) (err error) {
		s, err = newestIntact(f, saves, want)
		return err
	})
	if err != nil {
		return state{}, fmt.Errorf("output.work: %w", err)
	}
	return s, nil
}

// newestIntact returns the first of the saves that is not damaged. It fails if that save has other
// settings than want, or if there are saves and all are damaged.
func newestIntact(f stack.Folder, saves []int, want stack.Manifest) (state, error) {
	var s state
	for i, save := range saves {
		m, err := verify(f, save, want)
		if errors.Is(err, stack.ErrDamaged) {
			s.damage = cmp.Or(s.damage, err)
			continue
		}
		if err != nil {
			return state{}, err
		}
		s.saves = []stack.Manifest{m}
		if i+1 < len(saves) {
			if previous, err := f.Manifest(saves[i+1]); err == nil {
				s.saves = append(s.saves, previous)
			}
		}
		return s, nil
	}
	if s.damage != nil {
		return state{}, CannotResume(fmt.Errorf("%w. No earlier save is intact: "+
			"restore the folder from a backup, or start afresh with -discard-state", s.damage))
	}
	return s, nil
}

// verify checks a save's settings, and then the checksums of all its tiles.
func verify(f stack.Folder, save int, want stack.Manifest) (stack.Manifest, error) {
	s, err := f.Open(save)
	if err != nil {
		return stack.Manifest{}, err
	}
	defer s.Close()
	if err := checkSettings(f.Dir, s.Manifest(), want); err != nil {
		return stack.Manifest{}, err
	}
	return s.Manifest(), s.Verify()
}

// checkSettings returns an error unless new shots may be added to the stack that is saved in dir.
func checkSettings(dir string, saved, want stack.Manifest) error {
	differences := stack.Differences(saved, want)
	if len(differences) == 0 {
		return nil
	}
	samePhase := saved.Fingerprint["imaging.phase"] == want.Fingerprint["imaging.phase"]
	if samePhase && want.Has(stack.RecordedIllumination) && !saved.Has(stack.RecordedIllumination) {
		return CannotResume(fmt.Errorf("the shots saved in %s were migrated by an earlier rtm, which did not "+
			"weight them for true amplitudes. They are kept, and `rtm stack` opens them; "+
			"finish the run with the rtm that began it, or start afresh with -discard-state", dir))
	}
	// No key had the default "auto" in the releases that wrote version 1. If only such keys differ,
	// it is rtm that has changed, and not the user's settings.
	changedByUser := func(d stack.Difference) bool { return d.B != "auto" }
	if saved.Version == 1 && !slices.ContainsFunc(differences, changedByUser) {
		return changedDefaultsError(dir, differences)
	}
	return changedInputsError(dir, "migrated", differences)
}
