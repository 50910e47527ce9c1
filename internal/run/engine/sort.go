package engine

import (
	"context"
	"errors"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/image/gathers"
)

// drainGradient returns ∫ S∇R dt on this rank's lines, weighted as the image is, if angle gathers need it.
func (w *worker) drainGradient(ctx context.Context, e *exposure, imaged []grid.Box) (gradient [3]grid.Block, err error) {
	set, g := w.Manifest.Gathers, w.Scheme.Grid
	if set == nil || set.Kind != gathers.Angle {
		return gradient, nil
	}
	_, halo := w.AngleSorter().Reach()
	lines := make([]grid.Box, len(imaged))
	for i, b := range imaged {
		lines[i] = set.Within(g, b)
	}
	own := lines[w.piece]
	for _, a := range grid.Axes(g.Dims) {
		gradient[a] = grid.NewBlock(own.Slab(grid.Z, max(own.Min[grid.Z]-halo[grid.Z], e.shot.Window.Min[grid.Z]), min(own.Max[grid.Z]+halo[grid.Z], e.shot.Window.Max[grid.Z])))
		err = errors.Join(err, device.Drain(w.rig.Stream, e.gradient.Fields[a], own, func(b grid.Block) error {
			for top := range b.Box.Rows() {
				column := grid.Index{set.Column(g, grid.X, top[grid.X]), set.Column(g, grid.Y, top[grid.Y]), top[grid.Z]}
				scaleRow(b, top, e.interval*e.unit*w.Taper(e.shot, column))
			}
			gradient[a].Copy(b)
			return nil
		}), w.fillHalo(ctx, gradient[a], lines, halo))
	}
	return gradient, err
}

// sortImage passes a shot's image on this rank's lines to add: as one trace
// of offset gathers, or by the angles that its correlation c and the gradient give.
func (w *worker) sortImage(e *exposure, trace int, image, c grid.Block, gradient [3]grid.Block, add func(grid.Block)) error {
	set, g := w.Manifest.Gathers, w.Scheme.Grid
	lines, protractor := set.Within(g, e.film.Box), w.AngleSorter()
	if trace == set.Traces() {
		return nil // its offsets are in no bin
	}
	var window, buffer separable.Buffer
	source := func(b grid.Block) error {
		part := window.Block(b.Box.Intersect(e.shot.Window).Intersect(image.Box))
		part.Copy(image)
		clear(b.Data)
		b.Copy(part)
		return nil
	}
	if set.Laplacian {
		source = imaging.Laplacian(g, source)
	}
	return onLines(*set, g, source, lines, func(line grid.Index, values []float32) {
		one := grid.Box{Min: line, Max: grid.Index{line[grid.X] + 1, line[grid.Y] + 1, lines.Max[grid.Z]}}
		box := set.Box(one)
		if set.Kind == gathers.Offset {
			add(grid.Block{Box: box.Slab(grid.Y, box.Min[grid.Y]+trace, box.Min[grid.Y]+trace+1), Data: values})
			return
		}
		gather := buffer.Block(box)
		clear(gather.Data)
		protractor.Sort(gather, values, c, gradient)
		add(gather)
	})
}

// onLines passes to use the values of a volume on g down each of a box of lines, at g's depths.
func onLines(set gathers.Set, g grid.Grid, source imaging.Source, lines grid.Box, use func(line grid.Index, values []float32)) error {
	x, y := set.Lines[grid.X], set.Lines[grid.Y]
	source = imaging.Resample(g, g.Respaced(grid.Point{x.Spacing, y.Spacing, g.Spacing[grid.Z]}), source)
	var buffer separable.Buffer
	var plane grid.Block
	for line := range lines.Rows() {
		at := grid.Index{x.Sample(line[grid.X]), y.Sample(line[grid.Y]), line[grid.Z]}
		if line[grid.Y] == lines.Min[grid.Y] {
			plane = buffer.Block(grid.Box{Min: at, Max: grid.Index{at[grid.X] + 1, y.Sample(lines.Max[grid.Y]-1) + 1, lines.Max[grid.Z]}})
			if err := source(plane); err != nil {
				return err
			}
		}
		use(line, plane.Row(at, lines.Size()[grid.Z]))
	}
	return nil
}
