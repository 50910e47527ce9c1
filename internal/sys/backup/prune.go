package backup

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/internal/sys/access"
)

const (
	indexName    = "rtm-backup.json"
	indexVersion = 1
	largestIndex = 64 << 20 // bytes
)

// An index lists what rtm put in a backup folder.
type index struct {
	Version int      `json:"version"`
	Files   []record `json:"files"`
}

// A record describes a file well enough to tell it from one that the user has edited, or put in its place.
type record struct {
	Name     string `json:"name"` // within the backup folder
	Link     bool   `json:"symbolic_link,omitempty"`
	Size     int64  `json:"size,omitempty"`
	Modified int64  `json:"modified,omitempty"` // nanoseconds since 1970
}

func recordOf(name string, info fs.FileInfo) record {
	if info.Mode()&fs.ModeSymlink != 0 {
		return record{Name: name, Link: true}
	}
	return record{Name: name, Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// indexText returns the index of a backup of the sources.
func indexText(sources []source) ([]byte, error) {
	x := index{Version: indexVersion}
	for _, f := range sources {
		x.Files = append(x.Files, recordOf(f.name, f.info))
	}
	text, err := json.MarshalIndent(x, "", "  ")
	return append(text, '\n'), err
}

func writeIndex(dir string, sources []source) error {
	text, err := indexText(sources)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, indexName), text, 0o666)
}

// untouched returns the files of a backup that are still as rtm left them, by item.
// It returns none if the folder has no index that this release can read.
func untouched(dir string) map[string][]string {
	if info, _ := os.Lstat(dir); info == nil || !info.IsDir() { // rtm did not make it
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	f, err := root.Open(indexName)
	if err != nil {
		return nil
	}
	defer f.Close()
	var x index
	if json.NewDecoder(io.LimitReader(f, largestIndex)).Decode(&x) != nil || x.Version != indexVersion {
		return nil
	}
	files := map[string][]string{}
	for _, r := range x.Files {
		if info, err := root.Lstat(r.Name); err == nil && recordOf(r.Name, info) == r {
			item, _, _ := strings.Cut(r.Name, "/")
			files[item] = append(files[item], r.Name)
		}
	}
	return files
}

// inputPlaces returns the resolved paths of the inputs, and of each symbolic link that leads to one.
func (p Policy) inputPlaces() (places []string) {
	const mostLinks = 40 // as in Linux
	if p.Inputs == nil {
		return nil
	}
	for _, path := range p.Inputs() {
		for range mostLinks {
			dir := access.Resolve(filepath.Dir(path))
			places = append(places, filepath.Join(dir, filepath.Base(path)))
			target, err := os.Readlink(path)
			if err != nil {
				break
			}
			path = target
			if !filepath.IsAbs(target) {
				path = filepath.Join(dir, target)
			}
		}
	}
	return places
}

// prune removes all but the newest backups of each of the series' items. Each item is counted by itself,
// so that writing the image again with rtm stack never costs a backup of the stack.
func (s *series) prune(p Policy, newest int, inputs func() []string) {
	numbers, _ := s.numbers() // Make has read the folder
	counts := map[string]int{}
	for _, number := range numbers {
		dir := s.folder(number)
		files := untouched(dir)
		var excess []string
		for _, item := range s.items {
			if len(files[item]) == 0 {
				continue
			}
			counts[item]++
			if counts[item] > p.Count {
				excess = append(excess, item)
			}
		}
		if len(excess) == 0 {
			continue
		}
		if number != newest && slices.ContainsFunc(inputs(), func(path string) bool { return access.Within(path, dir) }) {
			p.say("kept the old backup %s, since it holds an input of this command", dir)
			continue
		}
		if err := removeItems(dir, excess, files); err != nil {
			p.say("the old backup %s cannot be wholly removed: %v", dir, err)
		} else if number != newest { // Settle has spoken of the newest
			p.say("removed %s from %s, since output.backups is %d", strings.Join(excess, ", "), dir, p.Count)
		}
	}
}

// removeItems removes the files of some items from a backup, and then its folder if only the index is left.
func removeItems(dir string, items []string, files map[string][]string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, item := range items {
		for _, name := range files[item] {
			err = errors.Join(err, root.Remove(name))
		}
		if !slices.Contains(files[item], item) {
			_ = root.Remove(item) // a folder, which stays if the user has put a file in it
		}
	}
	if left, _ := os.ReadDir(dir); len(left) == 1 {
		err = errors.Join(err, root.Remove(indexName), os.Remove(dir))
	}
	return err
}
