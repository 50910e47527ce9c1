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
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/tags"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/replay"
	"rtm.example/rtm/rtm/result"
)

// A viewer collects this rank's share of the views of the shot in hand. No collective is safe while a shot
// can still fail on one rank, so the shares wait in files until the whole group has agreed on success.
type viewer struct {
	index  int
	shot   plan.Shot
	frames []int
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
	for _, dir := range w.FoldersWithViews() {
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
func (w *worker) viewed(ctx context.Context, m *wave.Medium, index int) (scheduler.Result, error) {
	if !w.Views.Wanted() {
		return w.migrateShot(ctx, m, index)
	}
	v := &w.viewer
	if err := v.discard(); err != nil { // of a shot that failed
		return scheduler.Result{}, err
	}
	v.index, v.shot = index, w.Shot(index)
	v.frames = w.SnapshotFrames(v.shot)
	r, err := w.migrateShot(ctx, m, index)
	parts, watch := r.Parts, w.rig.Stopwatch
	r.Parts = func(add func(stack.Part)) error {
		keep := func(grid.Block) {}
		if w.Views.Images != "" {
			keep = w.share(w.Views.Images, "", "Unfiltered image", w.SnapshotSchedule(v.shot, m.Own).Box).add
		}
		err := parts(func(p stack.Part) {
			if add(p); p.Component == plan.Image {
				defer watch.Enter(watch.Enter(result.View))
				keep(p.Block)
			}
		})
		defer watch.Enter(watch.Enter(result.View))
		return errors.Join(err, w.publish(context.WithoutCancel(ctx), err != nil), v.discard())
	}
	return r, err
}

// snapshot keeps the cells of the two wavefields at frame k, if output.snapshots asks for it. The receivers' is in the records' unit.
func (w *worker) snapshot(k int, source replay.Snapshot, e *exposure) error {
	v, box := &w.viewer, e.film.Box
	if !slices.Contains(v.frames, k) {
		return nil
	}
	e.echoes[0].Apply(k*e.film.Every, source.Ops...)
	defer w.rig.Stopwatch.Enter(w.rig.Stopwatch.Enter(result.View))
	t := v.shot.Clock.Start + float64(k*e.film.Every)*v.shot.Clock.Step
	digits := max(3, len(fmt.Sprint(int(2*w.Band.Limit)))) // that tell one frame from the next
	keep := func(name string, scale float64, sum ...device.Field) error {
		s := w.share(w.Views.Snapshots, fmt.Sprintf("-%s-%.*fs", name, digits, t), fmt.Sprintf("The %s wavefield at %.6g s", name, t), box)
		return device.Drain(w.rig.Stream, sum[0], box, func(b grid.Block) error {
			for _, f := range sum[1:] {
				more, err := device.Fetch(w.rig.Stream, f, b.Box)
				if err != nil {
					return err
				}
				stack.Accumulate(b, more)
			}
			for i, p := range b.Data {
				b.Data[i] = float32(float64(p) * scale)
			}
			s.add(b)
			w.heartbeat.Advance(0, 4*len(b.Data))
			return s.err
		})
	}
	var receivers []device.Field
	for _, r := range e.echoes {
		receivers = append(receivers, r.Now())
	}
	return errors.Join(keep("source", w.Wavelet.Amplitude, source.Field), keep("receiver", e.unit, receivers...))
}

// share begins this rank's share of a view.
func (w *worker) share(folder, suffix, note string, box grid.Box) *share {
	v := &w.viewer
	s := newShare(v.scratch, filepath.Join(folder, w.ViewName(v.index)+suffix+w.Views.Extension), box)
	s.note = fmt.Sprintf("%s of shot %s", note, w.Survey.Shots[v.index].ID)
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
		all, err = comm.Gather(ctx, w.rig.Group, tags.Group, mine)
		return err
	}); failure != nil {
		return failure
	}
	if w.piece == 0 && !slices.ContainsFunc(all, func(o offer) bool { return o.Failed }) {
		err = w.writeViews(all)
	}
	return cmp.Or(w.waiting(func() error { return comm.Barrier(ctx, w.rig.Group, tags.Group) }), err) // the shares must outlast the writing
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
	box, g := w.View(w.viewer.shot)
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
	return outputs.Write(path[:len(path)-len(w.Views.Extension)]+".png", look.WritePNG)
}

// discard removes the shares.
func (v *viewer) discard() (err error) {
	for _, s := range v.shares {
		err = errors.Join(err, s.remove())
	}
	v.shares = nil
	return err
}
