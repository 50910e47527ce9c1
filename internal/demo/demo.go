// Package demo makes a small salt model, models its shots and migrates them.
package demo

import (
	"bytes"
	"context"
	_ "embed" // the two configurations
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/atomicfile"
	"rtm.example/rtm/internal/engine"
	"rtm.example/rtm/internal/volume"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
)

var (
	//go:embed model.toml
	modelText []byte
	//go:embed run.toml
	runText []byte
)

// Run is the demo, in a folder. The sets override keys of both the modelling and the migration.
func Run(ctx context.Context, folder string, sets []string, o rtm.Options) error {
	var err error
	say := func(string) {}
	if rank, _ := o.World.Place(); rank == 0 {
		say, err = o.Log, prepare(folder)
	}
	if err := engine.Agree(ctx, o.World, engine.Refusal(err)); err != nil {
		return err
	}
	modelling, err := config.Load(filepath.Join(folder, "model.toml"), sets)
	var migration config.Config
	if err == nil {
		migration, err = config.Load(filepath.Join(folder, "run.toml"), sets)
	}
	if err := engine.Agree(ctx, o.World, engine.Refusal(err)); err != nil {
		return err
	}
	say("modelling shots over a salt body")
	if _, err := rtm.Model(ctx, modelling, o); err != nil {
		return err
	}
	say("migrating them")
	o.DiscardState = true // the shots are new
	if _, err := rtm.Migrate(ctx, migration, o); err != nil {
		return err
	}
	say(fmt.Sprintf("look at %s; then edit %s and migrate again with rtm -config", migration.Output.PicturePath(), migration.File))
	return nil
}

// prepare writes the models and configurations. It overwrites only an earlier demo that the user has not edited.
func prepare(folder string) error {
	texts := map[string][]byte{"model.toml": modelText, "run.toml": runText}
	if entries, _ := os.ReadDir(folder); len(entries) > 0 { // writing explains a folder that cannot be read
		for name, text := range texts {
			if found, _ := os.ReadFile(filepath.Join(folder, name)); !bytes.Equal(found, text) {
				return fmt.Errorf("-out %s holds files that are not the demo's own, or that were edited, and the demo would overwrite them; name a new folder", folder)
			}
		}
	}
	for name, text := range texts {
		err := atomicfile.Write(filepath.Join(folder, name), func(w io.Writer) error {
			_, err := w.Write(text)
			return err
		})
		if err != nil {
			return err
		}
	}
	return errors.Join(writeModel(filepath.Join(folder, "true.sgy"), false), writeModel(filepath.Join(folder, "vp.sgy"), true))
}

func writeModel(path string, smooth bool) error {
	g := earthGrid()
	return volume.Write(path, g, []string{"P velocity of the rtm demo, m/s"}, func(b grid.Block) error {
		for i := range b.Box.All() {
			p := g.Position(i)
			b.Data[b.Offset(i)] = float32(velocity(p[grid.X], p[grid.Z], smooth))
		}
		return nil
	})
}
