package plan

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/rtm/config"
)

// A FileStamp is what the file system said of a model file before it was scanned.
type FileStamp struct {
	Key, Path      string
	Size, Modified int64 // bytes, and nanoseconds since 1970
}

func stamp(key, path string) (FileStamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return FileStamp{Key: key, Path: path}, err
	}
	return FileStamp{key, path, info.Size(), info.ModTime().UnixNano()}, nil
}

func stamps(m config.Model) (all []FileStamp) {
	files := m.Files()
	for _, key := range slices.Sorted(maps.Keys(files)) {
		for _, path := range volume.Files(files[key]) {
			s, _ := stamp(key, path) // the scan explains a missing file
			all = append(all, s)
		}
	}
	return all
}

// CheckModelUnchanged returns an error if a model file is no longer the one that was scanned.
// Every shot reads the files again, so a change would mix two models in one result.
func (p *Plan) CheckModelUnchanged() error {
	for _, then := range p.ModelFiles {
		now, err := stamp(then.Key, then.Path)
		if err != nil {
			return fmt.Errorf("%s went missing during the run: %w; restore it and run the same command", then.Key, err)
		}
		if now != then {
			return fmt.Errorf("%s: %s changed during the run, by its size or modification time; restore it and run the same command, or start afresh with -discard-state",
				then.Key, then.Path)
		}
	}
	return nil
}
