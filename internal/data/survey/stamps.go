package survey

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// ErrChanged says that a file of traces is no longer the one that was indexed.
// It must end the run, since the shots still to come would belong to other data than those already done.
var ErrChanged = errors.New("changed during the run")

// fileVersions are what the file system said of each of a survey's files before they were indexed.
type fileVersions struct {
	Host  string // that indexed them
	Files []fileVersion
}

// A fileVersion tells one version of a file from another.
type fileVersion struct {
	Size, Modified int64 // bytes, and nanoseconds since 1970
	Inode          uint64
}

func stampOf(path string) (fileVersion, error) {
	var info syscall.Stat_t
	err := syscall.Stat(path, &info)
	return fileVersion{info.Size, info.Mtim.Nano(), info.Ino}, err
}

func stampsOf(paths []string) (fileVersions, error) {
	all := fileVersions{Files: make([]fileVersion, len(paths))}
	all.Host, _ = os.Hostname()
	for i, path := range paths {
		stamp, err := stampOf(path)
		if err != nil {
			return all, fmt.Errorf("%s: %w", path, err)
		}
		all.Files[i] = stamp
	}
	return all, nil
}

// CheckUnchanged returns [ErrChanged] if any file has been rewritten or replaced, even after its shots were read.
func (s *Survey) CheckUnchanged() error {
	for file := range s.Stamps.Files {
		if err := s.checkUnchanged(file); errors.Is(err, ErrChanged) {
			return err
		}
	}
	return nil
}

// checkUnchanged returns [ErrChanged] if a file has been rewritten or replaced. One that is missing only fails its shots.
func (s *Survey) checkUnchanged(file int) error {
	then := s.Stamps.Files[file]
	now, err := stampOf(s.Files[file])
	if err != nil {
		return fmt.Errorf("%s: %w", s.Files[file], err)
	}
	if host, _ := os.Hostname(); host != s.Stamps.Host {
		now.Inode = then.Inode // this host may have a copy on its own disk
	}
	if now != then {
		return fmt.Errorf("data.files: %s %w. The finished shots are kept: run the same command again, which compares them with the files as they are now", s.Files[file], ErrChanged)
	}
	return nil
}
