// Package disk holds the file operations by which saved state reaches the disk. Their order decides
// what survives a crash, so they lie behind an interface, and tests can interrupt each of them with
// package disktest. Reading needs no such interface.
package disk

import (
	"errors"
	"io"
	"os"

	"rtm.example/rtm/internal/sys/access"
)

// An FS changes files. A change is durable, and so survives a crash, only once it is synced.
// [File.Sync] makes a file's contents durable, and SyncDir the names in a folder.
type FS interface {
	// Create makes a file that must not exist yet.
	Create(path string) (File, error)
	Link(from, to string) error
	Rename(from, to string) error
	Remove(path string) error
	SyncDir(dir string) error
}

// A File is written once, from start to end.
type File interface {
	io.WriteCloser
	Sync() error
}

// OS is the operating system's FS.
type OS struct {
	// Readers limits who may read the files that it creates.
	Readers access.Limit
}

// Create implements [FS].
func (o OS) Create(path string) (File, error) { return o.Readers.Create(path) }

// Link implements [FS].
func (OS) Link(from, to string) error { return os.Link(from, to) }

// Rename implements [FS].
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// Remove implements [FS].
func (OS) Remove(path string) error { return os.Remove(path) }

// SyncDir implements [FS].
func (OS) SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return SyncAndClose(f)
}

// SyncAndClose syncs and closes f.
func SyncAndClose(f File) error {
	if err := f.Sync(); err != nil {
		f.Close()
		return err
	}
	return f.Close()
}

// Write makes a new file and syncs its contents. The caller must sync its folder.
func Write(files FS, path string, contents io.Reader) error {
	f, err := files.Create(path)
	if err != nil {
		return err
	}
	if _, err := io.Copy(f, contents); err != nil {
		f.Close()
		return err
	}
	return SyncAndClose(f)
}

// RemoveIfExists removes a file if it exists.
func RemoveIfExists(files FS, path string) error {
	if err := files.Remove(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
