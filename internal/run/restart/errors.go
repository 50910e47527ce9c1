package restart

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"rtm.example/rtm/internal/image/stack"
)

// ErrCannotResume matches the refusal of saved shots that are damaged, or that were computed from
// other inputs or settings. The same run can go ahead with [Options.Discard].
var ErrCannotResume = errors.New("the saved shots cannot be resumed")

// CannotResume returns an error with the text of err, that also matches [ErrCannotResume].
func CannotResume(err error) error { return cannotResumeError{err} }

type cannotResumeError struct{ error }

func (e cannotResumeError) Unwrap() []error { return []error{e.error, ErrCannotResume} }

// SaveError wraps a failure to write saved state in dir, and tells the user how to resume.
func SaveError(dir string, err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("cannot save in %s, because the disk or quota is full (%w). "+
			"Earlier saves are intact: free some space and run the same command again", dir, err)
	}
	return fmt.Errorf("cannot save in %s: %w. "+
		"Run the same command again to resume from the last good save", dir, err)
}

// changedInputsError refuses the shots in dir, because this run has other settings than the one
// that saved them. The verb is "migrated" or "modelled".
func changedInputsError(dir, verb string, differences []stack.Difference) error {
	var changes []string
	for _, d := range differences {
		changes = append(changes, fmt.Sprintf("%s was %s and is now %s", d.Name, d.A, d.B))
	}
	return CannotResume(fmt.Errorf("the shots saved in %s were %s with other inputs: %s. "+
		"Change them back, or start afresh with -discard-state",
		dir, verb, strings.Join(changes, "; ")))
}

// changedDefaultsError refuses the shots in dir, because an earlier release migrated them with
// other defaults. It lists the settings with which the run can be finished.
func changedDefaultsError(dir string, differences []stack.Difference) error {
	asTOML := strings.NewReplacer("unset", "0", "+Inf", "inf", " ", ", ")
	var settings []string
	for _, d := range differences {
		settings = append(settings, d.Name+" = "+asTOML.Replace(d.A))
	}
	return CannotResume(fmt.Errorf("the shots saved in %s were migrated by an earlier rtm, "+
		"with other defaults. They are kept, and `rtm stack` opens them. To finish the run as it was "+
		"begun, set %s; for a better image, start afresh with -discard-state",
		dir, strings.Join(settings, ", ")))
}
