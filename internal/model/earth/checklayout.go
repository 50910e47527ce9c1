package earth

import (
	"context"
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
)

// A layout holds the samples of a parameter that show whether its axes are read in the right order
// and direction.
type layout struct {
	volume.Description
	coarse subsample
	// first and middle are the first and the middle chunk of the volume. If depth is the file's
	// slowest axis, the first may hold only water, which shows nothing.
	first, middle excerpt
}

// readLayout samples the file of a parameter down to its bottom, whatever propagation.max_depth is.
// Values at or below floor are null.
func readLayout(ctx context.Context, p Property, floor float32) (layout, error) {
	l := layout{Description: p.Volume}
	l.Grid.Shape[grid.Z] += l.SamplesBelow
	l.SamplesBelow = 0
	v, err := volume.Open(l.Description)
	if err != nil {
		return layout{}, err
	}
	defer v.Close()
	l.coarse, err = readSubsample(ctx, v, l.Grid, floor, p.Scale)
	if err != nil {
		return layout{}, err
	}
	boxes := chunks(l.Grid.Box())
	l.first = excerpt{grid.NewBlock(boxes[0]), l.Grid.Shape}
	if err := v.Read(l.first.Block); err != nil {
		return layout{}, err
	}
	l.middle = excerpt{grid.NewBlock(boxes[(len(boxes)-1)/2]), l.Grid.Shape}
	if err := v.Read(l.middle.Block); err != nil {
		return layout{}, err
	}
	return l, nil
}

// A layoutCheck refuses a parameter whose values show one kind of mistake in the order or the
// direction of its axes.
type layoutCheck func(layout) error

// checkLayout applies the checks to a parameter, unless model.axes states how it is stored.
func checkLayout(ctx context.Context, p Property, floor float32, checks ...layoutCheck) error {
	source := p.Volume.Source
	constantFile := !p.varies() && p.Volume.SamplesBelow == 0
	if source.Path == "" || source.Axes != "" || constantFile {
		return nil
	}
	l, err := readLayout(ctx, p, floor)
	if err != nil {
		return err
	}
	for _, check := range checks {
		if err := check(l); err != nil {
			return err
		}
	}
	return nil
}

// checkVelocityLayout checks the axes of a velocity model. It relies on two facts: water lies on top,
// and velocity grows with depth far more than it does sideways.
func checkVelocityLayout(ctx context.Context, vp Property) error {
	return checkLayout(ctx, vp, 0,
		checkColumnLength, checkFileOrder, checkWaterOnTop, checkCompaction, checkVelocityUpright)
}

// faultError names a fault and its remedy, and the key that confirms the file as it is.
func (l layout) faultError(fault, remedy string) error {
	return fmt.Errorf("%s %s. %s. If it is right as it is, confirm that with %s = %q",
		nameOf(l.Description), fault, remedy, l.Source.AxesKey(), l.Storage)
}

func (l layout) upsideDownError(evidence string) error {
	remedy := fmt.Sprintf("To turn it over, set %s = %q", l.Source.AxesKey(), l.Storage.Reversed(grid.Z))
	return l.faultError("looks upside down: "+evidence, remedy)
}

// orderError refuses a file whose axes seem to be stored in the given order.
func (l layout) orderError(fault string, axes []int) error {
	if l.Source.HasHeaders() {
		return l.faultError(fault, "Export it again, with one trace for each column")
	}
	remedy := fmt.Sprintf("List the file's axes from the slowest to the fastest, as in %s = %q; "+
		"model.shape and model.spacing still give x first and depth last",
		l.Source.AxesKey(), volume.Storage{Axes: axes})
	return l.faultError(fault, remedy)
}

// transposedError refuses a file in which depth seems to run along a horizontal axis.
func (l layout) transposedError(axis int, evidence string) error {
	return l.orderError("looks transposed: "+evidence, l.Storage.Exchanged(axis, grid.Z).Axes)
}
