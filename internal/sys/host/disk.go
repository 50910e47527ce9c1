package host

import (
	"errors"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Disk returns the bytes that an ordinary user may still write in dir, or in its nearest existing
// parent. It also reports whether the folder is in memory (tmpfs or ramfs), where files count
// against the memory limit.
func Disk(dir string) (free int, inMemory bool, err error) {
	var stat unix.Statfs_t
	err = unix.Statfs(dir, &stat)
	if parent := filepath.Dir(dir); errors.Is(err, unix.ENOENT) && parent != dir {
		return Disk(parent)
	}
	if err != nil {
		return 0, false, fmt.Errorf("finding the free space in %s: %w", dir, err)
	}
	if stat.Type == unix.RAMFS_MAGIC { // A ramfs has no size, and grows until memory runs out.
		free, _ = Memory()
		return free, true, nil
	}
	return int(stat.Bavail) * int(stat.Frsize), stat.Type == unix.TMPFS_MAGIC, nil
}
