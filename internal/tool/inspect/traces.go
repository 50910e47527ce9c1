package inspect

import (
	"context"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/io/segy"
)

// A traceFile is an open SEG-Y or SU file.
type traceFile struct{ *survey.Probe }

func openTraces(path string, o Options) (traceFile, error) {
	p, err := survey.OpenProbe(path, survey.OptionsOf(o.Data))
	return traceFile{p}, err
}

func (s *Summary) readTraces(ctx context.Context, o Options) error {
	f, err := openTraces(s.File, o)
	if err != nil {
		return err
	}
	defer f.Close()
	s.Traces, s.Samples = f.Traces, f.Samples
	s.Headers = &Headers{Interval: f.Interval, ByteOrder: "big", SampleFormat: f.Format, Feet: f.Feet, Text: f.Text}
	if s.addNew(f.Warnings); f.LittleEndian {
		s.ByteOrder = "little"
	}
	c := newCensus(f, o)
	if err := f.Scan(0, f.Traces, func(trace int, h *segy.Header) error { c.add(trace, h); return ctx.Err() }); err != nil {
		return err
	}
	s.First, s.Last, s.Dead, s.Fields = c.first, c.last, f.Traces-c.live, c.fields.used()
	some, t, err := f.sample(c.spread())
	if err == nil && o.Glance == 0 {
		f.ReadAsStated() // so that the range can be compared with what other programs show
		t, err = f.tally(ctx)
	}
	if err != nil {
		return err
	}
	if s.adopt(t); c.apart && (!t.speeds() || t.finite.Min <= 0) {
		s.Kind, s.Survey = Shots, c.summary()
		s.Survey.Spectrum = NewSpectrum(some, f.Interval/1e6)
		if s.Survey.Spectrum != nil {
			s.Survey.Spectrum.refitAboveSwell(some, f.Interval/1e6)
		}
		if c.doubt(s); o.Glance > 0 { // one of thousands of files, and not to be drawn
			s.Survey.sources, s.Survey.receivers, s.Text = nil, nil, nil
		}
		return nil
	}
	if c.live == 0 {
		s.warn("no trace is used; live ones have the identification code 0, 1 or 11 in bytes 29-30, pass data.select, and with receiver_depth = \"water-depth\" have one")
	}
	switch err := s.place(o.Model); {
	case t.speeds():
		if s.Kind = Velocity; err != nil {
			s.warn("%v", err)
		}
		s.checkVelocity(ctx, o)
	case err == nil:
		s.Kind = Volume
	default:
		s.Kind = Traces
		s.warn("it cannot be migrated as shots, since bytes 73-88 do not place sources and receivers apart; if other bytes do, name them in [data.headers]")
		s.warn("it cannot be placed as a model: %v", err)
	}
	return nil
}

// sample reads the given traces, for as long as they fit a few chunks.
func (f traceFile) sample(traces []int) (some [][]float32, t tally, err error) {
	for _, trace := range traces {
		samples := make([]float32, min(f.Samples, chunk/8))
		if err := f.Read(samples, trace, 0, len(samples)); err != nil {
			return nil, t, err
		}
		if t.add(samples); t.count > 4*chunk {
			break
		}
		some = append(some, samples)
	}
	return some, t, nil
}

// tally adds up every sample.
func (f traceFile) tally(ctx context.Context) (t tally, err error) {
	values, traces := make([]float32, min(chunk, f.Traces*f.Samples)), max(chunk/f.Samples, 1)
	for first := 0; first < f.Traces; first += traces {
		for from := 0; from < f.Samples && ctx.Err() == nil; from += chunk {
			to := min(from+chunk, f.Samples)
			part := values[:min(traces, f.Traces-first)*(to-from)]
			if err := f.Read(part, first, from, to); err != nil {
				return t, err
			}
			t.add(part)
		}
	}
	return t, ctx.Err()
}
