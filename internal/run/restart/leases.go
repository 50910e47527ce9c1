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

// madeByRTMFile is an empty file that tells a later run that rtm made the folder, and may remove it.
const madeByRTMFile = "rtm-made-this-folder"

// Options say how a run takes its work folder. The zero value resumes, and keeps every backup.
type Options struct {
	// Discard moves the saved state to a backup, so that the run starts afresh.
	Discard bool
	Backups backup.Policy
	// Readers limits who may read the saved state.
	Readers access.Limit
	// Outputs lists what no other run may write while this one lasts.
	Outputs []Output
	Leases  *lease.Holder
	// Files writes the saved state. If it is nil, the operating system does. Tests set it.
	Files disk.FS
}

// An Output is a file or folder that a run will replace.
type Output struct {
	// Key is the key of run.toml that names Path, for messages.
	Key, Path string
	Folder    bool
}

// runLeases are the leases that a run holds on its work folder, dir, and on its outputs.
type runLeases struct {
	Options
	dir string
	// lease is the one on the work folder. It is nil once it has been released.
	lease        *lease.Lease
	outputLeases []*lease.Lease
}

// acquireLeases takes all of a run's leases, or none. It makes the work folder if it does not
// exist. The key of run.toml that names the folder is used in errors.
func acquireLeases(key, dir string, o Options) (*runLeases, error) {
	if o.Files == nil {
		o.Files = disk.OS{Readers: o.Readers}
	}
	r := &runLeases{Options: o, dir: dir}
	err := r.leaseWorkFolder()
	if errors.Is(err, lease.ErrTaken) {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: cannot use %s: %w. Name a folder that can be written", key, dir, err)
	}
	for _, out := range o.Outputs {
		if err := r.reserveOutput(out); err != nil {
			_ = r.release() // The first error is the one to report.
			return nil, fmt.Errorf("%s: %w", out.Key, err)
		}
	}
	if err := r.checkNotAnOutput(); err != nil {
		_ = r.release()
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return r, nil
}

func (r *runLeases) leaseWorkFolder() error {
	if err := r.prepareWorkFolder(); err != nil {
		return err
	}
	l, err := r.Leases.Folder(r.dir)
	if err != nil {
		return err
	}
	r.lease = l
	return nil
}

// prepareWorkFolder makes the work folder, or updates the permissions of one that rtm made earlier.
func (r *runLeases) prepareWorkFolder() error {
	marker := filepath.Join(r.dir, madeByRTMFile)
	made, err := r.makeFolder(r.dir, r.Readers)
	if err != nil {
		return err
	}
	if made {
		return os.WriteFile(marker, nil, 0o666)
	}
	if exists(marker) {
		// The inputs may have been made private since the earlier run.
		return r.Readers.Apply(r.dir, r.dir)
	}
	return nil
}

// makeFolder makes a folder and syncs its parent, unless the folder exists.
func (r *runLeases) makeFolder(dir string, readers access.Limit) (made bool, err error) {
	made, err = readers.MakeFolder(dir)
	if !made || err != nil {
		return false, err
	}
	return true, r.Files.SyncDir(filepath.Dir(filepath.Clean(dir)))
}

// reserveOutput takes the lease on an output, and removes the temporary files that killed runs have
// left beside it.
func (r *runLeases) reserveOutput(out Output) error {
	path := out.Path
	if out.Folder {
		path = access.Resolve(path)
	}
	parent := filepath.Dir(path)
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	l, err := r.leaseOutput(path, out.Folder)
	if err != nil {
		return err
	}
	r.outputLeases = append(r.outputLeases, l)
	r.Leases.RemoveAbandoned(parent)

	if !out.Folder || !exists(path) || sameFolder(path, r.dir) {
		return nil
	}
	// Another run may be using the output folder as its work folder.
	return checkNotTaken(r.Leases.Folder(path))
}

// leaseOutput puts the lease beside the output. If that is a folder whose parent cannot be written,
// the lease goes inside it.
func (r *runLeases) leaseOutput(path string, isFolder bool) (*lease.Lease, error) {
	l, err := r.Leases.File(path)
	if err != nil && !errors.Is(err, lease.ErrTaken) && isFolder && exists(path) {
		return r.Leases.File(path + "/.")
	}
	return l, err
}

// checkNotAnOutput refuses a work folder in which another run will put its finished stack. Each of
// the two runs takes its own kind of lease before it looks for the other kind, so at least one of
// them sees the other.
func (r *runLeases) checkNotAnOutput() error {
	for _, out := range r.Outputs {
		if sameFolder(out.Path, r.dir) {
			return nil // This run holds that lease itself.
		}
	}
	return checkNotTaken(r.leaseOutput(access.Resolve(r.dir), true))
}

// checkNotTaken takes the result of an attempt at a lease that was made only to learn whether
// another job holds it. It releases the lease, and ignores any error except [lease.ErrTaken].
func checkNotTaken(l *lease.Lease, err error) error {
	if errors.Is(err, lease.ErrTaken) {
		return err
	}
	return l.Release()
}

// release gives up all the leases. It removes the work folder if rtm made it and it holds nothing.
func (r *runLeases) release() error {
	err := r.lease.Release()
	r.lease = nil
	for _, l := range r.outputLeases {
		err = cmp.Or(err, l.Release())
	}
	if left, _ := os.ReadDir(r.dir); len(left) == 1 && left[0].Name() == madeByRTMFile {
		_ = os.Remove(filepath.Join(r.dir, madeByRTMFile))
		_ = os.Remove(r.dir) // This fails if another run has just put its lease there.
	}
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
