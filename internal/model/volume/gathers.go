package volume

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/segy"
)

// Gathers are a file of gathers on some of an image's columns.
type Gathers struct {
	Set   gathers.Set
	Image Image
}

// Where a trace's header says what it is in its gather, beside the bin's centre in segy.Offset.
const (
	traceInGather segy.Field = 25
	sectorAzimuth segy.Field = 233
)

// Check reports whether the format that path names can hold the gathers. It does not look at the file system.
func (g Gathers) Check(path string) error {
	switch formatOf(path) {
	case formatNpy:
		return nil
	case formatSEGY:
		_, err := newSEGYImage(g.Image)
		if last := g.Set.Centre(g.Set.Bins - 1); last > math.MaxInt32 {
			err = fmt.Errorf("SEG-Y cannot hold an offset of %g m; lower gathers.bins", last)
		}
		if err != nil {
			return fmt.Errorf("gathers.file: %s: %w, or write the gathers as .npy", path, err)
		}
		return nil
	}
	return fmt.Errorf("gathers.file: %s: gathers are written as SEG-Y or NumPy; end the name in .sgy, .segy or .npy", path)
}

// Encoder returns what writes the gathers in the format that path names.
// That asks fill for one after another, as boxes of the set's volume.
func (g Gathers) Encoder(path string, fill func(line grid.Index, gather grid.Block) error) func(io.Writer) error {
	return func(w io.Writer) error {
		write, err := g.begin(formatOf(path), w)
		if err != nil {
			return err
		}
		s, depths := g.Set, g.Image.Grid.Shape[grid.Z]
		data := make([]float32, s.Traces()*depths)
		for line := range (grid.Box{Max: grid.Index{s.Lines[grid.X].Count, s.Lines[grid.Y].Count, 1}}).All() {
			gather := grid.Block{Box: s.Box(grid.Box{Min: line, Max: grid.Index{line[grid.X] + 1, line[grid.Y] + 1, depths}}), Data: data}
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

func (g Gathers) begin(f format, w io.Writer) (func(grid.Block) error, error) {
	s, image := g.Set, g.Image.Grid
	if f == formatNpy {
		shape := []int{s.Lines[grid.X].Count, s.Bins, image.Shape[grid.Z]}
		if image.Dims == 3 {
			shape = []int{shape[0], s.Lines[grid.Y].Count, s.Azimuths, s.Bins, shape[2]}
		}
		return bySlab(npy.NewWriter(w, shape))
	}
	g.Image.Notes = append([]string{
		fmt.Sprintf("Gathers by %s: %d bins from %g in steps of %g %s.", s.Kind, s.Bins, s.First, s.Step, s.Unit()),
		"Bytes: bin centre 37, azimuth from x toward y 233, trace in gather 25.",
	}, g.Image.Notes...)
	im, err := newSEGYImage(g.Image)
	if err != nil {
		return nil, err
	}
	written := 0
	return byColumn(w, func(w io.Writer, i grid.Index, samples []float32) error {
		trace := i[grid.Y] % s.Traces()
		written = written%math.MaxInt32 + 1
		h, err := im.locate(grid.Index{s.Lines[grid.X].Sample(i[grid.X]), s.Lines[grid.Y].Sample(i[grid.Y] / s.Traces())})
		return cmp.Or(err, h.SetAll(map[segy.Field]int{
			segy.SequenceInLine: written, traceInGather: trace + 1,
			segy.Offset: int(math.Round(s.Centre(trace % s.Bins))), sectorAzimuth: int(math.Round(s.Azimuth(trace / s.Bins))),
		}), im.encoder.WriteTrace(w, h, samples))
	}), im.writeHeaders(w)
}
