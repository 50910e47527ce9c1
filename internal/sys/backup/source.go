package backup

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"rtm.example/rtm/internal/sys/access"
)

// A source is a file to back up.
type source struct {
	path string
	// item is the name of the [Item] to which the file belongs.
	item string
	// name is the file's path within the backup folder.
	name string
	// member reports that the item is a folder. Such a file must stay in its place.
	member bool
	info   fs.FileInfo
}

func isSymlink(info fs.FileInfo) bool { return info.Mode()&fs.ModeSymlink != 0 }

// storeAt puts the file in a backup, as a hard link if it can. Otherwise it copies the member of a
// folder, and moves any other file.
func (f source) storeAt(to string) error {
	if isSymlink(f.info) {
		return copySymlink(f.path, to)
	}
	if err := os.Link(f.path, to); err == nil {
		return nil
	}
	if f.member {
		return f.copyTo(to)
	}
	return os.Rename(f.path, to)
}

// copyTo copies the file, and keeps the modification time by which the index recognises it.
func (f source) copyTo(to string) error {
	in, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := access.Of(f.path).Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	modified := f.info.ModTime()
	return errors.Join(err, out.Sync(), out.Close(), os.Chtimes(to, modified, modified))
}

// restoreFrom puts the file back from a backup, unless it is still in its place.
func (f source) restoreFrom(from string) error {
	current, err := os.Lstat(f.path)
	if err == nil && os.SameFile(current, f.info) {
		return nil
	}
	if !isSymlink(f.info) {
		return os.Rename(from, f.path)
	}
	_ = os.Remove(f.path) // If this fails, so does making the link.
	return copySymlink(from, f.path)
}

// copySymlink makes a symbolic link at to, which leads to the same file as link does.
func copySymlink(link, to string) error {
	target, err := os.Readlink(link)
	if err != nil {
		return err
	}
	if filepath.IsAbs(target) {
		return os.Symlink(target, to)
	}
	// A relative target needs the way from the new link's folder to the old one's in front of it.
	way, err := filepath.Rel(filepath.Dir(to), filepath.Dir(link))
	if err != nil {
		return err
	}
	// Restoring a link must give its original text, not "NAME.backup-1/../target". Only these
	// leading steps are cancelled: filepath.Clean could change the meaning of the rest.
	for way != "." && filepath.Base(way) != ".." && strings.HasPrefix(target, "../") {
		way = filepath.Dir(way)
		target = strings.TrimPrefix(target, "../")
	}
	return os.Symlink(strings.TrimPrefix(way+"/"+target, "./"), to)
}
