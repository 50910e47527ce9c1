// Package access keeps a new file from being more readable than the file that it replaces, or those that it came from.
// It only takes permissions away from those that the umask, or the folder's default access control list, gives.
package access

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A Limit says who may read a new file. The zero Limit allows everyone. It can be sent with gob.
type Limit struct {
	Files Readers
	// Folders are the restricted folders above the sources. Each limits only the new files that lie outside it.
	Folders map[string]Readers
}

// Private returns the limit that allows only a file's owner.
func Private() Limit { return Limit{Files: Readers{Restricted: true}} }

// Of returns the limit that allows only those who may read all of these files and enter all of these folders.
// A symbolic link stands for a file elsewhere, so the folders above that file count too.
func Of(paths ...string) Limit {
	var links []string
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			links = append(links, path)
		}
	}
	return Limit{Files: readersOfAll(paths), Folders: foldersAbove(links)}
}

// OfSources is like [Of], but also counts the folders that must be entered to reach the files.
func OfSources(paths ...string) Limit {
	return Limit{Files: readersOfAll(paths), Folders: foldersAbove(paths)}
}

// readersOfAll returns those who may read every one of the files.
func readersOfAll(paths []string) (readers Readers) {
	for _, path := range paths {
		readers = readers.and(readersOf(path))
	}
	return readers
}

// foldersAbove returns the restricted folders that must be entered to reach the files.
func foldersAbove(paths []string) map[string]Readers {
	folders, seen := map[string]Readers{}, map[string]bool{}
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			continue
		}
		for dir := filepath.Dir(Resolve(path)); !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			if r := readersOf(dir); r.Restricted {
				folders[dir] = r
			}
		}
	}
	return folders
}

// And returns the limit that allows only those whom both l and other allow.
func (l Limit) And(other Limit) Limit {
	both := Limit{Files: l.Files.and(other.Files), Folders: map[string]Readers{}}
	maps.Copy(both.Folders, l.Folders)
	maps.Copy(both.Folders, other.Folders)
	return both
}

// Public reports whether everyone may read a new file, wherever it lies.
func (l Limit) Public() bool { return !l.Files.Restricted && len(l.Folders) == 0 }

// Restricts reports whether the limit keeps anyone from reading a new file at path.
func (l Limit) Restricts(path string) bool { return l.at(path).Restricted }

// at returns who may read a new file at path.
func (l Limit) at(path string) Readers {
	r := l.Files
	if len(l.Folders) == 0 {
		return r
	}
	parent := Resolve(filepath.Dir(path))
	for dir, readers := range l.Folders {
		if !Within(parent, dir) {
			r = r.and(readers)
		}
	}
	return r
}

// Apply restricts the file or folder at path, which is or will become the one at destination.
// If the limit allows a group other than the file's own, the file is given to that group where the user may do so.
func (l Limit) Apply(path, destination string) error {
	allowed := l.at(destination)
	if !allowed.Restricted {
		return nil
	}
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	if len(allowed.Groups) > 0 && !slices.Contains(allowed.Groups, info.Gid) {
		if unix.Chown(path, -1, int(allowed.Groups[0])) == nil {
			info.Gid = allowed.Groups[0]
		}
	}
	mode := info.Mode &^ (unix.S_IFMT | unix.S_IRWXO)
	actual, _ := listed(path, &info)
	namedUsers := actual.Users[1:] // the first is the owner
	if len(shared(actual.Groups, allowed.Groups)) < len(actual.Groups) || len(shared(namedUsers, allowed.Users)) < len(namedUsers) {
		mode &^= unix.S_IRWXG
	}
	err := unix.Chmod(path, mode)
	if err == nil || errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOTSUP) { // FAT and some network drives keep no permissions
		return nil
	}
	return &fs.PathError{Op: "chmod", Path: path, Err: err}
}

// creationMode returns the part of mode with which a file can be created before [Limit.Apply] has seen it.
func (l Limit) creationMode(path string, mode fs.FileMode) fs.FileMode {
	switch r := l.at(path); {
	case !r.Restricted:
		return mode
	case len(r.Groups) == 0 && len(r.Users) <= 1: // the sources' owner alone
		return mode & 0o700
	}
	return mode & 0o770
}

// Create makes a file, which must not exist yet, within the limit.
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

// MakeFolder makes a folder within the limit, and any missing ones above it. It leaves one that exists as it is.
func (l Limit) MakeFolder(dir string) (made bool, err error) {
	dir = filepath.Clean(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return false, err
	}
	if err := os.MkdirAll(dir, l.creationMode(dir, 0o777)); err != nil { // another rank may have just made it
		return false, err
	}
	return true, l.Apply(dir, dir)
}

// Resolve returns the absolute form of a path, with the symbolic links followed in as much of it as exists.
func Resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(Resolve(filepath.Dir(path)), filepath.Base(path))
}

// Within reports whether path is the folder dir, or lies below it. Both must come from [Resolve].
func Within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}
