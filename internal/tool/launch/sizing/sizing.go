// Package sizing chooses how many nodes and ranks of a target a migration takes, and for how long.
package sizing

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/tool/launch/target"
	"rtm.example/rtm/rtm/config"
)

// A Size is one way to run a job on a target.
type Size struct {
	Node
	Nodes, Ranks, RanksPerNode, RanksPerShot int
	// Estimate is the running time. It comes from nominal speeds, not from measuring the target.
	Estimate time.Duration
}

// NodeHours returns the estimated use of the target.
func (s Size) NodeHours() float64 { return float64(s.Nodes) * s.Estimate.Hours() }

// Wall returns the wall time to ask Slurm for, in whole minutes. It allows twice the estimate, since
// a job that runs out of time must queue again.
func (s Size) Wall(t target.Target) time.Duration {
	const startUp = 10 * time.Minute
	limit := t.TimeLimit.Duration
	wanted := 2*min(s.Estimate, limit) + startUp + t.SaveBefore.Duration
	return min(wanted, limit).Truncate(time.Minute)
}

// Switches returns the fewest leaf switches that can hold the job, and how long it is worth waiting
// in the queue for such a placement.
func (s Size) Switches(t target.Target) (count int, wait time.Duration) {
	count = ceilDiv(s.Nodes, cmp.Or(t.NodesPerSwitch, s.Nodes))
	wait = min(max(s.Estimate/10, time.Second), time.Hour)
	return count, wait
}

// computingTime returns how long one run under Slurm computes before it is told to save and stop.
func computingTime(t target.Target) time.Duration {
	return t.TimeLimit.Duration - t.SaveBefore.Duration
}

// checkProgress refuses a size with which every run would end before its first shot did. Only whole
// shots are saved, so such a job would never finish.
func (s Size) checkProgress(t target.Target, shots int) error {
	if t.Kind != target.Slurm || shots == 0 {
		return nil
	}
	groups := s.Ranks / s.RanksPerShot
	perShot := s.Estimate / time.Duration(ceilDiv(shots, groups))
	if perShot > computingTime(t) {
		return fmt.Errorf("with nodes = %d a shot is estimated at %v, but a run stops after %v and saves only "+
			"whole shots; raise %s.time_limit or compute.ranks_per_shot",
			s.Nodes, perShot.Round(time.Second), computingTime(t), t.Name)
	}
	return nil
}

// Choose sizes a job for the shots that remain in p. With a deadline, it takes the fewest nodes that
// meet it. With a deadline of 0 it takes all the hosts of a list, or the fewest Slurm nodes that
// finish within the time limit. It changes the schedule of p for each size that it tries.
func Choose(
	ctx context.Context, p *plan.Plan, c config.Compute, t target.Target, deadline time.Duration,
) (Size, error) {
	node, err := describeNode(t, c)
	if err != nil {
		return Size{}, err
	}
	counts, err := allowedCounts(t, node, int(c.RanksPerShot))
	if err != nil {
		return Size{}, err
	}
	try := func(nodes int) (Size, error) {
		ranks := cmp.Or(t.Ranks, nodes*counts.ranksPerNode)
		s := Size{Node: node, Nodes: nodes, Ranks: ranks, RanksPerNode: counts.ranksPerNode}
		if err := s.estimate(ctx, p, c); err != nil {
			return s, fmt.Errorf("on %s, with %d ranks at %d to a node: %w", t.Name, s.Ranks, s.RanksPerNode, err)
		}
		return s, s.checkProgress(t, len(p.Queue))
	}
	if deadline == 0 && t.Kind == target.Hosts {
		return try(max(counts.max/counts.step*counts.step, counts.min))
	}
	s, err := counts.fewest(cmp.Or(deadline, computingTime(t)), len(p.Survey.Shots), try)
	if err != nil {
		return s, err
	}
	if deadline > 0 && s.Estimate > deadline {
		return s, fmt.Errorf("-deadline %v cannot be met on %s: the best estimate is %v, with nodes = %d of "+
			"the %d allowed; allow more time or more nodes",
			deadline, t.Name, s.Estimate.Round(time.Millisecond), s.Nodes, counts.max)
	}
	return s, nil
}

// estimate schedules p on the ranks of s, and fills in RanksPerShot and Estimate.
func (s *Size) estimate(ctx context.Context, p *plan.Plan, c config.Compute) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m, err := s.machine(s.Ranks, s.RanksPerNode, c)
	if err != nil {
		return err
	}
	if err := p.Schedule(m, c); err != nil {
		return err
	}
	const century = 3e9 // The limit, in seconds, keeps a time.Duration from overflowing.
	s.RanksPerShot = p.Summary.RanksPerShot
	s.Estimate = time.Duration(min(p.Summary.Seconds, century) * float64(time.Second))
	return nil
}
