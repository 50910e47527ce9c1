// Package demo makes a small salt model, models its shots and migrates them.
package demo

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/lease"
	"rtm.example/rtm/internal/sys/tags"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
)

//go:embed *.tmpl
var templates embed.FS

// A Kind is one of the four demos.
type Kind struct{ ThreeD, TTI bool }

// Frequency returns the wavelet's peak in Hz, lower where a step costs more.
func (k Kind) Frequency() float64 {
	switch {
	case k.ThreeD:
		return 5
	case k.TTI:
		return 10
	}
	return 14
}

// Run is the demo, in a folder. The sets override keys of both the modelling and the migration.
// It resumes a demo that was stopped.
func Run(ctx context.Context, k Kind, folder string, sets []string, o rtm.Options) error {
	var held *lease.Lease
	var err error
	if rank, _ := o.World.Place(); rank == 0 {
		held, err = takeFolder(folder)
	}
	defer func() { _ = held.Release() }() // one that stays lapses with this process
	if err := engine.Agree(ctx, o.World, engine.Refusal(err)); err != nil {
		return err
	}
	log := o.Log
	o.Log = func(line string) { log(reword(line)) }
	if err := k.run(ctx, folder, sets, o); err != nil {
		return rewordedError{err}
	}
	return nil
}

// takeFolder makes the demo's folder if need be, and refuses one in which another demo or run is at work.
func takeFolder(folder string) (*lease.Lease, error) {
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

// reword replaces the advice to use -discard-state, a flag that the demo does not have.
func reword(message string) string {
	return strings.ReplaceAll(message, "with -discard-state", "in a new folder with -out")
}

type rewordedError struct{ error }

func (e rewordedError) Error() string { return reword(e.error.Error()) }
func (e rewordedError) Unwrap() error { return e.error }

// run is [Run] once the folder is taken.
func (k Kind) run(ctx context.Context, folder string, sets []string, o rtm.Options) error {
	var err error
	say := func(string) {}
	rank, _ := o.World.Place()
	if rank == 0 {
		say, err = o.Log, k.writeConfigurations(folder, o.Log)
	}
	if err := engine.Agree(ctx, o.World, engine.Refusal(err)); err != nil {
		return err
	}
	modelling, errModelling := config.Load(filepath.Join(folder, "model.toml"), sets)
	migration, errMigration := config.Load(filepath.Join(folder, "run.toml"), sets)
	err = cmp.Or(errModelling, errMigration)
	if rank == 0 && err == nil {
		err = k.writeModels(folder, engine.Backups(migration, say))
	}
	if err := engine.Agree(ctx, o.World, engine.Refusal(err)); err != nil {
		return err
	}
	resumed, err := resumeMigration(ctx, migration, o)
	if err == nil && !resumed {
		err = modelAndMigrate(ctx, modelling, migration, o, say)
	}
	if err != nil {
		return err
	}
	say(fmt.Sprintf("look at %s; then edit %s and migrate again with rtm -config", migration.Output.PicturePath(), migration.File))
	return nil
}

// resumeMigration finishes the migration of a stopped demo, if there is one with the same settings.
func resumeMigration(ctx context.Context, c config.Config, o rtm.Options) (resumed bool, err error) {
	saves, _ := stack.Folder{Dir: c.Output.WorkPath()}.Saves() // the migration explains a folder that cannot be read
	begun, err := comm.Broadcast(ctx, o.World, tags.World, len(saves) > 0)
	if err != nil || !begun {
		return false, err
	}
	_, err = rtm.Migrate(ctx, c, o)
	if errors.Is(err, rtm.ErrInput) { // the demo starts again, and meets any other fault in the input then
		return false, nil
	}
	return true, err
}

func modelAndMigrate(ctx context.Context, modelling, migration config.Config, o rtm.Options, say func(string)) error {
	afresh := o
	afresh.DiscardState = true
	say("modelling shots over a salt body")
	_, err := rtm.Model(ctx, modelling, o)
	if errors.Is(err, rtm.ErrInput) && strings.Contains(err.Error(), "-discard-state") { // a stopped demo had other settings
		_, err = rtm.Model(ctx, modelling, afresh)
	}
	if err != nil {
		return err
	}
	say("migrating them")
	_, err = rtm.Migrate(ctx, migration, afresh) // the shots are new
	return err
}

// writeConfigurations fills a new or empty folder, or that of an earlier demo, whose files move to a backup if they differ.
// It refuses any other folder.
func (k Kind) writeConfigurations(folder string, log func(string)) error {
	files := atomicfile.NewBatch(atomicfile.Options{Backups: backup.Policy{Log: log}})
	defer files.Close()
	entries, _ := os.ReadDir(folder) // writing explains a folder that cannot be read
	inUse := slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), lease.HiddenPrefix) })
	for _, name := range []string{"run.toml", "model.toml"} {
		var text strings.Builder
		if err := template.Must(template.ParseFS(templates, name+".tmpl")).Execute(&text, k); err != nil {
			return err
		}
		path := filepath.Join(folder, name)
		if heading, _, _ := strings.Cut(text.String(), "\n"); inUse && !beginsWith(path, heading) {
			return fmt.Errorf("-out %s holds files that are not a demo's, and the demo needs a folder of its own; name a new folder", folder)
		}
		err := files.Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, text.String())
			return err
		})
		if err != nil {
			return err
		}
	}
	if files.Unchanged() {
		return nil
	}
	return files.Commit(nil)
}

func beginsWith(path, heading string) bool {
	const largest = 1 << 20
	text, err := bounded.ReadText(path, largest)
	return err == nil && strings.HasPrefix(text, heading)
}

// writeModels leaves the models as they are if they are already this demo's.
func (k Kind) writeModels(folder string, backups backup.Policy) error {
	files := atomicfile.NewBatch(atomicfile.Options{Backups: backups})
	defer files.Close()
	g, properties := k.grid(), k.properties()
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(properties))) { // vp comes first, and names the backup
		path := filepath.Join(folder, name+".sgy")
		if err := atomicfile.Check(path); err != nil {
			return err
		}
		model := volume.Image{Grid: g, Notes: []string{"The rtm demo's earth: " + name}}
		err := files.Write(path, model.Encoder(path, func(b grid.Block) error {
			for i := range b.Box.All() {
				b.Data[b.Offset(i)] = float32(properties[name](k.place(g.Position(i))))
			}
			return nil
		}))
		if err != nil {
			return err
		}
	}
	if files.Unchanged() {
		return nil
	}
	return files.Commit(nil)
}
