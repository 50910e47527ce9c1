// Package trace records what each rank sends, receives and waits for, and reads it back.
//
// A [Recorder] wraps a rank's comm.Comm, and writes one file (format.go) on that rank's own clock.
// [Read] loads the files of all ranks, moves them to rank 0's clock (clock.go), and matches each
// send with its receive. Package pattern analyses the resulting [Trace].
package trace

import "time"

// A Trace holds the events of all ranks. Its times are on rank 0's clock, from the first event.
type Trace struct {
	// Run is when rank 0 began the trace.
	Run time.Time
	// Ranks has an entry for each rank. That of a rank without a file is empty.
	Ranks []Rank
	// Missing names the files that could not be used, and Cut those that end early.
	Missing, Cut []string
	// Length is the time of the last event.
	Length time.Duration
	// ClockError bounds the error of any rank's times.
	ClockError time.Duration
}

// A Rank holds the events of one rank's file.
type Rank struct {
	Host string
	// Names holds the names of threads, phases and collectives. The first is "".
	Names []string
	// Ops lists the sends and receives, in the order posted.
	Ops                 []Op
	Phases, Collectives []Span
}

// MainThread is the Thread of an op that was not waited for in a [Background] context.
const MainThread = 0

// An Op is a send or a receive, with the wait for it. If it was never waited for, all four of its
// times are the same.
type Op struct {
	// Post and Done are when the transfer was started and when it completed.
	Post, Done time.Duration
	// Began and Ended are when the wait for it began and ended.
	Began, Ended time.Duration

	// Peer is the other rank. It is comm.Any for a receive that never learnt its sender.
	Peer int32
	// Partner is the index of the message's other end among the peer's Ops, or −1.
	Partner int32
	Bytes   int32
	Tag     uint16
	// Thread is the index of the waiting goroutine's name in the rank's Names.
	Thread uint8
	Flags  Flags
}

// Flags describe an Op.
type Flags uint8

// An Op that is neither Finished nor Failed was pending when its file ended.
const (
	// Send marks a send. An Op without it is a receive.
	Send Flags = 1 << iota
	// Wildcard marks a receive from any rank.
	Wildcard
	// Finished marks an Op whose wait succeeded, and Failed one whose wait returned an error.
	Finished
	Failed
)

// Is reports whether the Op has at least one of the flags.
func (o *Op) Is(f Flags) bool { return o.Flags&f != 0 }

// A Span is the interval of a phase or a collective.
type Span struct {
	Began, Ended time.Duration
	// Name is an index into the rank's Names. Only a collective has a Tag.
	Name, Tag int32
}

// Partner returns the other end of a message, or nil if the trace lacks it.
func (t *Trace) Partner(o *Op) *Op {
	if o.Partner < 0 {
		return nil
	}
	return &t.Ranks[o.Peer].Ops[o.Partner]
}

// Events counts the sends, receives, phases and collectives. A wait counts with its request.
func (t *Trace) Events() (n int) {
	for _, r := range t.Ranks {
		n += len(r.Ops) + len(r.Phases) + len(r.Collectives)
	}
	return n
}

// visitTimes calls visit with every time in a rank's events, which it may change.
func (r *Rank) visitTimes(visit func(*time.Duration)) {
	for i := range r.Ops {
		o := &r.Ops[i]
		visit(&o.Post)
		visit(&o.Done)
		visit(&o.Began)
		visit(&o.Ended)
	}
	for _, spans := range [][]Span{r.Phases, r.Collectives} {
		for i := range spans {
			visit(&spans[i].Began)
			visit(&spans[i].Ended)
		}
	}
}

// A channel holds messages that arrive in the order sent.
type channel struct{ from, to, tag int32 }

// sendsByChannel lists each channel's sends in order, as indices into the sender's Ops.
func (t *Trace) sendsByChannel() map[channel]*[]int32 {
	sends := map[channel]*[]int32{}
	for rank, r := range t.Ranks {
		for i := range r.Ops {
			o := &r.Ops[i]
			if !o.Is(Send) {
				continue
			}
			c := channel{int32(rank), o.Peer, int32(o.Tag)}
			queue := sends[c]
			if queue == nil {
				queue = new([]int32)
				sends[c] = queue
			}
			*queue = append(*queue, int32(i))
		}
	}
	return sends
}

// matchMessages makes the nth send and the nth receive of each channel partners.
func (t *Trace) matchMessages() {
	sends := t.sendsByChannel()
	for rank, r := range t.Ranks {
		for i := range r.Ops {
			receive := &r.Ops[i]
			if receive.Is(Send | Failed) { // a receive that failed was withdrawn
				continue
			}
			queue := sends[channel{receive.Peer, int32(rank), int32(receive.Tag)}]
			if queue == nil || len(*queue) == 0 {
				continue
			}
			receive.Partner = (*queue)[0]
			*queue = (*queue)[1:]
			send := t.Partner(receive)
			send.Partner = int32(i)
			if receive.Is(Finished) {
				// Only the errors of two clocks can make a message seem to arrive before it left.
				t.ClockError = max(t.ClockError, (send.Post-receive.Ended)/2)
			}
		}
	}
}
