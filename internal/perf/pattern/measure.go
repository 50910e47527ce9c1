package pattern

import (
	"cmp"
	"slices"
	"time"

	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/rtm/result"
)

// A measure is what one instance cost.
type measure struct {
	of              instance
	start, length   time.Duration
	bytes           int
	messages, blame int32 // the rank that began its longest wait, or else took longest
}

// began returns when a turn's time starts. A thread that runs aside may listen for
// hours at no cost, so for it only the time since the message was sent counts.
func (q *sequences) began(t turn) time.Duration {
	l := q.lanes[t.lane]
	o := &q.Ranks[l.rank].Ops[l.ops[t.from]]
	switch other := q.Partner(o); {
	case o.Thread == 0 || o.Is(trace.Send):
		return o.Post
	case other == nil:
		return o.Ended
	default:
		return min(max(o.Post, other.Post), o.Ended)
	}
}

// measure times an instance, and adds its waits to its pattern's.
func (a *analysis) measure(in instance, p *tally) measure {
	m, longest := measure{of: in, start: a.began(in[0]), length: -1}, &stall{}
	for _, t := range in {
		l := a.lanes[t.lane]
		r, began, ended := &a.Ranks[l.rank], a.began(t), time.Duration(0)
		for _, i := range l.ops[t.from:t.to] {
			o := &r.Ops[i]
			if ended = max(ended, o.Ended); o.Is(trace.Send) || o.Partner < 0 {
				m.messages, m.bytes = m.messages+1, m.bytes+int(o.Bytes)
			}
			if o.Thread == 0 {
				p.waited += o.Ended - o.Began
				p.phases[r.Names[a.blame.schedules[l.rank].during(o.Began, o.Ended)]] += o.Ended - o.Began
			}
			if n := a.blame.stallOf[l.rank][i]; n > 0 {
				s := &a.blame.stalls[l.rank][n-1]
				if p.delays.add(a.blame, l.rank, s); s.length > longest.length {
					longest = s
				}
			}
		}
		if m.start = min(m.start, began); ended-began > m.length {
			m.length, m.blame = ended-began, l.rank
		}
	}
	if longest.length > 0 {
		m.blame = longest.origin
	}
	return m
}

func medianOf(ms []measure, value func(measure) time.Duration) time.Duration {
	values := make([]time.Duration, len(ms))
	for i, m := range ms {
		values[i] = value(m)
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// strays returns the instances that took over twice the median, and over eight
// median absolute deviations more, slowest first. It counts instances in the order of ms.
func strays(ms []measure, median time.Duration) (all []result.Stray) {
	spread := medianOf(ms, func(m measure) time.Duration { return (m.length - median).Abs() })
	for i, m := range ms {
		if m.length > median+max(median, 8*spread) {
			all = append(all, result.Stray{Instance: i, Start: m.start.Seconds(), Seconds: m.length.Seconds(), Origin: int(m.blame)})
		}
	}
	slices.SortStableFunc(all, func(a, b result.Stray) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return all
}

// typical returns the instance of median time among those with the most messages, and their mean bytes.
func typical(ms []measure) (_ measure, bytes int) {
	most := slices.MaxFunc(ms, func(a, b measure) int { return cmp.Compare(a.messages, b.messages) }).messages
	var fullest []int32
	for i, m := range ms {
		if m.messages == most {
			fullest, bytes = append(fullest, int32(i)), bytes+m.bytes
		}
	}
	slices.SortFunc(fullest, func(i, j int32) int { return cmp.Or(cmp.Compare(ms[i].length, ms[j].length), cmp.Compare(i, j)) })
	return ms[fullest[(len(fullest)-1)/2]], bytes / len(fullest)
}
