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
	"rtm.example/rtm/internal/sys/atomicfile"
)

// A piece is a temporary file with the cells of a box, in the order of a [grid.Block].
type piece struct {
	Path string
	Box  grid.Box
}

// A share is the piece of a view that this rank writes. Its errors stick until finish.
type share struct {
	piece
	view, note string
	err        error
}

// newShare begins the piece, in this rank's folder for temporary files.
func newShare(scratch *atomicfile.Batch, view string, box grid.Box) *share {
	s := &share{piece: piece{Box: box}, view: view}
	dir, err := scratch.Scratch(filepath.Dir(view))
	if err != nil {
		s.err = err
		return s
	}
	s.Path = filepath.Join(dir, filepath.Base(view))
	s.err = os.WriteFile(s.Path, nil, 0o666)
	return s
}

// add takes whole x planes of the piece. It keeps no file open, since a shot may have thousands of snapshots.
func (s *share) add(b grid.Block) {
	if s.err != nil {
		return
	}
	f, err := os.OpenFile(s.Path, os.O_WRONLY, 0)
	if s.err = err; err == nil {
		_, err = f.WriteAt(comm.Bytes(b.Data), s.offset(b.Box))
		s.err = cmp.Or(err, f.Close())
	}
}

func (s *share) finish() error {
	if s.err != nil {
		return fmt.Errorf("writing %s: %w", s.view, s.err)
	}
	return nil
}

func (s *share) remove() error {
	if err := os.Remove(s.Path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (p piece) offset(planes grid.Box) int64 {
	return 4 * int64(grid.Block{Box: p.Box}.Offset(planes.Min))
}

// copyTo sets the cells that b shares with the piece.
func (p piece) copyTo(b grid.Block) error {
	both := p.Box.Intersect(b.Box)
	if both.Empty() {
		return nil
	}
	f, err := os.Open(p.Path)
	if err != nil {
		return fmt.Errorf("%w; the folder must be one that all ranks share", err)
	}
	defer f.Close()
	planes := grid.NewBlock(p.Box.Slab(grid.X, both.Min[grid.X], both.Max[grid.X]))
	if _, err := f.ReadAt(comm.Bytes(planes.Data), p.offset(planes.Box)); err != nil {
		return fmt.Errorf("reading %s: %w", p.Path, err)
	}
	b.Copy(planes)
	return nil
}
