package gathers

import (
	"fmt"
	"io"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/io/segy"
)

// These unassigned fields of the SEG-Y trace header hold the centres of a trace's sector and bin.
const (
	sectorAzimuth segy.Field = 233
	binCentre     segy.Field = 237
)

// Programs such as segyio find the geometry of gathers only if segy.Offset differs among the traces
// of each. So that field holds the bin's centre, plus azimuthWeight times the sector's azimuth.
const azimuthWeight = 1_000_000

// headerScale returns the number by which the centres of the bins are multiplied in the headers. It
// is the least power of ten that keeps them apart when they are rounded to whole numbers.
func (s Set) headerScale() float64 {
	if s.Bins == 1 {
		return 1
	}
	const rounding = 1e-9
	return math.Pow(10, max(0, math.Ceil(-math.Log10(s.Step)-rounding)))
}

// centreInHeader returns the whole number that stands for the centre of a bin.
func (s Set) centreInHeader(bin int) float64 { return math.Round(s.Centre(bin) * s.headerScale()) }

func (f File) checkSEGY() error {
	s := f.Set
	limit := float64(math.MaxInt32)
	if s.Azimuths > 1 {
		limit = azimuthWeight - 1
	}
	if !(s.centreInHeader(s.Bins-1) <= limit) {
		return fmt.Errorf("SEG-Y cannot number bins that reach %g %s in steps of %g; "+
			"lower the last centre in gathers.bins or raise the step", s.Centre(s.Bins-1), s.Unit(), s.Step)
	}
	_, err := volume.NewSEGYWriter(f.Image)
	return err
}

// headerNotes returns the lines of the textual header that say how to read the trace headers.
func (s Set) headerNotes() []string {
	return []string{
		fmt.Sprintf("Gathers by %s: %d bins from %g in steps of %g %s.", s.Kind, s.Bins, s.First, s.Step, s.Unit()),
		"Bytes: bin centre 237, azimuth from x toward y 233, trace in gather 25,",
		fmt.Sprintf("bin centre + %d * azimuth 37. Bin centres are in units of %g %s.",
			azimuthWeight, 1/s.headerScale(), s.Unit()),
	}
}

// beginSEGY writes the file headers, and returns a function that writes one gather.
func (f File) beginSEGY(w io.Writer) (func(grid.Block) error, error) {
	image := f.Image
	image.Notes = append(f.Set.headerNotes(), image.Notes...)
	out, err := volume.NewSEGYWriter(image)
	if err != nil {
		return nil, err
	}
	out = out.WithGathers(f.Set.Traces())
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
	centre := int(s.centreInHeader(trace % s.Bins))
	azimuth := int(math.Round(s.Azimuth(trace / s.Bins)))
	err = header.SetAll(map[segy.Field]int{
		segy.SequenceInLine:  sequence,
		segy.TraceInEnsemble: trace + 1,
		segy.Offset:          centre + azimuthWeight*azimuth,
		sectorAzimuth:        azimuth,
		binCentre:            centre,
	})
	return header, err
}
