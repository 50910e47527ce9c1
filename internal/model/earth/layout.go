package earth

import (
	"context"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
)

// A layout is the samples of a property that show whether its axes are the right way round.
type layout struct {
	volume.Description
	lattice      lattice
	head, middle run // the middle of a file with depth slowest lies below the water, which shows nothing
}

// readLayout samples the file of a property down to its bottom, whatever propagation.max_depth is.
func readLayout(ctx context.Context, p Property, floor float32) (layout, error) {
	l := layout{Description: p.Volume}
	l.Grid.Shape[grid.Z] += l.SamplesBelow
	l.SamplesBelow = 0
	v, err := volume.Open(l.Description)
	if err != nil {
		return layout{}, err
	}
	defer v.Close()
	if l.lattice, err = readLattice(ctx, v, l.Grid, floor, p.Scale); err != nil {
		return layout{}, err
	}
	boxes := chunks(l.Grid.Box())
	l.head = run{grid.NewBlock(boxes[0]), l.Grid.Shape}
	l.middle = run{grid.NewBlock(boxes[(len(boxes)-1)/2]), l.Grid.Shape}
	if err := v.Read(l.head.Block); err != nil {
		return layout{}, err
	}
	return l, v.Read(l.middle.Block)
}

// A layoutCheck refuses a property whose values show one kind of slip in the order or the direction of its axes.
type layoutCheck func(layout) error

// checkLayout applies the checks to a property, unless model.axes states its axes.
func checkLayout(ctx context.Context, p Property, floor float32, checks ...layoutCheck) error {
	if s := p.Volume.Source; s.Path == "" || s.Axes != "" || !p.varies() && p.Volume.SamplesBelow == 0 {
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

// refuse returns an error that names the slip and its cure, and the key that confirms the file as it is.
func (l layout) refuse(slip, cure string) error {
	return fmt.Errorf("%s %s. %s. If it is right as it is, confirm that with %s = %q",
		name(l.Description), slip, cure, l.Source.AxesKey(), l.Storage)
}

func (l layout) upsideDown(evidence string) error {
	flipped := volume.Storage{Axes: l.Storage.Axes, Upward: true}
	return l.refuse("looks upside down: "+evidence, fmt.Sprintf("To turn it over, set %s = %q", l.Source.AxesKey(), flipped))
}

// misordered refuses a file whose axes may really be stored in that order.
func (l layout) misordered(slip string, axes []int) error {
	if l.Source.HasHeaders() {
		return l.refuse(slip, "Export it again, with one trace for each column")
	}
	const cure = "List the file's axes from the slowest to the fastest, as in %s = %q; " +
		"model.shape and model.spacing still give x first and depth last"
	return l.refuse(slip, fmt.Sprintf(cure, l.Source.AxesKey(), volume.Storage{Axes: axes}))
}

// depthSlowest returns the order of a file in which depth is the slowest axis, and another the fastest.
func (l layout) depthSlowest(fastest int) []int {
	if l.Grid.Dims == 2 {
		return []int{grid.Z, grid.X}
	}
	return []int{grid.Z, grid.X + grid.Y - fastest, fastest}
}

// transposed refuses a file in which depth seems to run along a horizontal axis.
func (l layout) transposed(axis int, evidence string) error {
	axes := slices.Clone(l.Storage.Axes)
	i, k := slices.Index(axes, axis), slices.Index(axes, grid.Z)
	axes[i], axes[k] = axes[k], axes[i]
	return l.misordered("looks transposed: "+evidence, axes)
}

// horizontals returns both ways along each horizontal axis.
func (l layout) horizontals() []direction {
	var all []direction
	for axis := range l.Grid.Dims - 1 {
		if l.Grid.Shape[axis] > 1 {
			all = append(all, direction{axis, false}, direction{axis, true})
		}
	}
	return all
}

func axisName(axis int) string { return "xyz"[axis : axis+1] }

// checkFileOrder refuses any property whose samples follow one another in another order than they are read in.
func checkFileOrder(l layout) error {
	n := l.Grid.Shape
	if axis, found := l.middle.fastestAxis(); found {
		slip := fmt.Sprintf("looks transposed: its values start over every %d samples, which is its length along %s",
			n[axis], axisName(axis))
		return l.misordered(slip, l.depthSlowest(axis))
	}
	if l.head.linesSwapped() {
		slip := fmt.Sprintf("is read with lines of %d samples along y, but is far smoother with lines of %d", n[grid.Y], n[grid.X])
		return l.misordered(slip, []int{grid.Y, grid.X, grid.Z})
	}
	return nil
}

// checkColumnLength refuses velocities whose columns have another length than the shape says.
func checkColumnLength(l layout) error {
	n := l.head.columnLength()
	if n == 0 {
		return nil
	}
	return l.refuse(fmt.Sprintf("is read with %d samples in depth, but its velocities start over every %d", l.Grid.Shape[grid.Z], n),
		"Correct its shape: in model.shape and in the file, depth is the last and fastest axis")
}

// checkLayering refuses a density or a Thomsen parameter that changes far more sideways than with depth, where its
// shape would let depth and the neighbouring axis be exchanged unnoticed. Unlike velocity, it need not grow.
func checkLayering(l layout) error {
	const marked = 2
	g := l.Grid
	for _, d := range l.horizontals() {
		if d.backward || g.Shape[d.axis] != g.Shape[grid.Z] {
			continue
		}
		aspect := max(1, g.Spacing[d.axis]/g.Spacing[grid.Z])
		if l.lattice.trend(d).change > marked*aspect*l.lattice.trend(down()).change {
			return l.transposed(d.axis, fmt.Sprintf("it changes far more along %s than with depth", axisName(d.axis)))
		}
	}
	return nil
}

const (
	markedGrowth = 0.2  // 22%, as a logarithm
	slightGrowth = 0.03 // more than the speed of sound changes in the sea
)

// checkUpright refuses velocities or densities that grow upward. A model that gets slower with depth only here and
// there, below salt or a fast layer, passes. So does a single contrast, unless strict.
func checkUpright(unit string, strict bool) layoutCheck {
	return func(l layout) error {
		t := l.lattice.trend(up())
		marked := t.growth() > markedGrowth && t.rises > t.falls && (strict || t.rises >= 2)
		steady := t.steady() && t.risen > slightGrowth*t.first
		if !marked && !steady {
			return nil
		}
		return l.upsideDown(fmt.Sprintf("it mostly falls with depth, and averages %.0f %s at the top and %.0f %[2]s at the bottom",
			t.last, unit, t.first))
	}
}

// checkCompaction refuses velocities that grow along a horizontal axis as they should with depth.
// A lateral gradient passes if it is gentle, or if the velocity grows about as fast with depth.
func checkCompaction(l layout) error {
	const compaction = 0.2 // m/s per metre: few basins compact less, and few lateral gradients are as strong
	g, vertical := l.Grid, l.lattice.trend(down())
	perSample := func(t trend, axis int) float64 {
		return t.change * float64(l.lattice.Box.Max[axis]-1) / float64(g.Shape[axis]-1)
	}
	for _, d := range l.horizontals() {
		t := l.lattice.trend(d)
		// Rock that compacts at most depths, beside a few steps sideways, is a salt flank or a fault.
		share := func(t trend, axis int) float64 { return t.rises / float64(l.lattice.Box.Max[axis]-1) }
		if vertical.steady() && vertical.risen > compaction/2*g.Extent()[grid.Z] && share(vertical, grid.Z) > 2*share(t, d.axis) {
			continue
		}
		ratio := perSample(t, d.axis) / perSample(vertical, grid.Z)
		level := math.Abs(vertical.growth()) < t.growth()/10 && !vertical.steady()
		dominant := t.growth() > markedGrowth && (level || ratio > 1.5 && t.growth() > 2*math.Abs(vertical.growth()))
		compacts := t.steady() && t.risen > compaction*g.Extent()[d.axis]
		aspect := max(1, g.Spacing[d.axis]/g.Spacing[grid.Z])
		// Headers that label the axes count for something, and no usual slip both transposes and reverses a file.
		trusted := l.Source.HasOwnAxes() || d.backward
		if dominant && !trusted || compacts && (dominant || ratio > 3*aspect) {
			return l.transposed(d.axis, fmt.Sprintf("it mostly grows along %s, where its ends average %.0f and %.0f m/s, "+
				"and changes far less with depth", axisName(d.axis), t.first, t.last))
		}
	}
	return nil
}

// checkWaterOnTop refuses velocities with a layer of water along their bottom or a side, and none at their top.
func checkWaterOnTop(l layout) error {
	water := func(d direction) int { return l.lattice.leading(d, slowestWater, fastestWater) }
	if water(down()) > 0 {
		return nil
	}
	if water(up()) > 0 && l.lattice.trend(up()).growth() > slightGrowth {
		return l.upsideDown("it has the velocity of water all along its bottom, and of rock at its top")
	}
	for _, d := range l.horizontals() {
		if t := l.lattice.trend(d); water(d) > 0 && t.steady() && t.growth() > slightGrowth {
			return l.transposed(d.axis, fmt.Sprintf("it has the velocity of water all down one end of %s, and not along its top",
				axisName(d.axis)))
		}
	}
	return nil
}

// checkVelocityLayout relies on two facts: water lies on top, and rock gets faster with depth, far more than sideways.
func checkVelocityLayout(ctx context.Context, vp Property) error {
	upright := func(l layout) error {
		// Soil gets faster down to the speed of water, so only a bottom that is no slower shows water on top.
		if l.lattice.leading(down(), slowestWater, fastestWater) > 0 && mean(l.lattice.plane(up(), 0)) >= slowestWater {
			return nil
		}
		return checkUpright("m/s", !l.Source.HasOwnAxes())(l)
	}
	return checkLayout(ctx, vp, 0, checkColumnLength, checkFileOrder, checkWaterOnTop, checkCompaction, upright)
}

// checkWaterMatches refuses a property that has the values of water, lo to hi, along its bottom or a side in place
// of its top, for about the share of that axis that the water of model.vp takes of its depth.
func checkWaterMatches(waterShare, lo, hi float64) layoutCheck {
	const evidence = "it has the value of water %s, and not at its top, where model.vp has water"
	return func(l layout) error {
		if waterShare == 0 || l.lattice.leading(down(), lo, hi) > 0 {
			return nil
		}
		matches := func(d direction) bool {
			n, planes := float64(l.lattice.leading(d, lo, hi)), float64(l.lattice.Box.Max[d.axis])
			return n > 0 && math.Abs(n-waterShare*planes) < 1.5
		}
		if matches(up()) {
			return l.upsideDown(fmt.Sprintf(evidence, "all along its bottom"))
		}
		for _, d := range l.horizontals() {
			if !d.backward && l.Grid.Shape[d.axis] == l.Grid.Shape[grid.Z] && matches(d) {
				return l.transposed(d.axis, fmt.Sprintf(evidence, "all down one end of "+axisName(d.axis)))
			}
		}
		return nil
	}
}

// waterShare returns the share of a velocity model's depth that is water everywhere, or 0 if it has no rock below.
func waterShare(ctx context.Context, vp Property) (float64, error) {
	if !vp.varies() {
		return 0, nil
	}
	l, err := readLayout(ctx, vp, 0)
	if err != nil {
		return 0, err
	}
	water, planes := l.lattice.leading(down(), slowestWater, fastestWater), l.lattice.Box.Max[grid.Z]
	if water == planes {
		return 0, nil
	}
	return float64(water) / float64(planes), nil
}
