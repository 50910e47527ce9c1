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

const (
	manifestPrefix = "rtm-manifest."
	partialPrefix  = "rtm-partial."
)

// ownFile matches the names of the files that this package makes, and may therefore delete.
var ownFile = regexp.MustCompile(
	`^rtm-(manifest\.[1-9]\d{0,11}|tiles\.[0-9a-f]{16}\.\d+|partial\.[0-9a-f]{16})$`)

// Owns reports whether a name is that of one of a stack's files.
func Owns(name string) bool { return ownFile.MatchString(name) }

// NewName returns 16 random hexadecimal digits. Files named with them never
// collide, even with those of a job that has lost its lease and is still writing.
func NewName() string {
	var b [8]byte
	rand.Read(b[:])
	return fmt.Sprintf("%x", b)
}

// A Folder holds the saves of one stack.
type Folder struct {
	Dir string
	// Files is needed only by the methods that change the folder.
	Files disk.FS
}

func (f Folder) path(name string) string { return filepath.Join(f.Dir, name) }

func manifestName(save int) string { return manifestPrefix + strconv.Itoa(save) }

// Names returns the names of the stack's files, with the manifests first. A folder that does not
// exist has none.
func (f Folder) Names() (names []string, err error) {
	entries, err := os.ReadDir(f.Dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		if Owns(e.Name()) && !e.IsDir() {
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

// Saves returns the numbers of the folder's saves, newest first.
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

// ReadSaves calls read with the folder's saves, newest first. A running job may remove a save while
// it is being read, so if read fails and the saves have changed, ReadSaves calls it again.
func (f Folder) ReadSaves(read func(saves []int) error) error {
	saves, err := f.Saves()
	if err != nil {
		return err
	}
	for {
		readErr := read(saves)
		if readErr == nil {
			return nil
		}
		current, err := f.Saves()
		if err != nil || slices.Equal(current, saves) {
			return readErr
		}
		saves = current
	}
}

// Manifest reads the manifest of one save.
func (f Folder) Manifest(save int) (Manifest, error) {
	m, err := readManifest(f.path(manifestName(save)))
	if err != nil {
		return Manifest{}, err
	}
	m.Save = save
	return m, nil
}

// Commit makes m the folder's newest save, and returns it as it is stored. Its packs must already
// be written and synced.
func (f Folder) Commit(m Manifest) (Manifest, error) {
	saves, err := f.Saves()
	if err != nil {
		return m, err
	}
	m.Version = formatVersion
	m.Tile = m.ImageTile()
	m.Save = slices.Max(append(saves, 0)) + 1
	file, err := m.encode()
	if err != nil {
		return m, err
	}
	partial := f.path(partialPrefix + NewName())
	if err := disk.Write(f.Files, partial, bytes.NewReader(file)); err != nil {
		return m, err
	}
	// Without this sync, a crash could keep the manifest's name and lose those of its packs.
	if err := f.Files.SyncDir(f.Dir); err != nil {
		return m, err
	}
	if err := f.Files.Rename(partial, f.path(manifestName(m.Save))); err != nil {
		return m, err
	}
	return m, f.Files.SyncDir(f.Dir)
}

// Files returns the names of the files of a stored save: its manifest, and its packs.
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
	afterManifest := false
	for _, name := range names {
		if needed[name] {
			continue
		}
		// Names lists the manifests first. Their removal is synced before that of any pack, so
		// that no crash can leave a manifest without its packs.
		isManifest := strings.HasPrefix(name, manifestPrefix)
		if afterManifest && !isManifest {
			if err := f.Files.SyncDir(f.Dir); err != nil {
				return err
			}
		}
		if err := disk.RemoveIfExists(f.Files, f.path(name)); err != nil {
			return err
		}
		afterManifest = isManifest
	}
	return nil
}

// Import makes the save m of another folder the newest save of this one. It returns the manifest
// as it is stored.
func (f Folder) Import(from string, m Manifest) (Manifest, error) {
	for _, p := range m.Packs {
		// An interrupted import may have left a pack of this name, to which a manifest refers.
		// Renaming replaces it without a moment in which it is missing.
		partial := f.path(partialPrefix + NewName())
		if err := f.linkOrCopy(filepath.Join(from, p.name()), partial); err != nil {
			return m, err
		}
		if err := f.Files.Rename(partial, f.path(p.name())); err != nil {
			return m, err
		}
	}
	return f.Commit(m)
}

// linkOrCopy makes a hard link to a file or, if it cannot, a copy.
func (f Folder) linkOrCopy(from, to string) error {
	if err := f.Files.Link(from, to); err == nil {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return disk.Write(f.Files, to, source)
}
