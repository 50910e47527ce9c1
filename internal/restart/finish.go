package restart

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"rtm.example/rtm/internal/stack"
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

// Finish turns the saved state into the finished stack in stackDir, or into none
// if that is "", and releases the work folder. An earlier stack there stays whole until the
// new one is, and the state stays until then too. After an error, call Release.
func (w *Work) Finish(stackDir string) error {
	if err := w.lease.renew(); err != nil {
		return err
	}
	var keep []stack.Manifest
	if stackDir != "" {
		m, err := w.publish(stack.Folder{Dir: stackDir, Files: w.folder.Files})
		if err != nil {
			return Explain(stackDir, err)
		}
		if sameFolder(stackDir, w.folder.Dir) {
			keep = append(keep, m)
		}
	}
	w.saves = keep
	return w.Release()
}

func (w *Work) publish(target stack.Folder) (stack.Manifest, error) {
	m := w.Manifest()
	m.Finished = true
	if _, err := makeFolder(target); err != nil {
		return m, err
	}
	m, err := target.Import(w.folder.Dir, m)
	if err != nil {
		return m, err
	}
	return m, target.Sweep(m)
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
