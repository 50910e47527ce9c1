package shot

import (
	"context"
	"errors"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/image/stack"
)

// These are the components that a shot adds to the stack, as values of stack.Part.Component.
const (
	ImageComponent = iota
	// IlluminationComponent is the source illumination, ∫ S² dt.
	IlluminationComponent
	// GathersComponent is present only if Imaging.Gathers is set.
	GathersComponent
)

// Components returns the names of the components of a stack, with or without gathers.
func Components(withGathers bool) []string {
	names := []string{ImageComponent: stack.Image, IlluminationComponent: stack.Illumination}
	if withGathers {
		names = append(names, stack.Gathers)
	}
	return names
}

// An Image is one rank's share of a migrated shot, whose sums are still on the device.
type Image struct {
	*backwardPass
	illumination device.Field
}

// Finish finalises the shot image, and passes its components to add in blocks on the image grid.
// Blocks may overlap, and are to be summed. The memory of a block is reused once add returns.
//
// Every rank of the group must call it, because the ranks exchange the borders of their sums.
func (im *Image) Finish(ctx context.Context, add func(stack.Part)) error {
	op := im.op
	toImageGrid := op.spec.toImageGrid()
	addImage := func(b grid.Block) {
		add(stack.Part{Component: ImageComponent, Block: toImageGrid.Apply(b)})
		op.observer.Image(b)
	}
	err := op.readIntegral(im.illumination, 1, func(b grid.Block) error {
		add(stack.Part{Component: IlluminationComponent, Block: toImageGrid.Apply(b)})
		return nil
	})
	if op.spec.finishesInSlabs(im.condition) {
		return errors.Join(err, im.finishSlabs(addImage))
	}
	return errors.Join(err, im.finishWhole(ctx, addImage, func(b grid.Block) {
		add(stack.Part{Component: GathersComponent, Block: op.spec.toImageDepths().Apply(b)})
	}))
}

// finishesInSlabs reports whether each cell of the image depends only on the same cell of one sum.
// The host then never needs to hold the whole image.
func (s *Spec) finishesInSlabs(condition ImagingCondition) bool {
	return s.Imaging.Gathers == nil && condition.Sums() == 1 && s.Halo(condition) == grid.Index{}
}

func (im *Image) finishSlabs(addImage func(grid.Block)) error {
	op := im.op
	return op.readIntegral(im.wavefields[0].sums[0], im.unit, func(sum grid.Block) error {
		image, err := im.condition.Finish([]grid.Block{sum}, op.spec.Mesh.Scheme, op.earth)
		if err != nil {
			return err
		}
		addImage(image)
		return nil
	})
}

// finishWhole makes the image of each receiver wavefield, sorts it into the gathers, and adds the
// images up. After an error it goes on exchanging borders, since its neighbours wait for them.
func (im *Image) finishWhole(ctx context.Context, addImage, addGather func(grid.Block)) (err error) {
	op := im.op
	total := grid.NewBlock(op.Imaged())
	for _, w := range im.wavefields {
		sums, sumsErr := im.readSums(ctx, w)
		gradient, gradientErr := im.readGradient(ctx)
		err = errors.Join(err, sumsErr, gradientErr)
		if err != nil || total.Box.Empty() {
			continue
		}
		var image grid.Block
		image, err = im.condition.Finish(sums, op.spec.Mesh.Scheme, op.earth)
		if err != nil {
			continue
		}
		stack.Accumulate(total, image)
		if op.spec.Imaging.Gathers != nil {
			err = op.sortIntoGathers(image, w.bin, sums[0], gradient, addGather)
		}
	}
	addImage(total)
	return err
}

// readSums returns a wavefield's sums as integrals over time, with the halo that finishing needs.
func (im *Image) readSums(ctx context.Context, w receiverWavefield) (sums []grid.Block, err error) {
	op := im.op
	halo := op.spec.Halo(im.condition)
	for _, field := range w.sums {
		var sum grid.Block
		if !op.Imaged().Empty() {
			sum = grid.NewBlock(op.Imaged().Grow(halo))
		}
		readErr := op.readIntegral(field, im.unit, func(b grid.Block) error {
			sum.Copy(b)
			return nil
		})
		err = errors.Join(err, readErr, op.exchangeHalo(ctx, sum, op.imagedByEachRank(), halo))
		if !sum.Box.Empty() {
			extrapolateBeyond(op.spec.Imaging.Window, sum)
		}
		sums = append(sums, sum)
	}
	return sums, err
}

func (op *Operator) imagedByEachRank() []grid.Box {
	boxes := op.Parts()
	for i := range boxes {
		boxes[i] = op.spec.Imaging.Window.Intersect(boxes[i])
	}
	return boxes
}

// snapshotInterval returns the time between snapshots, which turns a sum over them into an integral.
func (s *Spec) snapshotInterval() float64 { return float64(s.Snapshots().Every) * s.Clock.Step }

// readIntegral passes a sum over the snapshots to use, in slabs. It multiplies it by the time between
// snapshots, the unit, and the aperture's taper.
func (op *Operator) readIntegral(sum device.Field, unit float64, use func(grid.Block) error) error {
	scale := op.spec.snapshotInterval() * unit
	return device.Drain(op.resources.Runtime.Stream, sum, sum.Box, func(b grid.Block) error {
		for top := range b.Box.Rows() {
			multiply(b.Row(top, b.Box.Size()[grid.Z]), scale*op.spec.apertureTaper(top))
		}
		return use(b)
	})
}

// multiply works in float64, because the factor alone may lie outside the range of float32.
func multiply(values []float32, factor float64) {
	for i, v := range values {
		values[i] = float32(float64(v) * factor)
	}
}
