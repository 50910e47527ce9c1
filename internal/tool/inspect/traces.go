package inspect

import (
	"context"

	"rtm.example/rtm/internal/data/survey"
)

// A traceFile is an open SEG-Y or SU file.
type traceFile struct{ *survey.Probe }

func openTraces(path string, o Options) (traceFile, error) {
	p, err := survey.OpenProbe(path, survey.OptionsOf(o.Data))
	return traceFile{p}, err
}

// readTraces fills in the summary of a SEG-Y or SU file, which may hold shots or a volume.
func (s *Summary) readTraces(ctx context.Context, o Options) error {
	f, err := openTraces(s.File, o)
	if err != nil {
		return err
	}
	defer f.Close()
	scan, err := scanHeaders(ctx, f, o)
	if err != nil {
		return err
	}
	s.setHeaders(f, scan)

	subset, stats, err := f.readSubset(scan.subsetTraces())
	if err != nil {
		return err
	}
	if o.MaxTraces == 0 {
		f.ReadAsStated() // The range can then be compared with what other programs show.
		stats, err = f.readAll(ctx)
		if err != nil {
			return err
		}
	}
	s.setValues(stats)

	// A velocity model may have stray coordinates in its headers, but shots are never all positive.
	allVelocities := stats.couldBeVelocity() && stats.finite.Min > 0
	if scan.hasOffsets && !allVelocities {
		s.summariseShots(scan, subset, o)
		return nil
	}
	if scan.live == 0 {
		s.warn(`no trace is used; live ones have the identification code 0, 1 or 11 in bytes 29-30, ` +
			`pass data.select, and with receiver_depth = "water-depth" have one`)
	}
	s.summariseVolume(ctx, stats, o)
	return nil
}

// setHeaders stores what the file header and the scan of the trace headers show.
func (s *Summary) setHeaders(f traceFile, scan *headerScan) {
	s.Traces, s.Samples = f.Traces, f.Samples
	s.Headers = &Headers{
		Interval: f.Interval, ByteOrder: "big", SampleFormat: f.Format, Feet: f.Feet, Text: f.Text,
		First: scan.first, Last: scan.last, Dead: f.Traces - scan.live, Fields: scan.fields.nonZero(),
		Statistics: f.Statistics,
	}
	if f.Recording.Reversed {
		s.Polarity = "reversed"
	}
	if f.LittleEndian {
		s.ByteOrder = "little"
	}
	s.addWarnings(f.Warnings)
}

// summariseShots completes the summary of a file of shots. The subset of traces gives the spectrum.
func (s *Summary) summariseShots(scan *headerScan, subset [][]float32, o Options) {
	s.Kind = Shots
	s.Survey = scan.finishSurvey()
	interval := s.Interval / 1e6
	s.Survey.Spectrum = NewSpectrum(subset, interval)
	if s.Survey.Spectrum != nil {
		s.Survey.Spectrum.refitAboveSwell(subset, interval)
	}
	scan.warnOfHeaders(s)
	if o.MaxTraces > 0 {
		// A quick summary may be one of thousands and is not drawn, so it keeps only what is small.
		s.Survey.sources, s.Survey.receivers = nil, nil
		s.Text = nil
	}
}

// summariseVolume completes the summary of a SEG-Y or SU file that does not hold shots.
func (s *Summary) summariseVolume(ctx context.Context, stats sampleStats, o Options) {
	noGrid := s.findGrid(o.Model)
	switch {
	case stats.couldBeVelocity():
		s.Kind = Velocity
		if noGrid != nil {
			s.warn("%v", noGrid)
		}
		s.checkVelocity(ctx, o)
	case noGrid == nil:
		s.Kind = Volume
	default:
		s.Kind = Traces
		s.warn("it cannot be migrated as shots, since bytes 73-88 do not place sources and receivers apart; " +
			"if other bytes do, name them in [data.headers]")
		s.warn("it cannot be placed as a model: %v", noGrid)
	}
}

// readSubset reads the listed traces, until they fill a few chunks.
func (f traceFile) readSubset(indices []int) (traces [][]float32, stats sampleStats, err error) {
	for _, index := range indices {
		samples := make([]float32, min(f.Samples, chunkSamples/8))
		if err := f.Read(samples, index, 0, len(samples)); err != nil {
			return nil, stats, err
		}
		stats.add(samples)
		if stats.count > 4*chunkSamples {
			break
		}
		traces = append(traces, samples)
	}
	return traces, stats, nil
}

// readAll returns the statistics of every sample. It reads several short traces at once, and a
// very long trace in parts.
func (f traceFile) readAll(ctx context.Context) (stats sampleStats, err error) {
	buffer := make([]float32, min(chunkSamples, f.Traces*f.Samples))
	tracesPerRead := max(chunkSamples/f.Samples, 1)
	for first := 0; first < f.Traces; first += tracesPerRead {
		traces := min(tracesPerRead, f.Traces-first)
		for from := 0; from < f.Samples && ctx.Err() == nil; from += chunkSamples {
			to := min(from+chunkSamples, f.Samples)
			chunk := buffer[:traces*(to-from)]
			if err := f.Read(chunk, first, from, to); err != nil {
				return stats, err
			}
			stats.add(chunk)
		}
	}
	return stats, ctx.Err()
}
