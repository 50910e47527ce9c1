// Package demo makes a small salt model, models its shots and migrates them.
package demo

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"text/template"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/atomicfile"
	"rtm.example/rtm/internal/engine"
	"rtm.example/rtm/internal/volume"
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

// Mute returns the time at which the direct wave has passed an offset.
func (k Kind) Mute(offset float64) string {
	const delay = 0.1
	return fmt.Sprintf("%.2f", delay+1.7/k.Frequency()+offset/waterSpeed)
}

// Run is the demo, in a folder. The sets override keys of both the modelling and the migration.
func Run(ctx context.Context, k Kind, folder string, sets []string, o rtm.Options) error {
	var err error
	say := func(string) {}
	if rank, _ := o.World.Place(); rank == 0 {
		say, err = o.Log, k.prepare(folder)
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
func (k Kind) prepare(folder string) error {
	texts := map[string][]byte{}
	for _, name := range []string{"model.toml", "run.toml"} {
		var text bytes.Buffer
		if err := template.Must(template.ParseFS(templates, name+".tmpl")).Execute(&text, k); err != nil {
			return err
		}
		texts[name] = text.Bytes()
	}
	if entries, _ := os.ReadDir(folder); len(entries) > 0 { // writing explains a folder that cannot be read
		for name, text := range texts {
			if found, _ := os.ReadFile(filepath.Join(folder, name)); !bytes.Equal(found, text) {
				return fmt.Errorf("-out %s holds files that are not this demo's own, or that were edited, and the demo would overwrite them; name a new folder", folder)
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
	g := k.grid()
	for name, value := range k.properties() {
		err := volume.Write(filepath.Join(folder, name+".sgy"), g, []string{"The rtm demo's earth: " + name}, func(b grid.Block) error {
			for i := range b.Box.All() {
				b.Data[b.Offset(i)] = float32(value(k.place(g.Position(i))))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
