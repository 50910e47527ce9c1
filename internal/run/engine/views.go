package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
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

// A viewer collects this rank's share of the views of the shot in hand. No collective is safe while a shot
// can still fail on one rank, so the shares wait in files until the whole group has agreed on success.
type viewer struct {
	index  int
	shot   shot.Spec
	imaged grid.Box // the cells of this rank
	frames []int
	image  *share // nil without output.shot_images
	shares []*share

	scratch *atomicfile.Batch // holds the shares' folders, and is never committed
}

// beginViews prepares this rank to write views, and says what will become of earlier ones.
func (w *worker) beginViews() {
	w.viewer.scratch = atomicfile.NewBatch(atomicfile.Options{Leases: w.keeping.Leases})
	w.later(func() error {
		w.viewer.scratch.Close()
		return nil
	})
	if w.rank > 0 {
		return
	}
	for _, dir := range w.plan.FoldersWithShotOutputs() {
		annex := backup.FolderOfBackups(dir)
		w.later(func() error {
			_ = os.Remove(annex) // if it is empty
			return nil
		})
		switch policy := w.backups(); {
		case policy.KeepsNone():
			w.say("as each shot is migrated, its earlier files in %s and their backups are removed, since output.backups is 0", dir)
		case policy.Limited:
			w.say("as each shot is migrated, its earlier files in %s move to a numbered backup in %s, and its older backups are removed "+
				"until %d are left, as output.backups asks", dir, annex, policy.Count)
		default:
			w.say("as each shot is migrated, its earlier files in %s move to a numbered backup in %s", dir, annex)
		}
	}
}

// viewed is migrateShot, and then the writing of the shot's views.
func (w *worker) viewed(ctx context.Context, op *shot.Operator, index int) (scheduler.Result, error) {
	if !w.plan.ShotOutputs.Wanted() {
		return w.migrateShot(ctx, op, index)
	}
	v := &w.viewer
	if err := v.discard(); err != nil { // of a shot that failed
		return scheduler.Result{}, err
	}
	v.index, v.shot, v.imaged = index, w.plan.Shot(index), op.Imaged()
	v.frames = w.plan.SnapshotsToWrite(v.shot)
	r, err := w.migrateShot(ctx, op, index)
	if err != nil {
		return r, err
	}
	finish, stopwatch := r.Parts, w.runtime.Stopwatch
	r.Parts = func(add func(stack.Part)) error {
		if w.plan.ShotOutputs.ImageDir != "" {
			v.image = w.share(w.plan.ShotOutputs.ImageDir, "", "Unfiltered image", v.imaged)
		}
		err := finish(add)
		defer stopwatch.Enter(stopwatch.Enter(result.View))
		return errors.Join(err, w.publish(context.WithoutCancel(ctx), err != nil), v.discard())
	}
	return r, nil
}

// keepShotImage keeps a slab of the shot's image, if output.shot_images asks for it.
func (w *worker) keepShotImage(b grid.Block) {
	if w.viewer.image == nil {
		return
	}
	defer w.runtime.Stopwatch.Enter(w.runtime.Stopwatch.Enter(result.View))
	w.viewer.image.add(b)
}

// keepSnapshots keeps this rank's cells of the two wavefields, if output.snapshots asks for their time.
func (w *worker) keepSnapshots(wavefields shot.Wavefields) error {
	if !slices.Contains(w.viewer.frames, wavefields.Snapshot) {
		return nil
	}
	defer w.runtime.Stopwatch.Enter(w.runtime.Stopwatch.Enter(result.View))
	digits := max(3, len(fmt.Sprint(int(2*w.plan.Band.Limit)))) // They must tell one snapshot from the next.
	keep := func(name string, read func(use func(grid.Block) error) error) error {
		suffix := fmt.Sprintf("-%s-%.*fs", name, digits, wavefields.Time)
		note := fmt.Sprintf("The %s wavefield at %.6g s", name, wavefields.Time)
		s := w.share(w.plan.ShotOutputs.SnapshotDir, suffix, note, w.viewer.imaged)
		return read(func(b grid.Block) error {
			s.add(b)
			w.heartbeat.Advance(0, 4*len(b.Data))
			return s.err
		})
	}
	return errors.Join(keep("source", wavefields.ReadSource), keep("receiver", wavefields.ReadReceiver))
}

// share begins this rank's share of a view.
func (w *worker) share(folder, suffix, note string, box grid.Box) *share {
	v := &w.viewer
	s := newShare(v.scratch, filepath.Join(folder, w.plan.ShotOutputName(v.index)+suffix+w.plan.ShotOutputs.Extension), box)
	s.note = fmt.Sprintf("%s of shot %s", note, w.plan.Survey.Shots[v.index].ID)
	v.shares = append(v.shares, s)
	return s
}

// An offer is one rank's pieces of the views of a shot, in the order of the viewer's shares.
type offer struct {
	Pieces []piece
	Failed bool
}

// publish has the group's leader join the ranks' shares of each view. All of the group must call it.
func (w *worker) publish(ctx context.Context, failed bool) (err error) {
	mine := offer{Failed: failed}
	for _, s := range w.viewer.shares {
		err = cmp.Or(err, s.finish())
		mine.Pieces, mine.Failed = append(mine.Pieces, s.piece), failed || err != nil
	}
	var all []offer
	if failure := w.waiting(func() (err error) {
		all, err = comm.Gather(ctx, w.runtime.Group, tags.Group, mine)
		return err
	}); failure != nil {
		return failure
	}
	if w.piece == 0 && !slices.ContainsFunc(all, func(o offer) bool { return o.Failed }) {
		err = w.writeViews(all)
	}
	return cmp.Or(w.waiting(func() error { return comm.Barrier(ctx, w.runtime.Group, tags.Group) }), err) // the shares must outlast the writing
}

// writeViews joins the pieces, and replaces the shot's earlier views all together.
func (w *worker) writeViews(all []offer) error {
	options := w.replacing(w.keeping.Readers.And(access.Of(w.config.Output.Image)))
	options.ManyWriters, options.Backups.Log = true, nil // beginViews has said what becomes of the earlier files
	outputs := atomicfile.NewBatch(options)
	defer outputs.Close()
	for i, s := range w.viewer.shares {
		var pieces []piece
		for _, o := range all {
			pieces = append(pieces, o.Pieces[i])
		}
		if err := w.addView(outputs, s.view, s.note, pieces); err != nil {
			return err
		}
	}
	return outputs.Commit(nil)
}

func (w *worker) addView(outputs *atomicfile.Batch, path, note string, pieces []piece) error {
	box, g := w.plan.ShotOutputGrid(w.viewer.shot)
	look := picture.NewQuickLook(g, filepath.Base(path))
	encoder := volume.Image{Grid: g, Notes: []string{note}}.Encoder(path, func(b grid.Block) error {
		placed := b
		for a, n := range box.Min {
			placed.Box.Min[a], placed.Box.Max[a] = b.Box.Min[a]+n, b.Box.Max[a]+n
		}
		for _, p := range pieces {
			if err := p.copyTo(placed); err != nil {
				return err
			}
		}
		look.Add(b)
		w.heartbeat.Advance(0, 4*len(b.Data))
		return nil
	})
	if err := outputs.Write(path, encoder); err != nil {
		return err
	}
	return outputs.Write(path[:len(path)-len(w.plan.ShotOutputs.Extension)]+".png", look.WritePNG)
}

// discard removes the shares.
func (v *viewer) discard() (err error) {
	for _, s := range v.shares {
		err = errors.Join(err, s.remove())
	}
	v.shares, v.image = nil, nil
	return err
}
