package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/sys/atomicfile"
)

// A partFile is a temporary file with one rank's cells of a shot output. It holds the float32 values of
// a box, in the order of a [grid.Block].
type partFile struct {
	Path string
	Box  grid.Box
}

// offset returns the byte in the file at which some whole x planes of its box begin.
func (p partFile) offset(planes grid.Box) int64 {
	return 4 * int64(grid.Block{Box: p.Box}.Offset(planes.Min))
}

// writePlanes writes whole x planes of the box. It keeps no file open, since a shot may have
// thousands of snapshots.
func (p partFile) writePlanes(planes grid.Block) error {
	f, err := os.OpenFile(p.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteAt(comm.Bytes(planes.Data), p.offset(planes.Box))
	return cmp.Or(err, f.Close())
}

// addTo adds to those cells of b that the file holds, and leaves the others as they are.
func (p partFile) addTo(b grid.Block) error {
	overlap := p.Box.Intersect(b.Box)
	if overlap.Empty() {
		return nil
	}
	f, err := os.Open(p.Path)
	if err != nil {
		return fmt.Errorf("%w; the folder must be one that all ranks share", err)
	}
	defer f.Close()
	planes := grid.NewBlock(p.Box.Slab(grid.X, overlap.Min[grid.X], overlap.Max[grid.X]))
	if _, err := f.ReadAt(comm.Bytes(planes.Data), p.offset(planes.Box)); err != nil {
		return fmt.Errorf("reading %s: %w", p.Path, err)
	}
	stack.Accumulate(b, planes)
	return nil
}

// remove removes the file, if it was ever made.
func (p partFile) remove() error {
	err := os.Remove(p.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// A partWriter writes this rank's part of one shot output. After an error it writes nothing more, and
// check returns that error.
type partWriter struct {
	file partFile
	// destination is the path of the shot output, and contents goes into its headers.
	destination string
	contents    shotContents
	err         error
}

// newPartWriter makes an empty part for the cells of a box, in a temporary folder of this rank
// beside the destination.
func newPartWriter(scratch *atomicfile.Batch, destination string, contents shotContents, box grid.Box) *partWriter {
	w := &partWriter{file: partFile{Box: box}, destination: destination, contents: contents}
	dir, err := scratch.Scratch(filepath.Dir(destination))
	if err != nil {
		w.err = err
		return w
	}
	w.file.Path = filepath.Join(dir, filepath.Base(destination))
	w.err = os.WriteFile(w.file.Path, nil, 0o666)
	return w
}

// write writes whole x planes of the part.
func (w *partWriter) write(planes grid.Block) {
	if w.err == nil {
		w.err = w.file.writePlanes(planes)
	}
}

// check returns the first error in making or writing the part.
func (w *partWriter) check() error {
	if w.err != nil {
		return fmt.Errorf("writing %s: %w", w.destination, w.err)
	}
	return nil
}
