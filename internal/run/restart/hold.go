package restart

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/disk"
	"rtm.example/rtm/internal/sys/lease"
)

// madeMark is an empty file that tells a later run that rtm made the folder, and so may remove it.
const madeMark = "rtm-made-this-folder"

// Options say how a run takes its folder of saved state. The zero value resumes, and keeps every backup.
type Options struct {
	Discard bool // move the saved state to a backup, and start afresh
	Backups backup.Policy
	Readers access.Limit // of the saved state
	Outputs []Output     // that no other run may write while this one lasts
	Leases  *lease.Holder
	Files   disk.FS // nil means the operating system's
}

// An Output is a file or folder that a run will replace, and the key that names it.
type Output struct {
	Key, Path string
	Folder    bool
}

// A hold is the leases that a run has on its folder of saved state, and on its outputs.
type hold struct {
	Options
	dir      string
	lease    *lease.Lease // nil once released
	reserved []*lease.Lease
}

// newHold makes the folder if need be, and takes all the leases or none. The key names the folder in errors.
func newHold(key, dir string, o Options) (*hold, error) {
	if o.Files == nil {
		o.Files = disk.OS{Readers: o.Readers}
	}
	h := &hold{Options: o, dir: dir}
	if err := h.takeFolder(); errors.Is(err, lease.ErrTaken) {
		return nil, fmt.Errorf("%s: %w", key, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: cannot use %s: %w. Name a folder that can be written", key, dir, err)
	}
	for _, out := range o.Outputs {
		if err := h.reserve(out); err != nil {
			_ = h.release() // the first error says more
			return nil, fmt.Errorf("%s: %w", out.Key, err)
		}
	}
	if err := h.checkNotAnOutput(); err != nil {
		_ = h.release()
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return h, nil
}

func (h *hold) takeFolder() error {
	mark := filepath.Join(h.dir, madeMark)
	made, err := h.makeFolder(h.dir, h.Readers)
	if err != nil {
		return err
	}
	if made {
		err = os.WriteFile(mark, nil, 0o666)
	} else if exists(mark) { // what was saved before may be more readable than the inputs are now
		err = h.Readers.Apply(h.dir, h.dir)
	}
	if err != nil {
		return err
	}
	h.lease, err = h.Leases.Folder(h.dir)
	return err
}

// makeFolder makes a folder, durably, unless it exists.
func (h *hold) makeFolder(dir string, readers access.Limit) (made bool, err error) {
	made, err = readers.MakeFolder(dir)
	if !made || err != nil {
		return false, err
	}
	return true, h.Files.SyncDir(filepath.Dir(filepath.Clean(dir)))
}

// reserve takes the lease on an output, beside it, and removes the temporary files that killed runs have left there.
func (h *hold) reserve(out Output) error {
	path := out.Path
	if out.Folder {
		path = access.Resolve(path)
	}
	parent := filepath.Dir(path)
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	l, err := h.leaseOutput(path, out.Folder)
	if err != nil {
		return err
	}
	h.reserved = append(h.reserved, l)
	h.Leases.RemoveAbandoned(parent)
	if !out.Folder || !exists(path) || sameFolder(path, h.dir) {
		return nil
	}
	return onlyIfTaken(h.Leases.Folder(path)) // as another run's work folder
}

func (h *hold) leaseOutput(path string, folder bool) (*lease.Lease, error) {
	l, err := h.Leases.File(path)
	if err != nil && !errors.Is(err, lease.ErrTaken) && folder && exists(path) { // only the folder itself can be written
		return h.Leases.File(path + "/.")
	}
	return l, err
}

// checkNotAnOutput refuses a folder of saved state in which another run will put its stack. Each of the two runs
// takes its own kind of lease before it looks for the other kind, so at least one of them sees the other.
func (h *hold) checkNotAnOutput() error {
	for _, out := range h.Outputs {
		if sameFolder(out.Path, h.dir) { // this run holds that lease
			return nil
		}
	}
	return onlyIfTaken(h.leaseOutput(access.Resolve(h.dir), true))
}

// onlyIfTaken ends an attempt to take a lease that was made only to learn whether another job holds it.
func onlyIfTaken(l *lease.Lease, err error) error {
	if errors.Is(err, lease.ErrTaken) {
		return err
	}
	return l.Release()
}

// release gives up all the leases, and removes the folder if rtm made it and it holds nothing.
func (h *hold) release() error {
	err := h.lease.Release()
	h.lease = nil
	for _, l := range h.reserved {
		err = cmp.Or(err, l.Release())
	}
	if left, _ := os.ReadDir(h.dir); len(left) == 1 && left[0].Name() == madeMark {
		_ = os.Remove(filepath.Join(h.dir, madeMark))
		_ = os.Remove(h.dir) // it stays if another run has just taken it
	}
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
