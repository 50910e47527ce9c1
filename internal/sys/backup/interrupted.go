package backup

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// reuseInterrupted removes the newest backup, and takes its number, if a command began that very backup and was
// killed before it replaced anything. Nothing is lost, since each file there is also still in its place.
func (b *Backup) reuseInterrupted() error {
	last := b.number - 1
	if last < 1 {
		return nil
	}
	var begun []string
	for _, s := range b.series {
		dir := s.folder(last)
		if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if !s.onlyRepeatedBy(dir) {
			return nil
		}
		begun = append(begun, dir)
	}
	for _, dir := range begun {
		err := os.RemoveAll(dir)
		if errors.Is(err, fs.ErrPermission) { // another user's
			return nil
		}
		if err != nil {
			return err
		}
	}
	b.number = last
	return nil
}

// onlyRepeatedBy reports whether a folder holds nothing but all or part of what [series.fill] would put in it now.
func (s *series) onlyRepeatedBy(dir string) bool {
	index, err := indexText(s.sources)
	if err != nil || len(s.sources) == 0 {
		return false
	}
	errOther := errors.New("another file")
	err = filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		if path == filepath.Join(dir, indexName) && holdsStartOf(path, index) {
			return nil
		}
		if slices.ContainsFunc(s.sources, func(f source) bool { return path == filepath.Join(dir, f.name) && f.isAlsoAt(path) }) {
			return nil
		}
		return errOther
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

// isAlsoAt reports whether path is a hard link to the source, or a symbolic link that leads where the source does.
func (f source) isAlsoAt(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	if info.Mode()&f.info.Mode()&fs.ModeSymlink == 0 {
		return os.SameFile(info, f.info)
	}
	target, errTarget := os.Stat(path)
	original, errOriginal := os.Stat(f.path)
	return errTarget == nil && errOriginal == nil && os.SameFile(target, original)
}
