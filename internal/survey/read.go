package survey

import (
	"errors"
	"fmt"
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

// fileTraces reads a shot's traces, with one file open at a time.
func (s *Survey) fileTraces(shot *Shot, samples bool) ([]Trace, error) {
	runs, err := s.runs(shot)
	if err != nil {
		return nil, err
	}
	r := shotReader{survey: s, key: keyOf(shot.Number, shot.MapSource), samples: samples, traces: make([]Trace, 0, shot.Traces)}
	if s.Reciprocal {
		r.key.number = 0
	}
	for len(runs) > 0 {
		n := slices.IndexFunc(runs, func(r run) bool { return r.file != runs[0].file })
		if n < 0 {
			n = len(runs)
		}
		if err := r.readFile(int(runs[0].file), runs[:n]); err != nil {
			return nil, err
		}
		runs = runs[n:]
	}
	return r.traces, nil
}

type shotReader struct {
	survey  *Survey
	key     shotKey
	samples bool
	traces  []Trace
}

func (r *shotReader) readFile(file int, runs []run) error {
	f, err := r.survey.open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	for _, run := range runs {
		adjacent := 1
		if run.step == 1 {
			adjacent = int(run.count)
		}
		for i := 0; i < int(run.count); i += adjacent {
			if err := r.read(r.survey.Files[file], f, int(run.first)+i*int(run.step), adjacent); err != nil {
				return err
			}
		}
	}
	return nil
}

// read appends n adjacent traces.
func (r *shotReader) read(path string, f *segy.File, first, n int) error {
	weights := make([]float32, n)
	err := f.Scan(first, n, func(trace int, h *segy.Header) error {
		row := r.survey.decode(f, h)
		if row.fate != usable || row.key() != r.key {
			return fmt.Errorf("%s changed after it was indexed: trace %d no longer belongs to the shot; run again", path, trace+1)
		}
		weights[trace-first] = f.WeightOf(h)
		r.traces = append(r.traces, Trace{Receiver: row.receiver, Start: row.start, Interval: row.interval, Count: f.Samples})
		return nil
	})
	if err != nil || !r.samples {
		return err
	}
	values := make([]float32, n*f.Samples)
	if err := f.Read(values, first, 0, f.Samples); err != nil {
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
