package shot

import (
	"context"
	"errors"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/image/gathers"
)

// This file gets from the backward pass what common-image gathers need. For offset gathers, the traces of each
// offset bin are migrated as a receiver wavefield of their own. For angle gathers, the backward pass
// also sums S·∇R on the gathers' lines, which tells the direction of the receiver wavefield.

// offsetBins lists the indices of the traces that are propagated together. With offset gathers there
// is a list for each trace of a gather, and a last one for the offsets that lie in no bin. Otherwise
// there is one list.
func offsetBins(set *gathers.Set, g *survey.Gather) [][]int {
	byOffset := set != nil && set.Kind == gathers.Offset
	bins := make([][]int, 1)
	if byOffset {
		bins = make([][]int, set.Traces()+1)
	}
	for i, t := range g.Traces {
		bin := 0
		if byOffset {
			bin = set.ByOffset(g.Source, t.Unprojected())
		}
		bins[bin] = append(bins[bin], i)
	}
	return bins
}

func (s *Spec) hasAngleGathers() bool {
	return s.Imaging.Gathers != nil && s.Imaging.Gathers.Kind == gathers.Angle
}

// angleSorter returns what sorts an image by reflection angle. It smooths over half of the shortest
// dominant wavelength, which is the period of the image.
func (s *Spec) angleSorter() *gathers.AngleSorter {
	return gathers.NewAngleSorter(*s.Imaging.Gathers, s.grid(), s.Slowest/s.Mesh.Scheme.Frequency/2, s.Imaging.Reflectivity)
}

// gradientSums holds Σ S·∇R on the lines of angle gathers.
type gradientSums struct {
	sums [3]device.Field
	// lineTable tells the kernel which columns of the mesh are lines.
	lineTable device.Field
	imaged    grid.Box
	stencil   *kernel.Stencil
}

func allocateGradientSums(arena *device.Arena, dims int, lines, lineTable grid.Box) *gradientSums {
	g := &gradientSums{lineTable: arena.Field(device.Dense(lineTable))}
	for _, a := range grid.Axes(dims) {
		g.sums[a] = arena.Field(device.Dense(lines))
	}
	return g
}

// newGradientSums returns zeroed sums, or nil if this rank has no lines of angle gathers.
func (op *Operator) newGradientSums() (*gradientSums, error) {
	if !op.spec.hasAngleGathers() {
		return nil, nil
	}
	set, g, r := op.spec.Imaging.Gathers, op.spec.grid(), op.resources.Runtime
	lines := set.Within(g, op.Imaged())
	if lines.Empty() {
		return nil, nil
	}
	table := set.Table(g)
	gradient := allocateGradientSums(r.Arena, g.Dims, lines, table.Box)
	if err := r.Arena.Err(); err != nil {
		return nil, err
	}
	gradient.imaged = op.Imaged()
	gradient.stencil = op.medium.System.Stencil
	r.Stream.Write(gradient.lineTable.Span(), table.Data)
	for _, sum := range gradient.sums {
		op.medium.Zero(sum)
	}
	return gradient, nil
}

// accumulate returns the operation that adds one snapshot's S·∇R.
func (g *gradientSums) accumulate(source, receiver device.Field) device.Op {
	return device.Op{Kind: kernel.CorrelateGradient, On: g.imaged, Stencil: g.stencil, Fields: device.Fields{
		kernel.GradientX:        g.sums[grid.X],
		kernel.GradientY:        g.sums[grid.Y],
		kernel.GradientZ:        g.sums[grid.Z],
		kernel.GradientSource:   source,
		kernel.GradientReceiver: receiver,
		kernel.GradientLines:    g.lineTable,
	}}
}

// readGradient returns ∫ S·∇R dt on this rank's lines, weighted as ∫ S·R dt is, and with the halo
// in depth that sorting needs. It returns nothing without angle gathers.
func (im *Image) readGradient(ctx context.Context) (gradient [3]grid.Block, err error) {
	op := im.op
	if !op.spec.hasAngleGathers() {
		return gradient, nil
	}
	set, g, window := op.spec.Imaging.Gathers, op.spec.grid(), op.spec.Imaging.Window
	lines := op.imagedByEachRank()
	for rank := range lines {
		lines[rank] = set.Within(g, lines[rank])
	}
	own := lines[op.rank]
	_, halo := op.spec.angleSorter().Reach()
	first := max(own.Min[grid.Z]-halo[grid.Z], window.Min[grid.Z])
	end := min(own.Max[grid.Z]+halo[grid.Z], window.Max[grid.Z])

	for _, a := range grid.Axes(g.Dims) {
		gradient[a] = grid.NewBlock(own.Slab(grid.Z, first, end))
		if im.gradient != nil {
			err = errors.Join(err, im.readGradientAlong(a, gradient[a]))
		}
		err = errors.Join(err, op.exchangeHalo(ctx, gradient[a], lines, halo))
	}
	return gradient, err
}

func (im *Image) readGradientAlong(axis int, into grid.Block) error {
	spec := &im.op.spec
	return im.op.readIntegral(im.gradient.sums[axis], im.scale(), func(b grid.Block) error {
		if !spec.Imaging.Reflectivity { // The angles then come from the condition's sum, which is tapered.
			for line := range b.Box.Rows() {
				multiply(b.Row(line, b.Box.Size()[grid.Z]), spec.apertureTaper(spec.columnOf(line)))
			}
		}
		into.Copy(b)
		return nil
	})
}

// columnOf returns the cell of the mesh that is nearest to a depth of one of the gathers' lines.
func (s *Spec) columnOf(line grid.Index) grid.Index {
	set, g := s.Imaging.Gathers, s.grid()
	return grid.Index{set.Column(g, grid.X, line[grid.X]), set.Column(g, grid.Y, line[grid.Y]), line[grid.Z]}
}
