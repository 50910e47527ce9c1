package restart

import (
	"cmp"
	"fmt"
	"path/filepath"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/sys/backup"
)

// Work is the claimed work folder of a migration. Only one goroutine may use it at a time.
type Work struct {
	state
	*runLeases
	folder stack.Folder
	// empty is the manifest of a stack without shots. It is used until there is a save.
	empty stack.Manifest
}

// Claim takes the leases on the work folder dir and on the run's outputs, and makes the folder if
// it does not exist. It then verifies that the saved state is intact and has the settings of want
// or, with [Options.Discard], moves that state to a backup. Every error is a refusal of the user's
// input, and loses no saved shots.
//
// If a job on another host holds a lease, Claim waits for up to half a minute to learn whether that
// job is alive.
func Claim(dir string, want stack.Manifest, o Options) (*Work, error) {
	leases, err := acquireLeases("output.work", dir, o)
	if err != nil {
		return nil, err
	}
	w := &Work{runLeases: leases, folder: stack.Folder{Dir: dir, Files: leases.Files}, empty: want}
	w.empty.Shots = nil
	w.empty.Packs = nil
	if o.Discard {
		err = w.discard()
	} else {
		err = w.resume(want)
	}
	if err != nil {
		_ = leases.release() // The first error is the one to report.
		return nil, err
	}
	return w, nil
}

// discard moves the saved state to a backup.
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

// resume loads the saved state, and removes the files of incomplete and damaged saves.
func (w *Work) resume(want stack.Manifest) error {
	loaded, err := load(w.folder, want)
	if err != nil {
		return err
	}
	w.state = loaded
	// output.work may name a finished stack. This run will replace it, so it is backed up first.
	if len(w.saves) > 0 && w.saves[0].Finished {
		if err := w.backUp(); err != nil {
			return fmt.Errorf("output.work: %w", err)
		}
	}
	return w.folder.RemoveExcept(w.saves...)
}

// backUp copies the saved state to a backup, and leaves it in its place.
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

// Manifest describes the newest save. It has no shots if nothing is saved.
func (w *Work) Manifest() stack.Manifest {
	if len(w.saves) == 0 {
		return w.empty
	}
	m := w.saves[0]
	m.OutputSpacing = w.empty.OutputSpacing // The stack must be written again as this run writes it.
	return m
}

// Shots returns the shots that are already stacked.
func (w *Work) Shots() []stack.Shot { return w.Manifest().Shots }

// Damage returns why [Claim] fell back to the previous save, or nil if it did not. The caller
// should show it as a warning.
func (w *Work) Damage() error { return w.damage }

// LeaseName returns the name of this job's lease in the work folder. No other folder has a file of
// that name, so a rank can look for it to check that it sees the same folder as rank 0.
func (w *Work) LeaseName() string { return filepath.Base(w.lease.Path) }

// Commit adds shots to the saved state. The packs must be synced, and must hold every tile that the
// shots changed. The previous save is kept too, in case the new one is later damaged.
func (w *Work) Commit(shots []stack.Shot, packs []stack.Pack) error {
	m, err := w.Manifest().Extend(shots, packs)
	if err != nil {
		return err
	}
	if err := w.lease.Renew(); err != nil {
		return err
	}
	m.Finished = false
	m, err = w.folder.Commit(m)
	if err != nil {
		return SaveError(w.folder.Dir, err)
	}
	previous := w.saves[:min(1, len(w.saves))]
	w.saves = append([]stack.Manifest{m}, previous...)
	return w.folder.RemoveExcept(w.saves...)
}

// Release gives up the leases, and keeps the saved state. It removes the folder if rtm made it and
// it holds nothing. After Finish or Release it does nothing.
func (w *Work) Release() error {
	if w.lease == nil {
		return nil
	}
	if err := w.lease.Renew(); err != nil {
		_ = w.release() // The files now belong to the job that took the lease, so they stay.
		return err
	}
	err := w.folder.RemoveExcept(w.saves...)
	return cmp.Or(err, w.release())
}
