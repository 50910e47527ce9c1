package segy

import (
	"errors"
	"fmt"
	"math"
)

// A sampling is what one header says of the traces. A value of 0 means that it does not say.
type sampling struct {
	count    int
	interval float64
}

// sampling returns the count and interval in the binary header. The wider fields of revision 2
// override the original ones.
func (h *fileHeader) sampling() sampling {
	s := sampling{int(h.field(sampleCountByte, 2)), float64(h.field(intervalByte, 2))}
	if n := h.revision2Field(extendedSampleCountByte, 4); n > 0 {
		s.count = int(n)
	}
	dt := math.Float64frombits(uint64(h.revision2Field(extendedIntervalByte, 8)))
	if dt > 0 && !math.IsInf(dt, 0) {
		s.interval = dt
	}
	return s
}

// readSampling sets the number of traces, their sample count and their interval. The binary header
// and the first trace header both give the last two, and processing often leaves one of them stale.
// The header whose count fits dataSize, the bytes that the traces fill, is believed.
func (f *File) readSampling(h *fileHeader, dataSize int64) error {
	first, err := f.headerAt(f.firstTrace)
	if err != nil {
		return err
	}
	inBinary := h.sampling()
	inTrace := sampling{first.Get(SampleCount), float64(first.Get(sampleInterval))}
	count, err := f.chooseSampleCount(inBinary.count, inTrace.count, dataSize)
	if err != nil {
		return err
	}
	believed, other := inBinary, inTrace
	if count != inBinary.count {
		believed, other = inTrace, inBinary
	}

	f.Samples = count
	f.Traces = int(dataSize / f.traceSize(count))
	f.Interval = believed.interval
	if f.Interval == 0 {
		f.Interval = other.interval
	}
	f.trustTraceCounts = inTrace.count == f.Samples
	f.trustTraceIntervals = inTrace.interval == f.Interval

	countsDiffer := inBinary.count != inTrace.count && min(inBinary.count, inTrace.count) > 0
	if countsDiffer {
		f.warn("the binary header gives %d samples per trace and the first trace header %d; "+
			"using %d, which fits the file's size", inBinary.count, inTrace.count, f.Samples)
	}
	if math.Abs(believed.interval-other.interval) >= 1 && min(believed.interval, other.interval) > 0 {
		warning := f.warn("the binary header gives a sample interval of %g and the first trace header %g; "+
			"using %g", inBinary.interval, inTrace.interval, f.Interval)
		if !countsDiffer { // Nothing shows which header is stale.
			f.Conflict = &IntervalConflict{Other: other.interval, Warning: warning}
		}
	}
	return nil
}

// chooseSampleCount returns the true one of the sample counts in the binary header and in the first
// trace header. A wrong count can divide dataSize by chance, so the trace header's count wins only
// if the last trace repeats it.
func (f *File) chooseSampleCount(inBinary, inTrace int, dataSize int64) (int, error) {
	fits := func(n int) bool { return n > 0 && dataSize%f.traceSize(n) == 0 }
	severalTraces := dataSize > f.traceSize(inTrace)
	if inTrace != inBinary && fits(inTrace) && (severalTraces || !fits(inBinary)) {
		last, err := f.headerAt(f.firstTrace + dataSize - f.traceSize(inTrace))
		if err != nil {
			return 0, err
		}
		if last.Get(SampleCount) == inTrace {
			return inTrace, nil
		}
	}
	if fits(inBinary) {
		return inBinary, nil
	}

	// Neither count fits, so find the most helpful explanation.
	if err := f.checkEqualLengths(inTrace, dataSize); err != nil {
		return 0, err
	}
	n := inBinary
	if n == 0 {
		n = inTrace
	}
	if n == 0 {
		return 0, errors.New("no header gives a sample count; set bytes 115-116 of every trace header")
	}
	return 0, fmt.Errorf("the file holds %d whole traces of %d samples and %d bytes left over; "+
		"it is truncated, padded or joined from several files, "+
		"or bytes 3505-3508 miscount its extended headers, so copy or export it again",
		dataSize/f.traceSize(n), n, dataSize%f.traceSize(n))
}

// checkEqualLengths returns an error if a trace has another length than the n samples of the first.
// The traces fill dataSize bytes.
func (f *File) checkEqualLengths(n int, dataSize int64) error {
	stride := f.traceSize(n)
	headers := int((dataSize-f.headersSize)/stride) + 1
	last, err := f.headerAt(f.firstTrace + int64(headers-1)*stride)
	if err != nil {
		return err
	}
	if n == 0 || last.Get(SampleCount) == n {
		return nil // The file is only truncated, and need not be read through.
	}

	errStop := errors.New("stop at the first other count")
	h := Header{littleEndian: f.LittleEndian}
	err = f.file.Records(f.firstTrace, stride, headers, traceHeaderSize, func(i int, b []byte) error {
		h.raw = [traceHeaderSize]byte(b)
		count := h.Get(SampleCount)
		switch {
		case count == n:
			return nil
		case f.confirmsLength(f.firstTrace+int64(i)*stride, &h):
			return unequalLengthError(i, count, n)
		}
		return errStop
	})
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}

// confirmsLength reports whether the trace at an offset really has the length that its header h
// gives. It does if the file ends there, or if a header with the same sample interval follows.
func (f *File) confirmsLength(offset int64, h *Header) bool {
	end := offset + f.traceSize(h.Get(SampleCount))
	if end == f.file.Size {
		return true
	}
	interval := h.Get(sampleInterval)
	next, err := f.headerAt(end)
	return err == nil && interval != 0 && next.Get(sampleInterval) == interval
}

func unequalLengthError(trace, samples, samplesInFirst int) error {
	return fmt.Errorf("trace %d has %d samples and the first has %d; "+
		"traces of several lengths in one file are not read, "+
		"so export it padded with zeros to one trace length, or as a file for each length",
		trace+1, samples, samplesInFirst)
}
