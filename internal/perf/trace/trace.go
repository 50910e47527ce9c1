package trace

import "time"

// A Trace is the events of all ranks, on rank 0's clock, counted from the first.
type Trace struct {
	Run          time.Time // as in the Header
	Ranks        []Rank    // one without a file is empty
	Missing, Cut []string
	Length       time.Duration
	ClockError   time.Duration
}

// A Rank is the events of one file.
type Rank struct {
	Host                string
	Names               []string // of threads, phases and collectives; the first is ""
	Ops                 []Op     // in the order posted
	Phases, Collectives []Span
}

// An Op is a send or a receive, with the wait for it.
type Op struct {
	Post, Done   time.Duration // of the transfer
	Began, Ended time.Duration // of the wait; if there was none, all four times are the same

	Peer    int32 // comm.Any for a receive that never learnt its sender
	Partner int32 // the other end among the peer's Ops, or −1
	Bytes   int32
	Tag     uint16
	Thread  uint8 // an index into Names; 0 is the main one
	Flags   Flags
}

// Flags describe an Op.
type Flags uint8

// An Op with neither Finished nor Failed was pending when the file ended.
const (
	Send     Flags = 1 << iota
	Wildcard       // a receive from any rank
	Finished
	Failed
)

// Is reports whether the Op has one of the flags.
func (o *Op) Is(f Flags) bool { return o.Flags&f != 0 }

// A Span is a phase or a collective.
type Span struct {
	Began, Ended time.Duration
	Name, Tag    int32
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

// instants visits every time in a rank's events.
func (r *Rank) instants(visit func(*time.Duration)) {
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

// match joins sends to receives. Messages with the same sender, receiver and tag arrive in the order sent.
func (t *Trace) match() {
	type channel struct{ from, to, tag int32 }
	sends := map[channel]*[]int32{}
	for rank, r := range t.Ranks {
		for i := range r.Ops {
			if o := &r.Ops[i]; o.Is(Send) {
				c := channel{int32(rank), o.Peer, int32(o.Tag)}
				queue := sends[c]
				if queue == nil {
					queue = new([]int32)
					sends[c] = queue
				}
				*queue = append(*queue, int32(i))
			}
		}
	}
	for rank, r := range t.Ranks {
		for i := range r.Ops {
			o := &r.Ops[i]
			if o.Is(Send | Failed) { // a receive that fails was withdrawn
				continue
			}
			if queue := sends[channel{o.Peer, int32(rank), int32(o.Tag)}]; queue != nil && len(*queue) > 0 {
				o.Partner, *queue = (*queue)[0], (*queue)[1:]
				send := t.Partner(o)
				if send.Partner = int32(i); o.Is(Finished) { // only a clock's error lets a message arrive before it left
					t.ClockError = max(t.ClockError, (send.Post-o.Ended)/2)
				}
			}
		}
	}
}
