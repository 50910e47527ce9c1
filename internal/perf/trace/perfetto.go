package trace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"time"
)

// An event is an entry in Chrome's Trace Event Format, which Perfetto reads.
type event struct {
	// Type is "X" for a slice of time, and "M" for metadata such as a track's name.
	Type    string `json:"ph"`
	Name    string `json:"name"`
	Process int    `json:"pid"`
	Thread  int    `json:"tid"`
	// Start and Duration are in microseconds.
	Start    float64 `json:"ts"`
	Duration float64 `json:"dur"`
	// An arrow goes from the event with FlowOut to the one with FlowIn that has the same Flow.
	Flow    string `json:"bind_id,omitempty"`
	FlowOut bool   `json:"flow_out,omitempty"`
	FlowIn  bool   `json:"flow_in,omitempty"`
	Args    any    `json:"args,omitempty"`

	// began and ended are the exact times, from which writeTrack sets Start and Duration.
	began, ended time.Duration
}

// messageArgs are the details that the viewer shows for a send or a receive.
type messageArgs struct {
	Tag   uint16 `json:"tag"`
	Bytes int32  `json:"bytes"`
}

// Perfetto writes a timeline that ui.perfetto.dev opens. Each rank is a process, with tracks for
// its phases, its collectives and each thread's messages. An arrow joins each send to the end of
// the wait that received it.
func (t *Trace) Perfetto(w io.Writer) error {
	out := bufio.NewWriter(w)
	timeline := timelineWriter{out: out, json: json.NewEncoder(out), separator: " "}
	fmt.Fprintln(out, `{"displayTimeUnit":"ns","traceEvents":[`)
	for rank, r := range t.Ranks {
		if r.Names == nil { // the rank has no file
			continue
		}
		timeline.process = rank + 1 // the viewer takes process 0 for the kernel's idle task
		timeline.writeName("process_name", 0, fmt.Sprintf("rank %d on %s", rank, r.Host))
		timeline.writeTrack("phases", r.spanEvents(r.Phases))
		timeline.writeTrack("collectives", r.spanEvents(r.Collectives))
		// Any name may be a thread's. The others have no messages, and so get no track.
		for thread, name := range r.Names[:min(len(r.Names), math.MaxUint8+1)] {
			timeline.writeTrack(cmp.Or(name, "main"), t.messageEvents(rank, uint8(thread)))
		}
	}
	fmt.Fprintln(out, "]}")
	return out.Flush()
}

func (r *Rank) spanEvents(spans []Span) (events []event) {
	for _, s := range spans {
		events = append(events, event{Name: r.Names[s.Name], began: s.Began, ended: s.Ended})
	}
	return events
}

// messageEvents returns the posts, the waits and the arrivals of one thread's messages.
func (t *Trace) messageEvents(rank int, thread uint8) (events []event) {
	for i, o := range t.Ranks[rank].Ops {
		if o.Thread != thread {
			continue
		}
		name := opName(&o)
		args := messageArgs{o.Tag, o.Bytes}
		post := event{Name: name, began: o.Post, ended: o.Post, Args: args}
		switch {
		case o.Partner >= 0 && o.Is(Send):
			post.Flow = flowID(rank, i)
			post.FlowOut = true
		case o.Partner >= 0 && o.Is(Finished):
			// An arrow must end later than it starts. The wait may have begun before the send,
			// and by the clocks' error it may even seem to have ended before it.
			at := max(o.Ended, t.Partner(&o).Post+time.Nanosecond)
			flow := flowID(int(o.Peer), int(o.Partner))
			events = append(events, event{Name: "received", began: at, ended: at, Flow: flow, FlowIn: true})
		}
		if o.Is(Finished | Failed) {
			wait := event{Name: "wait: " + name, began: o.Began, ended: o.Ended, Args: args}
			events = append(events, post, wait)
		} else {
			post.Name += " (never ended)"
			events = append(events, post)
		}
	}
	return events
}

func opName(o *Op) string {
	switch {
	case o.Is(Send):
		return fmt.Sprint("send to ", o.Peer)
	case o.Peer < 0:
		return "receive from any"
	}
	return fmt.Sprint("receive from ", o.Peer)
}

// flowID identifies a message by its sender, and the index of the send among that rank's Ops.
func flowID(sender, op int) string { return fmt.Sprintf("0x%x%08x", sender+1, op) }

// A timelineWriter writes the events of a JSON array. It leaves errors for out.Flush to report.
type timelineWriter struct {
	out  *bufio.Writer
	json *json.Encoder
	// separator goes before the next event.
	separator string
	// process is the viewer's number for the current rank, and lastThread that of the last row.
	process, lastThread int
}

func (w *timelineWriter) write(e event) {
	e.Process = w.process
	_, _ = w.out.WriteString(w.separator)
	_ = w.json.Encode(e)
	w.separator = ","
}

// writeName names the current process, or one of its rows.
func (w *timelineWriter) writeName(kind string, thread int, name string) {
	w.write(event{Type: "M", Name: kind, Thread: thread, Args: map[string]string{"name": name}})
}

// writeTrack writes events on as many rows as it takes for none to overlap, as the viewer requires.
func (w *timelineWriter) writeTrack(name string, events []event) {
	slices.SortStableFunc(events, func(a, b event) int {
		return cmp.Or(cmp.Compare(a.began, b.began), cmp.Compare(a.ended, b.ended))
	})
	var rowEnds []time.Duration
	firstThread := w.lastThread + 1
	for _, e := range events {
		row := slices.IndexFunc(rowEnds, func(end time.Duration) bool { return end <= e.began })
		if row < 0 {
			row = len(rowEnds)
			rowEnds = append(rowEnds, 0)
			w.lastThread++
			w.writeName("thread_name", w.lastThread, name)
		}
		rowEnds[row] = e.ended
		e.Type = "X"
		e.Thread = firstThread + row
		e.Start = float64(e.began) / 1e3
		e.Duration = float64(e.ended-e.began) / 1e3
		w.write(e)
	}
}
