package engine

import (
	"errors"
	"math"
	"path/filepath"
	"runtime/debug"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/picture"
	"rtm.example/rtm/internal/plan"
	"rtm.example/rtm/internal/stack"
	"rtm.example/rtm/internal/volume"
)

func (s *session) writeImage(to grid.Grid, folder string) error {
	debug.FreeOSMemory()
	stacks, err := s.open(folder)
	if err != nil {
		return err
	}
	return s.write(to, stacks)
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
		s.pulse.Advance(0, 4*len(b.Data))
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
		if image, err = imaging.Compensate(g, image, s.sum(stacks, plan.Illumination)); err != nil {
			return nil, err
		}
	}
	if image, err = windowed(g, s.config.Imaging.Window, image); err != nil {
		return nil, err
	}
	return imaging.Mask(to, stacks[0].Manifest().Surface, imaging.Resample(g, to, image)), nil
}

// write streams the image into its file, and draws the quick look.
func (s *session) write(to grid.Grid, stacks []*stack.Stack) error {
	s.pulse.Enter("writing the image")
	o := s.config.Output
	image, err := s.filtered(to, stacks, s.sum(stacks, plan.Image), s.config.Imaging.WithLaplacian())
	if err != nil {
		return err
	}
	look, peak := picture.NewQuickLook(to, filepath.Base(o.Image)), float32(0)
	shots, notes := s.notes(stacks)
	file := volume.Image{Grid: to, Lines: stacks[0].Manifest().Lines, Notes: notes}
	err = file.Write(o.Image, func(b grid.Block) error {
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
	})
	if err != nil {
		return err
	}
	if err := look.Write(o.PicturePath()); err != nil {
		return err
	}
	if remark := file.Remark(o.Image); remark != "" {
		s.say("%s", remark)
	}
	s.say("wrote %s, from %s, and its picture %s", o.Image, count(shots, "shot"), filepath.Base(o.PicturePath()))
	return s.writeGathers(file, stacks)
}
