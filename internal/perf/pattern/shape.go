package pattern

import (
	"fmt"
	"maps"
	"slices"

	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/rtm/result"
)

const mostRows, mostSteps = 16, 32

// A row is a result.Row with the ops of each step.
type row struct {
	result.Row
	ops [][]int32
}

// shape draws an instance.
func (q *sequences) shape(m measure) (s result.Shape) {
	var ranks []int32 // as the instance grew, so that the rows that are kept tend to be neighbours
	ops := map[int32][]int32{}
	for _, t := range m.of {
		l := q.lanes[t.lane]
		if ops[l.rank] == nil {
			ranks = append(ranks, l.rank)
		}
		ops[l.rank] = append(ops[l.rank], l.ops[t.from:t.to]...)
	}
	rows, classes := map[int]*row{}, map[string]*row{}
	for _, rank := range ranks {
		r := q.row(rank, slices.Sorted(slices.Values(ops[rank])), m)
		switch class := r.class(); {
		case len(ranks) > mostRows && classes[class] != nil:
			classes[class].Alike++
		case len(rows) < mostRows:
			rows[r.Rank], classes[class] = r, r
		default:
			s.Omitted++
		}
	}
	places, order := map[[2]int32][2]int{}, slices.Sorted(maps.Keys(rows))
	for i, rank := range order {
		r := rows[rank]
		if len(r.Steps) > mostSteps {
			r.More, r.Steps, r.ops = len(r.Steps)-mostSteps, r.Steps[:mostSteps], r.ops[:mostSteps]
		}
		for j, step := range r.ops {
			for _, op := range step {
				places[[2]int32{int32(rank), op}] = [2]int{i, j}
			}
		}
		s.Rows = append(s.Rows, r.Row)
	}
	s.Arrows = []result.Arrow{}
	for i, rank := range order {
		for j, step := range rows[rank].ops {
			o := &q.Ranks[rank].Ops[step[0]]
			if to, ok := places[[2]int32{o.Peer, o.Partner}]; ok && o.Is(trace.Send) {
				s.Arrows = append(s.Arrows, result.Arrow{From: [2]int{i, j}, To: to})
			}
		}
	}
	return s
}

func (q *sequences) row(rank int32, ops []int32, m measure) *row {
	r := &row{Row: result.Row{Rank: int(rank), Alike: 1}}
	for _, i := range ops {
		o, kind := &q.Ranks[rank].Ops[i], "receive"
		if o.Is(trace.Send) {
			kind = "send"
		}
		if n := len(r.Steps) - 1; n < 0 || r.Steps[n].Kind != kind || r.Steps[n].Peer != int(o.Peer) || r.Steps[n].Tag != int(o.Tag) {
			r.Steps = append(r.Steps, result.Step{Kind: kind, Peer: int(o.Peer), Tag: int(o.Tag), Start: max(o.Post-m.start, 0).Seconds()})
			r.ops = append(r.ops, nil)
		}
		n := len(r.Steps) - 1
		step := &r.Steps[n]
		step.Messages, step.Bytes, step.End = step.Messages+1, step.Bytes+int(o.Bytes), max(step.End, (o.Ended-m.start).Seconds())
		r.ops[n] = append(r.ops[n], i)
	}
	return r
}

// class is the same for ranks that do the same, to whichever peers.
func (r *row) class() string {
	var b []byte
	for _, s := range r.Steps {
		b = fmt.Appendln(b, s.Kind, s.Tag, s.Messages)
	}
	return string(b)
}
