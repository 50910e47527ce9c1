package pattern

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/rtm/result"
)

// These limit the size of a pattern's drawing.
const (
	maxRows  = 16
	maxSteps = 32
)

// A row is a result.Row together with the ops that make up each of its steps.
type row struct {
	result.Row
	ops [][]int32
}

// shape lays an instance out for drawing.
func (q *sequences) shape(m measurement) result.Shape {
	rows, omitted := q.chooseRows(m)
	shape := result.Shape{Omitted: omitted}
	for _, r := range rows {
		if len(r.Steps) > maxSteps {
			r.More = len(r.Steps) - maxSteps
			r.Steps = r.Steps[:maxSteps]
			r.ops = r.ops[:maxSteps]
		}
		shape.Rows = append(shape.Rows, r.Row)
	}
	shape.Arrows = q.arrows(rows)
	return shape
}

// chooseRows returns up to maxRows rows, by ascending rank, and counts the ranks that are in none.
// If there are too many ranks, those that act alike share a row.
func (q *sequences) chooseRows(m measurement) (rows []*row, omitted int) {
	// The ranks are taken in the order in which the instance grew, so that the rows that are kept
	// tend to be neighbours.
	var ranks []int32
	ops := map[int32][]int32{}
	for _, it := range m.instance {
		th := q.threads[it.thread]
		if ops[th.rank] == nil {
			ranks = append(ranks, th.rank)
		}
		ops[th.rank] = append(ops[th.rank], th.ops[it.from:it.to]...)
	}
	byBehaviour := map[string]*row{}
	for _, rank := range ranks {
		slices.Sort(ops[rank])
		r := q.newRow(rank, ops[rank], m.start)
		behaviour := r.behaviour()
		switch {
		case len(ranks) > maxRows && byBehaviour[behaviour] != nil:
			byBehaviour[behaviour].Alike++
		case len(rows) < maxRows:
			rows = append(rows, r)
			byBehaviour[behaviour] = r
		default:
			omitted++
		}
	}
	slices.SortFunc(rows, func(a, b *row) int { return cmp.Compare(a.Rank, b.Rank) })
	return rows, omitted
}

// newRow makes steps of a rank's ops, with times counted from start. Consecutive ops with the same
// direction, peer and tag are one step.
func (q *sequences) newRow(rank int32, ops []int32, start time.Duration) *row {
	r := &row{Row: result.Row{Rank: int(rank), Alike: 1}}
	for _, i := range ops {
		op := &q.Ranks[rank].Ops[i]
		next := result.Step{
			Kind:  "receive",
			Peer:  int(op.Peer),
			Tag:   int(op.Tag),
			Start: max(op.Post-start, 0).Seconds(),
		}
		if op.Is(trace.Send) {
			next.Kind = "send"
		}
		if len(r.Steps) == 0 || !sameChannel(r.Steps[len(r.Steps)-1], next) {
			r.Steps = append(r.Steps, next)
			r.ops = append(r.ops, nil)
		}
		last := len(r.Steps) - 1
		step := &r.Steps[last]
		step.Messages++
		step.Bytes += int(op.Bytes)
		step.End = max(step.End, (op.Ended - start).Seconds())
		r.ops[last] = append(r.ops[last], i)
	}
	return r
}

func sameChannel(a, b result.Step) bool {
	return a.Kind == b.Kind && a.Peer == b.Peer && a.Tag == b.Tag
}

// behaviour returns a key that is the same for ranks that take the same steps, with whichever peers.
func (r *row) behaviour() string {
	var key []byte
	for _, s := range r.Steps {
		key = fmt.Appendln(key, s.Kind, s.Tag, s.Messages)
	}
	return string(key)
}

// arrows joins each sending step to the step that receives its first message, if that is drawn.
func (q *sequences) arrows(rows []*row) []result.Arrow {
	// drawnAt holds the row and the step of each op, by rank and op.
	drawnAt := map[[2]int32][2]int{}
	for i, r := range rows {
		for j, ops := range r.ops {
			for _, op := range ops {
				drawnAt[[2]int32{int32(r.Rank), op}] = [2]int{i, j}
			}
		}
	}
	arrows := []result.Arrow{}
	for i, r := range rows {
		for j, ops := range r.ops {
			op := &q.Ranks[r.Rank].Ops[ops[0]]
			if to, ok := drawnAt[[2]int32{op.Peer, op.Partner}]; ok && op.Is(trace.Send) {
				arrows = append(arrows, result.Arrow{From: [2]int{i, j}, To: to})
			}
		}
	}
	return arrows
}
