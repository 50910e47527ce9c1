package engine

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/tune"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/wave"
)

// A worker is a rank that is ready to run the shots of a plan.
type worker struct {
	*session
	plan    *plan.Plan
	keeping keeping
	runtime *wave.Runtime
	piece   int // this rank's number in its group
	model   *earth.Reader
	traces  readahead
	viewer  viewer
	meter   meter
	account account
	skipped int // traces of the resumed shots that were not finite
}

// newWorker announces the plan, and sets up this rank's group and device.
func (s *session) newWorker(ctx context.Context, p *plan.Plan, k keeping) (*worker, error) {
	s.announce(p)
	w := &worker{session: s, plan: p, keeping: k}
	job := tune.Job{
		Device: s.device, Threads: s.threads, Shape: grid.FromAxes(p.Summary.PartShape),
		Dims: p.Scheme.Grid.Dims, Order: p.Scheme.Order, Density: p.Scheme.Density, Anisotropic: p.Scheme.Anisotropic,
	}
	if t, found := job.ApplyCached(); found {
		s.say("tuned to %v", t)
	}
	var err error
	if w.runtime, err = wave.NewRuntime(s.device, p.DeviceWords); err == nil {
		s.later(w.runtime.Close)
		if w.model, err = p.Earth.Open(); err == nil {
			s.later(w.model.Close)
		}
	}
	if err == nil {
		err = w.openTraces(ctx)
	}
	if err := s.agree(ctx, Refusal(err)); err != nil {
		return nil, err
	}
	for _, ranks := range p.Placement.Groups {
		if i := slices.Index(ranks, s.rank); i >= 0 {
			w.piece, w.runtime.Group = i, comm.Subset(s.World, ranks)
		}
	}
	w.runtime.Heartbeat = s.heartbeat
	if s.rank == 0 && s.Progress != nil {
		w.meter = meter{show: s.Progress, shots: len(p.Queue), groups: len(p.Placement.Groups)}
		w.runtime.Tick = func() { w.meter.stepped(w.runtime.Steps) }
	}
	debug.FreeOSMemory() // the shots run in the memory that indexing had
	s.claim.LimitHeap(s.seats[s.rank].Held, p.HeapLimit)
	return w, w.tryDirect(ctx)
}

func (s *session) announce(p *plan.Plan) {
	t := p.Summary
	for _, warning := range t.Warnings {
		s.say("warning: %s", warning)
	}
	if t.ShotsOutOfReach > 0 {
		s.say("skipping %s out of reach of imaging.window", count(t.ShotsOutOfReach, "shot"))
	}
	s.say("grid: %v, order %d, %.1f points per wavelength at %g Hz; %d steps of %.4g ms",
		p.Scheme.Grid, t.Order, t.PointsPerWavelength, t.MaxFrequency, t.Steps, 1e3*t.TimeStep)
	s.say("compute: %s, %s per shot, on %s; %s of memory each",
		count(t.Ranks, "rank"), humanize.Comma(int64(t.RanksPerShot)), describe(t.Device, t.DeviceName, t.Threads), humanize.IBytes(uint64(t.MemoryBytes)))
}

// run passes the plan's shots to do, on all ranks.
func (w *worker) run(ctx context.Context, pass scheduler.Pass, do shotFunc) (scheduler.Outcome, error) {
	world, err := w.beginTrace(ctx)
	if err != nil {
		return scheduler.Outcome{}, err
	}
	job := scheduler.Job{World: world, Groups: w.plan.Placement.Groups, Stop: w.Stop, Heartbeat: w.heartbeat}
	job.Hosts, job.Switches = make([]string, w.size), make([]string, w.size)
	for rank := range w.size {
		job.Hosts[rank], job.Switches[rank] = w.network.Host(rank), w.network.Switch(rank)
	}
	pass.Shots = w.plan.Queue
	told := 0
	pass.Progress = func(p scheduler.Progress) {
		for ; told < len(p.Failed); told++ {
			w.say("warning: shot %d failed: %s", w.plan.Survey.Shots[p.Failed[told].Shot].Number, p.Failed[told].Reason)
		}
		w.meter.finished(p.Done + len(p.Failed))
	}
	pass.Do = func(ctx context.Context, index int) (scheduler.Result, error) { return w.runShot(ctx, index, do) }
	outcome, err := w.runCounted(ctx, scheduler.New(job), pass)
	w.runtime.Arena.Close() // the image is filtered in the memory that the shots had
	switch {
	case err == nil:
		err = w.endTrace(ctx)
	case errors.Is(err, scheduler.ErrNotShared):
		err = Refusal(err)
	case err != nil && !errors.As(err, new(*scheduler.Fault)) && w.size > 1:
		_ = w.trace.Close() // under MPI an abort does not return
		w.abort(err)
	}
	return outcome, err
}
