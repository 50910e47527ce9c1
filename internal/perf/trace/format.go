package trace

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"time"
)

// A rank file is a line with the magic word and the version, a line of JSON, and records.
// docs/formats.md describes them.
const (
	magic    = "rtm-trace"
	version  = 1
	fileGlob = "rank-*.trace"

	bufferBytes  = 256 << 10
	maxNameBytes = 255

	// failedBytes stands in a wait's record for the size of a message that failed.
	failedBytes = -1
)

// FileName returns the name of a rank's file.
func FileName(rank int) string { return fmt.Sprintf("rank-%05d.trace", rank) }

// A Header says whose events a file holds.
type Header struct {
	// Run is when rank 0 began the trace. It tells the files of different runs apart.
	Run   time.Time `json:"run"`
	Rank  int       `json:"rank"`
	Ranks int       `json:"ranks"`
	Host  string    `json:"host"`
}

// These are the kinds of record. None is 0, since a crash may leave zeros at the end of a file.
const (
	kindSend = 1 + iota
	kindReceive
	kindWait
	kindName
	kindPhase
	kindCollective
	kindClock
	kindEnd
)

// A Writer encodes one rank's file. Times are on that rank's clock. Errors are kept until Flush.
type Writer struct {
	out *bufio.Writer
	// last is the time of the last record, from which the next one's is counted.
	last time.Duration
	// requests counts the sends and receives so far.
	requests int
	// names holds the number of each name that has been defined.
	names   map[string]int64
	scratch [1 + 8*binary.MaxVarintLen64]byte
}

// NewWriter begins a file.
func NewWriter(to io.Writer, h Header) *Writer {
	w := &Writer{out: bufio.NewWriterSize(to, bufferBytes), names: map[string]int64{}}
	fmt.Fprintln(w.out, magic, version)
	_ = json.NewEncoder(w.out).Encode(h)
	return w
}

// record writes the kind, the time since the last record, and the fields, as zigzag varints.
func (w *Writer) record(kind byte, at time.Duration, values ...int64) {
	b := binary.AppendVarint(append(w.scratch[:0], kind), int64(at-w.last))
	for _, v := range values {
		b = binary.AppendVarint(b, v)
	}
	_, _ = w.out.Write(b)
	w.last = at
}

// name returns a name's number, and defines it if it is new.
func (w *Writer) name(s string) int64 {
	if s == "" {
		return 0
	}
	n, ok := w.names[s]
	if !ok {
		n = int64(len(w.names) + 1)
		w.names[s] = n
		s = s[:min(len(s), maxNameBytes)]
		w.record(kindName, w.last, int64(len(s)))
		_, _ = w.out.WriteString(s)
	}
	return n
}

// Send records the start of a send, and returns its number among the requests.
func (w *Writer) Send(at time.Duration, to, tag, bytes int) int {
	w.record(kindSend, at, int64(to), int64(tag), int64(bytes))
	w.requests++
	return w.requests - 1
}

// Receive records the start of a receive, which may be from any rank, and returns its number
// among the requests.
func (w *Writer) Receive(at time.Duration, from, tag int) int {
	w.record(kindReceive, at, int64(from), int64(tag))
	w.requests++
	return w.requests - 1
}

// A Wait says how a request ended.
type Wait struct {
	Began, Ended time.Duration
	// Took is the time from the start of the request to its completion.
	Took time.Duration
	// From and Bytes describe the message that a receive got.
	From, Bytes int
	Failed      bool
	// Thread names the goroutine that waited. It is "" for the main one.
	Thread string
}

// Wait records the wait for the request with that number.
func (w *Writer) Wait(request int, e Wait) {
	if e.Failed {
		e.Bytes = failedBytes
	}
	thread := w.name(e.Thread)
	w.record(kindWait, e.Began,
		int64(e.Ended-e.Began), int64(w.requests-request), int64(e.Took), int64(e.From), int64(e.Bytes), thread)
}

// Phase records a span of work.
func (w *Writer) Phase(name string, began, ended time.Duration) {
	w.record(kindPhase, began, int64(max(ended-began, 0)), w.name(name))
}

// Collective records the span of a collective. Its messages have their own records.
func (w *Writer) Collective(name string, tag int, began, ended time.Duration) {
	w.record(kindCollective, began, int64(ended-began), w.name(name), int64(tag))
}

// Clock records a comparison with rank 0's clock.
func (w *Writer) Clock(c ClockOffset) { w.record(kindClock, c.At, int64(c.Offset), int64(c.Error)) }

// End marks the file as whole.
func (w *Writer) End() { w.record(kindEnd, w.last) }

// Flush writes what is buffered, and returns the first error so far.
func (w *Writer) Flush() error { return w.out.Flush() }
