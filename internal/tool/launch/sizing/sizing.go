// Package sizing chooses how much of a target a migration takes, and for how long.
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
	Estimate                                 time.Duration // from nominal speeds
}

// NodeHours returns the estimated use of the target.
func (s Size) NodeHours() float64 { return float64(s.Nodes) * s.Estimate.Hours() }

// Wall returns the time to ask Slurm for, in whole minutes. It is generous, since a second run must queue again.
func (s Size) Wall(t target.Target) time.Duration {
	const startUp = 10 * time.Minute
	return min(2*min(s.Estimate, t.TimeLimit.Duration)+startUp+t.SaveBefore.Duration, t.TimeLimit.Duration).Truncate(time.Minute)
}

// Switches returns the fewest leaf switches that can hold the job, and how long they are worth waiting for.
func (s Size) Switches(t target.Target) (count int, wait time.Duration) {
	return ceil(s.Nodes, cmp.Or(t.NodesPerSwitch, s.Nodes)), min(max(s.Estimate/10, time.Second), time.Hour)
}

// working returns the longest that one run under Slurm computes.
func working(t target.Target) time.Duration { return t.TimeLimit.Duration - t.SaveBefore.Duration }

// checkProgress refuses a size whose runs would each end before a shot does, since only whole shots are saved.
func (s Size) checkProgress(t target.Target, shots int) error {
	if t.Kind != target.Slurm || shots == 0 {
		return nil
	}
	if shot := s.Estimate / time.Duration(ceil(shots, s.Ranks/s.RanksPerShot)); shot > working(t) {
		return fmt.Errorf("with nodes = %d a shot is estimated at %v, but a run stops after %v and saves only whole shots; raise %s.time_limit or compute.ranks_per_shot",
			s.Nodes, shot.Round(time.Second), working(t), t.Name)
	}
	return nil
}

// Choose sizes the shots that p has left. With a deadline it takes the fewest nodes that meet it. Without one it takes
// all of a host list, and of Slurm's nodes the fewest that finish within the time limit. It reschedules p as it tries.
func Choose(ctx context.Context, p *plan.Plan, c config.Compute, t target.Target, deadline time.Duration) (Size, error) {
	node, err := describe(t, c)
	if err != nil {
		return Size{}, err
	}
	r, err := allowed(t, node, int(c.RanksPerShot))
	if err != nil {
		return Size{}, err
	}
	try := func(nodes int) (Size, error) {
		s := Size{Node: node, Nodes: nodes, Ranks: cmp.Or(t.Ranks, nodes*r.perNode), RanksPerNode: r.perNode}
		m, err := node.machine(s.Ranks, s.RanksPerNode, c)
		if err = cmp.Or(ctx.Err(), err); err == nil {
			err = p.Schedule(m, c)
		}
		if err != nil {
			return s, fmt.Errorf("on %s, with %d ranks at %d to a node: %w", t.Name, s.Ranks, s.RanksPerNode, err)
		}
		const century = 3e9
		s.RanksPerShot, s.Estimate = p.Summary.RanksPerShot, time.Duration(min(p.Summary.Seconds, century)*float64(time.Second))
		return s, s.checkProgress(t, len(p.Queue))
	}
	if deadline == 0 && t.Kind == target.Hosts {
		return try(max(r.most/r.step*r.step, r.least))
	}
	s, err := r.fewest(cmp.Or(deadline, working(t)), len(p.Survey.Shots), try)
	if err == nil && deadline > 0 && s.Estimate > deadline {
		err = fmt.Errorf("-deadline %v cannot be met on %s: the best estimate is %v, with nodes = %d of the %d allowed; allow more time or more nodes",
			deadline, t.Name, s.Estimate.Round(time.Millisecond), s.Nodes, r.most)
	}
	return s, err
}

// A span is the node counts that may be tried: least, least + step and so on, up to most.
type span struct{ least, most, step, perNode int }

// allowed reconciles the target's counts with each other and with compute.ranks_per_shot, which is 0 if automatic.
func allowed(t target.Target, n Node, perShot int) (span, error) {
	const coresPerRank = 16 // about where a rank's threads use up the memory bandwidth near them
	r := span{least: 1, step: 1, perNode: cmp.Or(t.RanksPerNode, n.GPUs, max(n.Cores/coresPerRank, 1))}
	r.most = map[string]int{target.Local: 1, target.Hosts: len(t.Hosts), target.Slurm: t.MaxNodes}[t.Kind]
	nodes := t.Nodes
	if t.Ranks > 0 {
		switch {
		case t.RanksPerNode > 0:
			nodes = cmp.Or(nodes, ceil(t.Ranks, t.RanksPerNode))
		case t.Kind == target.Slurm:
			nodes = cmp.Or(nodes, ceil(t.Ranks, cmp.Or(n.GPUs, n.Cores)))
		default:
			nodes = cmp.Or(nodes, min(r.most, t.Ranks))
		}
		if r.perNode = ceil(t.Ranks, nodes); nodes > t.Ranks || t.RanksPerNode > 0 && r.perNode > t.RanksPerNode {
			return r, fmt.Errorf("%s.ranks is %d, which does not go with nodes = %d; remove one of ranks, nodes and ranks_per_node", t.Name, t.Ranks, nodes)
		}
	}
	if nodes > r.most {
		return r, fmt.Errorf("the job asks for %d nodes, but %s allows %d; ask for fewer nodes or ranks", nodes, t.Name, r.most)
	}
	if nodes > 0 {
		r.least, r.most = nodes, nodes
	}
	if t.Ranks == 0 && perShot > 0 {
		r.holdGroups(perShot, t.RanksPerNode == 0 && n.GPUs == 0)
	}
	if r.most = min(r.most, target.MostRanks/r.perNode); r.most < r.least {
		return r, fmt.Errorf("%d nodes of %d ranks are more than %d ranks; ask for fewer", r.least, r.perNode, target.MostRanks)
	}
	return r, nil
}

// holdGroups keeps to the counts that make whole groups of perShot ranks. If none does, a node takes more ranks where it may.
func (r *span) holdGroups(perShot int, morePerNode bool) {
	for ; r.perNode <= target.MostRanks; r.perNode++ {
		step := 1
		for step < r.most+1 && step*r.perNode%perShot != 0 {
			step++
		}
		if least := ceil(r.least, step) * step; least <= r.most {
			r.least, r.step = least, step
			return
		}
		if !morePerNode {
			return // scheduling explains the mismatch
		}
	}
}

// fewest returns the smallest size that finishes within limit, or else about the fastest.
//
// Time does not fall steadily with nodes, since shots come whole and a prime count splits badly, so bisection would miss.
// It tries each small count, then strides of a sixteenth, and goes back over the last stride.
func (r span) fewest(limit time.Duration, shots int, try func(nodes int) (Size, error)) (best Size, err error) {
	const gain = 0.99 // more nodes must save a hundredth of the time
	last := r.most - (r.most-r.least)%r.step
	for before, n := 0, r.least; before < last; before, n = n, min(n+max(n/16/r.step, 1)*r.step, last) {
		s, failure := try(n)
		switch {
		case failure != nil:
			err = cmp.Or(err, failure)
		case s.Estimate <= limit:
			for m := max(before+r.step, r.least); m < n; m += r.step {
				if smaller, err := try(m); err == nil && smaller.Estimate <= limit {
					return smaller, nil
				}
			}
			return s, nil
		case best.Nodes == 0 || float64(s.Estimate) < gain*float64(best.Estimate):
			best = s
		case n > 2*best.Nodes && s.Ranks > shots*s.RanksPerShot: // every shot has a group, and larger groups have stopped helping
			return best, nil
		}
	}
	if best.Nodes > 0 {
		return best, nil
	}
	return best, err
}
