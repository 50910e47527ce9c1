package survey

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

// ChooseRecords sets the format in which modelled shot records are written, from the extension of
// path. It returns an error if that format cannot hold the survey. The file is big-endian unless
// byteOrder is "little". It does not touch the file system.
func (s *Survey) ChooseRecords(path, byteOrder string) error {
	if !slices.Contains([]string{".sgy", ".segy", ".su"}, extension(path)) {
		return fmt.Errorf("%s: shots are written as SEG-Y or SU; end the name in .sgy, .segy or .su", path)
	}
	e, err := s.encoderFor(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	e.LittleEndian = byteOrder == "little"
	s.describeEnsembles(&e)
	if e.Bare && s.OddStart != 0 {
		return fmt.Errorf("%s: SU holds a recording delay of whole milliseconds up to 32767, not %g; "+
			"end the name in .sgy", path, 1e3*s.OddStart)
	}
	if _, err := s.scalarsFor(regionOf(s.Model).mapBounds()); err != nil {
		return fmt.Errorf("%s: %w; move model.origin and data.datum nearer to zero", path, err)
	}
	s.Records = e
	return nil
}

// describeEnsembles tells an encoder what the modelled traces are. They are the pressure itself,
// whatever the polarity of the traces whose geometry they take.
func (s *Survey) describeEnsembles(e *segy.Encoder) {
	e.PositivePolarity = true
	e.Sorting = segy.CommonSource
	if s.Reciprocal {
		e.Sorting = segy.CommonReceiver
	}
	for _, shot := range s.Shots {
		e.Fold = max(e.Fold, shot.Traces)
	}
}

// encoderFor returns the encoder for the format that path names, if it can hold the traces' sampling.
func (s *Survey) encoderFor(path string) (segy.Encoder, error) {
	sampling := s.Samplings[0]
	if len(s.Samplings) > 1 {
		other := s.Samplings[1]
		return segy.Encoder{}, fmt.Errorf("one file cannot hold traces of %d samples every %g s "+
			"and of %d every %g s; model each kind of data.files in a run of its own",
			sampling.Count, sampling.Interval, other.Count, other.Interval)
	}
	remedy := "resample data.files"
	if s.Layout != nil {
		remedy = "change survey.interval or survey.duration"
	}
	microseconds := sampling.Interval * 1e6
	e := su.EncoderFor(path, sampling.Count, int(math.Round(microseconds)))
	if math.Abs(microseconds-float64(e.Interval)) > 1e-6 {
		return segy.Encoder{}, fmt.Errorf("SEG-Y and SU hold a sample interval of whole microseconds, "+
			"not %g s; %s", sampling.Interval, remedy)
	}
	if err := e.Check(); err != nil {
		return segy.Encoder{}, fmt.Errorf("%w; %s", err, remedy)
	}
	return e, nil
}

// CreateRecords creates a file in the chosen format, with room for every shot. The path may be a
// temporary name, which the caller changes once [Survey.WriteRecords] has written all the shots.
func (s *Survey) CreateRecords(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	err = s.Records.WriteHeaders(f, []string{
		"Modelled shot records. Lengths in metres. A rise in pressure is positive.",
		"Bytes: field record 9, source X/Y 73 77, receiver X/Y 81 85, scalar 71,",
		"receiver elevation 41, surface elevation 45, source depth 49, scalar 69.",
	})
	size := s.Records.Offset(s.traceCount())
	return errors.Join(err, f.Truncate(size), f.Sync(), f.Close())
}

// WriteRecords writes s.Shots[shot] at its offset in a file from [Survey.CreateRecords]. The gather is
// the one from [Survey.Geometry], with samples added. Shots may be written in any order, and by
// several processes at once.
func (s *Survey) WriteRecords(path string, shot int, g *Gather) error {
	// The headers get the original map positions, and not the gather's, which may be projected.
	traces, err := s.tracesOnMap(shot, noTraces)
	if err != nil {
		return err
	}
	number := s.Shots[shot].Number
	if len(g.Traces) != len(traces) {
		return fmt.Errorf("%s: shot %d has a place for %d traces, not %d", path, number, len(traces), len(g.Traces))
	}
	for i := range traces {
		traces[i].Samples = g.Traces[i].Samples
	}

	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	offset := s.Records.Offset(s.Shots[shot].Preceding)
	w := bufio.NewWriterSize(io.NewOffsetWriter(f, offset), 1<<20)
	if err := errors.Join(s.writeShot(w, &s.Shots[shot], traces), f.Sync(), f.Close()); err != nil {
		return fmt.Errorf("writing shot %d to %s: %w", number, path, err)
	}
	return nil
}
