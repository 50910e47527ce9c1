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

func writeIndex(dir string, sources []source) error {
	x := index{Version: indexVersion}
	for _, f := range sources {
		x.Files = append(x.Files, recordOf(f.name, f.info))
	}
	text, err := json.MarshalIndent(x, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, indexName), append(text, '\n'), 0o666)
}

// untouched returns the files of a backup that are still as rtm left them.
// It returns none if the folder has no index that this release can read.
func untouched(root *os.Root) (names []string) {
	f, err := root.Open(indexName)
	if err != nil {
		return nil
	}
	defer f.Close()
	var x index
	if json.NewDecoder(io.LimitReader(f, largestIndex)).Decode(&x) != nil || x.Version != indexVersion {
		return nil
	}
	for _, r := range x.Files {
		if info, err := root.Lstat(r.Name); err == nil && recordOf(r.Name, info) == r {
			names = append(names, r.Name)
		}
	}
	return names
}

// prune removes all but the newest backups of each of the series' items. Each item is counted by itself,
// so that writing the image again with rtm stack never costs a backup of the stack.
func (s *series) prune(p Policy, newest int) {
	numbers, _ := s.numbers() // Make has read the folder
	counts := map[string]int{}
	for _, number := range numbers {
		dir := s.folder(number)
		pruned, err := s.pruneFolder(dir, p.Count, counts)
		if err != nil {
			p.say("kept the old backup %s, which cannot be removed: %v", dir, err)
		} else if len(pruned) > 0 && number != newest {
			p.say("removed %s from %s, since output.backups is %d", strings.Join(pruned, ", "), dir, p.Count)
		}
	}
}

// pruneFolder adds the items of one backup folder to counts, and removes and returns those that pass the limit.
func (s *series) pruneFolder(dir string, limit int, counts map[string]int) (pruned []string, err error) {
	if info, _ := os.Lstat(dir); info == nil || !info.IsDir() { // rtm did not make it
		return nil, nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	byItem := map[string][]string{}
	for _, name := range untouched(root) {
		item, _, _ := strings.Cut(name, "/")
		byItem[item] = append(byItem[item], name)
	}
	for _, item := range s.items {
		if len(byItem[item]) == 0 {
			continue
		}
		counts[item]++
		if counts[item] <= limit {
			continue
		}
		for _, name := range byItem[item] {
			err = errors.Join(err, root.Remove(name))
		}
		if !slices.Contains(byItem[item], item) {
			_ = root.Remove(item) // a folder, which stays if the user has put a file in it
		}
		pruned = append(pruned, item)
	}
	if left, _ := os.ReadDir(dir); len(pruned) > 0 && len(left) == 1 {
		err = errors.Join(err, root.Remove(indexName), os.Remove(dir))
	}
	return pruned, err
}
