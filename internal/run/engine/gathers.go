package engine

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/shot"
	"rtm.example/rtm/internal/sys/atomicfile"
)

// checkGathers refuses a configuration that asks for other gathers than a stack holds.
func (s *session) checkGathers(to grid.Grid, m stack.Manifest) error {
	want, err := plan.GatherSet(s.config, to)
	if want == nil || err != nil {
		return err
	}
	if m.Gathers == nil {
		return errors.New("the configuration has [gathers], but the stack was migrated without them; remove the table, or migrate again")
	}
	if want.Laplacian != m.Gathers.Laplacian {
		return fmt.Errorf("imaging.laplacian is %t, but gathers are filtered as they are migrated, and the stack's have %t; "+
			"restore the key, or remove [gathers] to write only the image", want.Laplacian, m.Gathers.Laplacian)
	}
	wanted, held := want.Fingerprint(to.Dims), m.Gathers.Fingerprint(to.Dims)
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if wanted[key] != held[key] {
			return fmt.Errorf("%s: the stack has %s, and the configuration %s; gathers are sorted as they are migrated, so restore [gathers] and output.spacing, or remove the table to write only the image", key, held[key], wanted[key])
		}
	}
	return nil
}

// addGathers streams the sum of the stacks' gathers into the outputs, and draws a few, if the configuration has [gathers].
// It returns what to log once they are in place.
func (s *session) addGathers(outputs *atomicfile.Batch, image volume.Image, stacks []*stack.Stack) (lines []string, err error) {
	wanted := s.config.GathersWanted()
	if wanted == nil {
		return nil, nil
	}
	s.heartbeat.Enter("writing the gathers")
	set, _ := plan.GatherSet(s.config, image.Grid) // the stacks' lines, numbered on this image
	read, err := s.weighted(*set, stacks, image.Grid.Spacing[grid.Z])
	if err != nil {
		return nil, err
	}
	look, peak := gathers.NewQuickLook(*set, image.Grid, filepath.Base(wanted.File)), float32(0)
	encoder := gathers.File{Set: *set, Image: image}.Encoder(wanted.File, func(line grid.Index, gather grid.Block) error {
		if err := read(gather); err != nil {
			return err
		}
		for _, v := range gather.Data {
			peak = max(peak, v, -v)
		}
		if !(peak <= math.MaxFloat32) {
			return errors.New("the gathers are not finite; the traces' amplitudes are too large for float32, so scale them down")
		}
		look.Add(line, gather.Data)
		return nil
	})
	if err := outputs.Write(wanted.File, encoder); err != nil {
		return nil, err
	}
	if err := outputs.Write(wanted.PicturePath(), look.WritePNG); err != nil {
		return nil, err
	}
	lines = []string{fmt.Sprintf("wrote %s, and its picture %s", wanted.File, filepath.Base(wanted.PicturePath()))}
	if peak == 0 {
		lines = append(lines, fmt.Sprintf("warning: the gathers are zero everywhere; no shot reaches their lines within gathers.bins = %v %s",
			wanted.Bins, set.Unit()))
	}
	return lines, nil
}

// weighted returns the stacks' gathers, weighted as their image is, at depths dz apart. It reads within one x plane at a time.
func (s *session) weighted(set gathers.Set, stacks []*stack.Stack, dz float64) (imaging.Source, error) {
	g, sum := stacks[0].Manifest().Grid, s.sum(stacks, shot.GathersComponent)
	weight, err := s.filtered(g, stacks, func(b grid.Block) error {
		for i := range b.Data {
			b.Data[i] = 1
		}
		return nil
	}, false)
	from := grid.Grid{Dims: 3, Shape: set.Shape(g.Shape[grid.Z]), Spacing: grid.Point{1, 1, g.Spacing[grid.Z]}}
	to := from
	to.Spacing[grid.Z] = dz
	weights := grid.NewBlock(grid.Box{Min: grid.Index{-1}, Max: grid.Index{0, set.Lines[grid.Y].Count, g.Shape[grid.Z]}})
	return imaging.Resample(from, to, func(b grid.Block) (err error) {
		if x := b.Box.Min[grid.X]; x != weights.Box.Min[grid.X] {
			weights.Box = weights.Box.Slab(grid.X, x, x+1)
			err = set.ReadLines(g, weight, weights.Box, func(line grid.Index, values []float32) {
				copy(weights.Row(line, len(values)), values)
			})
		}
		err = errors.Join(err, sum(b))
		for top := range b.Box.Rows() {
			row := b.Row(top, b.Box.Size()[grid.Z])
			top[grid.Y] /= set.Traces()
			for z, w := range weights.Row(top, len(row)) {
				row[z] *= w
			}
		}
		return err
	}), err
}
