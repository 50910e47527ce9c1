// Package disktest provides a [disk.FS] for tests of crashes. It works on real folders, fails from
// a chosen operation on, and can then lose whatever was not synced.
package disktest

import (
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"rtm.example/rtm/internal/sys/disk"
)

// ErrPowerCut is what every operation returns once the power is off.
var ErrPowerCut = errors.New("the power is off")

// An FS is a [disk.FS] whose zero value never fails. Set its fields before use.
type FS struct {
	// FailAt is the operation, counted from 1, at which the power goes off.
	FailAt int
	// Full makes the disk fill up at that operation instead, so that only writes fail.
	Full bool
	// NoLinks makes hard links fail, as they do between two file systems.
	NoLinks bool

	mu           sync.Mutex
	operations   int
	firstFailure string
	// current is what a reader sees now, and durable is what is certain to survive a crash.
	current, durable names
	unsynced         []change
}

// names maps each path to its file, or to nil if there is none.
type names map[string]*file

// A change alters the names in one folder. It survives a crash whole or not at all.
type change struct {
	dir   string
	names names
}

// A file is a real file, with a copy of its data. Only the first synced bytes are durable.
type file struct {
	fs     *FS
	real   *os.File
	data   []byte
	synced int
}

// Failed returns the name of the first operation that failed, or "".
func (fs *FS) Failed() string {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return fs.firstFailure
}

// attempt counts one operation, and does it unless it is due to fail.
func (fs *FS) attempt(operation string, do func() error) error {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.operations++
	failing := fs.FailAt != 0 && fs.operations >= fs.FailAt
	if !failing || fs.Full && operation != "write" {
		return do()
	}
	if fs.firstFailure == "" {
		fs.firstFailure = operation
	}
	if fs.Full {
		return syscall.ENOSPC
	}
	return ErrPowerCut
}

// lookUp returns the file at a path. A file that was there before the first look counts as durable.
func (fs *FS) lookUp(path string) *file {
	if fs.current == nil {
		fs.current = names{}
		fs.durable = names{}
	}
	if f, known := fs.current[path]; known {
		return f
	}
	var f *file
	if data, err := os.ReadFile(path); err == nil {
		f = &file{data: data, synced: len(data)}
	}
	fs.current[path] = f
	fs.durable[path] = f
	return f
}

// changeNames attempts an operation that changes the names in target's folder. The function effect
// returns the names as they will be afterwards.
func (fs *FS) changeNames(operation, target string, effect func() names, do func() error) error {
	return fs.attempt(operation, func() error {
		changed := effect()
		for path := range changed {
			fs.lookUp(path) // This records what was durable before the change.
		}
		if err := do(); err != nil {
			return err
		}
		maps.Copy(fs.current, changed)
		fs.unsynced = append(fs.unsynced, change{filepath.Dir(target), changed})
		return nil
	})
}

// Create implements [disk.FS].
func (fs *FS) Create(path string) (disk.File, error) {
	f := &file{fs: fs}
	effect := func() names { return names{path: f} }
	return f, fs.changeNames("create", path, effect, func() (err error) {
		f.real, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
}

// Link implements [disk.FS].
func (fs *FS) Link(from, to string) error {
	if fs.NoLinks {
		return syscall.EXDEV
	}
	effect := func() names { return names{to: fs.lookUp(from)} }
	return fs.changeNames("link", to, effect, func() error { return os.Link(from, to) })
}

// Rename implements [disk.FS], within one folder.
func (fs *FS) Rename(from, to string) error {
	effect := func() names { return names{from: nil, to: fs.lookUp(from)} }
	return fs.changeNames("rename", to, effect, func() error { return os.Rename(from, to) })
}

// Remove implements [disk.FS].
func (fs *FS) Remove(path string) error {
	effect := func() names { return names{path: nil} }
	return fs.changeNames("remove", path, effect, func() error { return os.Remove(path) })
}

// SyncDir implements [disk.FS].
func (fs *FS) SyncDir(dir string) error {
	return fs.attempt("sync folder", func() error {
		var elsewhere []change
		for _, c := range fs.unsynced {
			if c.dir == filepath.Clean(dir) {
				maps.Copy(fs.durable, c.names)
			} else {
				elsewhere = append(elsewhere, c)
			}
		}
		fs.unsynced = elsewhere
		return nil
	})
}

func (f *file) Write(b []byte) (n int, err error) {
	err = f.fs.attempt("write", func() error {
		n, err = f.real.Write(b)
		f.data = append(f.data, b[:n]...)
		return err
	})
	return n, err
}

func (f *file) Sync() error {
	return f.fs.attempt("sync", func() error {
		f.synced = len(f.data)
		return nil
	})
}

func (f *file) Close() error { return f.real.Close() }

// Reboot leaves the folders as a crash might. Each unsynced change to a name survives or is lost at
// random, and each file loses some of its unsynced bytes. The FS must not be used afterwards.
func (fs *FS) Reboot(r *rand.Rand) error {
	for _, c := range fs.unsynced {
		if r.IntN(2) == 0 {
			maps.Copy(fs.durable, c.names)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(fs.durable)) {
		if err := disk.RemoveIfExists(disk.OS{}, path); err != nil {
			return err
		}
		f := fs.durable[path]
		if f == nil {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		kept := f.synced + r.IntN(max(1, len(f.data)-f.synced))
		if err := os.WriteFile(path, f.data[:kept], 0o666); err != nil {
			return err
		}
	}
	return nil
}
