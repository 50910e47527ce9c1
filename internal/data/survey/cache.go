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

// A indexRef names the index file that holds the places of a survey's traces.
type indexRef struct {
	Name   string // in a cache folder
	Digest digest
}

// cacheFolders returns where indexes are kept, the better first. Neither is beside the data, which may be read-only.
func cacheFolders() (folders []string) {
	if home, err := os.UserCacheDir(); err == nil {
		folders = append(folders, filepath.Join(home, "rtm", "index"))
	}
	if spare := filepath.Join(os.TempDir(), fmt.Sprint("rtm-index-", os.Getuid())); !foreign(spare) {
		folders = append(folders, spare)
	}
	return folders
}

// foreign reports whether a name in a folder that all may write to is taken by a link, or by another user.
func foreign(path string) bool {
	var info syscall.Stat_t
	return syscall.Lstat(path, &info) == nil && (info.Mode&syscall.S_IFMT != syscall.S_IFDIR || int(info.Uid) != os.Getuid())
}

// cached returns the tally from the cache if it is there, whole and up to date, and else from the headers.
func (s *Survey) cached(ctx context.Context) (*tally, error) {
	name := sha256.New()
	fmt.Fprintf(name, "%#v %#v %#v %q", s.Reading, s.Depths, s.Model, s.Files)
	s.Table.Name = fmt.Sprintf("%.16x.%d", name.Sum(nil), indexVersion)
	stamps, err := stamp(ctx, s.Files)
	if err != nil {
		return nil, err
	}
	for _, folder := range cacheFolders() {
		if x, err := openStored(filepath.Join(folder, s.Table.Name)); err == nil {
			defer x.Close()
			if x.Files != stamps || stamps == (digest{}) {
				continue
			}
			if t, err := x.tally(ctx); err == nil {
				_ = os.Chtimes(x.Name(), time.Time{}, time.Now()) // or it is only forgotten sooner
				s.Table.Digest = x.Table
				return t, nil
			}
		}
	}
	t, table, err := s.build(ctx, stamps)
	s.Table.Digest = table
	return t, err
}

// build indexes the files into the first cache folder that takes the index.
func (s *Survey) build(ctx context.Context, stamps digest) (t *tally, table digest, err error) {
	err = errors.New("there is no cache folder")
	for _, folder := range cacheFolders() {
		if t, table, err = s.buildIn(ctx, folder, stamps); !errors.As(err, new(cacheError)) {
			return t, table, err
		}
	}
	return nil, table, fmt.Errorf("their index cannot be written: %w; set XDG_CACHE_HOME to a folder with room", err)
}

func (s *Survey) buildIn(ctx context.Context, folder string, stamps digest) (*tally, digest, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, digest{}, cacheError{err}
	}
	forget(ctx, folder)
	f, err := os.CreateTemp(folder, "partial-")
	if err != nil {
		return nil, digest{}, cacheError{err}
	}
	defer os.Remove(f.Name())
	defer f.Close()
	t, end, err := s.write(ctx, f, stamps)
	if err != nil {
		return nil, digest{}, err
	}
	if err = f.Close(); err == nil { // the digests stand in for a sync
		err = os.Rename(f.Name(), filepath.Join(folder, s.Table.Name))
	}
	if err != nil {
		return nil, digest{}, cacheError{err}
	}
	return t, end.Table, nil
}

// forget removes the indexes that no run has begun with for a month.
func forget(ctx context.Context, folder string) {
	files, _ := os.ReadDir(folder)
	for _, f := range files {
		if info, err := f.Info(); err == nil && time.Since(info.ModTime()) > 30*24*time.Hour {
			_ = os.Remove(filepath.Join(folder, f.Name()))
		}
		watch.From(ctx).Advance(0, 1)
	}
}

// findTable opens the survey's index file.
func (s *Survey) findTable() (*stored, error) {
	for _, folder := range cacheFolders() {
		if x, err := openStored(filepath.Join(folder, s.Table.Name)); err == nil {
			if x.Table == s.Table.Digest {
				return x, nil
			}
			x.Close()
		}
	}
	return nil, errors.New("data.files or their cached index changed after they were indexed; run again")
}

// Hold keeps the index open until release is called, whatever becomes of the cache. On a host that does not share the cache
// of the one that made the survey, it first indexes the files again. Call it before the survey is used concurrently.
func (s *Survey) Hold(ctx context.Context) (release func() error, err error) {
	if s.Layout != nil {
		return func() error { return nil }, nil
	}
	if s.held, err = s.findTable(); err != nil {
		stamps, _ := stamp(ctx, s.Files) // the scan explains a missing file
		if _, _, err := s.build(ctx, stamps); err != nil {
			return nil, fmt.Errorf("data.files: %w", err)
		}
		if s.held, err = s.findTable(); err != nil {
			return nil, err
		}
	}
	return s.held.Close, nil
}
