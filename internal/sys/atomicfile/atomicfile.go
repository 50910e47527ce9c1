// Package atomicfile writes files that appear whole or not at all, and are no more readable than
// the files that they replace. A [Batch] replaces all the files of one result together, and keeps
// the earlier ones in a backup.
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

// Write replaces the file at path with what fill writes, and makes any missing folders. It keeps no
// backup, so it is only for rtm's own records. After a failure the earlier file is untouched.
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
	if err := b.restrictReaders(); err != nil {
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

// Glob is like [filepath.Glob], but leaves out folders and rtm's own files. A pattern for input
// files then never matches a backup, a lease, saved state, a run report or a file that is still
// being written.
func Glob(pattern string) ([]string, error) {
	paths, err := filepath.Glob(pattern)
	return slices.DeleteFunc(paths, func(path string) bool {
		isReport := strings.HasSuffix(path, ".report.json") // One lies beside each file of modelled shots.
		return isFolder(path) || isWorkingFile(path) || isReport || backup.MatchedByWildcard(pattern, path)
	}), err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isWorkingFile reports whether a path names a lease, a temporary file or saved state.
func isWorkingFile(path string) bool {
	name := filepath.Base(path)
	folder := filepath.Base(filepath.Dir(path))
	if strings.HasPrefix(name, lease.HiddenPrefix) || strings.HasPrefix(folder, lease.HiddenPrefix) {
		return true
	}
	return strings.HasPrefix(name, "rtm-") && strings.HasSuffix(folder, ".work")
}
