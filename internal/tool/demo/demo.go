// Package demo makes a small salt model, models shots over it and migrates them. It implements
// rtm demo.
package demo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/sys/lease"
	"rtm.example/rtm/internal/sys/tags"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
)

// saveEvery is the demo's output.save_every. With the default, which is longer than most demos, one
// that is killed would have saved nothing.
const saveEvery = 2 * time.Second

// A Kind chooses one of the four demos: 2D or 3D, and isotropic or with tilted transverse isotropy.
type Kind struct{ ThreeD, TTI bool }

// Frequency returns the wavelet's peak frequency in hertz. It is lower for the costlier demos.
func (k Kind) Frequency() float64 {
	switch {
	case k.ThreeD:
		return 5
	case k.TTI:
		return 10
	}
	return 14
}

// Run runs the demo in a folder, or resumes one that was stopped there. Every rank must call it.
// The sets are the values of -set, and override keys of both the modelling and the migration.
func Run(ctx context.Context, k Kind, folder string, sets []string, o rtm.Options) error {
	var held *lease.Lease
	var err error
	if isFirstRank(o) {
		held, err = claimFolder(folder)
	}
	defer func() { _ = held.Release() }() // A lease that is not released ends with the process.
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

func isFirstRank(o rtm.Options) bool {
	rank, _ := o.World.Place()
	return rank == 0
}

// onFirstRank calls do on rank 0, and returns its error on every rank.
func onFirstRank(ctx context.Context, o rtm.Options, do func() error) error {
	var err error
	if isFirstRank(o) {
		err = do()
	}
	return engine.Agree(ctx, o.World, err)
}

// announce logs a line once, however many ranks call it.
func announce(o rtm.Options, line string) {
	if isFirstRank(o) {
		o.Log(line)
	}
}

// reword replaces the advice to use -discard-state, a flag that the demo does not have.
func reword(message string) string {
	return strings.ReplaceAll(message, "with -discard-state", "in a new folder with -out")
}

// A rewordedError applies [reword] to the text of an error.
type rewordedError struct{ error }

func (e rewordedError) Error() string { return reword(e.error.Error()) }
func (e rewordedError) Unwrap() error { return e.error }

// run is the rest of [Run], once the folder is claimed.
func (k Kind) run(ctx context.Context, folder string, sets []string, o rtm.Options) error {
	writeConfigurations := func() error { return engine.Refusal(k.writeConfigurations(folder, o.Log)) }
	if err := onFirstRank(ctx, o, writeConfigurations); err != nil {
		return err
	}
	modelling, migration, err := k.prepareInputs(folder, sets, o)
	if err := engine.Agree(ctx, o.World, engine.Refusal(err)); err != nil {
		return err
	}
	resumed, err := resumeMigration(ctx, migration, o)
	if err != nil {
		return err
	}
	mark := k.newModelledMark(folder, modelling.Output.Shots, sets)
	if !resumed {
		if err := modelShots(ctx, modelling, mark, o); err != nil {
			return err
		}
		if err := migrateAfresh(ctx, migration, o); err != nil {
			return err
		}
	}
	if err := onFirstRank(ctx, o, mark.remove); err != nil {
		return err
	}
	announce(o, fmt.Sprintf("look at %s; then edit %s and migrate again with rtm -config",
		migration.Output.PicturePath(), migration.File))
	return nil
}

// prepareInputs loads the two configurations. On rank 0 it also writes the models that they name.
func (k Kind) prepareInputs(
	folder string, sets []string, o rtm.Options,
) (modelling, migration config.Config, err error) {
	modelling, err = config.Load(filepath.Join(folder, "model.toml"), sets)
	if err != nil {
		return modelling, migration, err
	}
	migration, err = config.Load(filepath.Join(folder, "run.toml"), sets)
	if !slices.Contains(migration.Written(), "output.save_every") {
		migration.Output.SaveEvery = saveEvery
	}
	if err != nil || !isFirstRank(o) {
		return modelling, migration, err
	}
	return modelling, migration, k.writeModels(folder, engine.Backups(migration, o.Log))
}

// resumeMigration finishes the migration of a stopped demo, if there is one with the same settings.
func resumeMigration(ctx context.Context, c config.Config, o rtm.Options) (resumed bool, err error) {
	// If the work folder cannot be read, the migration reports that later.
	saves, _ := stack.Folder{Dir: c.Output.WorkPath()}.Saves()
	begun, err := comm.Broadcast(ctx, o.World, tags.World, len(saves) > 0)
	if err != nil || !begun {
		return false, err
	}
	_, err = rtm.Migrate(ctx, c, o)
	if errors.Is(err, rtm.ErrInput) {
		// The demo starts again. If the saved shots were not the cause, it meets the same error then.
		return false, nil
	}
	return true, err
}

// modelShots models the shots that an interrupted demo with the same settings has not modelled yet.
func modelShots(ctx context.Context, c config.Config, mark modelledMark, o rtm.Options) error {
	modelled, err := comm.Broadcast(ctx, o.World, tags.World, isFirstRank(o) && mark.matches())
	if err != nil {
		return err
	}
	if modelled {
		announce(o, "resuming: kept the modelled shots in "+c.Output.Shots)
		return nil
	}
	announce(o, "modelling shots over a salt body")
	_, err = rtm.Model(ctx, c, o)
	if errors.Is(err, restart.ErrCannotResume) { // The stopped demo had other settings.
		o.DiscardState = true
		_, err = rtm.Model(ctx, c, o)
	}
	if err != nil {
		return err
	}
	return onFirstRank(ctx, o, mark.write)
}

// migrateAfresh migrates all the shots, and discards any that a demo with other settings has saved.
func migrateAfresh(ctx context.Context, c config.Config, o rtm.Options) error {
	announce(o, "migrating them")
	o.DiscardState = true
	_, err := rtm.Migrate(ctx, c, o)
	return err
}
