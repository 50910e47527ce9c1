package backup

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"rtm.example/rtm/internal/sys/access"
)

// infix stands between a result's name and the number, in the name of a backup folder.
const infix = ".backup-"

// locate returns the folder that holds the item's files, the item's name within a backup, and the
// parent folder in which its backup folders lie. The result's main file is at mainPath.
func (item Item) locate(mainPath string) (dir, name, parent string) {
	if item.Folder {
		dir = access.Resolve(item.Path)
		holdsMainFile := item.Path != mainPath && access.Resolve(filepath.Dir(mainPath)) == dir
		if holdsMainFile || !canBackUpBeside(dir) {
			return dir, filepath.Base(dir), dir
		}
		return dir, filepath.Base(dir), filepath.Dir(dir)
	}
	dir = access.Resolve(filepath.Dir(item.Path))
	if item.ManyWriters {
		return dir, filepath.Base(item.Path), FolderOfBackups(dir)
	}
	return dir, filepath.Base(item.Path), dir
}

// canBackUpBeside reports whether a folder's backups can lie in its parent. They cannot if the
// parent is on another file system or cannot be written, or if the folder is the working directory.
// The folder then holds its own backups.
func canBackUpBeside(dir string) bool {
	parent := filepath.Dir(dir)
	var dirInfo, parentInfo unix.Stat_t
	if unix.Stat(dir, &dirInfo) != nil || unix.Stat(parent, &parentInfo) != nil {
		return true // There is nothing to back up.
	}
	return access.Resolve(".") != dir &&
		dirInfo.Dev == parentInfo.Dev &&
		unix.Access(parent, unix.R_OK|unix.W_OK) == nil
}

// FolderOfBackups returns the folder for the backups of the files in dir that are marked
// [Item.ManyWriters]. For image.snapshots it is image.snapshots.backups.
func FolderOfBackups(dir string) string {
	const suffix = ".backups"
	dir = access.Resolve(dir)
	if canBackUpBeside(dir) {
		return dir + suffix
	}
	return filepath.Join(dir, filepath.Base(dir)+suffix)
}

// MatchedByWildcard reports whether a file that matches a glob pattern lies in a backup, although
// the pattern does not ask for backups by name.
func MatchedByWildcard(pattern, path string) bool {
	if strings.Contains(pattern, infix) {
		return false
	}
	dir := filepath.Dir(path)
	return IsFolder(dir) || IsFolder(filepath.Dir(dir))
}

// IsFolder reports whether a path names a backup folder that rtm made.
func IsFolder(path string) bool {
	if !strings.Contains(filepath.Base(path), infix) {
		return false
	}
	_, err := os.Lstat(filepath.Join(path, indexName))
	return err == nil
}
