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
	"rtm.example/rtm/internal/sys/energy"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/replay"
	"rtm.example/rtm/rtm/result"
)

// An account is a rank's counters, over the time that the crew runs.
type account struct {
	counters.Share
	opened, closed time.Time
}

// runCounted runs a pass, and fills in w.account.
func (w *worker) runCounted(ctx context.Context, s *scheduler.Scheduler, pass scheduler.Pass) (scheduler.Outcome, error) {
	a, me, watch := &w.account, w.seats[w.rank], w.rig.Stopwatch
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

	r, cuts := &a.Rank, w.Placement.Cuts
	r.Host, r.Switch, r.Device = me.Host, w.network.Switches(w.rank), cmp.Or(me.GPU, me.Device)
	r.Group = slices.IndexFunc(w.Placement.Groups, func(ranks []int) bool { return slices.Contains(ranks, w.rank) })
	r.Cells, r.Work, r.Neighbours = w.rig.Cells, float32(w.rig.Work), w.rig.Borders.Neighbours(w.Placement.Groups[r.Group])
	if cuts.Pieces() > 1 {
		r.Piece, a.Loads = grid.PerAxis(w.Scheme.Grid.Dims, cuts.Index(w.piece)), &w.rig.Loads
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
func (w *worker) countShot(index int, parts []wave.Part, do func() (scheduler.Result, error)) (scheduler.Result, error) {
	a, watch, shot := &w.account, w.rig.Stopwatch, w.describeShot(index, parts)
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
func (w *worker) describeShot(index int, parts []wave.Part) result.Shot {
	g, recorded, s := w.Scheme.Grid, w.Survey.Shots[index], w.Shot(index)
	shot := result.Shot{
		Number: recorded.Number, Source: [2]float64(recorded.MapSource[:2]),
		Work: float32(wave.Whole(parts[0].System).Work() * float64(s.Clock.Last)),
	}
	for _, a := range grid.Axes(g.Dims) {
		first, last := s.Window.Min[a], s.Window.Max[a]-1
		edges := make([]float32, w.Placement.Cuts[a]+1)
		for piece, p := range parts {
			edges[w.Placement.Cuts.Index(piece)[a]] = float32(float64(min(max(p.Own.Min[a], first), last)) * g.Spacing[a])
		}
		edges[len(edges)-1] = float32(float64(last) * g.Spacing[a])
		shot.Edges = append(shot.Edges, edges)
	}
	return shot
}

// joinCounters makes the report's counters of all ranks' shares.
func (w *worker) joinCounters(shares []counters.Share) *result.Counters {
	g, a := w.Scheme.Grid, &w.account
	c := &result.Counters{
		Start: a.opened.Sub(w.began).Seconds(), Seconds: a.closed.Sub(a.opened).Seconds(),
		Origin: [2]float64(g.Frame.Origin[:2]), XAxis: g.Frame.X, YAxis: g.Frame.Y, Extent: grid.PerAxis(g.Dims, g.Extent()),
	}
	counters.Join(c, shares)
	return c
}

// replay returns frame k of the source, and counts the time that it takes.
func (w *worker) replay(ctx context.Context, source replay.Replay, k int) (replay.Snapshot, error) {
	defer w.rig.Stopwatch.Enter(w.rig.Stopwatch.Enter(result.Replay))
	return source.Snapshot(ctx, k)
}
