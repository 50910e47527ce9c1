// Package disktest is a file layer for tests. It works on real folders, fails
// from a chosen step on, and can then lose whatever was not synced.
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
	FailAt  int  // the operation, counted from 1, at which the power goes off
	Full    bool // the disk fills there instead: only writes fail
	NoLinks bool // as between two file systems

	mu       sync.Mutex
	steps    int
	failed   string
	current  names
	durable  names
	unsynced []change
}

// names maps paths to files, or to nil where there is none.
type names map[string]*file

// A change to a folder survives a crash whole or not at all.
type change struct {
	dir   string
	names names
}

type file struct {
	fs     *FS
	real   *os.File
	data   []byte
	synced int
}

// Failed names the first operation that failed, or is "".
func (fs *FS) Failed() string {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return fs.failed
}

// step does one operation, unless it is to fail.
func (fs *FS) step(operation string, do func() error) error {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.steps++; fs.FailAt == 0 || fs.steps < fs.FailAt || fs.Full && operation != "write" {
		return do()
	}
	if fs.failed == "" {
		fs.failed = operation
	}
	if fs.Full {
		return syscall.ENOSPC
	}
	return ErrPowerCut
}

// at returns the file at a path. One that was there before this layer first looked is durable.
func (fs *FS) at(path string) *file {
	if fs.current == nil {
		fs.current, fs.durable = names{}, names{}
	}
	if _, known := fs.current[path]; !known {
		var f *file
		if data, err := os.ReadFile(path); err == nil {
			f = &file{data: data, synced: len(data)}
		}
		fs.current[path], fs.durable[path] = f, f
	}
	return fs.current[path]
}

// alter does an operation that gives paths in target's folder the planned files.
func (fs *FS) alter(operation, target string, plan func() names, do func() error) error {
	return fs.step(operation, func() error {
		planned := plan()
		for path := range planned {
			fs.at(path)
		}
		if err := do(); err != nil {
			return err
		}
		maps.Copy(fs.current, planned)
		fs.unsynced = append(fs.unsynced, change{filepath.Dir(target), planned})
		return nil
	})
}

// Create implements [disk.FS].
func (fs *FS) Create(path string) (disk.File, error) {
	f := &file{fs: fs}
	return f, fs.alter("create", path, func() names { return names{path: f} }, func() (err error) {
		f.real, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
}

// Link implements [disk.FS].
func (fs *FS) Link(from, to string) error {
	if fs.NoLinks {
		return syscall.EXDEV
	}
	return fs.alter("link", to, func() names { return names{to: fs.at(from)} }, func() error { return os.Link(from, to) })
}

// Rename implements [disk.FS], within one folder.
func (fs *FS) Rename(from, to string) error {
	return fs.alter("rename", to, func() names { return names{from: nil, to: fs.at(from)} }, func() error { return os.Rename(from, to) })
}

// Remove implements [disk.FS].
func (fs *FS) Remove(path string) error {
	return fs.alter("remove", path, func() names { return names{path: nil} }, func() error { return os.Remove(path) })
}

// SyncDir implements [disk.FS].
func (fs *FS) SyncDir(dir string) error {
	return fs.step("sync folder", func() error {
		fs.unsynced = slices.DeleteFunc(fs.unsynced, func(c change) bool {
			if c.dir == filepath.Clean(dir) {
				maps.Copy(fs.durable, c.names)
			}
			return c.dir == filepath.Clean(dir)
		})
		return nil
	})
}

func (f *file) Write(b []byte) (n int, err error) {
	err = f.fs.step("write", func() error {
		n, err = f.real.Write(b)
		f.data = append(f.data, b[:n]...)
		return err
	})
	return n, err
}

func (f *file) Sync() error {
	return f.fs.step("sync", func() error {
		f.synced = len(f.data)
		return nil
	})
}

func (f *file) Close() error { return f.real.Close() }

// Reboot leaves the folders as a crash might: each unsynced change to a name
// survives or not, in any combination, and each file loses some of its unsynced bytes.
// The layer must not be used afterwards.
func (fs *FS) Reboot(r *rand.Rand) error {
	for _, c := range fs.unsynced {
		if r.IntN(2) == 0 {
			maps.Copy(fs.durable, c.names)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(fs.durable)) {
		err := disk.RemoveIfExists(disk.OS{}, path)
		if f := fs.durable[path]; err == nil && f != nil {
			kept := f.synced + r.IntN(max(1, len(f.data)-f.synced))
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, f.data[:kept], 0o666))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
