package backup

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// reuseInterrupted handles a command that began this very backup, and was killed before it replaced
// anything. It removes that backup and takes over its number, so that repeated kills do not push
// real backups out. Nothing is lost, since each file there is also still in its place.
func (b *Backup) reuseInterrupted() error {
	last := b.number - 1
	if last < 1 {
		return nil
	}
	var interrupted []string
	for _, s := range b.series {
		dir := s.folder(last)
		if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if !s.isPartialBackup(dir) {
			return nil
		}
		interrupted = append(interrupted, dir)
	}
	for _, dir := range interrupted {
		err := os.RemoveAll(dir)
		if errors.Is(err, fs.ErrPermission) {
			return nil // The backup is another user's, so it stays.
		}
		if err != nil {
			return err
		}
	}
	b.number = last
	return nil
}

// isPartialBackup reports whether a folder holds nothing except what [series.create] would put in
// it now, or a part of that.
func (s *series) isPartialBackup(dir string) bool {
	index, err := encodeIndex(s.sources)
	if err != nil || len(s.sources) == 0 {
		return false
	}
	errUnexpected := errors.New("unexpected file")
	err = filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		if path == filepath.Join(dir, indexName) && holdsStartOf(path, index) {
			return nil
		}
		for _, f := range s.sources {
			if path == filepath.Join(dir, f.name) && f.isAlsoAt(path) {
				return nil
			}
		}
		return errUnexpected
	})
	return err == nil
}

// holdsStartOf reports whether a file holds the text, or only its beginning.
func holdsStartOf(path string, text []byte) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > int64(len(text)) {
		return false
	}
	held, err := os.ReadFile(path)
	return err == nil && bytes.HasPrefix(text, held)
}

// isAlsoAt reports whether path is a hard link to the source, or whether both are symbolic links to
// the same file.
func (f source) isAlsoAt(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	if !isSymlink(info) || !isSymlink(f.info) {
		return os.SameFile(info, f.info)
	}
	target, errTarget := os.Stat(path)
	original, errOriginal := os.Stat(f.path)
	return errTarget == nil && errOriginal == nil && os.SameFile(target, original)
}
