package volume

import (
	"errors"
	"fmt"
	"os"

	"rtm.example/rtm/internal/sys/filekind"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/raw"
)

// describeNpy describes a NumPy file, which has a shape but no other geometry.
func (d *Description) describeNpy() error {
	s := d.Source
	f, err := npy.Open(s.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	shape := append([]int{}, f.Shape()...) // Even a scalar has a shape, so this must not be nil.
	if isShape(shape) {                    // If it is not, gridFromKeys says why.
		d.Storage, err = s.storage(len(shape))
		if err != nil {
			return err
		}
		shape = inGridOrder(d.Storage, shape)
	}
	d.Grid, err = s.gridFromKeys(shape, s.Path)
	return err
}

// describeRaw describes a file of bare float32 values, whose whole geometry comes from the keys.
func (d *Description) describeRaw() error {
	s := d.Source
	if err := s.checkRawFile(); err != nil {
		return err
	}
	if header := filekind.HeaderOf(s.Path); header != "" && (s.Shape == nil || s.Spacing == nil) {
		return fmt.Errorf("%s holds only the samples of the header %s; name that instead", s.Path, header)
	}
	g, err := s.gridFromKeys(s.Shape, "the raw file "+s.Path)
	if err != nil {
		return err
	}
	d.Grid = g
	d.Storage, err = s.storage(g.Dims)
	return err
}

// checkRawFile checks that a raw file exists, and has the size that model.shape gives, if it is set.
func (s Source) checkRawFile() error {
	if _, err := os.Stat(s.Path); err != nil {
		return err
	}
	if s.Shape == nil {
		return nil
	}
	f, err := raw.Open(s.Path, s.Shape)
	if errors.As(err, new(*raw.SizeError)) {
		return fmt.Errorf("%w. Check the file and model.shape", err)
	}
	if err != nil {
		return err
	}
	return f.Close()
}
