package segy

import "fmt"

// Scan calls visit with the headers of n consecutive traces, starting at first. It stops at the first
// error that visit returns. A header is valid only during the call.
func (f *File) Scan(first, n int, visit func(trace int, h *Header) error) error {
	length := int(min(f.layout.HeaderBytes, 2*traceHeaderSize)) // Only the first extension is used.
	h := Header{littleEndian: f.LittleEndian, fromSU: f.Bare, remapped: f.remapped}
	return f.eachRun(first, n, func(first, n, samples int) error {
		return f.file.Records(f.offsetOf(first), f.traceSize(samples), n, length, func(i int, b []byte) error {
			h.raw = [traceHeaderSize]byte(b)
			h.extension = asExtension(b[traceHeaderSize:])
			if count := h.sampling().count; count != samples && count != 0 && f.hasOwnLength(first+i, &h) {
				return fmt.Errorf("%s: trace %d has %d samples, although the file's size and its other traces "+
					"give %d; export it padded with zeros to one trace length", f.file.Name(), first+i+1, count, samples)
			}
			return visit(first+i, &h)
		})
	})
}

// hasOwnLength reports whether a trace really has the count in its header h, which is not that of the
// layout. It does if the next header stands where that count puts it, and not where the layout does.
// Otherwise the count is stale.
func (f *File) hasOwnLength(trace int, h *Header) bool {
	headerFollows := func(samples int) bool {
		next, err := f.headerAt(f.offsetOf(trace)+f.traceSize(samples), f.layout.HeaderBytes)
		return err == nil && next.resembles(h)
	}
	return !headerFollows(f.SamplesOf(trace)) && trace < f.Traces-1 && headerFollows(h.sampling().count)
}

// IntervalOf returns a trace's own sample interval (bytes 117-118), in the unit of File.Interval. It
// returns the file's interval if the trace gives none, or if the trace headers are known to be wrong.
func (f *File) IntervalOf(h *Header) float64 {
	if dt := h.sampling().interval; f.trustTraceIntervals && dt != 0 {
		return dt
	}
	return f.Interval
}

// Uneven reports whether the traces have several lengths.
func (f *File) Uneven() bool { return len(f.layout.Runs) > 1 }

// SamplesOf returns the number of samples in a trace. It is File.Samples unless the file is [File.Uneven].
func (f *File) SamplesOf(trace int) int {
	if !f.Uneven() {
		return f.Samples
	}
	return f.layout.Runs[f.layout.runOf(trace)].Samples
}

// Read fills dst with the samples [from, to) of consecutive traces, starting at the trace first.
// The length of dst sets the number of traces, which lie one after another in it. A trace that is
// shorter than File.Samples is padded with zeros.
func (f *File) Read(dst []float32, first, from, to int) error {
	return f.decodeSamples(dst, first, from, to, f.sample.Decode)
}

// decodeSamples is [File.Read] with a function that fills a trace from its bytes.
func (f *File) decodeSamples(dst []float32, first, from, to int, decode func(trace []float32, b []byte)) error {
	width := to - from
	if from < 0 || width <= 0 || to > f.Samples || len(dst)%width != 0 {
		return fmt.Errorf("%s: samples [%d, %d) of traces of %d cannot fill %d values",
			f.file.Name(), from, to, f.Samples, len(dst))
	}
	return f.eachRun(first, len(dst)/width, func(trace, n, samples int) error {
		part := dst[(trace-first)*width:][:n*width]
		stored := min(to, samples) - from
		if stored < width {
			clear(part)
		}
		start := f.offsetOf(trace) + f.traceSize(from)
		return f.file.Records(start, f.traceSize(samples), n, stored*f.sample.Size, func(i int, b []byte) error {
			decode(part[i*width:][:stored], b)
			return nil
		})
	})
}

// eachRun divides n traces from first on into runs of one length, and calls visit with each. It
// returns an error unless the file has those traces.
func (f *File) eachRun(first, n int, visit func(first, n, samples int) error) error {
	if first < 0 || n < 0 || n > f.Traces-first {
		return fmt.Errorf("%s has %d traces, and so not traces %d to %d", f.file.Name(), f.Traces, first+1, first+n)
	}
	runs, end := f.layout.Runs, first+n
	for r := f.layout.runOf(first); first < end; r++ {
		next := end
		if r+1 < len(runs) {
			next = min(end, runs[r+1].First)
		}
		if err := visit(first, next-first, runs[r].Samples); err != nil {
			return err
		}
		first = next
	}
	return nil
}

// traceSize returns the bytes in a trace of n samples, with its headers. That is also the offset of
// sample n within a longer trace.
func (f *File) traceSize(n int) int64 { return f.layout.HeaderBytes + int64(n)*int64(f.sample.Size) }

// offsetOf returns where the header of a trace begins.
func (f *File) offsetOf(trace int) int64 {
	run := f.layout.Runs[f.layout.runOf(trace)]
	return run.Offset + int64(trace-run.First)*f.traceSize(run.Samples)
}
