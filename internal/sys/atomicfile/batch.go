package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/lease"
)

// Options say how a result replaces an earlier one. The zero value keeps every backup.
type Options struct {
	Backups backup.Policy
	// Sources limits the result's readers to those of the files that it was computed from.
	Sources access.Limit
	Leases  *lease.Holder
	// ManyWriters says that many processes write to the same folders at once, each with files of
	// its own, as they do for snapshots. The batch then takes no lease on those folders, and keeps
	// its backups in each folder's [backup.FolderOfBackups].
	ManyWriters bool
}

// A Batch is the files of one result. Each is first written to a hidden folder beside its
// destination, and none is moved into place until all are complete. A failure while writing
// therefore leaves the earlier result as it was.
type Batch struct {
	Options
	files []staged
	// folders holds what BackUp has added to the backup.
	folders []backup.Item
	// scratch holds the hidden folders, by the folder in which each lies.
	scratch map[string]*lease.Lease
}

// A staged file is complete under its temporary name, and is yet to be renamed to path.
type staged struct{ path, temporary string }

func (f staged) install() error {
	if err := os.Rename(f.temporary, f.path); err != nil {
		return fmt.Errorf("writing %s: %w", f.path, err)
	}
	return nil
}

// NewBatch begins a result. The caller must call [Batch.Close].
//
// The first file that is added is the main one, such as the image. The backup is named after it,
// and no file of the batch becomes more readable than the earlier main file was.
func NewBatch(o Options) *Batch {
	return &Batch{Options: o, scratch: map[string]*lease.Lease{}}
}

// Scratch returns the batch's private folder for temporary files within dir. It makes both folders
// if they do not exist.
func (b *Batch) Scratch(dir string) (string, error) {
	if s := b.scratch[dir]; s != nil {
		return s.Path, nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	b.Leases.RemoveAbandoned(dir)
	s, err := lease.Scratch(dir)
	if err != nil {
		return "", err
	}
	b.scratch[dir] = s
	return s.Path, nil
}

// Write adds the file that fill writes. The writer that fill gets is also an [io.WriterAt].
func (b *Batch) Write(path string, fill func(io.Writer) error) error {
	scratch, err := b.Scratch(filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	temporary := filepath.Join(scratch, filepath.Base(path))
	if err := writeAndSync(temporary, fill); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	b.Adopt(path, temporary)
	return nil
}

// A bufferedFile buffers what is written in order, and passes on what is written at an offset.
type bufferedFile struct {
	*bufio.Writer
	io.WriterAt
}

func writeAndSync(path string, fill func(io.Writer) error) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer f.Close()
	w := bufferedFile{bufio.NewWriterSize(f, 1<<20), f}
	if err := fill(w); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Adopt adds a file that is already written and synced, and that Commit will rename from temporary
// to path. Both must be on the same file system. If the batch fails, the file stays at temporary.
func (b *Batch) Adopt(path, temporary string) {
	b.files = append(b.files, staged{path, temporary})
}

// Paths returns the destinations of the files that have been added.
func (b *Batch) Paths() (paths []string) {
	for _, f := range b.files {
		paths = append(paths, f.path)
	}
	return paths
}

// BackUp adds the named files of a folder, such as those of an earlier stack, to the backup.
// After Commit, the caller removes those of them that the batch has not replaced.
func (b *Batch) BackUp(dir string, names []string) {
	b.folders = append(b.folders, backup.Item{Path: dir, Folder: true, Members: names})
}

// backsUp reports whether a file was passed to [Batch.BackUp].
func (b *Batch) backsUp(path string) bool {
	return slices.ContainsFunc(b.folders, func(folder backup.Item) bool {
		return folder.Path == filepath.Dir(path) &&
			slices.Contains(folder.Members, filepath.Base(path))
	})
}

// Commit backs up the earlier files, calls prepare if it is not nil, and moves the new files into
// place. After an error the earlier files are in their places again. If the process is killed at
// any moment, all the earlier files are intact, either in their places or in the backup.
func (b *Batch) Commit(prepare func() error) error {
	release, err := b.leaseFolders()
	if err != nil {
		return err
	}
	defer release()
	if err := b.restrictReaders(); err != nil {
		return err
	}
	earlier, err := backup.Make(b.Backups, b.backupItems()...)
	if err != nil {
		return err
	}
	if prepare != nil {
		if err := prepare(); err != nil {
			return errors.Join(err, earlier.Undo())
		}
	}
	if err := b.install(); err != nil {
		return errors.Join(err, earlier.Undo())
	}
	earlier.Finish()
	return nil
}

// backupItems lists each thing that the batch replaces once, with the main file first.
func (b *Batch) backupItems() []backup.Item {
	var items []backup.Item
	for _, f := range b.files {
		if !b.backsUp(f.path) {
			items = append(items, backup.Item{Path: f.path, ManyWriters: b.ManyWriters})
		}
	}
	return append(items, b.folders...)
}

// parents returns the folders of the files, each once. They are sorted, so that two processes take
// their leases in the same order and cannot deadlock.
func (b *Batch) parents() []string {
	var dirs []string
	for _, f := range b.files {
		dirs = append(dirs, access.Resolve(filepath.Dir(f.path)))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// leaseFolders keeps other commands from replacing files in the same folders until release is called.
func (b *Batch) leaseFolders() (release func(), err error) {
	var held []*lease.Lease
	release = func() {
		for _, l := range held {
			_ = l.Release() // A lease that cannot be removed expires when this process ends.
		}
	}
	if b.ManyWriters {
		return release, nil
	}
	for _, dir := range b.parents() {
		l, err := b.Leases.Replacing(dir)
		if err != nil {
			release()
			return nil, err
		}
		held = append(held, l)
	}
	return release, nil
}

// restrictReaders makes each new file no more readable than the sources, the earlier main file and
// the file that it replaces.
func (b *Batch) restrictReaders() error {
	for _, f := range b.files {
		limit := b.Sources.And(access.Of(b.files[0].path, f.path))
		if err := limit.Apply(f.temporary, f.path); err != nil {
			return fmt.Errorf("writing %s: %w", f.path, err)
		}
	}
	return nil
}

// install moves all the files into place, durably. After a failure it moves them all back.
func (b *Batch) install() error {
	var installed []staged
	rollBack := func(err error) error {
		for _, f := range installed {
			err = errors.Join(err, os.Rename(f.path, f.temporary))
		}
		return err
	}
	// The main file goes last, so that a script that waits for it finds the others too.
	for _, f := range slices.Backward(b.files) {
		if err := f.install(); err != nil {
			return rollBack(err)
		}
		installed = append(installed, f)
	}
	for _, dir := range b.parents() {
		if err := backup.Sync(dir); err != nil {
			return rollBack(err)
		}
	}
	return nil
}

// Close removes the temporary files. Any that cannot be removed are left for the next run.
func (b *Batch) Close() {
	for _, s := range b.scratch {
		_ = s.Release()
	}
}
