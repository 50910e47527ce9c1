package survey

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"rtm.example/rtm/io/segy"
)

// readTraces reads a shot's traces in the order of the files, with one file open at a time.
func (s *Survey) readTraces(shot *Shot, wanted func(trace int) bool) ([]Trace, error) {
	runs, err := s.runsOf(shot)
	if err != nil {
		return nil, err
	}
	r := shotReader{survey: s, shot: shot, wanted: wanted, traces: make([]Trace, 0, shot.Traces)}
	for len(runs) > 0 {
		file := int(runs[0].file)
		var numbers []int
		for len(runs) > 0 && int(runs[0].file) == file {
			numbers = runs[0].appendTraces(numbers)
			runs = runs[1:]
		}
		slices.Sort(numbers)
		readErr := r.readFile(file, numbers)
		// A changed file comes first, since the change may be why the reading failed.
		if err := s.checkFileUnchanged(file); err != nil {
			return nil, err
		}
		if readErr != nil {
			return nil, readErr
		}
	}
	return r.traces, nil
}

// runsOf looks up in the index file where a shot's traces are.
func (s *Survey) runsOf(shot *Shot) ([]run, error) {
	index := s.heldIndex
	if index == nil {
		opened, err := s.openIndex()
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		index = opened
	}
	runs, err := readRuns(index.runTable(), shot, len(s.Files))
	if errors.Is(err, errDamaged) {
		_ = os.Remove(index.Name()) // The next run then builds it again.
	}
	if err != nil {
		return nil, fmt.Errorf("reading the index %s: %w; run again", index.Name(), err)
	}
	return runs, nil
}

// A shotReader collects the traces of one shot from the files that hold them.
type shotReader struct {
	survey *Survey
	shot   *Shot
	// wanted says which traces need their samples, by their index in traces.
	wanted func(trace int) bool
	traces []Trace
}

// readFile appends the traces of a file that have the given rising numbers. It reads adjacent traces
// of one length together.
func (r *shotReader) readFile(file int, numbers []int) error {
	f, err := r.survey.openFile(file)
	if err != nil {
		return err
	}
	defer f.Close()
	for len(numbers) > 0 {
		first, next := numbers[0], len(r.traces)
		withSamples := r.wanted(next)
		n := 1
		for n < len(numbers) && numbers[n] == first+n && r.wanted(next+n) == withSamples &&
			f.SamplesOf(first+n) == f.SamplesOf(first) {
			n++
		}
		corrections, err := r.appendHeaders(r.survey.Files[file], f, first, n)
		if err != nil {
			return err
		}
		if withSamples {
			if err := readSamples(r.traces[next:], corrections, f, first); err != nil {
				return err
			}
		}
		numbers = numbers[n:]
	}
	return nil
}

// appendHeaders appends n adjacent traces without their samples, and returns their corrections.
func (r *shotReader) appendHeaders(path string, f *segy.File, first, n int) ([]correction, error) {
	corrections := make([]correction, n)
	err := f.Scan(first, n, func(trace int, h *segy.Header) error {
		info := r.survey.decodeHeader(f, trace, h)
		if !r.belongs(info) {
			return fmt.Errorf("%s changed after it was indexed: trace %d no longer belongs to the shot; "+
				"run again", path, trace+1)
		}
		corrections[trace-first] = r.survey.correctionOf(f, h)
		r.traces = append(r.traces, Trace{
			Receiver: info.receiver, Water: info.waterDepths,
			Start: info.start, Interval: info.interval, Count: int(info.samples),
		})
		return nil
	})
	return corrections, err
}

// belongs reports whether a trace is one of the shot's.
func (r *shotReader) belongs(info traceInfo) bool {
	const rounding = 0.011 // metres; the index keeps positions to the centimetre
	for a, x := range info.source {
		if math.Abs(x-r.shot.MapSource[a]) > r.shot.Wobble+rounding {
			return false
		}
	}
	return info.status == usable && (r.survey.Reciprocal || info.number == r.shot.Number)
}

// readSamples gives some traces of one length the corrected samples of the file's traces from first on.
func readSamples(traces []Trace, corrections []correction, f *segy.File, first int) error {
	n := f.SamplesOf(first)
	values := make([]float32, len(traces)*n)
	if err := f.ReadUnbiasedTo(values, first, n); err != nil {
		return err
	}
	for i, c := range corrections {
		traces[i].Samples = values[i*n:][:n:n]
		c.apply(traces[i].Samples)
	}
	return nil
}
