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
	Sources access.Limit // of the files that the result came from
	Leases  *lease.Holder
	// ManyWriters says that many processes fill the files' folders at once, each with files of its own.
	// The batch then does not wait its turn there, and keeps its backups in each folder's [backup.Annex].
	ManyWriters bool
}

// A Batch is the files of one result. They wait in hidden folders beside their places until all are whole,
// so a failure while writing any of them leaves the earlier result as it was.
type Batch struct {
	Options
	files   []staged
	folders []backup.Item
	scratch map[string]*lease.Lease // by the folder that holds it
}

// A staged file waits under a temporary name.
type staged struct{ path, temporary string }

func (f staged) install() error {
	if err := os.Rename(f.temporary, f.path); err != nil {
		return fmt.Errorf("writing %s: %w", f.path, err)
	}
	return nil
}

// NewBatch begins a result. Its first file is the main one, such as the image: it names the backup, and none
// of the others becomes more readable than the file that it replaces. The caller must call [Batch.Close].
func NewBatch(o Options) *Batch {
	return &Batch{Options: o, scratch: map[string]*lease.Lease{}}
}

// Scratch returns the batch's private folder for temporary files in dir, which it makes if need be.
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

// Write adds the file that fill writes.
func (b *Batch) Write(path string, fill func(io.Writer) error) error {
	scratch, err := b.Scratch(filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	temporary := filepath.Join(scratch, filepath.Base(path))
	if err := write(temporary, fill); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	b.Adopt(path, temporary)
	return nil
}

func write(path string, fill func(io.Writer) error) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer f.Close()
	w := bufio.NewWriterSize(f, 1<<20)
	if err := fill(w); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Adopt adds a file that is already written and synced, on the file system of its place. It stays where it is if the batch fails.
func (b *Batch) Adopt(path, temporary string) {
	b.files = append(b.files, staged{path, temporary})
}

// BackUp adds some files of a folder, such as an earlier stack's, to the backup. The caller removes those that the batch does not replace.
func (b *Batch) BackUp(dir string, names []string) {
	b.folders = append(b.folders, backup.Item{Path: dir, Folder: true, Members: names})
}

// backsUp reports whether [Batch.BackUp] has named a file.
func (b *Batch) backsUp(path string) bool {
	return slices.ContainsFunc(b.folders, func(folder backup.Item) bool {
		return folder.Path == filepath.Dir(path) && slices.Contains(folder.Members, filepath.Base(path))
	})
}

// Commit backs up the files that are in the way, calls prepare if it is not nil, and moves the new files into place.
// After an error the earlier files are in their places again. A kill at any moment leaves them all whole, there or in the backup.
func (b *Batch) Commit(prepare func() error) error {
	release, err := b.takeTurn()
	defer release()
	if err != nil {
		return err
	}
	if err := b.restrict(); err != nil {
		return err
	}
	var items []backup.Item
	for _, f := range b.files {
		if !b.backsUp(f.path) {
			items = append(items, backup.Item{Path: f.path, ManyWriters: b.ManyWriters})
		}
	}
	earlier, err := backup.Make(b.Backups, append(items, b.folders...)...)
	if err != nil {
		return err
	}
	if err := b.install(prepare); err != nil {
		return errors.Join(err, earlier.Undo())
	}
	earlier.Finish()
	return nil
}

// parents returns the folders of the files, each once, in the same order for every process.
func (b *Batch) parents() (dirs []string) {
	for _, f := range b.files {
		dirs = append(dirs, access.Resolve(filepath.Dir(f.path)))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// takeTurn keeps other commands from replacing files in the same folders until release is called.
func (b *Batch) takeTurn() (release func(), err error) {
	var held []*lease.Lease
	release = func() {
		for _, l := range held {
			_ = l.Release() // one that stays lapses with this process
		}
	}
	if b.ManyWriters {
		return release, nil
	}
	for _, dir := range b.parents() {
		l, err := b.Leases.Replacing(dir)
		if err != nil {
			return release, err
		}
		held = append(held, l)
	}
	return release, nil
}

func (b *Batch) restrict() error {
	for _, f := range b.files {
		if err := b.Sources.And(access.Of(b.files[0].path, f.path)).Apply(f.temporary, f.path); err != nil {
			return fmt.Errorf("writing %s: %w", f.path, err)
		}
	}
	return nil
}

// install moves the files into place, or else moves them all back.
func (b *Batch) install(prepare func() error) (err error) {
	if prepare != nil {
		if err := prepare(); err != nil {
			return err
		}
	}
	var installed []staged
	defer func() {
		if err == nil {
			return
		}
		for _, f := range installed {
			err = errors.Join(err, os.Rename(f.path, f.temporary))
		}
	}()
	for _, f := range slices.Backward(b.files) { // a script that waits for the first file then finds the others too
		if err := f.install(); err != nil {
			return err
		}
		installed = append(installed, f)
	}
	for _, dir := range b.parents() {
		if err := backup.Sync(dir); err != nil {
			return err
		}
	}
	return nil
}

// Close removes the temporary files. One that cannot be removed is left for the next run.
func (b *Batch) Close() {
	for _, s := range b.scratch {
		_ = s.Release()
	}
}
