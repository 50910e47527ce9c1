package survey

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// CheckRecords reports whether the survey's shots can be written in the format that path names.
// It does not look at the file system.
func (s *Survey) CheckRecords(path string) error {
	if e := extension(path); e != ".sgy" && e != ".segy" {
		return fmt.Errorf("%s: shots are written as SEG-Y; end the name in .sgy or .segy", path)
	}
	if _, err := s.encoder(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if _, err := s.scalarsFor(regionOf(s.Model).onMap()); err != nil {
		return fmt.Errorf("%s: %w; move model.origin and data.datum nearer to zero", path, err)
	}
	return nil
}

// CreateRecords makes a SEG-Y file, of any name, with a place for each shot.
// The caller renames it once [Survey.WriteRecords] has filled every place.
func (s *Survey) CreateRecords(path string) error {
	e, err := s.encoder()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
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
	e, err := s.encoder()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	traces, err := s.mapTraces(shot, false)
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

func (s *Survey) encoder() (segy.Encoder, error) {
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
	e := segy.Encoder{Samples: a.Count, Interval: int(math.Round(a.Interval * 1e6))}
	if math.Abs(a.Interval*1e6-float64(e.Interval)) > 1e-6 {
		return e, fmt.Errorf("SEG-Y holds a sample interval of whole microseconds, not %g s; %s", a.Interval, cure)
	}
	if err := e.Check(); err != nil {
		return e, fmt.Errorf("%w; %s", err, cure)
	}
	return e, nil
}

type scalars struct{ coordinate, elevation segy.Scalar }

func (s *Survey) scalarsFor(b bounds) (sc scalars, err error) {
	coordinate, depth := b.reach()
	if sc.coordinate, err = segy.FinestScalar(coordinate); err != nil {
		return sc, err
	}
	sc.elevation, err = segy.FinestScalar(depth + math.Abs(s.Depths.Datum))
	return sc, err
}

// writeShot writes headers that [Depths.decode] inverts. The surface at the source is the datum.
func (s *Survey) writeShot(w *bufio.Writer, e segy.Encoder, shot *Shot, traces []Trace) error {
	var b bounds
	b.include(shot.MapSource)
	for _, t := range traces {
		b.include(t.Receiver)
	}
	sc, err := s.scalarsFor(b)
	if err != nil {
		return err
	}
	var h segy.Header
	source, d, xy, z := shot.MapSource, s.Depths, sc.coordinate.Store, sc.elevation.Store
	err = h.SetAll(map[segy.Field]int{
		segy.FieldRecord: shot.Number, segy.Identification: 1, segy.CoordinateUnits: 1,
		segy.CoordinateScalar: int(sc.coordinate), segy.SourceX: xy(source[grid.X]), segy.SourceY: xy(source[grid.Y]),
		segy.ElevationScalar: int(sc.elevation), segy.SourceElevation: z(d.upward(d.Datum)), segy.SourceDepth: z(source[grid.Z]),
	})
	if err != nil {
		return err
	}
	for i, t := range traces {
		p := t.Receiver
		err := errors.Join(h.SetStart(t.Start*1e3), h.SetAll(map[segy.Field]int{
			segy.SequenceInLine: (shot.Preceding+i)%math.MaxInt32 + 1, segy.Channel: i + 1, segy.Offset: s.offset(source, p),
			segy.ReceiverX: xy(p[grid.X]), segy.ReceiverY: xy(p[grid.Y]), segy.ReceiverElevation: z(d.upward(d.Datum - p[grid.Z])),
		}))
		if err != nil {
			return err
		}
		if err := e.WriteTrace(w, h, t.Samples); err != nil {
			return err
		}
	}
	return w.Flush()
}

// offset returns the horizontal distance in whole metres between two map positions.
// On a 2D line it is negative behind the source.
func (s *Survey) offset(source, receiver grid.Point) int {
	distance := int(math.Round(math.Hypot(receiver[grid.X]-source[grid.X], receiver[grid.Y]-source[grid.Y])))
	if f := s.Model.Frame; s.Model.Dims == 2 && f.Local(receiver)[grid.X] < f.Local(source)[grid.X] {
		return -distance
	}
	return distance
}
