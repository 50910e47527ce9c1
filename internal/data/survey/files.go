package survey

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/watch"
)

// expand returns the files that paths and globs name, each once however it is linked.
func expand(patterns []string) ([]string, error) {
	if len(patterns) == 0 {
		return nil, errors.New("no file is named; list the SEG-Y or SU files of shots")
	}
	var files []string
	seen := map[[2]uint64]bool{}
	for _, pattern := range patterns {
		paths, err := match(pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			if slices.Contains([]string{".rsf", ".hh", ".npy"}, extension(path)) {
				return nil, fmt.Errorf("%s is in a format that is not read for shots; convert it to SEG-Y or SU", path)
			}
			var info syscall.Stat_t
			if err := syscall.Stat(path, &info); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			if id := [2]uint64{uint64(info.Dev), info.Ino}; !seen[id] { //nolint:unconvert // the type of Dev depends on the system
				seen[id] = true
				files = append(files, path)
			}
		}
	}
	return files, nil
}

// match returns the pattern itself if it names a file, and else the files that it matches as a glob.
func match(pattern string) ([]string, error) {
	if info, err := os.Stat(pattern); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name its files, as in %s", pattern, filepath.Join(pattern, "*.sgy"))
	} else if err == nil {
		return []string{pattern}, nil
	}
	paths, err := atomicfile.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s is neither a file nor a valid glob: %w", pattern, err)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no readable file matches %s; correct the path", pattern)
	}
	return paths, nil
}

// stamp digests what the file system says of the files. The time of the last change of status cannot be set back, as the time
// of modification can. If that is so recent that another change could leave it as it is, the digest is zero.
func stamp(ctx context.Context, files []string) (digest, error) {
	hash := sha256.New()
	for _, path := range files {
		var info syscall.Stat_t
		if err := syscall.Stat(path, &info); err != nil {
			return digest{}, fmt.Errorf("%s: %w", path, err)
		}
		tick := 20 * time.Millisecond
		if info.Ctim.Nsec == 0 { // the file system keeps whole seconds
			tick = 2 * time.Second
		}
		if time.Since(time.Unix(info.Ctim.Unix())).Abs() < tick {
			return digest{}, nil
		}
		fmt.Fprintln(hash, info.Ino, info.Size, info.Mtim.Nano(), info.Ctim.Nano())
		watch.From(ctx).Advance(0, 1)
	}
	return digest(hash.Sum(nil)), nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
