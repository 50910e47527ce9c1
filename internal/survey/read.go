package survey

import (
	"fmt"
	"slices"

	"rtm.example/rtm/io/segy"
)

// fileTraces reads a shot's traces, with one file open at a time.
func (s *Survey) fileTraces(shot *Shot, samples bool) ([]Trace, error) {
	r := shotReader{survey: s, shot: shot, samples: samples, traces: make([]Trace, 0, shot.Traces)}
	for runs := shot.Runs; len(runs) > 0; {
		n := slices.IndexFunc(runs, func(r Run) bool { return r.File != runs[0].File })
		if n < 0 {
			n = len(runs)
		}
		if err := r.readFile(s.Files[runs[0].File], runs[:n]); err != nil {
			return nil, err
		}
		runs = runs[n:]
	}
	return r.traces, nil
}

type shotReader struct {
	survey  *Survey
	shot    *Shot
	samples bool
	traces  []Trace
}

func (r *shotReader) readFile(path string, runs []Run) error {
	f, err := segy.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	for _, run := range runs {
		adjacent := 1
		if run.Step == 1 {
			adjacent = run.Count
		}
		for i := 0; i < run.Count; i += adjacent {
			if err := r.read(path, f, run.First+i*run.Step, adjacent); err != nil {
				return err
			}
		}
	}
	return nil
}

// read appends n adjacent traces.
func (r *shotReader) read(path string, f *segy.File, first, n int) error {
	key := keyOf(r.shot.Number, r.shot.MapSource)
	err := f.Scan(first, n, func(trace int, h *segy.Header) error {
		source, t := r.survey.Depths.decode(f, h)
		if keyOf(h.Get(segy.FieldRecord), source) != key {
			return fmt.Errorf("%s changed after it was indexed: trace %d now belongs to another shot; run again", path, trace+1)
		}
		r.traces = append(r.traces, t)
		return nil
	})
	if err != nil || !r.samples {
		return err
	}
	values := make([]float32, n*f.Samples)
	for i := range n {
		r.traces[len(r.traces)-n+i].Samples = values[i*f.Samples:][:f.Samples:f.Samples]
	}
	return f.Read(values, first, 0, f.Samples)
}
