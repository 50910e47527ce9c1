// Package backup keeps the files that a command replaces, in numbered folders beside them.
//
// The files of one result keep their names and share a folder, so that the relative paths between
// them still hold:
//
//	image.sgy.backup-1/image.sgy
//	image.sgy.backup-1/image.png
//	image.sgy.backup-1/image.stack/rtm-manifest.1
//	image.sgy.backup-1/rtm-backup.json
//
// The last file is the index, which lists what rtm put there. Pruning removes nothing else. A file
// of the result that lies in another folder gets its own backup folder there, with the same number.
package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/dustin/go-humanize/english"
)

// A Policy says how many backups are kept. The zero Policy keeps them all, and logs nothing.
type Policy struct {
	// Limited says that at most Count backups of each file are kept.
	Limited bool
	Count   int
	// Log, if it is not nil, receives a line for each backup that is made or pruned.
	Log func(line string)
	// Inputs, if it is not nil, returns the files and folders that the command reads. A backup that
	// holds one of them is never pruned. It is called only when there is something to prune.
	Inputs func() []string
}

// KeepsNone reports whether the files that are replaced are simply deleted.
func (p Policy) KeepsNone() bool { return p.Limited && p.Count == 0 }

// WithInputs returns a policy that also protects these inputs from pruning.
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

func (p Policy) logf(format string, values ...any) {
	if p.Log != nil {
		p.Log(fmt.Sprintf(format, values...))
	}
}

// An Item is a file to back up, or some of the files in a folder.
type Item struct {
	Path string
	// Folder says that Path is a folder, of which only the files named in Members are backed up.
	// The folder itself stays where it is, since it may hold other files too.
	Folder  bool
	Members []string
	// ManyWriters marks a file in a folder to which many processes write such files, as they do
	// snapshots. Its backups go into [FolderOfBackups], so that they do not clutter that folder.
	ManyWriters bool
}

// A Backup holds a second copy of some files, usually as hard links, while they are being replaced.
type Backup struct {
	policy Policy
	// series has an entry for each folder that receives a backup folder.
	series []*series
	// number is the N in the name of each of those backup folders, NAME.backup-N.
	number int
}

// Make backs up those of the items that exist. The backup is named after the first item, whether
// that exists or not. The members of a folder stay in their places. So does a single file, unless
// the file system has no hard links.
//
// The caller then either replaces or removes the files and calls [Backup.Finish], or calls
// [Backup.Undo].
func Make(p Policy, items ...Item) (*Backup, error) {
	b := &Backup{policy: p}
	for _, item := range items {
		if err := b.add(item, items[0].Path); err != nil {
			return nil, err
		}
	}
	for _, s := range b.series {
		used, err := s.usedNumbers()
		if err != nil {
			return nil, err
		}
		highest := slices.Max(append(used, 0))
		b.number = max(b.number, highest+1)
	}
	if err := b.reuseInterrupted(); err != nil {
		return nil, err
	}
	for _, s := range b.series {
		if err := s.create(b.number); err != nil {
			err = fmt.Errorf("cannot make the backup %s: %w", s.folder(b.number), err)
			return nil, errors.Join(err, b.Undo())
		}
	}
	return b, nil
}

// add puts an item's files in the series that will hold their backup. The result's main file is
// at mainPath.
func (b *Backup) add(item Item, mainPath string) error {
	dir, name, parent := item.locate(mainPath)
	s := b.seriesIn(parent, name)
	s.items = append(s.items, name)
	if !item.Folder {
		return s.addIfExists(source{path: filepath.Join(dir, name), item: name, name: name})
	}
	for _, member := range item.Members {
		f := source{
			path:   filepath.Join(dir, member),
			item:   name,
			name:   filepath.Join(name, member),
			member: true,
		}
		if err := s.addIfExists(f); err != nil {
			return err
		}
	}
	return nil
}

// seriesIn returns the series in a parent folder. If there is none yet, it adds one of that name.
func (b *Backup) seriesIn(parent, name string) *series {
	for _, s := range b.series {
		if s.parent == parent {
			return s
		}
	}
	s := &series{parent: parent, name: name}
	b.series = append(b.series, s)
	return s
}

// Undo puts each file back in its place, and removes the backup.
func (b *Backup) Undo() error {
	var err error
	for _, s := range b.series {
		err = errors.Join(err, s.undo(b.number))
	}
	return err
}

// Finish logs where the earlier files went, and prunes the older backups of the same files.
func (b *Backup) Finish() {
	b.finish("moved the earlier %s to %s",
		"removed the earlier %s from %s, since output.backups is 0")
}

// FinishCopy is [Backup.Finish] for files that stay in their places for now, because the command
// resumes from them.
func (b *Backup) FinishCopy() {
	b.finish(
		"copied the earlier %s to %s, since this run goes on from it, and then replaces or removes it",
		"this run goes on from the earlier %s in %s, and then replaces or removes it; "+
			"no copy is kept, since output.backups is 0")
}

// finish logs a line for each series, and prunes it. The line has the first format if the policy
// keeps the backup, and otherwise the second. Each takes the names of the items, and a folder.
func (b *Backup) finish(keptFormat, notKeptFormat string) {
	inputs := sync.OnceValue(b.policy.resolvedInputs)
	for _, s := range b.series {
		if items := s.existingItems(); len(items) > 0 {
			names := english.WordSeries(items, "and")
			if b.policy.KeepsNone() {
				b.policy.logf(notKeptFormat, names, s.parent)
			} else {
				b.policy.logf(keptFormat, names, s.folder(b.number))
			}
		}
		if b.policy.Limited {
			s.prune(b.policy, b.number, inputs)
		}
	}
}

// MoveMembers moves the named files out of a folder and into a backup, in the order given.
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
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if i == 0 {
			return errors.Join(err, b.Undo())
		}
		return err // The backup stays, since it is now the only complete copy.
	}
	b.Finish()
	return nil
}
