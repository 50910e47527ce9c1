package backup

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	indexName     = "rtm-backup.json"
	indexVersion  = 1
	maxIndexBytes = 64 << 20
)

// An index lists what rtm put in a backup folder.
type index struct {
	Version int      `json:"version"`
	Files   []record `json:"files"`
}

// A record describes a file well enough to show whether the user has since edited or replaced it.
type record struct {
	// Name is the file's path within the backup folder.
	Name string `json:"name"`
	Link bool   `json:"symbolic_link,omitempty"`
	Size int64  `json:"size,omitempty"`
	// Modified is the file's modification time, in nanoseconds since 1970.
	Modified int64 `json:"modified,omitempty"`
}

func recordOf(name string, info fs.FileInfo) record {
	if isSymlink(info) {
		return record{Name: name, Link: true}
	}
	return record{Name: name, Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// encodeIndex returns the contents of the index of a backup of the sources.
func encodeIndex(sources []source) ([]byte, error) {
	x := index{Version: indexVersion}
	for _, f := range sources {
		x.Files = append(x.Files, recordOf(f.name, f.info))
	}
	text, err := json.MarshalIndent(x, "", "  ")
	return append(text, '\n'), err
}

func writeIndex(dir string, sources []source) error {
	text, err := encodeIndex(sources)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, indexName), text, 0o666)
}

// readIndex returns the files that a backup's index lists, or none if this release cannot read it.
func readIndex(root *os.Root) []record {
	f, err := root.Open(indexName)
	if err != nil {
		return nil
	}
	defer f.Close()
	var x index
	err = json.NewDecoder(io.LimitReader(f, maxIndexBytes)).Decode(&x)
	if err != nil || x.Version != indexVersion {
		return nil
	}
	return x.Files
}

// unmodifiedFiles returns the files of a backup that are still as rtm left them, by their item.
func unmodifiedFiles(dir string) map[string][]string {
	if info, _ := os.Lstat(dir); info == nil || !info.IsDir() {
		return nil // rtm makes only real folders, so a symbolic link is the user's.
	}
	root, err := os.OpenRoot(dir) // A root keeps the index from naming files outside the folder.
	if err != nil {
		return nil
	}
	defer root.Close()
	files := map[string][]string{}
	for _, r := range readIndex(root) {
		info, err := root.Lstat(r.Name)
		if err == nil && recordOf(r.Name, info) == r {
			item, _, _ := strings.Cut(r.Name, "/")
			files[item] = append(files[item], r.Name)
		}
	}
	return files
}
