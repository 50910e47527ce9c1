package backup

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rtm.example/rtm/internal/sys/access"
)

// infix stands between a result's name and the number, in the name of a backup folder.
const infix = ".backup-"

// A series is the numbered backup folders of one result in one parent folder.
type series struct {
	parent, name string
	items        []string // the names of the result's files and folders in parent
	sources      []source // those of their files that exist

	made bool // the newest backup folder
	kept int  // how many of the sources it holds
}

// A source is a file to back up.
type source struct {
	path       string
	item, name string // the name is its path within the backup folder
	member     bool   // of a folder
	info       fs.FileInfo
}

func (s *series) add(f source) (err error) {
	f.info, err = os.Lstat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if f.info.IsDir() {
		return fmt.Errorf("%s is a folder, and cannot be replaced by a file; move it, or choose another name", f.path)
	}
	s.sources = append(s.sources, f)
	return nil
}

// prefix returns how the names of the backup folders begin, with room for the number in a name of 255 bytes.
func (s *series) prefix() string {
	const longest = 230
	return strings.ToValidUTF8(s.name[:min(len(s.name), longest)], "") + infix
}

func (s *series) folder(number int) string {
	return filepath.Join(s.parent, s.prefix()+strconv.Itoa(number))
}

// numbers returns those that are taken, the highest first.
func (s *series) numbers() ([]int, error) {
	const highest = 1 << 30
	entries, err := os.ReadDir(s.parent)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var numbers []int
	for _, e := range entries {
		digits, ours := strings.CutPrefix(e.Name(), s.prefix())
		if n, err := strconv.Atoi(digits); ours && err == nil && n > 0 && n < highest && strconv.Itoa(n) == digits {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	slices.Reverse(numbers)
	return numbers, err
}

// fill makes a backup folder and puts the sources in it, durably.
func (s *series) fill(number int) error {
	if len(s.sources) == 0 {
		return nil
	}
	dir := s.folder(number)
	if _, err := access.Of(filepath.Dir(s.sources[0].path)).MakeFolder(s.parent); err != nil { // an annex may be new
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	s.made = true
	if err := writeIndex(dir, s.sources); err != nil { // first, so that a backup that a kill cuts short is pruned too
		return err
	}
	folders := []string{s.parent, dir}
	for _, f := range s.sources {
		to := filepath.Join(dir, f.name)
		made, err := access.Of(filepath.Dir(f.path)).MakeFolder(filepath.Dir(to))
		if err != nil {
			return err
		}
		if made {
			folders = append(folders, filepath.Dir(to))
		}
		if err := f.keep(to); err != nil {
			return err
		}
		s.kept++
	}
	for _, folder := range folders {
		if err := Sync(folder); err != nil {
			return err
		}
	}
	return nil
}

// keep gives the file a second name. Where there are no hard links, it copies a member and moves any other file.
func (f source) keep(to string) error {
	if f.info.Mode()&fs.ModeSymlink != 0 {
		return relink(f.path, to)
	}
	if os.Link(f.path, to) == nil {
		return nil
	}
	if !f.member {
		return os.Rename(f.path, to)
	}
	from, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer from.Close()
	copied, err := access.Of(f.path).Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, from)
	return errors.Join(err, copied.Sync(), copied.Close(), os.Chtimes(to, f.info.ModTime(), f.info.ModTime()))
}

// relink makes a symbolic link that leads where another does, from its own folder.
func relink(link, to string) error {
	target, err := os.Readlink(link)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(target) {
		back, err := filepath.Rel(filepath.Dir(to), filepath.Dir(link))
		if err != nil {
			return err
		}
		for back != "." && filepath.Base(back) != ".." && strings.HasPrefix(target, "../") { // on the way back from a backup
			back, target = filepath.Dir(back), strings.TrimPrefix(target, "../")
		}
		target = strings.TrimPrefix(back+"/"+target, "./")
	}
	return os.Symlink(target, to)
}

// undo reverses as much of fill as was done, over any file that has taken a source's place since.
func (s *series) undo(number int) error {
	if !s.made {
		return nil
	}
	dir := s.folder(number)
	for _, f := range s.sources[:s.kept] {
		if err := f.restore(filepath.Join(dir, f.name)); err != nil {
			return fmt.Errorf("%w; the earlier file is in %s", err, dir)
		}
	}
	return os.RemoveAll(dir)
}

func (f source) restore(from string) error {
	now, err := os.Lstat(f.path)
	if err == nil && os.SameFile(now, f.info) {
		return nil
	}
	if f.info.Mode()&fs.ModeSymlink == 0 {
		return os.Rename(from, f.path)
	}
	_ = os.Remove(f.path) // making the link explains a failure
	return relink(from, f.path)
}

// Sync makes a file's contents, or the names in a folder, durable.
func Sync(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
