package segy

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/internal/sys/ranges"
)

// A sampling is what one header says of the traces. A value of 0 means that it does not say.
type sampling struct {
	count    int
	interval float64
}

// override replaces the count and the interval by the wider fields of revision 2, where those are set.
func (s *sampling) override(count int, interval float64) {
	if count > 0 {
		s.count = count
	}
	if interval > 0 && !math.IsInf(interval, 0) {
		s.interval = interval
	}
}

// sampling returns the count and interval in the binary header.
func (h *fileHeader) sampling() sampling {
	s := sampling{int(h.field(sampleCountByte, 2)), float64(h.field(intervalByte, 2))}
	s.override(int(h.revision2Field(extendedSampleCountByte, 4)),
		math.Float64frombits(uint64(h.revision2Field(extendedIntervalByte, 8))))
	return s
}

// sampling returns the count and interval in a trace header and its extension.
func (h *Header) sampling() sampling {
	s := sampling{h.Get(SampleCount), float64(h.Get(sampleInterval))}
	if h.extension != nil {
		s.override(int(h.extensionBits(extensionSampleCountByte, 4)), h.extensionFloat(extensionIntervalByte))
	}
	return s
}

// readSampling sets the sample interval of a file whose layout is known. The binary header and the
// first trace header both give one, and processing often leaves one of them stale. The header whose
// sample count is the true one is believed.
func (f *File) readSampling(inBinary sampling) error {
	first, err := f.headerOf(0)
	if err != nil {
		return err
	}
	inTrace, count := first.sampling(), f.SamplesOf(0)
	believed, other := inBinary, inTrace
	const microsecondsPerMillisecond = 1000
	isInMilliseconds := func(s, other sampling) bool {
		return s.interval*microsecondsPerMillisecond == other.interval
	}
	traceCountIsTrue := count == inTrace.count && count != inBinary.count
	if isInMilliseconds(inBinary, inTrace) || traceCountIsTrue && !isInMilliseconds(inTrace, inBinary) {
		believed, other = inTrace, inBinary
	}
	f.Interval = cmp.Or(f.options.Interval, believed.interval, other.interval)
	f.trustTraceIntervals = inTrace.interval == f.Interval && f.options.Interval == 0

	countsDiffer := inBinary.count != inTrace.count && min(inBinary.count, inTrace.count) > 0
	intervalsDiffer := math.Abs(believed.interval-other.interval) >= 1 && min(believed.interval, other.interval) > 0
	if intervalsDiffer && f.options.Interval == 0 {
		warning := f.warn("the binary header gives a sample interval of %g and the first trace header %g; "+
			"using %g", inBinary.interval, inTrace.interval, f.Interval)
		if !countsDiffer && !isInMilliseconds(other, believed) { // Nothing shows which header is stale.
			f.Conflict = &IntervalConflict{Other: other.interval, Warning: warning}
		}
	}
	if f.options.Layout != nil || f.Uneven() {
		return nil
	}
	return f.checkSampleCounts(inBinary.count, inTrace.count)
}

// checkSampleCounts warns of the headers that give another count than the traces have.
func (f *File) checkSampleCounts(inBinary, inTrace int) error {
	stated := cmp.Or(inTrace, inBinary)
	switch {
	case stated == 0:
		f.warn("no header gives a sample count; using %d, which fits the file's size", f.Samples)
	case inBinary != f.Samples && inTrace != f.Samples:
		return f.checkAllCountsStale(stated)
	case inBinary != inTrace && min(inBinary, inTrace) > 0:
		f.warn("the binary header gives %d samples per trace and the first trace header %d; "+
			"using %d, which fits the file's size", inBinary, inTrace, f.Samples)
	default:
		return f.warnOfLaterCounts()
	}
	return nil
}

// checkAllCountsStale judges a file in which no header gives the true count. If the stated count fits
// samples of another size, the format code may be what is wrong.
func (f *File) checkAllCountsStale(stated int) error {
	sampleBytes := f.Samples * f.sample.Size
	size := sampleBytes / stated
	if f.options.Format == 0 && sampleBytes%stated == 0 && slices.Contains([]int{1, 2, 3, 4, 8}, size) {
		return &FormatError{fmt.Sprintf("its headers give %d samples of %d bytes per trace (sample format %d), "+
			"but each trace has %d bytes. Either the sample count is stale and there are %d samples, "+
			"or the sample format is wrong and they have %d bytes",
			stated, f.sample.Size, f.Format, sampleBytes, f.Samples, size)}
	}
	if f.options.Interval == 0 {
		f.warn("its headers give %d samples per trace, which is stale; using %d, which fits the file's size. "+
			"If the traces were resampled, their sample interval of %g may be stale too", stated, f.Samples, f.Interval)
	}
	return nil
}

// warnOfLaterCounts warns if, in a sample of the live traces, one has a stale count.
func (f *File) warnOfLaterCounts() error {
	const sampledTraces = 8
	for _, trace := range append(ranges.Sample(f.Traces, sampledTraces), f.Traces-1) {
		h, err := f.headerOf(trace)
		if err != nil {
			return err
		}
		if count := h.sampling().count; h.Live() && count != 0 && count != f.Samples {
			f.warn("the header of trace %d gives %d samples, which is stale; using %d, which fits the file's size",
				trace+1, count, f.Samples)
			return nil
		}
	}
	return nil
}
