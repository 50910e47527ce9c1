package trace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"
)

// An event is one of the Trace Event Format. Times are in microseconds.
type event struct {
	Type     string  `json:"ph"`
	Name     string  `json:"name"`
	Process  int     `json:"pid"`
	Thread   int     `json:"tid"`
	Start    float64 `json:"ts"`
	Duration float64 `json:"dur"`
	Flow     string  `json:"bind_id,omitempty"`
	FlowOut  bool    `json:"flow_out,omitempty"`
	FlowIn   bool    `json:"flow_in,omitempty"`
	Args     any     `json:"args,omitempty"`

	began, ended time.Duration
}

type message struct {
	Tag   uint16 `json:"tag"`
	Bytes int32  `json:"bytes"`
}

// Perfetto writes a timeline that ui.perfetto.dev opens. Each rank is a process, with tracks for
// its phases, its collectives and each thread's messages. An arrow joins a send to the wait that received it.
func (t *Trace) Perfetto(w io.Writer) error {
	out := bufio.NewWriter(w)
	l := timeline{out: out, json: json.NewEncoder(out), comma: " "}
	fmt.Fprintln(out, `{"displayTimeUnit":"ns","traceEvents":[`)
	for rank, r := range t.Ranks {
		if r.Names == nil {
			continue
		}
		l.process = rank + 1 // 0 is taken for the kernel's idle task
		l.emit(event{Type: "M", Name: "process_name", Args: map[string]string{"name": fmt.Sprintf("rank %d on %s", rank, r.Host)}})
		l.track("phases", r.spans(r.Phases))
		l.track("collectives", r.spans(r.Collectives))
		for thread, name := range r.Names[:min(len(r.Names), 256)] {
			l.track(cmp.Or(name, "main"), t.messages(rank, uint8(thread)))
		}
	}
	fmt.Fprintln(out, "]}")
	return out.Flush()
}

func (r *Rank) spans(spans []Span) (events []event) {
	for _, s := range spans {
		events = append(events, event{Name: r.Names[s.Name], began: s.Began, ended: s.Ended})
	}
	return events
}

func (t *Trace) messages(rank int, thread uint8) (events []event) {
	for i, o := range t.Ranks[rank].Ops {
		if o.Thread != thread {
			continue
		}
		name, flow := fmt.Sprint("receive from ", o.Peer), fmt.Sprintf("0x%x%08x", o.Peer+1, o.Partner)
		if o.Is(Send) {
			name, flow = fmt.Sprint("send to ", o.Peer), fmt.Sprintf("0x%x%08x", rank+1, i)
		} else if o.Peer < 0 {
			name = "receive from any"
		}
		post := event{Name: name, began: o.Post, ended: o.Post, Args: message{o.Tag, o.Bytes}}
		wait := event{Name: "wait: " + name, began: o.Began, ended: o.Ended, Args: post.Args}
		if o.Partner >= 0 && o.Is(Send) {
			post.Flow, post.FlowOut = flow, true
		} else if o.Partner >= 0 && o.Is(Finished) {
			// A flow must end later than it starts. A wait may have begun earlier, and by the clocks' error even have ended.
			at := max(o.Ended, t.Partner(&o).Post+time.Nanosecond)
			events = append(events, event{Name: "received", began: at, ended: at, Flow: flow, FlowIn: true})
		}
		if o.Is(Finished | Failed) {
			events = append(events, post, wait)
		} else {
			post.Name += " (never ended)"
			events = append(events, post)
		}
	}
	return events
}

type timeline struct {
	out             *bufio.Writer
	json            *json.Encoder
	comma           string
	process, thread int
}

// emit leaves errors to the Flush.
func (l *timeline) emit(e event) {
	_, _ = l.out.WriteString(l.comma)
	e.Process, l.comma = l.process, ","
	_ = l.json.Encode(e)
}

// track draws events on as many rows as it takes for none to overlap, which the viewer requires.
func (l *timeline) track(name string, events []event) {
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.began, b.began), cmp.Compare(a.ended, b.ended)) })
	var ends []time.Duration
	first := l.thread + 1
	for _, e := range events {
		row := slices.IndexFunc(ends, func(end time.Duration) bool { return end <= e.began })
		if row < 0 {
			row, ends = len(ends), append(ends, 0)
			l.thread++
			l.emit(event{Type: "M", Name: "thread_name", Thread: l.thread, Args: map[string]string{"name": name}})
		}
		ends[row] = e.ended
		e.Type, e.Thread, e.Start, e.Duration = "X", first+row, float64(e.began)/1e3, float64(e.ended-e.began)/1e3
		l.emit(e)
	}
}
