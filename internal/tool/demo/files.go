package demo

import (
	"embed"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/lease"
)

// The first line of each template marks a folder as a demo's, so it must never change.
//
//go:embed *.tmpl
var templates embed.FS

// claimFolder makes the demo's folder if need be. It refuses one that another demo or run is using.
func claimFolder(folder string) (*lease.Lease, error) {
	if err := atomicfile.CheckFolder(folder); err != nil {
		return nil, fmt.Errorf("-out: %w", err)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, fmt.Errorf("-out: %w", err)
	}
	held, err := new(lease.Holder).AllFiles(folder)
	if err != nil {
		return nil, fmt.Errorf("-out: %w", err)
	}
	return held, nil
}

// writeConfigurations writes run.toml and model.toml. The folder must be empty, or hold an earlier
// demo, whose configurations move to a backup if they differ.
func (k Kind) writeConfigurations(folder string, log func(string)) error {
	files := atomicfile.NewBatch(atomicfile.Options{Backups: backup.Policy{Log: log}})
	defer files.Close()
	empty := isEmpty(folder)
	for _, name := range []string{"run.toml", "model.toml"} {
		var text strings.Builder
		if err := template.Must(template.ParseFS(templates, name+".tmpl")).Execute(&text, k); err != nil {
			return err
		}
		path := filepath.Join(folder, name)
		firstLine, _, _ := strings.Cut(text.String(), "\n")
		if !empty && !fileBeginsWith(path, firstLine) {
			return fmt.Errorf("-out %s holds files that are not a demo's, and the demo needs a folder of its own; "+
				"name a new folder", folder)
		}
		err := files.Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, text.String())
			return err
		})
		if err != nil {
			return err
		}
	}
	return commitIfChanged(files)
}

// isEmpty reports whether a folder holds nothing but leases.
func isEmpty(folder string) bool {
	entries, _ := os.ReadDir(folder) // If the folder cannot be read, writing to it reports why.
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), lease.HiddenPrefix) {
			return false
		}
	}
	return true
}

func fileBeginsWith(path, prefix string) bool {
	const maxBytes = 1 << 20
	text, err := bounded.ReadText(path, maxBytes)
	return err == nil && strings.HasPrefix(text, prefix)
}

// writeModels writes each property of the earth model as a SEG-Y file.
func (k Kind) writeModels(folder string, backups backup.Policy) error {
	files := atomicfile.NewBatch(atomicfile.Options{Backups: backups})
	defer files.Close()
	g := k.grid()
	properties := k.properties()
	// In reverse order of name vp comes first, and a backup is named after the first file.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(properties))) {
		path := filepath.Join(folder, name+".sgy")
		if err := atomicfile.Check(path); err != nil {
			return err
		}
		valueAt := properties[name]
		fill := func(b grid.Block) error {
			for i := range b.Box.All() {
				b.Data[b.Offset(i)] = float32(valueAt(k.locate(g.Position(i))))
			}
			return nil
		}
		model := volume.Image{Grid: g, Notes: []string{"The rtm demo's earth: " + name}}
		if err := files.Write(path, model.Encoder(path, fill)); err != nil {
			return err
		}
	}
	return commitIfChanged(files)
}

// commitIfChanged puts the files in place, unless the same ones are there already.
func commitIfChanged(files *atomicfile.Batch) error {
	if files.Unchanged() {
		return nil
	}
	return files.Commit(nil)
}
