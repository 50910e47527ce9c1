package engine

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime/debug"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/internal/shot"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
)

// addImage adds the image of a work folder's newest save to the outputs, and returns what to log once they are in place.
func (s *session) addImage(outputs *atomicfile.Batch, to grid.Grid, folder string) (notes []string, err error) {
	debug.FreeOSMemory()
	saved, err := stack.Open(folder)
	if err != nil {
		return nil, err
	}
	defer saved.Close()
	return s.add(outputs, to, []*stack.Stack{saved})
}

// write replaces the image, the gathers and their pictures by those of the stacks.
func (s *session) write(to grid.Grid, stacks []*stack.Stack) error {
	var sources []string
	for _, one := range stacks {
		sources = append(sources, one.Folder().Paths()...)
	}
	options := s.replacing(access.OfSources(sources...))
	options.Backups = options.Backups.WithInputs(sources...)
	outputs := atomicfile.NewBatch(options)
	defer outputs.Close()
	notes, err := s.add(outputs, to, stacks)
	if err != nil {
		return err
	}
	if err := outputs.Commit(nil); err != nil {
		return err
	}
	s.sayIfPrivate(options.Sources, s.config.Output.Image)
	s.sayAll(notes)
	return nil
}

// sum returns a component of the stacks, added up.
func (s *session) sum(stacks []*stack.Stack, component int) imaging.Source {
	return func(b grid.Block) error {
		clear(b.Data)
		for _, one := range stacks {
			if err := one.Add(component, b); err != nil {
				return err
			}
		}
		s.heartbeat.Advance(0, 4*len(b.Data))
		return nil
	}
}

// filtered returns an image on the stacks' grid, with the configuration's weights and maybe the Laplacian, on the grid to.
func (s *session) filtered(to grid.Grid, stacks []*stack.Stack, image imaging.Source, laplacian bool) (_ imaging.Source, err error) {
	g := stacks[0].Manifest().Grid
	if laplacian { // first, as in the gathers, and so that the weights are not differentiated
		image = imaging.Laplacian(g, image)
	}
	if s.config.Imaging.Illumination {
		if image, err = imaging.Compensate(g, image, s.sum(stacks, shot.IlluminationComponent)); err != nil {
			return nil, err
		}
	}
	if image, err = windowed(g, s.config.Imaging.Window, image); err != nil {
		return nil, err
	}
	return imaging.Mask(to, stacks[0].Manifest().Surface, imaging.Resample(g, to, image)), nil
}

// add streams the image, the gathers and their pictures into the outputs, and returns what to log once they are in place.
func (s *session) add(outputs *atomicfile.Batch, to grid.Grid, stacks []*stack.Stack) (lines []string, err error) {
	s.heartbeat.Enter("writing the image")
	o := s.config.Output
	image, err := s.filtered(to, stacks, s.sum(stacks, shot.ImageComponent), s.config.Imaging.WithLaplacian())
	if err != nil {
		return nil, err
	}
	look, peak := picture.NewQuickLook(to, filepath.Base(o.Image)), float32(0)
	shots, notes := s.notes(stacks)
	file := volume.Image{Grid: to, Lines: stacks[0].Manifest().Lines, Notes: notes}
	err = outputs.Write(o.Image, file.Encoder(o.Image, func(b grid.Block) error {
		if err := image(b); err != nil {
			return err
		}
		for _, v := range b.Data {
			peak = max(peak, v, -v)
		}
		if !(peak <= math.MaxFloat32) {
			return errors.New("the image is not finite; the traces' amplitudes are too large for float32, so scale them down")
		}
		if peak == 0 && b.Box.Max[grid.X] == to.Shape[grid.X] {
			return errors.New("the image is zero everywhere; check that the traces hold data, and that data.mute and data.bandpass leave some")
		}
		look.Add(b)
		return nil
	}))
	if err != nil {
		return nil, err
	}
	if err := outputs.Write(o.PicturePath(), look.WritePNG); err != nil {
		return nil, err
	}
	if remark := file.Caveat(o.Image); remark != "" {
		lines = append(lines, remark)
	}
	lines = append(lines, fmt.Sprintf("wrote %s, from %s, and its picture %s", o.Image, count(shots, "shot"), filepath.Base(o.PicturePath())))
	more, err := s.addGathers(outputs, file, stacks)
	return append(lines, more...), err
}
