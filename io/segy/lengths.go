package segy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"sort"

	"rtm.example/rtm/internal/sys/ranges"
)

// maxLengthRuns limits how often the length may change from one trace to the next within a file.
const maxLengthRuns = 1 << 20

// A Layout says where the traces of a file are. It can be sent with encoding/gob.
type Layout struct {
	// Traces is the number of traces.
	Traces int
	// HeaderBytes is the number of bytes before each trace's samples: its header and extensions.
	HeaderBytes int64
	// Runs has one entry if all traces have one length.
	Runs []LengthRun
	// AsRevision0 is set if bytes 3261-3600, which revision 0 leaves unassigned, contradict the file and
	// are ignored.
	AsRevision0 bool
}

// A LengthRun is consecutive traces of one length.
type LengthRun struct {
	// First is the first of the traces, and Offset is where its header begins in the file.
	First  int
	Offset int64
	// Samples is the number of samples in each.
	Samples int
}

// runOf returns the index of the run that holds a trace.
func (l *Layout) runOf(trace int) int {
	return sort.Search(len(l.Runs), func(i int) bool { return l.Runs[i].First > trace }) - 1
}

// A traceArea is the bytes of a file that its traces are thought to fill.
type traceArea struct {
	file        *File
	start, size int64
	headerBytes int64
	// first is the header at the start.
	first *Header
}

// traceSize returns the bytes in a trace of n samples, with its headers.
func (a *traceArea) traceSize(n int) int64 { return a.headerBytes + int64(n)*int64(a.file.sample.Size) }

// fits reports whether traces of n samples fill the area exactly.
func (a *traceArea) fits(n int) bool { return n > 0 && a.size%a.traceSize(n) == 0 }

// header reads the headers of the trace that begins so many bytes into the area.
func (a *traceArea) header(at int64) (*Header, error) {
	return a.file.headerAt(a.start+at, a.headerBytes)
}

// headersRecur reports whether traces of n samples fill the area, and before each of a sample of them
// stands a header that is like the first.
func (a *traceArea) headersRecur(n int, alike func(h, first *Header) bool) bool {
	const sampledTraces = 6
	traces := int(a.size / a.traceSize(n))
	if !a.fits(n) || traces < 2 {
		return false
	}
	for _, trace := range append([]int{1, traces - 1}, ranges.Sample(traces, sampledTraces)...) {
		h, err := a.header(int64(trace) * a.traceSize(n))
		if err != nil || !alike(h, a.first) {
			return false
		}
	}
	return true
}

// shortestRecurring returns the least sample count below a limit at which the first header's count and
// interval recur, or 0.
func (a *traceArea) shortestRecurring(limit int) int {
	if isText := !bytes.Contains(a.first.raw[:], []byte{0}); isText || a.first.sampling() == (sampling{}) {
		return 0 // Blanks and zeros recur anywhere.
	}
	sameSampling := func(h, first *Header) bool { return h.sampling() == first.sampling() }
	for n := 1; n < limit; n++ {
		if a.headersRecur(n, sameSampling) {
			return n
		}
	}
	return 0
}

// resembles reports whether two headers give the same sample count or the same sample interval.
// Processing may leave one of them stale in some traces, but not both.
func (h *Header) resembles(other *Header) bool {
	s, t := h.sampling(), other.sampling()
	return s.count != 0 && s.count == t.count || s.interval != 0 && s.interval == t.interval
}

// fixed returns the layout of traces that all have n samples.
func (a *traceArea) fixed(n int) Layout {
	return Layout{
		Traces:      int(a.size / a.traceSize(n)),
		HeaderBytes: a.headerBytes,
		Runs:        []LengthRun{{Offset: a.start, Samples: n}},
	}
}

// findLayout finds the lengths of the traces. The binary header gives the count inBinary, and each
// trace header gives one too. Any of them may be stale, and a wrong count can divide the area by
// chance, so the places where the trace headers stand decide.
func (a *traceArea) findLayout(inBinary int) (Layout, error) {
	inTrace := a.first.sampling().count
	for _, n := range []int{inBinary, inTrace} {
		if a.headersRecur(n, (*Header).resembles) {
			// A stale count may span several whole traces.
			return a.fixed(cmp.Or(a.shortestRecurring(n/2), n)), nil
		}
	}
	if layout, err := a.followHeaders(inBinary); len(layout.Runs) > 1 || err != nil {
		return layout, err
	}
	if n := a.shortestRecurring(math.MaxUint16 + 1); n > 0 {
		return a.fixed(n), nil
	}
	// There is one trace, or the trace headers say nothing of the sampling.
	for _, n := range []int{inBinary, inTrace} {
		if a.fits(n) {
			return a.fixed(n), nil
		}
	}
	return Layout{}, a.leftOverError(inBinary, inTrace)
}

// followHeaders goes from each trace header to the next by the count that it gives. It returns an
// empty layout unless that leads exactly to the end of the area.
func (a *traceArea) followHeaders(inBinary int) (Layout, error) {
	if a.isOnlyTruncated() {
		return Layout{}, nil
	}
	layout := Layout{HeaderBytes: a.headerBytes}
	for at := int64(0); at != a.size; layout.Traces++ {
		if at+a.headerBytes > a.size {
			return Layout{}, nil
		}
		h, err := a.header(at)
		if err != nil {
			return Layout{}, err
		}
		s := h.sampling()
		if s == (sampling{}) {
			return Layout{}, nil
		}
		if s.count == 0 {
			s.count = inBinary
		}
		if last := len(layout.Runs) - 1; last < 0 || layout.Runs[last].Samples != s.count {
			layout.Runs = append(layout.Runs, LengthRun{First: layout.Traces, Offset: a.start + at, Samples: s.count})
		}
		if len(layout.Runs) > maxLengthRuns {
			return Layout{}, fmt.Errorf("the length of its traces changes more than %d times; "+
				"split the file, or pad its traces to one length", maxLengthRuns)
		}
		at += a.traceSize(s.count)
	}
	return layout, nil
}

// isOnlyTruncated reports whether the last header of a file whose traces have one length is where it
// should be, and its trace is cut short. Such a file need not be read through.
func (a *traceArea) isOnlyTruncated() bool {
	n := a.first.sampling().count
	stride := a.traceSize(n)
	last, err := a.header((a.size - a.headerBytes) / stride * stride)
	return err == nil && !a.fits(n) && last.sampling() == a.first.sampling()
}

func (a *traceArea) leftOverError(inBinary, inTrace int) error {
	n := inBinary
	if n == 0 {
		n = inTrace
	}
	if n == 0 {
		return errors.New("no header gives a sample count; set bytes 115-116 of every trace header")
	}
	return fmt.Errorf("the file holds %d whole traces of %d samples and %d bytes left over; "+
		"it is truncated, padded or joined from several files, "+
		"or bytes 3505-3508 miscount its extended headers, so copy or export it again",
		a.size/a.traceSize(n), n, a.size%a.traceSize(n))
}
