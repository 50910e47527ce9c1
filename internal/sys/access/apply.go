package access

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Apply restricts the file or folder at path, which is or will be renamed to destination. If the
// limit allows a group other than the file's own, Apply tries to give the file to that group.
func (l Limit) Apply(path, destination string) error {
	allowed := l.readersAt(destination)
	if !allowed.Restricted {
		return nil
	}
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	if len(allowed.Groups) > 0 && !slices.Contains(allowed.Groups, info.Gid) {
		// This fails if the user is not in that group. The file's group then loses its access below.
		if err := unix.Chown(path, -1, int(allowed.Groups[0])); err == nil {
			info.Gid = allowed.Groups[0]
		}
	}

	mode := info.Mode &^ (unix.S_IFMT | unix.S_IRWXO)
	actual, _ := namedReaders(path, &info)
	otherUsers := actual.Users[1:] // The first user is the owner.
	if !isSubset(actual.Groups, allowed.Groups) || !isSubset(otherUsers, allowed.Users) {
		mode &^= unix.S_IRWXG // These bits are also the mask on every entry of an ACL.
	}
	err := unix.Chmod(path, mode)
	// FAT and some network drives keep no permissions, and refuse to change them.
	if err == nil || errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOTSUP) {
		return nil
	}
	return &fs.PathError{Op: "chmod", Path: path, Err: err}
}

// creationMode returns the part of mode that is safe for a new file until [Limit.Apply] has run.
func (l Limit) creationMode(path string, mode fs.FileMode) fs.FileMode {
	r := l.readersAt(path)
	if !r.Restricted {
		return mode
	}
	if len(r.Groups) == 0 && len(r.Users) <= 1 { // Only the sources' owner may read them.
		return mode & 0o700
	}
	return mode & 0o770
}

// Create makes a file within the limit. The file must not exist yet.
func (l Limit) Create(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, l.creationMode(path, 0o666))
	if err != nil {
		return nil, err
	}
	if err := l.Apply(path, path); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// MakeFolder makes a folder within the limit, and reports whether it did. It leaves an existing
// folder as it is. Any missing folders above it are made with the usual permissions.
func (l Limit) MakeFolder(dir string) (made bool, err error) {
	dir = filepath.Clean(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return false, err
	}
	// Unlike Mkdir, MkdirAll succeeds if another rank has just made the folder.
	if err := os.MkdirAll(dir, l.creationMode(dir, 0o777)); err != nil {
		return false, err
	}
	return true, l.Apply(dir, dir)
}
