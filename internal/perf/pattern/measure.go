package pattern

import (
	"cmp"
	"slices"
	"time"

	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/rtm/result"
)

// A measurement is the time and the traffic of one instance.
type measurement struct {
	instance instance
	// start is the time of its first event, and length is the time of its longest iteration.
	start, length time.Duration
	bytes         int
	messages      int32
	// origin is the rank that caused its longest stall, or else the rank that took longest.
	origin int32
}

// startOf returns when an iteration's time starts. A background thread may listen for hours at no
// cost, so its first receive counts only from when the message was sent.
func (q *sequences) startOf(it segment) time.Duration {
	th := q.threads[it.thread]
	op := &q.Ranks[th.rank].Ops[th.ops[it.from]]
	if op.Thread == trace.MainThread || op.Is(trace.Send) {
		return op.Post
	}
	partner := q.Partner(op)
	if partner == nil {
		return op.Ended
	}
	return min(max(op.Post, partner.Post), op.Ended)
}

// measure times an instance, and adds its waits and stalls to its pattern's totals.
func (a *analysis) measure(in instance, p *patternTotals) measurement {
	m := measurement{instance: in, start: a.startOf(in[0]), length: -1}
	var longest *stall
	for _, it := range in {
		th := a.threads[it.thread]
		var end time.Duration
		for _, i := range th.ops[it.from:it.to] {
			op := &a.Ranks[th.rank].Ops[i]
			end = max(end, op.Ended)
			// A message counts at its send, or at its receive if the trace lacks the send.
			if op.Is(trace.Send) || op.Partner < 0 {
				m.messages++
				m.bytes += int(op.Bytes)
			}
			if op.Thread == trace.MainThread {
				a.addWait(p, th.rank, op)
			}
			if s := a.stalls.stallOf(th.rank, i); s != nil {
				p.delays.add(a.stalls, th.rank, s)
				if longest == nil || s.length > longest.length {
					longest = s
				}
			}
		}
		start := a.startOf(it)
		m.start = min(m.start, start)
		if end-start > m.length {
			m.length = end - start
			m.origin = th.rank
		}
	}
	if longest != nil {
		m.origin = longest.origin
	}
	return m
}

// addWait adds the time for which an op blocked its rank to the pattern's totals.
func (a *analysis) addWait(p *patternTotals, rank int32, op *trace.Op) {
	phase := a.stalls.phases[rank].during(op.Began, op.Ended)
	p.waited += op.Ended - op.Began
	p.phases[a.Ranks[rank].Names[phase]] += op.Ended - op.Began
}

// medianOf returns the median of a value over the measurements, or the lower of two middle ones.
func medianOf(all []measurement, value func(measurement) time.Duration) time.Duration {
	values := make([]time.Duration, len(all))
	for i, m := range all {
		values[i] = value(m)
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// strays returns the outliers, slowest first. An outlier took more than twice the median time, and
// exceeded it by more than eight median absolute deviations. Instances are numbered as in all.
func strays(all []measurement, median time.Duration) (outliers []result.Stray) {
	deviation := medianOf(all, func(m measurement) time.Duration { return (m.length - median).Abs() })
	for i, m := range all {
		if m.length > median+max(median, 8*deviation) {
			outliers = append(outliers, result.Stray{
				Instance: i,
				Start:    m.start.Seconds(),
				Seconds:  m.length.Seconds(),
				Origin:   int(m.origin),
			})
		}
	}
	slices.SortStableFunc(outliers, func(a, b result.Stray) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return outliers
}

// typical looks at the instances that have the most messages. It returns the one of median time,
// and their mean size in bytes.
func typical(all []measurement) (example measurement, meanBytes int) {
	var most int32
	for _, m := range all {
		most = max(most, m.messages)
	}
	var fullest []int32
	bytes := 0
	for i, m := range all {
		if m.messages == most {
			fullest = append(fullest, int32(i))
			bytes += m.bytes
		}
	}
	slices.SortFunc(fullest, func(i, j int32) int {
		return cmp.Or(cmp.Compare(all[i].length, all[j].length), cmp.Compare(i, j))
	})
	return all[fullest[(len(fullest)-1)/2]], bytes / len(fullest)
}
