package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize/english"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/perf/counters"
	"rtm.example/rtm/internal/perf/findings"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/internal/sys/tags"
	"rtm.example/rtm/rtm/result"
)

// A tally is what ranks measured, summed over them.
type tally struct {
	Cells, BorderBytes  int
	Exchanging, Waiting time.Duration
	Skipped, Peak       int // the peak is the largest
}

func (a tally) plus(b tally) tally {
	a.Cells, a.BorderBytes = a.Cells+b.Cells, a.BorderBytes+b.BorderBytes
	a.Exchanging, a.Waiting = a.Exchanging+b.Exchanging, a.Waiting+b.Waiting
	a.Skipped, a.Peak = a.Skipped+b.Skipped, max(a.Peak, b.Peak)
	return a
}

// A conclusion is what differs between the ends of a migration and of modelling. Rank 0 alone runs it.
type conclusion struct {
	// add adds the main outputs, completes the report, and returns what to log once they are in place.
	add func(*atomicfile.Batch, *result.Report) (notes []string, err error)
	// commit puts the outputs in place, and lets the saved state go.
	commit func(*atomicfile.Batch) error
}

// finish has rank 0 write the outputs and the report, and then replace the earlier ones, all together.
func (w *worker) finish(ctx context.Context, o scheduler.Outcome, c conclusion) (*result.Report, error) {
	t := tally{w.runtime.Cells, w.runtime.Borders.Bytes, w.runtime.Borders.Exchanging, w.runtime.Borders.Waiting, w.skipped, host.PeakMemory()}
	var shares []counters.Share
	if err := w.waiting(func() (err error) {
		if t, err = comm.Reduce(ctx, w.World, tags.World, t, tally.plus); err == nil {
			shares, err = comm.Gather(ctx, w.World, tags.World, w.account.Share)
		}
		return err
	}); err != nil {
		return nil, err
	}
	var counted *result.Counters // stays on rank 0
	r, err := fromFirst(ctx, w.session, func() (*result.Report, error) {
		if len(o.Scalars) > skippedTraces {
			t.Skipped += int(o.Scalars[skippedTraces])
		}
		r := w.report(o, t)
		if t.Skipped > 0 {
			w.say("warning: left out %s with NaN or infinite samples", count(t.Skipped, "trace"))
		}
		options := w.replacing(w.keeping.Readers)
		options.Leases = w.keeping.Leases
		if o.Done == 0 && options.Backups.Count > 0 {
			// A run that was killed as it replaced the outputs has already made a backup, which this one must not displace.
			options.Backups.Count++
		}
		outputs := atomicfile.NewBatch(options)
		defer outputs.Close()
		notes, err := c.add(outputs, r)
		if err != nil {
			return nil, err
		}
		r.Seconds, r.PeakMemoryBytes = time.Since(w.began).Seconds(), max(t.Peak, host.PeakMemory())
		r.Energy = counters.Energy(shares, o.Done)
		r.Counters = w.joinCounters(shares)
		r.Findings = findings.Find(r, nil)
		if err := outputs.Write(w.config.Output.ReportPath(), r.Write); err != nil {
			return nil, err
		}
		defer w.heartbeat.EnterUnmonitored("putting the results in place")()
		if err := c.commit(outputs); err != nil {
			return nil, err
		}
		w.sayIfPrivate(options.Sources, exclusive(w.plan.Task, w.config)[0].Path)
		w.sayAll(notes)
		for _, f := range r.Findings {
			w.say("finding: %s. %s", f.Text, f.Cure)
		}
		counted, r.Counters = r.Counters, nil
		return r, nil
	})
	if r != nil {
		r.Counters = counted
	}
	return r, err
}

// fromReport returns the path to a file from the report's folder, so that the two can be moved together.
func (w *worker) fromReport(file string) (string, error) {
	folder, err := filepath.Abs(filepath.Dir(w.config.Output.ReportPath()))
	if err != nil {
		return "", err
	}
	if file, err = filepath.Abs(file); err != nil {
		return "", err
	}
	return filepath.Rel(folder, file)
}

func (w *worker) report(o scheduler.Outcome, t tally) *result.Report {
	r := &result.Report{
		Setup: w.plan.Summary.Setup, MPI: w.library().Version, TracesSkipped: t.Skipped,
		CellUpdates: t.Cells, Saves: o.Saves, SaveSeconds: o.SaveSeconds, Traced: w.traced,
	}
	for _, f := range o.Failed {
		r.ShotsFailed = append(r.ShotsFailed, result.FailedShot{Number: w.plan.Survey.Shots[f.Shot].Number, Reason: f.Reason})
	}
	if t.Exchanging > 0 {
		r.Border = &result.Border{
			Bytes: t.BorderBytes, Gbps: 8e-9 * float64(t.BorderBytes) / t.Exchanging.Seconds(),
			WaitSeconds: t.Waiting.Seconds() / float64(w.size), Direct: w.runtime.Direct,
		}
	}
	return r
}

func count(n int, noun string) string { return english.Plural(n, noun, "") }

func describe(kind, name string, threads int) string {
	if kind == "cpu" {
		return fmt.Sprintf("%s with %s", name, count(threads, "thread"))
	}
	return fmt.Sprintf("%s (%s)", name, kind)
}
