package survey

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"rtm.example/rtm/internal/sys/watch"
)

// An indexRef identifies a survey's index file.
type indexRef struct {
	// Name is the file's name within a cache folder. It is a hash of all that the index depends on,
	// apart from the contents of the files of traces.
	Name string
	// Digest is that of the file's run table.
	Digest digest
}

// A cacheError is a failure of the cache folder, and not of the data. Another folder may succeed.
type cacheError struct{ error }

// cacheFolders returns the folders in which index files are kept, the preferred one first. Neither is
// beside the data, which may be read-only.
func cacheFolders() []string {
	var folders []string
	if home, err := os.UserCacheDir(); err == nil {
		folders = append(folders, filepath.Join(home, "rtm", "index"))
	}
	temporary := filepath.Join(os.TempDir(), fmt.Sprint("rtm-index-", os.Getuid()))
	if isFreeOrOwnFolder(temporary) {
		folders = append(folders, temporary)
	}
	return folders
}

// isFreeOrOwnFolder reports whether a path is unused, or is a folder of this user. In a folder that
// everyone may write to, another user could have put a link or a folder there.
func isFreeOrOwnFolder(path string) bool {
	var info syscall.Stat_t
	if err := syscall.Lstat(path, &info); err != nil {
		return true
	}
	return info.Mode&syscall.S_IFMT == syscall.S_IFDIR && int(info.Uid) == os.Getuid()
}

// loadOrBuildIndex sets s.IndexFile, and returns the summary of the headers. It takes that from a
// cached index that is intact and up to date, and otherwise reads the headers into a new one.
func (s *Survey) loadOrBuildIndex(ctx context.Context) (*summary, error) {
	settings := sha256.New()
	fmt.Fprintf(settings, "%#v %#v %#v %q", s.Reading, s.Depths, s.Model, s.Files)
	s.IndexFile.Name = fmt.Sprintf("%.16x.%d", settings.Sum(nil), indexVersion)
	fileStatus, err := digestFileStatus(ctx, s.Files)
	if err != nil {
		return nil, err
	}
	for _, folder := range cacheFolders() {
		index, err := loadIndex(ctx, filepath.Join(folder, s.IndexFile.Name), fileStatus)
		if err == nil {
			s.IndexFile.Digest = index.runsDigest
			return index.summary, nil
		}
	}
	index, err := s.buildIndex(ctx, fileStatus)
	if err != nil {
		return nil, err
	}
	s.IndexFile.Digest = index.runsDigest
	return index.summary, nil
}

// loadIndex reads the index file at path, if it was made from files with that status.
func loadIndex(ctx context.Context, path string, fileStatus digest) (indexContents, error) {
	f, err := openIndexFile(path)
	if err != nil {
		return indexContents{}, err
	}
	defer f.Close()
	if fileStatus == (digest{}) || f.FileStatus != fileStatus {
		return indexContents{}, errors.New("the index may be out of date")
	}
	sum, err := f.readSummary(ctx)
	if err != nil {
		return indexContents{}, err
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // If this fails, the file only expires sooner.
	return indexContents{summary: sum, runsDigest: f.RunsDigest}, nil
}

// buildIndex indexes the files into the first cache folder that can be written.
func (s *Survey) buildIndex(ctx context.Context, fileStatus digest) (indexContents, error) {
	failure := errors.New("there is no cache folder")
	for _, folder := range cacheFolders() {
		index, err := s.buildIndexIn(ctx, folder, fileStatus)
		if !errors.As(err, new(cacheError)) {
			return index, err
		}
		failure = err
	}
	return indexContents{}, fmt.Errorf("their index cannot be written: %w; "+
		"set XDG_CACHE_HOME to a folder with room", failure)
}

func (s *Survey) buildIndexIn(ctx context.Context, folder string, fileStatus digest) (indexContents, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return indexContents{}, cacheError{err}
	}
	removeExpired(ctx, folder)
	f, err := os.CreateTemp(folder, "partial-")
	if err != nil {
		return indexContents{}, cacheError{err}
	}
	defer os.Remove(f.Name())
	defer f.Close()
	index, err := s.writeIndex(ctx, f, fileStatus)
	if err != nil {
		return indexContents{}, err
	}
	// There is no need to sync, since the digests reveal a file that a crash left incomplete.
	if err := f.Close(); err != nil {
		return indexContents{}, cacheError{err}
	}
	if err := os.Rename(f.Name(), filepath.Join(folder, s.IndexFile.Name)); err != nil {
		return indexContents{}, cacheError{err}
	}
	return index, nil
}

// removeExpired removes the index files that no run has loaded for 30 days.
func removeExpired(ctx context.Context, folder string) {
	const lifetime = 30 * 24 * time.Hour
	files, _ := os.ReadDir(folder)
	for _, f := range files {
		if info, err := f.Info(); err == nil && time.Since(info.ModTime()) > lifetime {
			_ = os.Remove(filepath.Join(folder, f.Name()))
		}
		watch.From(ctx).Advance(0, 1)
	}
}

// openIndex opens the index file that s.IndexFile identifies.
func (s *Survey) openIndex() (*indexFile, error) {
	for _, folder := range cacheFolders() {
		f, err := openIndexFile(filepath.Join(folder, s.IndexFile.Name))
		if err != nil {
			continue
		}
		if f.RunsDigest == s.IndexFile.Digest {
			return f, nil
		}
		f.Close()
	}
	return nil, errors.New("data.files or their cached index changed after they were indexed; run again")
}

// Hold keeps the index file open until release is called, so that the shots can be read even if the
// cache is cleared. On a host that does not share the cache of the one that made the survey, it first
// indexes the files again. Call it before the survey is used concurrently.
func (s *Survey) Hold(ctx context.Context) (release func() error, err error) {
	if s.Layout != nil {
		return func() error { return nil }, nil
	}
	s.heldIndex, err = s.openIndex()
	if err == nil {
		return s.heldIndex.Close, nil
	}

	fileStatus, _ := digestFileStatus(ctx, s.Files) // Indexing gives a better error for a missing file.
	if _, err := s.buildIndex(ctx, fileStatus); err != nil {
		return nil, fmt.Errorf("data.files: %w", err)
	}
	s.heldIndex, err = s.openIndex()
	if err != nil {
		return nil, err
	}
	return s.heldIndex.Close, nil
}
