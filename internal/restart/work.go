package restart

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"rtm.example/rtm/internal/disk"
	"rtm.example/rtm/internal/stack"
)

// madeMark is an empty file that tells a later run that rtm made the folder, and so may remove it.
const madeMark = "rtm-made-this-folder"

// Work is a claimed work folder. Only one goroutine may use it at a time.
type Work struct {
	state
	folder stack.Folder
	blank  stack.Manifest // stands for the newest save until there is one
	lease  *lease         // nil once released
}

// Claim takes the lease on dir, which it makes if need be, and verifies the
// saved state or discards it. Every error is bad input, and loses nothing.
// If a job on another host holds the lease, Claim watches for up to half a
// minute to learn whether that job is alive.
func Claim(dir string, want stack.Manifest, discard bool) (*Work, error) {
	return ClaimOn(disk.OS{}, dir, want, discard)
}

// ClaimOn is [Claim] on a given file layer.
func ClaimOn(files disk.FS, dir string, want stack.Manifest, discard bool) (*Work, error) {
	w := &Work{
		folder: stack.Folder{Dir: dir, Files: files},
		blank:  stack.Manifest{Grid: want.Grid, Components: want.Components, Fingerprint: want.Fingerprint, Tile: want.Tile, Surface: want.Surface, Lines: want.Lines, Gathers: want.Gathers},
	}
	err := w.makeFolder()
	if err == nil {
		w.lease, err = acquire(dir, leaseTerm)
	}
	if errors.Is(err, errTaken) {
		return nil, fmt.Errorf("output.work: %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf("output.work: cannot use %s: %w. Name a folder that can be written", dir, err)
	}
	if !discard {
		w.state, err = load(w.folder, want)
	}
	if err == nil {
		err = w.folder.Sweep(w.saves...)
	}
	if err != nil {
		return nil, cmp.Or(err, w.lease.release())
	}
	return w, nil
}

func (w *Work) makeFolder() error {
	made, err := makeFolder(w.folder)
	if !made || err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(w.folder.Dir, madeMark), nil, 0o666)
}

// makeFolder makes a folder, durably, unless it exists.
func makeFolder(f stack.Folder) (made bool, err error) {
	if _, err := os.Stat(f.Dir); !errors.Is(err, os.ErrNotExist) {
		return false, err
	}
	if err := os.MkdirAll(f.Dir, 0o777); err != nil {
		return false, err
	}
	return true, f.Files.SyncDir(filepath.Dir(filepath.Clean(f.Dir)))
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

// Witness returns the name of a file that is in this folder and in no other.
func (w *Work) Witness() string { return filepath.Base(w.lease.path) }

// Commit adds shots to the saved state, given the synced packs that hold every
// tile they changed. The save before it is kept, to fall back to.
func (w *Work) Commit(shots []stack.Shot, packs []stack.Pack) error {
	m, err := w.Manifest().Extend(shots, packs)
	if err != nil {
		return err
	}
	if err := w.lease.renew(); err != nil {
		return err
	}
	m.Finished = false
	if m, err = w.folder.Commit(m); err != nil {
		return Explain(w.folder.Dir, err)
	}
	w.saves = append([]stack.Manifest{m}, w.saves[:min(1, len(w.saves))]...)
	return w.folder.Sweep(w.saves...)
}

// Explain words a failure to write saved state in dir for the user.
func Explain(dir string, err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("cannot save in %s, because the disk or quota is full (%w). Earlier saves are intact: free some space and run the same command again", dir, err)
	}
	return fmt.Errorf("cannot save in %s: %w. Run the same command again to resume from the last good save", dir, err)
}

// Release gives up the lease and keeps the saved state. It removes a folder that
// rtm made and that holds nothing. After Finish or Release it does nothing.
func (w *Work) Release() error {
	if w.lease == nil {
		return nil
	}
	err := w.lease.renew()
	if err == nil { // otherwise the files are another job's
		err = w.folder.Sweep(w.saves...)
	}
	err = cmp.Or(err, w.lease.release())
	w.lease = nil
	if err != nil || len(w.saves) > 0 {
		return err
	}
	if os.Remove(filepath.Join(w.folder.Dir, madeMark)) == nil {
		_ = os.Remove(w.folder.Dir) // it stays if it holds anything else
	}
	return nil
}
