package gathers

import (
	"fmt"
	"io"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/segy"
)

// A File describes an output file of gathers, in SEG-Y or NumPy format.
type File struct {
	Set Set
	// Image is the stacked image on whose columns the gathers lie.
	Image volume.Image
}

// These SEG-Y trace header fields place a trace in its gather. The centre of its angle or offset
// bin goes in segy.Offset.
const (
	traceInGather segy.Field = 25
	sectorAzimuth segy.Field = 233
)

// Check returns an error if the format that path names cannot hold the gathers. It does not look
// at the file system.
func (f File) Check(path string) error {
	switch volume.FormatOf(path) {
	case volume.FormatNpy:
		return nil
	case volume.FormatSEGY:
		if err := f.checkSEGY(); err != nil {
			return fmt.Errorf("gathers.file: %s: %w, or write the gathers as .npy", path, err)
		}
		return nil
	}
	return fmt.Errorf("gathers.file: %s: gathers are written as SEG-Y or NumPy; "+
		"end the name in .sgy, .segy or .npy", path)
}

func (f File) checkSEGY() error {
	if last := f.Set.Centre(f.Set.Bins - 1); last > math.MaxInt32 {
		return fmt.Errorf("SEG-Y cannot hold an offset of %g m; lower gathers.bins", last)
	}
	_, err := volume.NewSEGYWriter(f.Image)
	return err
}

// Encoder returns a function that writes the gathers in the format that path names. That function
// calls fill for one gather after another, with y fastest, as boxes of the set's volume.
func (f File) Encoder(path string, fill func(line grid.Index, gather grid.Block) error) func(io.Writer) error {
	begin := f.beginSEGY
	if volume.FormatOf(path) == volume.FormatNpy {
		begin = f.beginNpy
	}
	return func(w io.Writer) error {
		write, err := begin(w)
		if err != nil {
			return err
		}
		s, depths := f.Set, f.Image.Grid.Shape[grid.Z]
		data := make([]float32, s.Traces()*depths)
		lines := grid.Box{Max: grid.Index{s.Lines[grid.X].Count, s.Lines[grid.Y].Count, 1}}
		for line := range lines.All() {
			column := grid.Box{Min: line, Max: grid.Index{line[grid.X] + 1, line[grid.Y] + 1, depths}}
			gather := grid.Block{Box: s.Box(column), Data: data}
			if err := fill(line, gather); err != nil {
				return err
			}
			if err := write(gather); err != nil {
				return err
			}
		}
		return nil
	}
}

// beginNpy writes the array's header, and returns a function that writes one gather.
func (f File) beginNpy(w io.Writer) (func(grid.Block) error, error) {
	s, depths := f.Set, f.Image.Grid.Shape[grid.Z]
	shape := []int{s.Lines[grid.X].Count, s.Bins, depths}
	if f.Image.Grid.Dims == 3 {
		shape = []int{s.Lines[grid.X].Count, s.Lines[grid.Y].Count, s.Azimuths, s.Bins, depths}
	}
	array, err := npy.NewWriter(w, shape)
	if err != nil {
		return nil, err
	}
	return func(gather grid.Block) error { return array.Write(gather.Data) }, nil
}

// beginSEGY writes the file headers, and returns a function that writes one gather.
func (f File) beginSEGY(w io.Writer) (func(grid.Block) error, error) {
	s, image := f.Set, f.Image
	image.Notes = append([]string{
		fmt.Sprintf("Gathers by %s: %d bins from %g in steps of %g %s.",
			s.Kind, s.Bins, s.First, s.Step, s.Unit()),
		"Bytes: bin centre 37, azimuth from x toward y 233, trace in gather 25.",
	}, image.Notes...)
	out, err := volume.NewSEGYWriter(image)
	if err != nil {
		return nil, err
	}
	if err := out.WriteHeaders(w); err != nil {
		return nil, err
	}
	sequence := 0
	return func(gather grid.Block) error {
		for i := range gather.Box.Rows() {
			sequence = sequence%math.MaxInt32 + 1 // The field has four bytes, so the count wraps.
			header, err := f.traceHeader(out, i, sequence)
			if err != nil {
				return err
			}
			if err := out.WriteTrace(w, header, gather.Row(i, gather.Box.Max[grid.Z])); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// traceHeader returns the header of the trace at row i of the set's volume.
func (f File) traceHeader(out volume.SEGYWriter, i grid.Index, sequence int) (segy.Header, error) {
	s := f.Set
	lineY, trace := i[grid.Y]/s.Traces(), i[grid.Y]%s.Traces()
	column := grid.Index{s.Lines[grid.X].Sample(i[grid.X]), s.Lines[grid.Y].Sample(lineY)}
	header, err := out.TraceHeader(column)
	if err != nil {
		return segy.Header{}, err
	}
	err = header.SetAll(map[segy.Field]int{
		segy.SequenceInLine: sequence,
		traceInGather:       trace + 1,
		segy.Offset:         int(math.Round(s.Centre(trace % s.Bins))),
		sectorAzimuth:       int(math.Round(s.Azimuth(trace / s.Bins))),
	})
	return header, err
}
