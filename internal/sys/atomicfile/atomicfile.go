// Package atomicfile writes files that appear whole or not at all, and are no more readable than those that they replace.
// A [Batch] replaces the files of one result together, and keeps the earlier ones in a backup.
package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/lease"
)

// Write replaces the file at path with what fill writes, making missing folders. It keeps no backup,
// so it is for rtm's own records. If anything fails, a file that was already there is untouched.
func Write(path string, fill func(io.Writer) error) error {
	return WriteWithin(access.Limit{}, path, fill)
}

// WriteWithin is [Write] with a limit on who may read the file.
func WriteWithin(limit access.Limit, path string, fill func(io.Writer) error) error {
	b := NewBatch(Options{Sources: limit})
	defer b.Close()
	if err := b.Write(path, fill); err != nil {
		return err
	}
	if err := b.restrict(); err != nil {
		return err
	}
	return b.files[0].install()
}

// Replace writes a result that is a single file, as a [Batch] does.
func Replace(path string, o Options, fill func(io.Writer) error) error {
	b := NewBatch(o)
	defer b.Close()
	if err := b.Write(path, fill); err != nil {
		return err
	}
	return b.Commit(nil)
}

// Glob is like [filepath.Glob], but leaves out folders, and rtm's own backups, leases and unfinished files.
func Glob(pattern string) ([]string, error) {
	paths, err := filepath.Glob(pattern)
	return slices.DeleteFunc(paths, func(path string) bool {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return true
		}
		name, folder := filepath.Base(path), filepath.Base(filepath.Dir(path))
		temporary := strings.HasPrefix(name, lease.HiddenPrefix) || strings.HasPrefix(folder, lease.HiddenPrefix)
		savedState := strings.HasPrefix(name, "rtm-") && strings.HasSuffix(folder, ".work")
		return temporary || savedState || backup.MatchedByWildcard(pattern, path)
	}), err
}
