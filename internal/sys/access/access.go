// Package access keeps a new file from being more readable than the file that it replaces, or than
// the files that it was computed from. An image of private shots is then private too.
//
// The package only takes permissions away from those that the umask, or the folder's default access
// control list (ACL), would give.
package access

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
)

// A Limit says who may read a new file. The zero Limit allows everyone. It can be sent with gob.
type Limit struct {
	// Files holds those who may read all of the source files.
	Files Readers
	// Folders holds those who may enter each restricted folder above the sources, by its path.
	// Such a folder limits only the new files outside it, since it protects those inside by itself.
	Folders map[string]Readers
}

// Private returns the limit that allows only a file's owner.
func Private() Limit { return Limit{Files: Readers{Restricted: true}} }

// Of returns the limit that allows only those who may read all of the named files, and enter all of
// the named folders. A symbolic link stands for a file elsewhere, so the folders above its target
// count too.
func Of(paths ...string) Limit {
	var links []string
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			links = append(links, path)
		}
	}
	return Limit{Files: readersOfAll(paths), Folders: restrictedFoldersAbove(links)}
}

// OfSources is like [Of], but counts the folders above every file.
func OfSources(paths ...string) Limit {
	return Limit{Files: readersOfAll(paths), Folders: restrictedFoldersAbove(paths)}
}

// readersOfAll returns those who may read every one of the files.
func readersOfAll(paths []string) Readers {
	var readers Readers
	for _, path := range paths {
		readers = readers.and(readersOf(path))
	}
	return readers
}

// restrictedFoldersAbove returns the restricted folders that must be entered to reach the files.
func restrictedFoldersAbove(paths []string) map[string]Readers {
	folders := map[string]Readers{}
	seen := map[string]bool{}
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
func (l Limit) Restricts(path string) bool { return l.readersAt(path).Restricted }

// readersAt returns who may read a new file at path.
func (l Limit) readersAt(path string) Readers {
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
