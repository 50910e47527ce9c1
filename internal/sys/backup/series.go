package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rtm.example/rtm/internal/sys/access"
)

// A series is the numbered backup folders of one result in one parent folder:
// PARENT/NAME.backup-1, PARENT/NAME.backup-2 and so on.
type series struct {
	parent, name string
	// items holds the names of the result's files and folders that are backed up here.
	items []string
	// sources holds those of their files that exist.
	sources []source

	// created reports that the new backup folder exists, and stored counts the sources in it.
	created bool
	stored  int
}

func (s *series) addIfExists(f source) error {
	info, err := os.Lstat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.IsDir() {
		return fmt.Errorf("%s is a folder, and cannot be replaced by a file; "+
			"move it, or choose another name", f.path)
	}
	f.info = info
	s.sources = append(s.sources, f)
	return nil
}

// existingItems returns the names of the items that have a file to back up.
func (s *series) existingItems() []string {
	var items []string
	for _, f := range s.sources {
		items = append(items, f.item)
	}
	return slices.Compact(items)
}

// prefix returns the name of a backup folder without its number.
func (s *series) prefix() string {
	const maxBytes = 230 // This leaves room for the rest, since a file's name may have 255 bytes.
	return strings.ToValidUTF8(s.name[:min(len(s.name), maxBytes)], "") + infix
}

// folder returns the path of the backup folder with that number.
func (s *series) folder(number int) string {
	return filepath.Join(s.parent, s.prefix()+strconv.Itoa(number))
}

// usedNumbers returns the numbers of the existing backup folders, highest first.
func (s *series) usedNumbers() ([]int, error) {
	const tooHigh = 1 << 30
	entries, err := os.ReadDir(s.parent)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var numbers []int
	for _, e := range entries {
		digits, ok := strings.CutPrefix(e.Name(), s.prefix())
		if !ok {
			continue
		}
		// Formatting the number again rules out names that rtm would not write, such as "007".
		n, err := strconv.Atoi(digits)
		if err == nil && n > 0 && n < tooHigh && strconv.Itoa(n) == digits {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	slices.Reverse(numbers)
	return numbers, err
}

// create makes the backup folder with that number, puts the sources in it, and syncs it.
func (s *series) create(number int) error {
	if len(s.sources) == 0 {
		return nil
	}
	// The parent may not exist yet if it is a FolderOfBackups.
	if _, err := s.sources[0].folderLimit().MakeFolder(s.parent); err != nil {
		return err
	}
	dir := s.folder(number)
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	s.created = true
	// The index is written first, so that a backup that is interrupted can be pruned too.
	if err := writeIndex(dir, s.sources); err != nil {
		return err
	}
	changedFolders := []string{s.parent, dir}
	for _, f := range s.sources {
		to := filepath.Join(dir, f.name)
		made, err := f.folderLimit().MakeFolder(filepath.Dir(to))
		if err != nil {
			return err
		}
		if made {
			changedFolders = append(changedFolders, filepath.Dir(to))
		}
		if err := f.storeAt(to); err != nil {
			return err
		}
		s.stored++
	}
	for _, folder := range changedFolders {
		if err := Sync(folder); err != nil {
			return err
		}
	}
	return nil
}

// folderLimit allows those who may enter the folder in which the source lies.
func (f source) folderLimit() access.Limit { return access.Of(filepath.Dir(f.path)) }

// undo reverses as much of create as was done. It overwrites any file that has since taken the
// place of a source.
func (s *series) undo(number int) error {
	if !s.created {
		return nil
	}
	dir := s.folder(number)
	for _, f := range s.sources[:s.stored] {
		if err := f.restoreFrom(filepath.Join(dir, f.name)); err != nil {
			return fmt.Errorf("%w; the earlier file is in %s", err, dir)
		}
	}
	return os.RemoveAll(dir)
}

// Sync makes a file's contents, or the names in a folder, durable.
func Sync(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
