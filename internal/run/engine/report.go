package engine

import (
	"context"
	"path/filepath"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/perf/counters"
	"rtm.example/rtm/internal/perf/findings"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/internal/sys/tags"
	"rtm.example/rtm/rtm/result"
)

// totals holds measurements that are added up over the ranks.
type totals struct {
	CellUpdates int
	// BorderBytes, Exchanging and Waiting describe the border exchanges; see [counters.Borders].
	BorderBytes         int
	Exchanging, Waiting time.Duration
	// EditsInResumed counts the edited traces of resumed shots.
	EditsInResumed survey.Edits
	// PeakMemory is in bytes. It is the largest of any rank, rather than the sum.
	PeakMemory int
}

func (a totals) plus(b totals) totals {
	a.CellUpdates += b.CellUpdates
	a.BorderBytes += b.BorderBytes
	a.Exchanging += b.Exchanging
	a.Waiting += b.Waiting
	a.EditsInResumed = addEdits(a.EditsInResumed, b.EditsInResumed)
	a.PeakMemory = max(a.PeakMemory, b.PeakMemory)
	return a
}

// collectMeasurements returns, on rank 0, the totals over all ranks and each rank's counters.
// Every rank must call it.
func (w *worker) collectMeasurements(ctx context.Context) (sums totals, shares []counters.Share, err error) {
	borders := &w.runtime.Borders
	own := totals{
		CellUpdates:    w.runtime.Cells,
		BorderBytes:    borders.Bytes,
		Exchanging:     borders.Exchanging,
		Waiting:        borders.Waiting,
		EditsInResumed: w.editsInResumed,
		PeakMemory:     host.PeakMemory(),
	}
	err = w.collective(func() (err error) {
		sums, err = comm.Reduce(ctx, w.World, tags.World, own, totals.plus)
		if err != nil {
			return err
		}
		shares, err = comm.Gather(ctx, w.World, tags.World, w.counters.Share)
		return err
	})
	return sums, shares, err
}

// newReport returns a report with all that is known once the pass has ended.
func (w *worker) newReport(outcome scheduler.Outcome, sums totals) *result.Report {
	report := &result.Report{
		Setup:       w.plan.Summary.Setup,
		MPI:         w.mpiLibrary().Version,
		CellUpdates: sums.CellUpdates,
		Saves:       outcome.Saves,
		SaveSeconds: outcome.SaveSeconds,
		Traced:      w.eventTraceBegan,
	}
	reportEdits(report, addEdits(sums.EditsInResumed, editsOf(outcome.Scalars)))
	for _, failure := range outcome.Failed {
		failed := result.FailedShot{Number: w.shotNumber(failure.Shot), Reason: failure.Reason}
		report.ShotsFailed = append(report.ShotsFailed, failed)
	}
	if sums.Exchanging > 0 {
		const gigabitsPerByte = 8e-9
		report.Border = &result.Border{
			Bytes:       sums.BorderBytes,
			Gbps:        gigabitsPerByte * float64(sums.BorderBytes) / sums.Exchanging.Seconds(),
			WaitSeconds: sums.Waiting.Seconds() / float64(w.size),
			Direct:      w.runtime.Direct,
		}
	}
	return report
}

// addPerformance completes a report with the run's time, memory, energy, counters and findings.
// It is called after the other outputs are written, so that the time and memory include them.
func (w *worker) addPerformance(
	report *result.Report, outcome scheduler.Outcome, sums totals, shares []counters.Share,
) {
	report.Seconds = time.Since(w.began).Seconds()
	report.PeakMemoryBytes = max(sums.PeakMemory, host.PeakMemory())
	report.Energy = counters.Energy(shares, outcome.Done)
	report.Counters = w.joinCounters(shares)
	report.Findings = findings.Find(report, nil)
}

// relativePath returns the path from a folder to a file. The report names the image in this way,
// so that the two can be moved together.
func relativePath(folder, file string) (string, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	file, err = filepath.Abs(file)
	if err != nil {
		return "", err
	}
	return filepath.Rel(folder, file)
}
