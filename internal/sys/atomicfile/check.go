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

// Check reports why a file could not be created at path, or the one there replaced. It leaves nothing behind.
func Check(path string) error {
	if err := checkCreatable(filepath.Clean(path)); err != nil {
		return fmt.Errorf("cannot create %s: %w; choose another path", path, err)
	}
	return CheckReplaceable(path)
}

// CheckFolder reports why no file could be created in a folder, which need not exist yet.
func CheckFolder(dir string) error {
	if err := checkCreatable(filepath.Join(dir, "rtm-probe")); err != nil {
		return fmt.Errorf("cannot create files in %s: %w; choose another path", dir, err)
	}
	return nil
}

func checkCreatable(path string) error {
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return errors.New("it is a folder")
	case err == nil && !info.Mode().IsRegular():
		return errors.New("it is a device, pipe or socket")
	}
	folder, err := nearestFolder(path)
	if err != nil {
		return err
	}
	if attributes(folder, 0)&unix.STATX_ATTR_APPEND != 0 {
		return fmt.Errorf("the folder %s is append-only (see lsattr), so no file can be renamed in it", folder)
	}
	err = probe(folder, filepath.Base(path))
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("in the folder %s: %w", folder, failure.Err)
	}
	return err
}

// probe makes a temporary file of that name, as a [Batch] would. It first removes those of killed commands.
func probe(folder, name string) error {
	new(lease.Holder).RemoveAbandoned(folder)
	scratch, err := lease.Scratch(folder)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(scratch.Path, name), nil, 0o666); err != nil {
		_ = scratch.Release() // the first error says more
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
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is a file, not a folder", parent)
	}
	return parent, err
}

// CheckReplaceable reports why the file at path, if there is one, could not be moved or replaced.
func CheckReplaceable(path string) error {
	if reason := whyFixed(path); reason != "" {
		return fmt.Errorf("cannot replace %s, because %s; have it moved, or choose another name", path, reason)
	}
	return nil
}

func whyFixed(path string) string {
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
	// Linux checks the right to remove a name before it notices that this is no folder, so the call only asks.
	err := unix.Rmdir(path)
	if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, unix.EROFS) {
		return ""
	}
	if folder, _ := os.Stat(filepath.Dir(path)); folder != nil && folder.Mode()&fs.ModeSticky != 0 {
		return "it belongs to another user, and its folder is sticky"
	}
	return "its folder does not allow that (" + err.Error() + ")"
}

// attributes returns a file's statx attributes, or none where the system does not tell them.
func attributes(path string, flags int) uint64 {
	var info unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, flags, 0, &info) != nil {
		return 0
	}
	return info.Attributes
}
