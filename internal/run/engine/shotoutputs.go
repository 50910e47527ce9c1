package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/shot"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/tags"
	"rtm.example/rtm/rtm/result"
)

// A shotOutputs holds this rank's parts of the output files of the current shot: its image
// for output.shot_images, and its wavefields for output.snapshots.
//
// Each rank of a group has only some of the cells. No collective is safe while the shot can still
// fail on one rank, so the parts wait in temporary files until the whole group has succeeded. The
// group's leader then assembles them.
type shotOutputs struct {
	// index is the shot's index in the survey.
	index int
	spec  shot.Spec
	// imaged holds the cells that this rank images, and wavefieldCells those that its part of a snapshot adds to.
	imaged, wavefieldCells grid.Box
	// snapshots lists the numbers of the snapshots that are wanted.
	snapshots []int

	// parts has a writer for each shot output so far, in the same order on every rank of the group.
	parts []*partWriter
	// image is the one of them for the shot's image, or nil.
	image *partWriter
	// scratch owns the folders of the temporary files. It is never committed.
	scratch *atomicfile.Batch
}

// removeParts removes the temporary files of the current shot.
func (current *shotOutputs) removeParts() (err error) {
	for _, part := range current.parts {
		err = errors.Join(err, part.file.remove())
	}
	current.parts = nil
	current.image = nil
	return err
}

// prepareShotOutputs prepares this rank to write shot outputs, and logs what will become of earlier ones.
func (w *worker) prepareShotOutputs() {
	w.shotOutputs.scratch = atomicfile.NewBatch(atomicfile.Options{Leases: w.files.leases})
	w.onClose(func() error {
		w.shotOutputs.scratch.Close()
		return nil
	})
	if w.rank > 0 {
		return
	}
	for _, dir := range w.plan.FoldersWithShotOutputs() {
		w.logShotOutputBackups(dir)
		w.onClose(func() error {
			_ = os.Remove(backup.FolderOfBackups(dir)) // This succeeds only if no backup is left in it.
			return nil
		})
	}
}

// logShotOutputBackups logs, once for all shots, what will become of the earlier shot outputs in a folder.
func (w *worker) logShotOutputBackups(dir string) {
	policy := w.backupPolicy()
	backups := backup.FolderOfBackups(dir)
	switch {
	case policy.KeepsNone():
		w.logf("as each shot is migrated, its earlier files in %s and their backups are removed, "+
			"since output.backups is 0", dir)
	case policy.Limited:
		w.logf("as each shot is migrated, its earlier files in %s move to a numbered backup in %s, "+
			"and its older backups are removed until %d are left, as output.backups asks",
			dir, backups, policy.Count)
	default:
		w.logf("as each shot is migrated, its earlier files in %s move to a numbered backup in %s", dir, backups)
	}
}

// migrateShotWithOutputs is like migrateShot, and also writes the shot's output files when it is stacked.
func (w *worker) migrateShotWithOutputs(
	ctx context.Context, op *shot.Operator, index int,
) (scheduler.Result, error) {
	current := &w.shotOutputs
	if err := current.removeParts(); err != nil { // A shot that failed has left its parts.
		return scheduler.Result{}, err
	}
	current.index = index
	current.spec = w.plan.Shot(index)
	current.imaged, current.wavefieldCells = op.Imaged(), op.WavefieldCells()
	current.snapshots = w.plan.SnapshotsToWrite(current.spec)

	r, err := w.migrateShot(ctx, op, index)
	if err != nil {
		return r, err
	}
	streamImage := r.Parts
	r.Parts = func(add func(stack.Part)) error {
		if folder := w.plan.ShotOutputs.ImageDir; folder != "" {
			current.image = w.beginShotOutput(folder, "", current.imaged, shotContents{
				subject: "Unfiltered image", positivePolarity: hasPositivePolarity(w.plan.Manifest),
			})
		}
		imageErr := streamImage(add)
		defer w.timePhase(result.View)()
		// The rest of the group waits in assembleShotOutputs, so this rank joins them even after an error.
		assembleErr := w.assembleShotOutputs(context.WithoutCancel(ctx), imageErr != nil)
		return errors.Join(imageErr, assembleErr, current.removeParts())
	}
	return r, nil
}

// shotContents says what a shot output shows, for its headers.
type shotContents struct {
	// subject is a phrase such as "Unfiltered image".
	subject string
	// positivePolarity is as in [volume.Image].
	positivePolarity bool
}

// beginShotOutput begins this rank's part of a shot output, on some cells, in a folder. The suffix follows the shot's name in
// the file's name.
func (w *worker) beginShotOutput(folder, suffix string, cells grid.Box, contents shotContents) *partWriter {
	current := &w.shotOutputs
	path := filepath.Join(folder, w.plan.ShotOutputName(current.index)+suffix+w.plan.ShotOutputs.Extension)
	part := newPartWriter(current.scratch, path, contents, cells)
	current.parts = append(current.parts, part)
	return part
}

// keepShotImage keeps some x planes of the shot's image, if output.shot_images asks for it.
func (w *worker) keepShotImage(planes grid.Block) {
	if w.shotOutputs.image == nil {
		return
	}
	defer w.timePhase(result.View)()
	w.shotOutputs.image.write(planes)
}

// keepSnapshots keeps this rank's cells of the two wavefields, if output.snapshots asks for their time.
func (w *worker) keepSnapshots(wavefields shot.Wavefields) error {
	if !slices.Contains(w.shotOutputs.snapshots, wavefields.Snapshot) {
		return nil
	}
	defer w.timePhase(result.View)()
	sourceErr := w.keepSnapshot("source", wavefields.Time, wavefields.ReadSource)
	receiverErr := w.keepSnapshot("receiver", wavefields.Time, wavefields.ReadReceiver)
	return errors.Join(sourceErr, receiverErr)
}

// keepSnapshot keeps this rank's cells of the named wavefield at a time.
func (w *worker) keepSnapshot(name string, seconds float64, read func(use func(grid.Block) error) error) error {
	// The time in the file's name needs enough decimals to tell one snapshot from the next.
	nyquistRate := int(2 * w.plan.Band.Limit)
	decimals := max(3, len(strconv.Itoa(nyquistRate)))
	suffix := fmt.Sprintf("-%s-%.*fs", name, decimals, seconds)
	part := w.beginShotOutput(w.plan.ShotOutputs.SnapshotDir, suffix, w.shotOutputs.wavefieldCells, shotContents{
		subject: fmt.Sprintf("The %s wavefield at %.6g s", name, seconds),
		// The receiver wavefield is the up-going pressure only under the phase that gives the image a polarity.
		positivePolarity: name == "source" || hasPositivePolarity(w.plan.Manifest),
	})
	return read(func(planes grid.Block) error {
		part.write(planes)
		w.heartbeat.Advance(0, 4*len(planes.Data))
		return part.err
	})
}

// rankParts is what a rank tells its group's leader: its part of each shot output of the shot, and
// whether it has failed, so that they may be incomplete.
type rankParts struct {
	Files  []partFile
	Failed bool
}

// assembleShotOutputs has the group's leader write the shot's output files from the ranks' parts, unless a rank
// has failed. Every rank of the group must call it.
func (w *worker) assembleShotOutputs(ctx context.Context, failed bool) error {
	var own rankParts
	var writeErr error
	for _, part := range w.shotOutputs.parts {
		own.Files = append(own.Files, part.file)
		writeErr = cmp.Or(writeErr, part.check())
	}
	own.Failed = failed || writeErr != nil

	var all []rankParts
	err := w.collective(func() (err error) {
		all, err = comm.Gather(ctx, w.runtime.Group, tags.Group, own)
		return err
	})
	if err != nil {
		return err
	}
	anyFailed := slices.ContainsFunc(all, func(r rankParts) bool { return r.Failed })
	if w.isGroupLeader() && !anyFailed {
		writeErr = w.writeShotOutputs(all)
	}
	// No rank may remove its parts until the leader has read them.
	err = w.collective(func() error { return comm.Barrier(ctx, w.runtime.Group, tags.Group) })
	return cmp.Or(err, writeErr)
}

// writeShotOutputs writes the shot's output files, and replaces its earlier ones all together.
func (w *worker) writeShotOutputs(all []rankParts) error {
	options := w.replaceOptions(w.files.resultReaders.And(access.Of(w.config.Output.Image)))
	options.ManyWriters = true
	options.Backups.Log = nil // logShotOutputBackups has already explained the backups.
	outputs := atomicfile.NewBatch(options)
	defer outputs.Close()
	for i, own := range w.shotOutputs.parts {
		var parts []partFile
		for _, rank := range all {
			parts = append(parts, rank.Files[i])
		}
		if err := w.addShotOutput(outputs, own.destination, own.contents, parts); err != nil {
			return err
		}
	}
	return outputs.Commit(nil)
}

// addShotOutput joins the ranks' parts into one file, and adds it and its picture to the outputs.
func (w *worker) addShotOutput(
	outputs *atomicfile.Batch, path string, contents shotContents, parts []partFile,
) error {
	cells, fileGrid := w.plan.ShotOutputGrid(w.shotOutputs.spec)
	read := func(b grid.Block) error {
		clear(b.Data)
		// The file counts cells from its own corner, and the parts from that of the whole grid.
		for axis, offset := range cells.Min {
			b.Box.Min[axis] += offset
			b.Box.Max[axis] += offset
		}
		for _, part := range parts {
			if err := part.addTo(b); err != nil {
				return err
			}
		}
		return nil
	}
	if w.plan.ShotOutputs.OnOutputGrid {
		read, fileGrid = imaging.ResampleSharply(fileGrid, w.plan.OutputGrid, read), w.plan.OutputGrid
	}
	quickLook := picture.NewQuickLook(fileGrid, filepath.Base(path))
	description := fmt.Sprintf("%s of shot %s", contents.subject, w.plan.Survey.Shots[w.shotOutputs.index].ID)
	file := volume.Image{Grid: fileGrid, Notes: []string{description}, PositivePolarity: contents.positivePolarity}
	encoder := file.Encoder(path, func(b grid.Block) error {
		if err := read(b); err != nil {
			return err
		}
		quickLook.Add(b)
		w.heartbeat.Advance(0, 4*len(b.Data))
		return nil
	})
	if err := outputs.Write(path, encoder); err != nil {
		return err
	}
	picturePath := strings.TrimSuffix(path, w.plan.ShotOutputs.Extension) + ".png"
	return outputs.Write(picturePath, quickLook.WritePNG)
}
