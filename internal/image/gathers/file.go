package gathers

import (
	"fmt"
	"io"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/io/npy"
)

// A File describes an output file of gathers, in SEG-Y or NumPy format.
type File struct {
	Set Set
	// Image is the stacked image on whose columns the gathers lie.
	Image volume.Image
}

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
