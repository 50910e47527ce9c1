package backup

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/internal/sys/access"
)

// prune removes all but the newest p.Count backups of each of the series' items. Each item is
// counted by itself, so that writing the image again with `rtm stack` never removes a backup of the
// stack. The backup that this command made has the number newest.
func (s *series) prune(p Policy, newest int, inputs func() []string) {
	numbers, _ := s.usedNumbers() // Make has already read the folder without an error.
	counts := map[string]int{}
	for _, number := range numbers {
		dir := s.folder(number)
		files := unmodifiedFiles(dir)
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
		if number != newest && holdsAny(dir, inputs()) {
			p.logf("kept the old backup %s, since it holds an input of this command", dir)
			continue
		}
		if err := removeItems(dir, excess, files); err != nil {
			p.logf("the old backup %s cannot be wholly removed: %v", dir, err)
			continue
		}
		if number != newest { // Finish has already logged what became of the newest.
			names := strings.Join(excess, ", ")
			p.logf("removed %s from %s, since output.backups is %d", names, dir, p.Count)
		}
	}
}

func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return access.Within(path, dir) })
}

// resolvedInputs returns the absolute path of each input, and of each symbolic link on the way to it.
func (p Policy) resolvedInputs() []string {
	const maxLinks = 40 // Linux follows no more.
	if p.Inputs == nil {
		return nil
	}
	var resolved []string
	for _, path := range p.Inputs() {
		for range maxLinks {
			dir := access.Resolve(filepath.Dir(path))
			resolved = append(resolved, filepath.Join(dir, filepath.Base(path)))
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
	return resolved
}

// removeItems removes the files of some items from a backup folder. If only the index is left, it
// removes the folder too.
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
		if isFolder := !slices.Contains(files[item], item); isFolder {
			_ = root.Remove(item) // The folder stays if the user has put a file in it.
		}
	}
	if left, _ := os.ReadDir(dir); len(left) == 1 {
		err = errors.Join(err, root.Remove(indexName), os.Remove(dir))
	}
	return err
}
