package survey

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"rtm.example/rtm/io/segy"
)

// runs returns where a shot's traces are.
func (s *Survey) runs(shot *Shot) (_ []run, err error) {
	x := s.held
	if x == nil {
		if x, err = s.findTable(); err != nil {
			return nil, err
		}
		defer x.Close()
	}
	runs, err := readRuns(x.table(), shot, len(s.Files))
	if errors.Is(err, errDamaged) {
		_ = os.Remove(x.Name()) // so that the next run makes it anew
	}
	if err != nil {
		return nil, fmt.Errorf("reading the index %s: %w; run again", x.Name(), err)
	}
	return runs, nil
}

// fileTraces reads a shot's traces in the order of the files, with one file open at a time.
func (s *Survey) fileTraces(shot *Shot, wanted func(trace int) bool) ([]Trace, error) {
	runs, err := s.runs(shot)
	if err != nil {
		return nil, err
	}
	r := shotReader{survey: s, shot: shot, wanted: wanted, traces: make([]Trace, 0, shot.Traces)}
	for len(runs) > 0 {
		file := runs[0].file
		var places []int
		for ; len(runs) > 0 && runs[0].file == file; runs = runs[1:] {
			for i := range int(runs[0].count) {
				places = append(places, int(runs[0].first)+i*int(runs[0].step))
			}
		}
		slices.Sort(places)
		err := r.readFile(int(file), places)
		if changed := s.checkUnchanged(int(file)); errors.Is(changed, ErrChanged) {
			return nil, changed // also where the change made the reading fail
		}
		if err != nil {
			return nil, err
		}
	}
	return r.traces, nil
}

type shotReader struct {
	survey *Survey
	shot   *Shot
	wanted func(trace int) bool
	traces []Trace
}

// wants reports whether the samples are wanted of the trace that comes so many after those already read.
func (r *shotReader) wants(ahead int) bool { return r.wanted != nil && r.wanted(len(r.traces)+ahead) }

// belongs reports whether a header is one of the shot's.
func (r *shotReader) belongs(h row) bool {
	const rounding = 0.011 // m
	for a, x := range h.source {
		if math.Abs(x-r.shot.MapSource[a]) > r.shot.Wobble+rounding {
			return false
		}
	}
	return h.fate == usable && (r.survey.Reciprocal || h.number == r.shot.Number)
}

// readFile appends the traces at some rising places in a file, and reads adjacent ones together.
func (r *shotReader) readFile(file int, places []int) error {
	f, err := r.survey.open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	for len(places) > 0 {
		n, samples := 1, r.wants(0)
		for n < len(places) && places[n] == places[0]+n && r.wants(n) == samples {
			n++
		}
		if err := r.read(r.survey.Files[file], f, places[0], n, samples); err != nil {
			return err
		}
		places = places[n:]
	}
	return nil
}

// read appends n adjacent traces.
func (r *shotReader) read(path string, f *segy.File, first, n int, withSamples bool) error {
	weights := make([]float32, n)
	err := f.Scan(first, n, func(trace int, h *segy.Header) error {
		row := r.survey.decode(f, h)
		if !r.belongs(row) {
			return fmt.Errorf("%s changed after it was indexed: trace %d no longer belongs to the shot; run again", path, trace+1)
		}
		weights[trace-first] = f.WeightOf(h)
		r.traces = append(r.traces, Trace{Receiver: row.receiver, Start: row.start, Interval: row.interval, Count: f.Samples})
		return nil
	})
	if err != nil || !withSamples {
		return err
	}
	values := make([]float32, n*f.Samples)
	if err := f.ReadUnbiased(values, first); err != nil {
		return err
	}
	for i, weight := range weights {
		samples := values[i*f.Samples:][:f.Samples:f.Samples]
		for k := 0; k < len(samples) && weight != 1; k++ {
			samples[k] *= weight
		}
		r.traces[len(r.traces)-n+i].Samples = samples
	}
	return nil
}
