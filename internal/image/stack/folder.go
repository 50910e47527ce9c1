package stack

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rtm.example/rtm/internal/sys/disk"
)

const manifestPrefix = "rtm-manifest."

// ownFile matches the names of the files that this package makes, and so may delete.
var ownFile = regexp.MustCompile(`^rtm-(manifest\.[1-9]\d{0,11}|tiles\.[0-9a-f]{16}\.\d+|partial\.[0-9a-f]{16})$`)

// Owns reports whether a name is that of one of a stack's files.
func Owns(name string) bool { return ownFile.MatchString(name) }

// NewName returns 16 random hexadecimal digits. Files named with them never
// collide, even with those of a job that has lost its lease and is still writing.
func NewName() string {
	var b [8]byte
	rand.Read(b[:])
	return fmt.Sprintf("%x", b)
}

// A Folder holds saves. Files is needed only to change it.
type Folder struct {
	Dir   string
	Files disk.FS
}

func (f Folder) path(name string) string { return filepath.Join(f.Dir, name) }

func manifestName(save int) string { return manifestPrefix + strconv.Itoa(save) }

// Names returns the names of the stack's files, the manifests first. A folder that does not exist has none.
func (f Folder) Names() (names []string, err error) {
	entries, err := os.ReadDir(f.Dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		if ownFile.MatchString(e.Name()) && !e.IsDir() {
			names = append(names, e.Name())
		}
	}
	return names, err
}

// Paths returns the paths of the stack's files, or none if the folder cannot be read.
func (f Folder) Paths() []string {
	paths, _ := f.Names()
	for i, name := range paths {
		paths[i] = f.path(name)
	}
	return paths
}

// Saves returns the numbers of the manifests present, newest first.
func (f Folder) Saves() (saves []int, err error) {
	names, err := f.Names()
	for _, name := range names {
		if n, err := strconv.Atoi(strings.TrimPrefix(name, manifestPrefix)); err == nil {
			saves = append(saves, n)
		}
	}
	slices.SortFunc(saves, func(a, b int) int { return b - a })
	return saves, err
}

// Manifest reads the manifest of one save.
func (f Folder) Manifest(save int) (Manifest, error) {
	path := f.path(manifestName(save))
	file, err := readManifest(path)
	if err != nil {
		return Manifest{}, err
	}
	m, err := decode(path, file)
	m.Save = save
	return m, err
}

// Commit makes m, whose packs are written and synced, the folder's newest save, and returns it as stored.
func (f Folder) Commit(m Manifest) (Manifest, error) {
	saves, err := f.Saves()
	if err != nil {
		return m, err
	}
	m.Version, m.Tile, m.Save = Version, m.ImageTile(), slices.Max(append(saves, 0))+1
	file, err := m.encode()
	if err != nil {
		return m, err
	}
	partial := f.path("rtm-partial." + NewName())
	if err := disk.Write(f.Files, partial, bytes.NewReader(file)); err != nil {
		return m, err
	}
	if err := f.Files.SyncDir(f.Dir); err != nil { // the packs' names must not be lost while the manifest's survives
		return m, err
	}
	if err := f.Files.Rename(partial, f.path(manifestName(m.Save))); err != nil {
		return m, err
	}
	return m, f.Files.SyncDir(f.Dir)
}

// Files returns the names of the files of a stored save.
func (m Manifest) Files() []string {
	names := []string{manifestName(m.Save)}
	for _, p := range m.Packs {
		names = append(names, p.name())
	}
	return names
}

// RemoveExcept deletes the stack's files, except those of the given saves.
// No save may be in progress.
func (f Folder) RemoveExcept(keep ...Manifest) error {
	needed := map[string]bool{}
	for _, m := range keep {
		for _, name := range m.Files() {
			needed[name] = true
		}
	}
	names, err := f.Names()
	if err != nil {
		return err
	}
	unsynced := false
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return needed[name] }) {
		manifest := strings.HasPrefix(name, manifestPrefix)
		if unsynced && !manifest { // no manifest may outlive its packs
			if err := f.Files.SyncDir(f.Dir); err != nil {
				return err
			}
		}
		if err := disk.RemoveIfExists(f.Files, f.path(name)); err != nil {
			return err
		}
		unsynced = manifest
	}
	return nil
}

// Import makes a save of another folder the newest of this one, and returns it as stored.
func (f Folder) Import(from string, m Manifest) (Manifest, error) {
	for _, p := range m.Packs {
		// An interrupted import may have left a pack of this name, in use: replace it atomically.
		partial := f.path("rtm-partial." + NewName())
		if err := f.duplicate(filepath.Join(from, p.name()), partial); err != nil {
			return m, err
		}
		if err := f.Files.Rename(partial, f.path(p.name())); err != nil {
			return m, err
		}
	}
	return f.Commit(m)
}

// duplicate links a file, or copies it where links cannot reach.
func (f Folder) duplicate(from, to string) error {
	if f.Files.Link(from, to) == nil {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return disk.Write(f.Files, to, source)
}
