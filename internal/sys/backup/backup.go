// Package backup moves the files that are in a command's way into numbered folders beside them.
//
// The files of one result keep their names and share a folder, so that the paths between them still hold:
//
//	image.sgy.backup-1/image.sgy
//	image.sgy.backup-1/image.png
//	image.sgy.backup-1/image.stack/rtm-manifest.1
//	image.sgy.backup-1/rtm-backup.json
//
// The last lists what rtm put there, and nothing else is ever pruned. A file of the result that lies
// in another folder has a backup folder of its own there, with the same number.
package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sys/unix"

	"rtm.example/rtm/internal/sys/access"
)

// A Policy says how many backups are kept, and who is told of them. The zero Policy keeps all, in silence.
type Policy struct {
	Limited bool
	Count   int // the most that are kept of each file, if Limited
	Log     func(line string)
	// Inputs returns the files and folders that the command reads. A backup that holds one is never pruned.
	// It may be nil, and is called only when there is something to prune.
	Inputs func() []string
}

// KeepsNone reports whether what is replaced is simply deleted.
func (p Policy) KeepsNone() bool { return p.Limited && p.Count == 0 }

// WithInputs returns the policy with more inputs.
func (p Policy) WithInputs(paths ...string) Policy {
	others := p.Inputs
	p.Inputs = func() []string {
		if others == nil {
			return paths
		}
		return slices.Concat(others(), paths)
	}
	return p
}

func (p Policy) say(format string, values ...any) {
	if p.Log != nil {
		p.Log(fmt.Sprintf(format, values...))
	}
}

// An Item is a file, or else the members of a folder. The folder itself stays, since it may hold other files too.
type Item struct {
	Path    string
	Folder  bool
	Members []string // names in the folder
	// ManyWriters marks a file that is one of many like it in its folder. Its backups are in the folder that [Annex] names.
	ManyWriters bool
}

// A Backup holds a second copy of some files, usually as hard links, while they are being replaced.
type Backup struct {
	policy Policy
	series []*series
	number int
}

// Make backs up those of the items that exist. The first names the backup, whether it exists or not.
// The members of a folder all stay where they are, and so does a file if it can be linked.
// The caller then replaces or removes them, and calls [Backup.Settle], or else calls [Backup.Undo].
func Make(p Policy, items ...Item) (*Backup, error) {
	b := &Backup{policy: p}
	for _, item := range items {
		if err := b.add(item, items[0].Path); err != nil {
			return nil, err
		}
	}
	for _, s := range b.series {
		numbers, err := s.numbers()
		if err != nil {
			return nil, err
		}
		b.number = max(b.number, slices.Max(append(numbers, 0))+1)
	}
	if err := b.reuseInterrupted(); err != nil {
		return nil, err
	}
	for _, s := range b.series {
		if err := s.fill(b.number); err != nil {
			err = fmt.Errorf("cannot make the backup %s: %w", s.folder(b.number), err)
			return nil, errors.Join(err, b.Undo())
		}
	}
	return b, nil
}

// add puts an item in the series of the folder that will hold its backup.
func (b *Backup) add(item Item, first string) error {
	dir, name := access.Resolve(filepath.Dir(item.Path)), filepath.Base(item.Path)
	parent := dir
	switch {
	case item.Folder:
		dir = access.Resolve(item.Path)
		parent, name = dir, filepath.Base(dir)
		holdsResult := item.Path != first && access.Resolve(filepath.Dir(first)) == dir
		if !holdsResult && roomBeside(dir) {
			parent = filepath.Dir(dir)
		}
	case item.ManyWriters:
		parent = FolderOfBackups(dir)
	}
	i := slices.IndexFunc(b.series, func(s *series) bool { return s.parent == parent })
	if i < 0 {
		i = len(b.series)
		b.series = append(b.series, &series{parent: parent, name: name})
	}
	s := b.series[i]
	s.items = append(s.items, name)
	if !item.Folder {
		return s.add(source{path: filepath.Join(dir, name), item: name, name: name})
	}
	for _, member := range item.Members {
		if err := s.add(source{path: filepath.Join(dir, member), item: name, name: filepath.Join(name, member), member: true}); err != nil {
			return err
		}
	}
	return nil
}

// roomBeside reports whether a folder's backups can lie beside it. They cannot if its parent takes
// no links to its files, or if the user is working in it; it then holds its own.
func roomBeside(dir string) bool {
	var own, above unix.Stat_t
	parent := filepath.Dir(dir)
	if unix.Stat(dir, &own) != nil || unix.Stat(parent, &above) != nil {
		return true // there is nothing to back up
	}
	return access.Resolve(".") != dir && own.Dev == above.Dev && unix.Access(parent, unix.R_OK|unix.W_OK) == nil
}

// FolderOfBackups returns the folder for the backups of a crowded folder's files, such as image.snapshots.backups for image.snapshots.
func FolderOfBackups(dir string) string {
	const suffix = ".backups"
	dir = access.Resolve(dir)
	if roomBeside(dir) {
		return dir + suffix
	}
	return filepath.Join(dir, filepath.Base(dir)+suffix)
}

// Undo puts each file back in its place, and removes the backup.
func (b *Backup) Undo() error {
	var err error
	for _, s := range b.series {
		err = errors.Join(err, s.undo(b.number))
	}
	return err
}

// Finish says where the files went, and prunes the older backups of the same files.
func (b *Backup) Finish() {
	b.settle("moved the earlier %s to %s", "removed the earlier %s from %s, since output.backups is 0")
}

// FinishCopy is [Backup.Settle] for files that stay in their places for now, because the command goes on from them.
func (b *Backup) FinishCopy() {
	b.settle("copied the earlier %s to %s, since this run goes on from it, and then replaces or removes it",
		"this run goes on from the earlier %s in %s, and then replaces or removes it; no copy is kept, since output.backups is 0")
}

// settle takes the lines to log if the backup is kept, and if it is not. Each has a place for the files and for a folder.
func (b *Backup) settle(kept, notKept string) {
	inputs := sync.OnceValue(b.policy.inputPlaces)
	for _, s := range b.series {
		var moved []string
		for _, f := range s.sources {
			moved = append(moved, f.item)
		}
		names := english.WordSeries(slices.Compact(moved), "and")
		switch {
		case len(moved) == 0:
		case b.policy.KeepsNone():
			b.policy.say(notKept, names, s.parent)
		default:
			b.policy.say(kept, names, s.folder(b.number))
		}
		if b.policy.Limited {
			s.prune(b.policy, b.number, inputs)
		}
	}
}

// MoveMembers moves the named files out of a folder, in that order, into a backup.
func MoveMembers(p Policy, dir string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	b, err := Make(p, Item{Path: dir, Folder: true, Members: names})
	if err != nil {
		return err
	}
	for i, name := range names {
		err := os.Remove(filepath.Join(dir, name))
		switch {
		case err == nil || errors.Is(err, fs.ErrNotExist):
		case i == 0:
			return errors.Join(err, b.Undo())
		default:
			return err // only the backup is whole now
		}
	}
	b.Finish()
	return nil
}

// MatchedByWildcard reports whether a file lies in a backup that the glob pattern reached only through a wildcard.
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
