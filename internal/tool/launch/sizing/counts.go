package sizing

import (
	"cmp"
	"fmt"
	"time"

	"rtm.example/rtm/internal/tool/launch/target"
)

// nodeCounts describes the numbers of nodes that may be tried: min, min + step and so on, up to max.
type nodeCounts struct{ min, max, step, ranksPerNode int }

// allowedCounts reconciles the target's counts of nodes and ranks with each other, and with
// compute.ranks_per_shot, which is 0 if it is automatic.
func allowedCounts(t target.Target, n Node, ranksPerShot int) (nodeCounts, error) {
	// At about this many cores, a rank's threads use up the bandwidth of the memory nearest to them.
	const coresPerRank = 16
	c := nodeCounts{
		min: 1, max: maxNodes(t), step: 1,
		ranksPerNode: cmp.Or(t.RanksPerNode, n.GPUs, max(n.Cores/coresPerRank, 1)),
	}
	nodes := t.Nodes
	if t.Ranks > 0 {
		nodes = cmp.Or(nodes, nodesForRanks(t, n))
		c.ranksPerNode = ceilDiv(t.Ranks, nodes)
		if nodes > t.Ranks || t.RanksPerNode > 0 && c.ranksPerNode > t.RanksPerNode {
			return c, fmt.Errorf("%s.ranks is %d, which does not go with nodes = %d; "+
				"remove one of ranks, nodes and ranks_per_node", t.Name, t.Ranks, nodes)
		}
	}
	if nodes > c.max {
		return c, fmt.Errorf("the job asks for %d nodes, but %s allows %d; ask for fewer nodes or ranks",
			nodes, t.Name, c.max)
	}
	if nodes > 0 {
		c.min, c.max = nodes, nodes
	}
	if t.Ranks == 0 && ranksPerShot > 0 {
		c.keepWholeGroups(ranksPerShot, t.RanksPerNode == 0 && n.GPUs == 0)
	}
	c.max = min(c.max, target.MaxRanks/c.ranksPerNode)
	if c.max < c.min {
		return c, fmt.Errorf("%d nodes of %d ranks are more than %d ranks; ask for fewer",
			c.min, c.ranksPerNode, target.MaxRanks)
	}
	return c, nil
}

// maxNodes returns the most nodes that a job may take of the target.
func maxNodes(t target.Target) int {
	switch t.Kind {
	case target.Hosts:
		return len(t.Hosts)
	case target.Slurm:
		return t.MaxNodes
	}
	return 1
}

// nodesForRanks returns how many nodes to take when the target fixes only the number of ranks.
func nodesForRanks(t target.Target, n Node) int {
	switch {
	case t.RanksPerNode > 0:
		return ceilDiv(t.Ranks, t.RanksPerNode)
	case t.Kind == target.Slurm:
		return ceilDiv(t.Ranks, cmp.Or(n.GPUs, n.Cores))
	}
	return min(maxNodes(t), t.Ranks)
}

// keepWholeGroups narrows c to the counts whose ranks divide into whole shot groups. If there is no
// such count and mayAddRanks is true, it puts more ranks on each node until there is. Otherwise it
// leaves c alone, and scheduling reports the mismatch.
func (c *nodeCounts) keepWholeGroups(ranksPerShot int, mayAddRanks bool) {
	for ; c.ranksPerNode <= target.MaxRanks; c.ranksPerNode++ {
		step := 1
		for step <= c.max && step*c.ranksPerNode%ranksPerShot != 0 {
			step++
		}
		if first := ceilDiv(c.min, step) * step; first <= c.max {
			c.min = first
			c.step = step
			return
		}
		if !mayAddRanks {
			return
		}
	}
}

// A tryFunc returns the size of a job on that many nodes, or the reason why it cannot run on them.
type tryFunc func(nodes int) (Size, error)

// fewest returns the smallest size that finishes within the limit or, if none does, about the
// fastest size. If no size can run, it returns the first error.
//
// The time does not fall steadily as nodes are added, since shots are indivisible and a prime number
// of ranks splits a shot badly. So bisection could miss the answer. The search tries every small
// count, then takes strides of a sixteenth, and finally goes back over the last stride.
func (c nodeCounts) fewest(limit time.Duration, shots int, try tryFunc) (Size, error) {
	const worthwhile = 0.99 // More nodes must save at least 1% of the time.
	var fastest Size
	var firstErr error
	last := c.max - (c.max-c.min)%c.step
	previous := 0
	for nodes := c.min; previous < last; {
		s, err := try(nodes)
		switch {
		case err != nil:
			firstErr = cmp.Or(firstErr, err)
		case s.Estimate <= limit:
			return c.smallestAbove(previous, s, limit, try), nil
		case fastest.Nodes == 0 || float64(s.Estimate) < worthwhile*float64(fastest.Estimate):
			fastest = s
		case nodes > 2*fastest.Nodes && s.Ranks > shots*s.RanksPerShot:
			// Every shot has a group of its own, and larger groups have stopped helping.
			return fastest, nil
		}
		previous = nodes
		stride := max(nodes/16/c.step, 1) * c.step
		nodes = min(nodes+stride, last)
	}
	if fastest.Nodes == 0 {
		return fastest, firstErr
	}
	return fastest, nil
}

// smallestAbove returns the smallest size with more than tooFew nodes that finishes within the
// limit, given one size that does.
func (c nodeCounts) smallestAbove(tooFew int, enough Size, limit time.Duration, try tryFunc) Size {
	for nodes := max(tooFew+c.step, c.min); nodes < enough.Nodes; nodes += c.step {
		if s, err := try(nodes); err == nil && s.Estimate <= limit {
			return s
		}
	}
	return enough
}
