package plan

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/rtm/config"
)

// A FileStamp records the state of a model file, so that a change is noticed without reading it.
type FileStamp struct {
	// Key is the key that names the file at Path, such as "model.vp".
	Key, Path string
	// Size is the file's length in bytes.
	Size int64
	// Modified is the time of its last change, in nanoseconds since 1970.
	Modified int64
}

// stampFile returns the stamp of a file as it is now. With an error, the stamp has only its names.
func stampFile(key, path string) (FileStamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return FileStamp{Key: key, Path: path}, err
	}
	return FileStamp{Key: key, Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano()}, nil
}

// stampModelFiles returns the stamps of all the files of a model.
func stampModelFiles(m config.Model) (stamps []FileStamp) {
	files := m.Files()
	for _, key := range slices.Sorted(maps.Keys(files)) {
		for _, path := range volume.Files(files[key]) {
			stamp, _ := stampFile(key, path) // Scanning the model gives a better error for a missing file.
			stamps = append(stamps, stamp)
		}
	}
	return stamps
}

// CheckModelUnchanged returns an error if a model file is no longer the one that was scanned. Every
// shot reads the files again, so a change would mix two models in one result.
func (p *Plan) CheckModelUnchanged() error {
	for _, scanned := range p.ModelFiles {
		current, err := stampFile(scanned.Key, scanned.Path)
		if err != nil {
			return fmt.Errorf("%s went missing during the run: %w; restore it and run the same command",
				scanned.Key, err)
		}
		if current != scanned {
			return fmt.Errorf("%s: %s changed during the run, by its size or modification time; "+
				"restore it and run the same command, or start afresh with -discard-state",
				scanned.Key, scanned.Path)
		}
	}
	return nil
}
