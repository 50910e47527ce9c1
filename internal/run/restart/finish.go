package restart

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/disk"
)

// CheckTarget returns an error unless [Work.Finish] could put a stack in stackDir.
// Files there that rtm did not make are no obstacle, since they are left alone.
func CheckTarget(stackDir string) error {
	if stackDir == "" {
		return nil
	}
	if err := writable(stackDir); err != nil {
		return fmt.Errorf("output.stack: cannot write a stack in %s: %w. Name another folder, or \"\" to keep none", stackDir, err)
	}
	f := stack.Folder{Dir: stackDir}
	saves, err := f.Saves()
	if err != nil {
		return fmt.Errorf("output.stack: %w", err)
	}
	if len(saves) > 0 {
		if m, err := f.Manifest(saves[0]); err == nil && !m.Finished {
			return fmt.Errorf("output.stack: %s is the work folder of an unfinished run. Name another folder", stackDir)
		}
	}
	for _, path := range f.Paths() {
		if err := atomicfile.CheckReplaceable(path); err != nil {
			return fmt.Errorf("output.stack: %w", err)
		}
	}
	return nil
}

// writable checks that dir, or else its nearest ancestor that exists, is a folder open to writing.
func writable(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, os.ErrNotExist) && filepath.Dir(dir) != dir:
		return writable(filepath.Dir(dir))
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is not a folder", dir)
	}
	return unix.Access(dir, unix.W_OK|unix.X_OK)
}

// Finish commits the run's other outputs, turns the saved state into the finished stack in stackDir, or
// into none if that is "", and releases the work folder. An earlier stack goes into the outputs' backup.
// It stays whole until the new one is, and the state stays until then too. After an error, call Release.
func (w *Work) Finish(stackDir string, outputs *atomicfile.Batch) error {
	if err := w.lease.Renew(); err != nil {
		return err
	}
	var err error
	var keep []stack.Manifest // in the work folder
	switch {
	case stackDir == "":
		err = outputs.Commit(nil)
	case sameFolder(stackDir, w.dir):
		err = outputs.Commit(func() error {
			m, err := w.publish(w.folder, w.Readers)
			keep = append(keep, m)
			return err
		})
	default:
		err = w.replace(stackDir, outputs)
	}
	if err != nil {
		return err
	}
	w.saves = keep
	return w.Release()
}

// replace puts the finished stack in a folder other than the work folder, together with the other outputs.
func (w *Work) replace(dir string, outputs *atomicfile.Batch) error {
	target := stack.Folder{Dir: dir, Files: w.Files}
	readers := w.Readers.And(access.Of(target.Paths()...))
	made, err := w.makeFolder(dir, readers)
	if err != nil {
		return SaveError(dir, err)
	}
	if made {
		defer os.Remove(dir) // if it is empty, after a failure
	}
	held, err := w.Leases.Folder(dir)
	if err != nil {
		return fmt.Errorf("output.stack: %w", err)
	}
	defer func() { _ = held.Release() }() // one that stays lapses with this process
	// Another job may have made the folder its work folder since this one began.
	if err := CheckTarget(dir); err != nil {
		return err
	}
	earlier, err := target.Names()
	if err != nil {
		return SaveError(dir, err)
	}
	outputs.BackUp(dir, earlier)
	var m stack.Manifest
	err = outputs.Commit(func() (err error) {
		m, err = w.publish(target, readers)
		return err
	})
	if err != nil {
		withdraw(target, earlier)
		return err
	}
	return target.RemoveExcept(m)
}

// publish makes the saved state the newest save of the target, marked as finished.
func (w *Work) publish(target stack.Folder, readers access.Limit) (stack.Manifest, error) {
	m := w.Manifest()
	m.Finished = true
	m, err := target.Import(w.dir, m)
	if err != nil {
		return m, SaveError(target.Dir, err)
	}
	for _, name := range m.Files() { // a link has the permissions of the saved file
		path := filepath.Join(target.Dir, name)
		if err := readers.Apply(path, path); err != nil {
			return m, err
		}
	}
	return m, nil
}

// withdraw removes what a failed replacement has added to a stack's folder, so that the earlier stack is the newest again.
func withdraw(target stack.Folder, earlier []string) {
	names, _ := target.Names()
	for _, name := range names {
		if slices.Contains(earlier, name) {
			continue
		}
		// The folder is synced after each, since no manifest may outlive its packs.
		if disk.RemoveIfExists(target.Files, filepath.Join(target.Dir, name)) != nil || target.Files.SyncDir(target.Dir) != nil {
			return
		}
	}
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
