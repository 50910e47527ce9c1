package survey

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

// ChooseRecords has shots written in the format that path names, if it can hold them. The byte order
// is "big", "little" or, for the format's usual one, "auto". It does not look at the file system.
func (s *Survey) ChooseRecords(path, byteOrder string) (err error) {
	if e := extension(path); e != ".sgy" && e != ".segy" && e != ".su" {
		return fmt.Errorf("%s: shots are written as SEG-Y or SU; end the name in .sgy, .segy or .su", path)
	}
	if s.Records, err = s.encoder(path); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if byteOrder != "auto" {
		s.Records.LittleEndian = byteOrder == "little"
	}
	if s.Records.Bare && s.OddStart != 0 {
		return fmt.Errorf("%s: SU holds a recording delay of whole milliseconds up to 32767, not %g; end the name in .sgy", path, 1e3*s.OddStart)
	}
	if _, err := s.scalarsFor(regionOf(s.Model).onMap()); err != nil {
		return fmt.Errorf("%s: %w; move model.origin and data.datum nearer to zero", path, err)
	}
	return nil
}

// CreateRecords makes a file of the chosen format, under any name, with a place for each shot.
// The caller renames it once [Survey.WriteRecords] has filled every place.
func (s *Survey) CreateRecords(path string) error {
	e := s.Records
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	err = e.WriteHeaders(f, []string{
		"Modelled shot records. Lengths in metres.",
		"Bytes: field record 9, source X/Y 73 77, receiver X/Y 81 85, scalar 71,",
		"receiver elevation 41, surface elevation 45, source depth 49, scalar 69.",
	})
	return errors.Join(err, f.Truncate(e.Offset(s.traces())), f.Sync(), f.Close())
}

// WriteRecords writes s.Shots[shot] to its place in a file from [Survey.CreateRecords].
// The gather is the one from [Survey.Geometry], with samples. Shots may be written
// in any order, by several processes at once.
func (s *Survey) WriteRecords(path string, shot int, g *Gather) error {
	e := s.Records
	traces, err := s.mapTraces(shot, nil)
	if err != nil {
		return err
	}
	if len(g.Traces) != len(traces) {
		return fmt.Errorf("%s: shot %d has a place for %d traces, not %d", path, s.Shots[shot].Number, len(traces), len(g.Traces))
	}
	for i := range traces {
		traces[i].Samples = g.Traces[i].Samples
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(io.NewOffsetWriter(f, e.Offset(s.Shots[shot].Preceding)), 1<<20)
	if err := errors.Join(s.writeShot(w, e, &s.Shots[shot], traces), f.Sync(), f.Close()); err != nil {
		return fmt.Errorf("writing shot %d to %s: %w", s.Shots[shot].Number, path, err)
	}
	return nil
}

func (s *Survey) encoder(path string) (segy.Encoder, error) {
	a := s.Samplings[0]
	if len(s.Samplings) > 1 {
		b := s.Samplings[1]
		return segy.Encoder{}, fmt.Errorf("one file cannot hold traces of %d samples every %g s and of %d every %g s; model each kind of data.files in a run of its own",
			a.Count, a.Interval, b.Count, b.Interval)
	}
	cure := "resample data.files"
	if s.Layout != nil {
		cure = "change survey.interval or survey.duration"
	}
	e := su.EncoderFor(path, a.Count, int(math.Round(a.Interval*1e6)))
	if math.Abs(a.Interval*1e6-float64(e.Interval)) > 1e-6 {
		return e, fmt.Errorf("SEG-Y and SU hold a sample interval of whole microseconds, not %g s; %s", a.Interval, cure)
	}
	if err := e.Check(); err != nil {
		return e, fmt.Errorf("%w; %s", err, cure)
	}
	return e, nil
}
