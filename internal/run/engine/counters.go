package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/perf/counters"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/shot"
	"rtm.example/rtm/internal/sys/energy"
	"rtm.example/rtm/rtm/result"
)

// An account is a rank's counters, over the time that the crew runs.
type account struct {
	counters.Share
	opened, closed time.Time
}

// runCounted runs a pass, and fills in w.account.
func (w *worker) runCounted(ctx context.Context, s *scheduler.Scheduler, pass scheduler.Pass) (scheduler.Outcome, error) {
	a, me, watch := &w.account, w.seats[w.rank], w.runtime.Stopwatch
	pass.Saving = func() (done func()) {
		was := watch.Enter(result.Save)
		return func() { watch.Enter(was) }
	}
	if w.rank == slices.IndexFunc(w.seats, func(s seat) bool { return s.Host == me.Host }) {
		defer measure(energy.Processors(), &a.Processors)()
	}
	if me.Device != "cpu" && w.rank == slices.IndexFunc(w.seats, func(s seat) bool { return s.Host == me.Host && s.GPU == me.GPU }) {
		defer measure(energy.GPU(me.GPU), &a.Card)()
	}
	watch.Lap()
	if a.opened = time.Now(); w.trace != nil {
		watch.Trace = w.trace.Phase
	}
	outcome, err := s.Run(ctx, pass)
	if err != nil { // the device may never answer
		return outcome, err
	}
	a.Spend(watch.Lap())
	a.closed = time.Now()

	r, cuts := &a.Rank, w.plan.Placement.Cuts
	r.Host, r.Switch, r.Device = me.Host, w.network.Switches(w.rank), cmp.Or(me.GPU, me.Device)
	r.Group = slices.IndexFunc(w.plan.Placement.Groups, func(ranks []int) bool { return slices.Contains(ranks, w.rank) })
	r.Cells, r.Work, r.Neighbours = w.runtime.Cells, float32(w.runtime.Work), w.runtime.Borders.Neighbours(w.plan.Placement.Groups[r.Group])
	if cuts.Pieces() > 1 {
		r.Piece, a.Loads = grid.PerAxis(w.plan.Scheme.Grid.Dims, cuts.Index(w.piece)), &w.runtime.Loads
	}
	return outcome, nil
}

func measure(m *energy.Meter, into **energy.Reading) (done func()) {
	return func() {
		*into = new(m.Lap())
		m.Close()
	}
}

// countShot times one shot, from reading it to stacking it.
func (w *worker) countShot(index int, op *shot.Operator, do func() (scheduler.Result, error)) (scheduler.Result, error) {
	a, watch, shot := &w.account, w.runtime.Stopwatch, w.describeShot(index, op.Parts())
	clock := func() float32 { return float32(time.Since(a.opened).Seconds()) }
	shot.Start = clock()
	watch.Enter(result.Read)
	r, err := do()
	watch.Enter(result.Idle)
	if shot.Seconds, shot.Failed = clock()-shot.Start, err != nil; w.piece == 0 {
		a.Shots = append(a.Shots, shot)
	}
	if drain := r.Parts; drain != nil {
		r.Parts = func(add func(stack.Part)) error {
			defer watch.Enter(watch.Enter(result.Reduce))
			err := drain(add)
			if w.piece == 0 {
				a.Shots[len(a.Shots)-1].Seconds = clock() - shot.Start
			}
			return err
		}
	}
	return r, err
}

// describeShot returns where a shot lies and is cut, and how much work it is.
func (w *worker) describeShot(index int, parts []grid.Box) result.Shot {
	g, recorded, s := w.plan.Scheme.Grid, w.plan.Survey.Shots[index], w.plan.Shot(index)
	shot := result.Shot{
		Number: recorded.Number, Source: [2]float64(recorded.MapSource[:2]),
		Work: float32(s.Mesh.StepWork() * float64(w.plan.Steps(s))),
	}
	for _, a := range grid.Axes(g.Dims) {
		first, last := s.Imaging.Window.Min[a], s.Imaging.Window.Max[a]-1
		edges := make([]float32, w.plan.Placement.Cuts[a]+1)
		for piece, p := range parts {
			edges[w.plan.Placement.Cuts.Index(piece)[a]] = float32(float64(min(max(p.Min[a], first), last)) * g.Spacing[a])
		}
		edges[len(edges)-1] = float32(float64(last) * g.Spacing[a])
		shot.Edges = append(shot.Edges, edges)
	}
	return shot
}

// joinCounters makes the report's counters of all ranks' shares.
func (w *worker) joinCounters(shares []counters.Share) *result.Counters {
	g, a := w.plan.Scheme.Grid, &w.account
	c := &result.Counters{
		Start: a.opened.Sub(w.began).Seconds(), Seconds: a.closed.Sub(a.opened).Seconds(),
		Origin: [2]float64(g.Frame.Origin[:2]), XAxis: g.Frame.X, YAxis: g.Frame.Y, Extent: grid.PerAxis(g.Dims, g.Extent()),
	}
	counters.Join(c, shares)
	return c
}
