package survey

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"rtm.example/rtm/internal/sys/atomicfile"
)

// expandPatterns returns the files that some paths and glob patterns name. A file that has several
// names, through links, is returned once.
func expandPatterns(patterns []string) ([]string, error) {
	if len(patterns) == 0 {
		return nil, errors.New("no file is named; list the SEG-Y or SU files of shots")
	}
	type fileID struct{ device, inode uint64 }
	seen := map[fileID]bool{}
	var files []string
	for _, pattern := range patterns {
		paths, err := expandPattern(pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			if slices.Contains([]string{".rsf", ".hh", ".h", ".npy"}, extension(path)) {
				return nil, fmt.Errorf("%s is in a format that is not read for shots; "+
					"convert it to SEG-Y or SU", path)
			}
			info, err := stat(path)
			if err != nil {
				return nil, err
			}
			id := fileID{uint64(info.Dev), info.Ino} //nolint:unconvert // the type of Dev depends on the system
			if !seen[id] {
				seen[id] = true
				files = append(files, path)
			}
		}
	}
	return files, nil
}

// expandPattern returns the pattern itself if it names a file, and otherwise the files that match it.
func expandPattern(pattern string) ([]string, error) {
	if info, err := os.Stat(pattern); err == nil {
		if info.IsDir() {
			return nil, fmt.Errorf("%s is a folder; name its files, as in %s",
				pattern, filepath.Join(pattern, "*.sgy"))
		}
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

func stat(path string) (syscall.Stat_t, error) {
	var info syscall.Stat_t
	if err := syscall.Stat(path, &info); err != nil {
		return info, fmt.Errorf("%s: %w", path, err)
	}
	return info, nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
