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

// CheckTarget returns an error unless [Work.Finish] could put a stack in stackDir. Files there that
// rtm did not make are no obstacle, since they are left alone.
func CheckTarget(stackDir string) error {
	if stackDir == "" {
		return nil
	}
	if err := checkWritable(stackDir); err != nil {
		return fmt.Errorf("output.stack: cannot write a stack in %s: %w. "+
			"Name another folder, or \"\" to keep none", stackDir, err)
	}
	f := stack.Folder{Dir: stackDir}
	saves, err := f.Saves()
	if err != nil {
		return fmt.Errorf("output.stack: %w", err)
	}
	if len(saves) > 0 {
		newest, err := f.Manifest(saves[0])
		if err == nil && !newest.Finished {
			return fmt.Errorf("output.stack: %s is the work folder of an unfinished run. "+
				"Name another folder", stackDir)
		}
	}
	for _, path := range f.Paths() {
		if err := atomicfile.CheckReplaceable(path); err != nil {
			return fmt.Errorf("output.stack: %w", err)
		}
	}
	return nil
}

// checkWritable returns an error unless dir, or else its nearest ancestor that exists, is a folder
// that can be written.
func checkWritable(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, os.ErrNotExist) && filepath.Dir(dir) != dir:
		return checkWritable(filepath.Dir(dir))
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is not a folder", dir)
	}
	return unix.Access(dir, unix.W_OK|unix.X_OK)
}

// Finish commits the run's other outputs, turns the saved state into the finished stack in
// stackDir, and releases the work folder. If stackDir is "", no stack is kept.
//
// An earlier stack goes into the outputs' backup. Both it and the saved state stay intact until the
// new stack is complete. After an error, call [Work.Release].
func (w *Work) Finish(stackDir string, outputs *atomicfile.Batch) error {
	if err := w.lease.Renew(); err != nil {
		return err
	}
	var remaining []stack.Manifest // Release removes every other save from the work folder.
	var err error
	switch {
	case stackDir == "":
		err = outputs.Commit(nil)
	case sameFolder(stackDir, w.dir):
		var finished stack.Manifest
		finished, err = w.commitWithStack(outputs, w.folder, w.Readers)
		remaining = []stack.Manifest{finished}
	default:
		err = w.replaceStack(stackDir, outputs)
	}
	if err != nil {
		return err
	}
	w.saves = remaining
	return w.Release()
}

// replaceStack commits the outputs, with the finished stack in a folder other than the work folder.
func (w *Work) replaceStack(dir string, outputs *atomicfile.Batch) error {
	target := stack.Folder{Dir: dir, Files: w.Files}
	readers := w.Readers.And(access.Of(target.Paths()...))
	made, err := w.makeFolder(dir, readers)
	if err != nil {
		return SaveError(dir, err)
	}
	if made {
		defer os.Remove(dir) // This succeeds only if a failure has left the folder empty.
	}
	held, err := w.Leases.Folder(dir)
	if err != nil {
		return fmt.Errorf("output.stack: %w", err)
	}
	// A lease that cannot be removed expires when this process ends.
	defer func() { _ = held.Release() }()

	// Another job may have taken the folder as its work folder since this job began.
	if err := CheckTarget(dir); err != nil {
		return err
	}
	earlier, err := target.Names()
	if err != nil {
		return SaveError(dir, err)
	}
	outputs.BackUp(dir, earlier)
	finished, err := w.commitWithStack(outputs, target, readers)
	if err != nil {
		rollBack(target, earlier)
		return err
	}
	return target.RemoveExcept(finished)
}

// commitWithStack commits the outputs. It writes the finished stack after the earlier files are
// backed up, and before the new ones are moved into place. It returns the stack's manifest.
func (w *Work) commitWithStack(
	outputs *atomicfile.Batch, target stack.Folder, readers access.Limit,
) (stack.Manifest, error) {
	var finished stack.Manifest
	err := outputs.Commit(func() (err error) {
		finished, err = w.writeFinishedStack(target, readers)
		return err
	})
	return finished, err
}

// writeFinishedStack makes the saved state the newest save of the target, marked as finished.
func (w *Work) writeFinishedStack(target stack.Folder, readers access.Limit) (stack.Manifest, error) {
	m := w.Manifest()
	m.Finished = true
	m, err := target.Import(w.dir, m)
	if err != nil {
		return m, SaveError(target.Dir, err)
	}
	// The packs are usually hard links, which have the permissions that they had in the work folder.
	for _, name := range m.Files() {
		path := filepath.Join(target.Dir, name)
		if err := readers.Apply(path, path); err != nil {
			return m, err
		}
	}
	return m, nil
}

// rollBack removes what a failed replacement has added to a stack's folder, so that the earlier
// stack is the newest again. It gives up at the first error.
func rollBack(target stack.Folder, earlier []string) {
	names, _ := target.Names()
	for _, name := range names {
		if slices.Contains(earlier, name) {
			continue
		}
		if err := disk.RemoveIfExists(target.Files, filepath.Join(target.Dir, name)); err != nil {
			return
		}
		// Names lists the manifests first. Syncing after each removal means that no crash can
		// leave a manifest without its packs.
		if err := target.Files.SyncDir(target.Dir); err != nil {
			return
		}
	}
}
