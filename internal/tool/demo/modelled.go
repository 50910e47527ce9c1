package demo

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/disk"
)

// A modelledMark is a file that records that a demo has modelled its shots. It lasts until they are
// migrated, so that a demo which is interrupted before its migration saves a shot keeps them.
type modelledMark struct {
	path, shots string
	// settings holds all that the user can choose and that may change the shots.
	settings string
}

func (k Kind) newModelledMark(folder, shots string, sets []string) modelledMark {
	ofMachine := func(set string) bool { return strings.HasPrefix(strings.TrimSpace(set), "compute.") }
	return modelledMark{
		path:     filepath.Join(folder, "rtm-demo-modelled"),
		shots:    shots,
		settings: fmt.Sprintf("%+v %q", k, slices.DeleteFunc(slices.Clone(sets), ofMachine)),
	}
}

// digest identifies the settings, and the file of shots by its size and modification time.
func (m modelledMark) digest() (string, error) {
	info, err := os.Stat(m.shots)
	if err != nil {
		return "", err
	}
	text := fmt.Sprintln(m.settings, info.Size(), info.ModTime().UnixNano())
	return fmt.Sprintf("%x\n", sha256.Sum256([]byte(text))), nil
}

func (m modelledMark) write() error {
	digest, err := m.digest()
	if err != nil {
		return err
	}
	return atomicfile.Write(m.path, func(w io.Writer) error {
		_, err := io.WriteString(w, digest)
		return err
	})
}

// matches reports whether the shots are those that a demo with the same settings has modelled.
func (m modelledMark) matches() bool {
	digest, err := m.digest()
	return err == nil && fileBeginsWith(m.path, digest)
}

func (m modelledMark) remove() error { return disk.RemoveIfExists(disk.OS{}, m.path) }
