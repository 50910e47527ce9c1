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
	// mu guards the reader's buffers.
	mu sync.Mutex
	tileReader
}

// Open opens the newest save in a finished stack or a work folder. It holds the save's files open,
// so the later saves of a running job do not disturb it.
func Open(dir string) (*Stack, error) {
	f := Folder{Dir: dir}
	var s *Stack
	err := f.ReadSaves(func(saves []int) (err error) {
		if len(saves) == 0 {
			return fmt.Errorf("%s holds no saved stack: "+
				"name a run's output.stack, or its output.work after the first save", dir)
		}
		s, err = f.Open(saves[0])
		return err
	})
	return s, err
}

// OpenIntact is like [Open], but if the newest save in a work folder is damaged, it opens the one
// before and returns the damage too. To find any damage it reads the whole of the newest save,
// unless that is the only one.
func OpenIntact(dir string) (s *Stack, damage, err error) {
	f := Folder{Dir: dir}
	err = f.ReadSaves(func(saves []int) (err error) {
		s, damage, err = f.openIntact(saves)
		return err
	})
	return s, damage, err
}

// openIntact is one attempt at [OpenIntact], given the folder's saves.
func (f Folder) openIntact(saves []int) (s *Stack, damage, err error) {
	if len(saves) < 2 {
		s, err = Open(f.Dir)
		return s, nil, err
	}
	s, err = f.openVerified(saves[0])
	if !errors.Is(err, ErrDamaged) {
		return s, nil, err
	}
	damage = err
	// If a running job has saved again, it has only removed the files. ReadSaves then tries again.
	if current, _ := f.Saves(); !slices.Equal(current, saves) {
		return nil, damage, damage
	}
	// A finished save is no earlier state of this run, but another run's stack.
	previous, err := f.Manifest(saves[1])
	if err != nil || previous.Finished {
		return nil, damage, damage
	}
	s, err = f.openVerified(saves[1])
	return s, damage, err
}

// openVerified opens a save, and checks all its tiles.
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
	s := &Stack{manifest: m}
	s.tileReader = tileReader{
		dir:       f.Dir,
		layout:    m.Layout(),
		locations: locate(m.Packs),
		openPacks: map[string]*os.File{},
	}
	for _, p := range m.Packs {
		file, err := openPack(f.Dir, p.name())
		if err != nil {
			s.Close()
			return nil, err
		}
		// Half of the file descriptors are left for the rest of the process. The kernel always
		// gives out the lowest free one, so its number shows how many are in use.
		if uint64(file.Fd()) > limit.Cur/2 {
			file.Close()
			break
		}
		s.openPacks[p.name()] = file
	}
	return s, nil
}

// Manifest describes the save. The caller must not change its slices or its map.
func (s *Stack) Manifest() Manifest { return s.manifest }

// Folder returns the folder that holds the save.
func (s *Stack) Folder() Folder { return Folder{Dir: s.dir} }

// Add adds a component's values to b, which may cover any box. From each tile it reads only the x
// planes that b meets, and verifies their checksums. It needs memory for two tiles.
func (s *Stack) Add(component int, b grid.Block) error {
	if component < 0 || component >= len(s.layout) {
		return fmt.Errorf("%s has no component %d, only %q", s.dir, component, s.manifest.Components)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for tile := range s.layout.covering(component, b.Box) {
		if err := s.addTile(tile, b); err != nil {
			return err
		}
	}
	return nil
}

// Verify reads every tile, and checks its checksums.
func (s *Stack) Verify() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var scratch []float32
	for _, p := range s.manifest.Packs {
		for _, r := range p.Records {
			box := s.layout.box(r.Tile)
			scratch = resize(scratch, box.Cells())
			if err := s.addTile(r.Tile, grid.Block{Box: box, Data: scratch}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close closes the save's files.
func (s *Stack) Close() error {
	var err error
	for _, f := range s.openPacks {
		err = errors.Join(err, f.Close())
	}
	return err
}
