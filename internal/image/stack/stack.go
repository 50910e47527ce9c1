package stack

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"rtm.example/rtm/grid"
)

// A Stack is one save, open for reading. Its methods may be called from many goroutines.
type Stack struct {
	manifest Manifest
	mu       sync.Mutex
	shelf
}

// Open opens the newest save in a finished stack or a work folder. It holds the
// save's files open, so a running job's later saves do not disturb it.
func Open(dir string) (s *Stack, err error) {
	f := Folder{Dir: dir}
	err = f.ReadSaves(func(saves []int) (err error) {
		if len(saves) == 0 {
			return fmt.Errorf("%s holds no saved stack: name a run's output.stack, or its output.work after the first save", dir)
		}
		s, err = f.Open(saves[0])
		return err
	})
	return s, err
}

// OpenIntact is like [Open], but falls back to the save before if the newest one in a work folder is damaged.
// It then returns the damage too. To find it, it reads all of a save that has another before it.
func OpenIntact(dir string) (s *Stack, damage, err error) {
	f := Folder{Dir: dir}
	err = f.ReadSaves(func(saves []int) (err error) {
		damage = nil
		if len(saves) < 2 {
			s, err = Open(dir)
			return err
		}
		s, err = f.openVerified(saves[0])
		if !errors.Is(err, ErrDamaged) {
			return err
		}
		damage = err
		if now, _ := f.Saves(); !slices.Equal(now, saves) { // a running job has only moved on
			return damage
		}
		if previous, err := f.Manifest(saves[1]); err != nil || previous.Finished { // a finished one is another run's stack
			return damage
		}
		s, err = f.openVerified(saves[1])
		return err
	})
	return s, damage, err
}

func (f Folder) openVerified(save int) (*Stack, error) {
	s, err := f.Open(save)
	if err != nil {
		return nil, err
	}
	if err := s.Verify(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// ReadSaves calls read with the folder's saves, newest first, and again
// for as long as it fails while a running job changes them.
func (f Folder) ReadSaves(read func(saves []int) error) error {
	saves, err := f.Saves()
	if err != nil {
		return err
	}
	for {
		failure := read(saves)
		if failure == nil {
			return nil
		}
		now, err := f.Saves()
		if err != nil || slices.Equal(now, saves) {
			return failure
		}
		saves = now
	}
}

// Open opens one save.
func (f Folder) Open(save int) (*Stack, error) {
	m, err := f.Manifest(save)
	if err != nil {
		return nil, err
	}
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		return nil, err
	}
	s := &Stack{manifest: m, shelf: shelf{dir: f.Dir, layout: m.Layout(), places: locate(m.Packs), held: map[string]*os.File{}}}
	for _, p := range m.Packs {
		file, err := openPack(f.Dir, p.name())
		if err != nil {
			s.Close()
			return nil, err
		}
		// Descriptors are handed out lowest first. Half are left for the rest of the process.
		if uint64(file.Fd()) > limit.Cur/2 {
			file.Close()
			break
		}
		s.held[p.name()] = file
	}
	return s, nil
}

// Manifest describes the save. The caller must not change its slices or map.
func (s *Stack) Manifest() Manifest { return s.manifest }

// Folder returns the folder that holds the save.
func (s *Stack) Folder() Folder { return Folder{Dir: s.dir} }

// Add adds a component's values to b, which may cover any box. It reads only the
// x planes that b meets, verifies their checksums, and needs memory for two tiles.
func (s *Stack) Add(component int, b grid.Block) error {
	if component < 0 || component >= len(s.layout) {
		return fmt.Errorf("%s has no component %d, only %q", s.dir, component, s.manifest.Components)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for tile := range s.layout.covering(component, b.Box) {
		if err := s.add(tile, b); err != nil {
			return err
		}
	}
	return nil
}

// Verify reads every tile and checks it.
func (s *Stack) Verify() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var scratch []float32
	for _, p := range s.manifest.Packs {
		for _, r := range p.Records {
			box := s.layout.box(r.Tile)
			scratch = slices.Grow(scratch[:0], box.Cells())[:box.Cells()]
			if err := s.add(r.Tile, grid.Block{Box: box, Data: scratch}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close releases the save's files.
func (s *Stack) Close() (err error) {
	for _, f := range s.held {
		err = errors.Join(err, f.Close())
	}
	return err
}
