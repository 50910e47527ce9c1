package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"rtm.example/rtm/internal/sys/lease"
)

// Check returns an error unless a file can be written at path, in place of any that is there.
// It lets a run fail before it computes, rather than after. It leaves nothing behind.
func Check(path string) error {
	if err := checkCreatable(filepath.Clean(path)); err != nil {
		return fmt.Errorf("cannot create %s: %w; choose another path", path, err)
	}
	return CheckReplaceable(path)
}

// CheckFolder returns an error unless files can be created in a folder, which need not exist yet.
func CheckFolder(dir string) error {
	if err := checkCreatable(filepath.Join(dir, "rtm-probe")); err != nil {
		return fmt.Errorf("cannot create files in %s: %w; choose another path", dir, err)
	}
	return nil
}

func checkCreatable(path string) error {
	if info, err := os.Stat(path); err == nil {
		if info.IsDir() {
			return errors.New("it is a folder")
		}
		if !info.Mode().IsRegular() {
			return errors.New("it is a device, pipe or socket")
		}
	}
	folder, err := nearestFolder(path)
	if err != nil {
		return err
	}
	if attributes(folder, 0)&unix.STATX_ATTR_APPEND != 0 {
		return fmt.Errorf("the folder %s is append-only (see lsattr), "+
			"so no file can be renamed in it", folder)
	}
	err = probe(folder, filepath.Base(path))
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("in the folder %s: %w", folder, failure.Err)
	}
	return err
}

// probe creates and removes a temporary file of that name, as a [Batch] would. It first removes the
// temporary files that killed commands have left in the folder.
func probe(folder, name string) error {
	new(lease.Holder).RemoveAbandoned(folder)
	scratch, err := lease.Scratch(folder)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(scratch.Path, name), nil, 0o666); err != nil {
		_ = scratch.Release() // The first error is the one to report.
		return err
	}
	return scratch.Release()
}

// nearestFolder returns the closest ancestor of path that exists.
func nearestFolder(path string) (string, error) {
	parent := filepath.Dir(path)
	_, err := os.Lstat(parent)
	if parent != path && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR)) {
		return nearestFolder(parent)
	}
	info, err := os.Stat(parent)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is a file, not a folder", parent)
	}
	return parent, nil
}

// CheckReplaceable returns an error if there is a file at path that cannot be moved or replaced.
func CheckReplaceable(path string) error {
	if reason := whyNotReplaceable(path); reason != "" {
		return fmt.Errorf("cannot replace %s, because %s; "+
			"have it moved, or choose another name", path, reason)
	}
	return nil
}

// whyNotReplaceable returns the reason as a clause, or "" if nothing is in the way.
func whyNotReplaceable(path string) string {
	info, _ := os.Lstat(path)
	if info == nil {
		return ""
	}
	flags := attributes(path, unix.AT_SYMLINK_NOFOLLOW)
	switch {
	case info.IsDir():
		return "it is a folder"
	case flags&unix.STATX_ATTR_MOUNT_ROOT != 0:
		return "it is a mount point (a container must be given its folder instead)"
	case flags&(unix.STATX_ATTR_IMMUTABLE|unix.STATX_ATTR_APPEND) != 0:
		return "it is immutable or append-only (see lsattr)"
	}
	// Rmdir cannot remove a file. But Linux checks the right to remove the name before it checks
	// the type, so the error shows whether this user could replace the file.
	err := unix.Rmdir(path)
	if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, unix.EROFS) {
		return ""
	}
	folder, _ := os.Stat(filepath.Dir(path))
	if folder != nil && folder.Mode()&fs.ModeSticky != 0 {
		return "it belongs to another user, and its folder is sticky"
	}
	return "its folder does not allow that (" + err.Error() + ")"
}

// attributes returns a file's attributes from statx(2), or 0 where the system does not report them.
func attributes(path string, flags int) uint64 {
	var info unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, path, flags, 0, &info); err != nil {
		return 0
	}
	return info.Attributes
}
