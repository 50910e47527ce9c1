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

	bufferBytes = 256 << 10
	longestName = 255
)

// FileName returns the name of a rank's file.
func FileName(rank int) string { return fmt.Sprintf("rank-%05d.trace", rank) }

// A Header says whose events a file holds.
type Header struct {
	Run   time.Time `json:"run"` // when rank 0 began the trace, which tells runs apart
	Rank  int       `json:"rank"`
	Ranks int       `json:"ranks"`
	Host  string    `json:"host"`
}

// The kinds of record. None is 0, which is what a file system leaves after a crash.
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

// A Writer encodes one rank's file. Times are on that rank's clock. Errors stick until Flush.
type Writer struct {
	out     *bufio.Writer
	last    time.Duration // of the last record
	posts   int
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
		w.names[s], s = n, s[:min(len(s), longestName)]
		w.record(kindName, w.last, int64(len(s)))
		_, _ = w.out.WriteString(s)
	}
	return n
}

// Send records the start of a send, and returns its number among the requests.
func (w *Writer) Send(at time.Duration, to, tag, bytes int) int {
	w.record(kindSend, at, int64(to), int64(tag), int64(bytes))
	w.posts++
	return w.posts - 1
}

// Receive records the start of a receive, which may be from any rank, and returns its number among the requests.
func (w *Writer) Receive(at time.Duration, from, tag int) int {
	w.record(kindReceive, at, int64(from), int64(tag))
	w.posts++
	return w.posts - 1
}

// A Wait is how a request ended.
type Wait struct {
	Began, Ended time.Duration
	Took         time.Duration // from the start of the request to its completion
	From, Bytes  int           // of a receive
	Failed       bool
	Thread       string // "" for the main one
}

// Wait records the wait for a request.
func (w *Writer) Wait(request int, e Wait) {
	if e.Failed {
		e.Bytes = -1
	}
	w.record(kindWait, e.Began, int64(e.Ended-e.Began), int64(w.posts-request), int64(e.Took), int64(e.From), int64(e.Bytes), w.name(e.Thread))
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
func (w *Writer) Clock(f Fix) { w.record(kindClock, f.At, int64(f.Offset), int64(f.Error)) }

// End marks the file as whole.
func (w *Writer) End() { w.record(kindEnd, w.last) }

// Flush writes what is buffered, and returns the first error so far.
func (w *Writer) Flush() error { return w.out.Flush() }
