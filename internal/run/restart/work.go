package restart

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"syscall"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/sys/backup"
)

// Work is a claimed work folder. Only one goroutine may use it at a time.
type Work struct {
	state
	*hold
	folder stack.Folder
	blank  stack.Manifest // stands for the newest save until there is one
}

// Claim takes the leases on dir, which it makes if need be, and on the outputs. It then verifies
// the saved state, or moves it to a backup. Every error is bad input, and loses nothing.
// If a job on another host holds a lease, Claim watches for up to half a
// minute to learn whether that job is alive.
func Claim(dir string, want stack.Manifest, o Options) (*Work, error) {
	h, err := newHold("output.work", dir, o)
	if err != nil {
		return nil, err
	}
	w := &Work{hold: h, folder: stack.Folder{Dir: dir, Files: h.Files}, blank: want}
	w.blank.Shots, w.blank.Packs = nil, nil
	if o.Discard {
		err = w.discard()
	} else {
		err = w.resume(want)
	}
	if err != nil {
		return nil, cmp.Or(err, h.release())
	}
	return w, nil
}

func (w *Work) discard() error {
	names, err := w.folder.Names()
	if err != nil {
		return err
	}
	if err := backup.MoveMembers(w.Backups, w.dir, names); err != nil {
		return fmt.Errorf("output.work: %w", err)
	}
	return nil
}

func (w *Work) resume(want stack.Manifest) (err error) {
	if w.state, err = load(w.folder, want); err != nil {
		return err
	}
	if len(w.saves) > 0 && w.saves[0].Finished { // output.work names a finished stack, which this run will use up
		if err := w.backUp(); err != nil {
			return fmt.Errorf("output.work: %w", err)
		}
	}
	return w.folder.RemoveExcept(w.saves...)
}

func (w *Work) backUp() error {
	names, err := w.folder.Names()
	if err != nil {
		return err
	}
	b, err := backup.Make(w.Backups, backup.Item{Path: w.dir, Folder: true, Members: names})
	if err != nil {
		return err
	}
	b.FinishCopy()
	return nil
}

// Manifest returns the newest save, which has no shots if nothing is saved.
func (w *Work) Manifest() stack.Manifest {
	if len(w.saves) == 0 {
		return w.blank
	}
	return w.saves[0]
}

// Shots returns the shots already stacked.
func (w *Work) Shots() []stack.Shot { return w.Manifest().Shots }

// Damage returns why Claim fell back to the previous save, or nil if it did not.
// It deserves a warning.
func (w *Work) Damage() error { return w.damage }

// LeaseName returns the name of a file that is in this folder and in no other.
func (w *Work) LeaseName() string { return filepath.Base(w.lease.Path) }

// Commit adds shots to the saved state, given the synced packs that hold every
// tile they changed. The save before it is kept, to fall back to.
func (w *Work) Commit(shots []stack.Shot, packs []stack.Pack) error {
	m, err := w.Manifest().Extend(shots, packs)
	if err != nil {
		return err
	}
	if err := w.lease.Renew(); err != nil {
		return err
	}
	m.Finished = false
	if m, err = w.folder.Commit(m); err != nil {
		return SaveError(w.folder.Dir, err)
	}
	w.saves = append([]stack.Manifest{m}, w.saves[:min(1, len(w.saves))]...)
	return w.folder.RemoveExcept(w.saves...)
}

// SaveError words a failure to write saved state in dir for the user.
func SaveError(dir string, err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("cannot save in %s, because the disk or quota is full (%w). Earlier saves are intact: free some space and run the same command again", dir, err)
	}
	return fmt.Errorf("cannot save in %s: %w. Run the same command again to resume from the last good save", dir, err)
}

// Release gives up the leases and keeps the saved state. It removes a folder that
// rtm made and that holds nothing. After Finish or Release it does nothing.
func (w *Work) Release() error {
	if w.lease == nil {
		return nil
	}
	err := w.lease.Renew()
	if err == nil { // otherwise the files are another job's
		err = w.folder.RemoveExcept(w.saves...)
	}
	return cmp.Or(err, w.release())
}
