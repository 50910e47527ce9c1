package engine

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/shot"
	"rtm.example/rtm/internal/sys/atomicfile"
)

// addImageAndGathers sums and filters the stacks, and adds the image, the gathers and their pictures
// to the outputs. It returns the messages to log once they are in place.
func (s *session) addImageAndGathers(
	outputs *atomicfile.Batch, outputGrid grid.Grid, stacks []*stack.Stack,
) (messages []string, err error) {
	s.heartbeat.Enter("writing the image")
	raw := s.sumComponent(stacks, shot.ImageComponent)
	if s.config.Imaging.WithLaplacian() {
		// The Laplacian comes first, as in the gathers, so that the weights are not differentiated.
		raw = imaging.Laplacian(stacks[0].Manifest().Grid, raw)
	}
	image, err := s.weightAndResample(raw, stacks, outputGrid)
	if err != nil {
		return nil, err
	}
	file := volume.Image{Grid: outputGrid, Lines: stacks[0].Manifest().Lines, Notes: s.textHeader(stacks)}
	if err := s.addImage(outputs, file, image); err != nil {
		return nil, err
	}

	out := s.config.Output
	if caveat := file.Caveat(out.Image); caveat != "" {
		messages = append(messages, caveat)
	}
	messages = append(messages, fmt.Sprintf("wrote %s, from %s, and its picture %s",
		out.Image, plural(countShots(stacks), "shot"), filepath.Base(out.PicturePath())))
	gatherMessages, err := s.addGathers(outputs, file, stacks)
	return append(messages, gatherMessages...), err
}

// addImage adds output.image and its picture to the outputs. The image is computed a few x planes
// at a time as it is written, and is never held whole.
func (s *session) addImage(outputs *atomicfile.Batch, file volume.Image, image imaging.Source) error {
	out := s.config.Output
	quickLook := picture.NewQuickLook(file.Grid, filepath.Base(out.Image))
	var peak peakAmplitude
	encoder := file.Encoder(out.Image, func(b grid.Block) error {
		if err := image(b); err != nil {
			return err
		}
		peak.include(b.Data)
		if !peak.isFinite() {
			return errors.New("the image is not finite; " +
				"the traces' amplitudes are too large for float32, so scale them down")
		}
		isLastBlock := b.Box.Max[grid.X] == file.Grid.Shape[grid.X]
		if isLastBlock && peak == 0 {
			return errors.New("the image is zero everywhere; " +
				"check that the traces hold data, and that data.mute and data.bandpass leave some")
		}
		quickLook.Add(b)
		return nil
	})
	if err := outputs.Write(out.Image, encoder); err != nil {
		return err
	}
	return outputs.Write(out.PicturePath(), quickLook.WritePNG)
}

// A peakAmplitude is the largest magnitude among the samples so far, or NaN if any was NaN.
type peakAmplitude float32

func (p *peakAmplitude) include(samples []float32) {
	peak := float32(*p)
	for _, v := range samples {
		peak = max(peak, v, -v)
	}
	*p = peakAmplitude(peak)
}

func (p *peakAmplitude) isFinite() bool { return *p <= math.MaxFloat32 }

// sumComponent returns the sum over the stacks of one component, such as the illumination.
func (s *session) sumComponent(stacks []*stack.Stack, component int) imaging.Source {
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

// weightAndResample takes an image on the stacks' grid. It compensates it for the illumination if
// the configuration asks, zeroes it outside imaging.window, resamples it to the output grid, and
// zeroes it above the surface.
func (s *session) weightAndResample(
	image imaging.Source, stacks []*stack.Stack, outputGrid grid.Grid,
) (_ imaging.Source, err error) {
	manifest := stacks[0].Manifest()
	if s.config.Imaging.Illumination {
		illumination := s.sumComponent(stacks, shot.IlluminationComponent)
		image, err = imaging.Compensate(manifest.Grid, image, illumination)
		if err != nil {
			return nil, err
		}
	}
	image, err = s.resampleAndWindow(image, manifest.Grid, outputGrid)
	if err != nil {
		return nil, err
	}
	return imaging.Mask(outputGrid, manifest.Surface, image), nil
}

// resampleAndWindow takes an image to the output grid, and zeroes it outside imaging.window.
//
// The window follows the filters, which would ring at its edges. Only the resampling to output.spacing
// comes after it, because that may reach farther beyond the window than the shots were imaged.
func (s *session) resampleAndWindow(image imaging.Source, from, to grid.Grid) (imaging.Source, error) {
	if len(s.config.Output.Spacing) == 0 {
		image, from = imaging.ResampleSharply(from, to, image), to
	}
	window, err := plan.WindowBox(from, s.config.Imaging.Window)
	if err != nil {
		return nil, Refusal(err)
	}
	return imaging.ResampleSharply(from, to, zeroOutside(window, image)), nil
}

// zeroOutside returns an image with zeros outside a window.
func zeroOutside(window grid.Box, image imaging.Source) imaging.Source {
	return func(b grid.Block) error {
		if err := image(b); err != nil {
			return err
		}
		for _, outside := range b.Box.Minus(window) {
			for top := range outside.Rows() {
				clear(b.Row(top, outside.Size()[grid.Z]))
			}
		}
		return nil
	}
}

// textHeader returns the lines of the image's text header: a title, and then the settings.
// Short settings share a line, since a SEG-Y header has room for only 38 lines of 76 characters.
func (s *session) textHeader(stacks []*stack.Stack) []string {
	const (
		width     = 76
		separator = "; "
	)
	settings := maps.Clone(stacks[0].Manifest().Fingerprint)
	settings["imaging.illumination"] = strconv.FormatBool(s.config.Imaging.Illumination)
	settings["imaging.laplacian"] = strconv.FormatBool(s.config.Imaging.WithLaplacian())

	var lines []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		setting := key + " = " + settings[key]
		last := len(lines) - 1
		if last >= 0 && len(lines[last])+len(separator)+len(setting) <= width {
			lines[last] += separator + setting
		} else {
			lines = append(lines, setting)
		}
	}
	title := "Reverse time migration of " + plural(countShots(stacks), "shot")
	return append([]string{title}, lines...)
}

func countShots(stacks []*stack.Stack) (shots int) {
	for _, one := range stacks {
		shots += len(one.Manifest().Shots)
	}
	return shots
}
