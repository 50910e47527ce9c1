package survey

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"time"

	"rtm.example/rtm/internal/sys/watch"
)

// ErrChanged says that a file of traces is no longer the one that was indexed. It must end the run,
// since the shots still to come would belong to other data than those already done.
var ErrChanged = errors.New("changed during the run")

// fileVersions is what the file system said of each of a survey's files before they were indexed.
type fileVersions struct {
	// Host is the name of the machine that indexed them.
	Host  string
	Files []fileVersion
}

// A fileVersion tells one version of a file from another.
type fileVersion struct {
	Size int64
	// Modified is in nanoseconds since 1970.
	Modified int64
	Inode    uint64
}

func versionOf(path string) (fileVersion, error) {
	info, err := stat(path)
	if err != nil {
		return fileVersion{}, err
	}
	return fileVersion{Size: info.Size, Modified: info.Mtim.Nano(), Inode: info.Ino}, nil
}

func versionsOf(paths []string) (fileVersions, error) {
	host, _ := os.Hostname()
	versions := fileVersions{Host: host, Files: make([]fileVersion, len(paths))}
	for i, path := range paths {
		version, err := versionOf(path)
		if err != nil {
			return fileVersions{}, err
		}
		versions.Files[i] = version
	}
	return versions, nil
}

// CheckUnchanged returns [ErrChanged] if any file has been rewritten or replaced, even one whose
// shots have all been read.
func (s *Survey) CheckUnchanged() error {
	for file := range s.Versions.Files {
		if err := s.checkFileUnchanged(file); err != nil {
			return err
		}
	}
	return nil
}

// checkFileUnchanged returns [ErrChanged] if a file has been rewritten or replaced.
func (s *Survey) checkFileUnchanged(file int) error {
	indexed := s.Versions.Files[file]
	current, err := versionOf(s.Files[file])
	if err != nil {
		return nil //nolint:nilerr // A missing file fails only its own shots, when they are read.
	}
	if host, _ := os.Hostname(); host != s.Versions.Host {
		current.Inode = indexed.Inode // This host may have a copy on its own disk.
	}
	if current != indexed {
		return fmt.Errorf("data.files: %s %w. The finished shots are kept: run the same command again, "+
			"which compares them with the files as they are now", s.Files[file], ErrChanged)
	}
	return nil
}

// digestFileStatus returns a digest of the files' inodes, sizes and times, which tells whether a
// cached index is still valid. It includes the time of the last status change, because that cannot be
// set back as the modification time can.
//
// The digest is zero if a file changed so recently that a further change could get the same time.
func digestFileStatus(ctx context.Context, files []string) (digest, error) {
	hash := sha256.New()
	for _, path := range files {
		info, err := stat(path)
		if err != nil {
			return digest{}, err
		}
		resolution := 20 * time.Millisecond
		if info.Ctim.Nsec == 0 { // The file system keeps whole seconds.
			resolution = 2 * time.Second
		}
		if time.Since(time.Unix(info.Ctim.Unix())).Abs() < resolution {
			return digest{}, nil
		}
		fmt.Fprintln(hash, info.Ino, info.Size, info.Mtim.Nano(), info.Ctim.Nano())
		watch.From(ctx).Advance(0, 1)
	}
	return digest(hash.Sum(nil)), nil
}
