package segy

import "fmt"

// Scan calls visit with the headers of n consecutive traces, starting at first. It stops at the first
// error that visit returns. A header is valid only during the call.
func (f *File) Scan(first, n int, visit func(trace int, h *Header) error) error {
	start, err := f.offsetOf(first, n)
	if err != nil {
		return err
	}
	stride := f.traceSize(f.Samples)
	length := int(min(f.headersSize, 2*traceHeaderSize)) // Only the first extension is used.
	h := Header{littleEndian: f.LittleEndian, fromSU: f.Bare, remapped: f.remapped}
	return f.file.Records(start, stride, n, length, func(i int, b []byte) error {
		h.raw = [traceHeaderSize]byte(b)
		h.extension = asExtension(b[traceHeaderSize:])
		count := h.Get(SampleCount)
		otherCount := f.trustTraceCounts && count != f.Samples && count != 0
		// The header of a dead trace may hold anything, so its count needs confirming.
		if otherCount && (h.Live() || f.confirmsLength(start+int64(i)*stride, &h)) {
			return fmt.Errorf("%s: %w", f.file.Name(), unequalLengthError(first+i, count, f.Samples))
		}
		return visit(first+i, &h)
	})
}

// IntervalOf returns a trace's own sample interval (bytes 117-118), in the unit of File.Interval. It
// returns the file's interval if the trace gives none, or if the trace headers are known to be wrong.
func (f *File) IntervalOf(h *Header) float64 {
	if dt := h.Get(sampleInterval); f.trustTraceIntervals && dt != 0 {
		return float64(dt)
	}
	return f.Interval
}

// Read fills dst with the samples [from, to) of consecutive traces, starting at the trace first.
// The length of dst sets the number of traces, which lie one after another in it.
func (f *File) Read(dst []float32, first, from, to int) error {
	n := to - from
	if from < 0 || n <= 0 || to > f.Samples || len(dst)%n != 0 {
		return fmt.Errorf("%s: samples [%d, %d) of traces of %d cannot fill %d values",
			f.file.Name(), from, to, f.Samples, len(dst))
	}
	return f.visitSamples(first, len(dst)/n, from, to, func(i int, b []byte) error {
		f.sample.Decode(dst[i*n:][:n], b)
		return nil
	})
}

// visitSamples calls visit with the bytes of the samples [from, to) of n traces, starting at first.
// The index that it passes counts from that trace.
func (f *File) visitSamples(first, n, from, to int, visit func(i int, b []byte) error) error {
	start, err := f.offsetOf(first, n)
	if err != nil {
		return err
	}
	length := (to - from) * f.sample.Size
	return f.file.Records(start+f.traceSize(from), f.traceSize(f.Samples), n, length, visit)
}

// offsetOf returns the offset of the trace first, or an error unless the file has n traces from there.
func (f *File) offsetOf(first, n int) (int64, error) {
	if first < 0 || n < 0 || n > f.Traces-first {
		return 0, fmt.Errorf("%s has %d traces, and so not traces %d to %d",
			f.file.Name(), f.Traces, first+1, first+n)
	}
	return f.firstTrace + int64(first)*f.traceSize(f.Samples), nil
}
