package specular

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/spatial/r3"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/dsp/signal"
)

// This file turns the stacked recorded illumination into the fraction by which the image is divided.

// Divide divides a volume on the image grid by the fraction of the illumination that was recorded. That comes
// from the stacked table, and from the dips of the stacked image.
//
// It is the fraction of a level reflector, or that of the image's own dip if that is greater. So a wrong dip can
// dim a reflector but never brighten it. Beyond the survey's midpoints a level reflector's fraction falls to zero,
// although steep ones are still imaged there. So where it is under half of its typical value at that depth, it
// rises back to that value.
func (t Table) Divide(volume, table, image imaging.Source) (imaging.Source, error) {
	typical, err := t.typicalFractions(table)
	if err != nil {
		return nil, err
	}
	nodes := fractionFinder{Table: t, table: table, typical: typical, dips: dipFinder{table: t, image: image}}
	fractions := separable.New([3]separable.Axis{t.between(grid.X), t.between(grid.Y), t.between(grid.Z)}, nodes.read)
	var mu sync.Mutex
	var buffer separable.Buffer
	return func(b grid.Block) error {
		mu.Lock()
		defer mu.Unlock()
		fraction := buffer.Block(b.Box)
		if err := fractions.Read(fraction); err != nil {
			return err
		}
		if err := volume(b); err != nil {
			return err
		}
		for i, f := range fraction.Data {
			b.Data[i] /= f
		}
		return nil
	}, nil
}

// between interpolates linearly from the nodes to the samples of the image, along one axis.
func (t Table) between(axis int) separable.Axis {
	return func(i int) separable.Taps {
		node := i / nodeStep
		before, after := t.sample(axis, node), t.sample(axis, node+1)
		if i == before {
			return separable.Copy(node)
		}
		weight := float32(i-before) / float32(after-before)
		return separable.Taps{First: node, Weights: []float32{1 - weight, weight}}
	}
}

type fractionFinder struct {
	Table
	table imaging.Source
	// typical holds the typical fraction at the depth of each node.
	typical []float64
	dips    dipFinder
	buffer  separable.Buffer
}

// read fills a block of nodes with their fractions, which are above zero.
func (f *fractionFinder) read(b grid.Block) error {
	for x := b.Box.Min[grid.X]; x < b.Box.Max[grid.X]; x++ {
		nodes := b.Box.Slab(grid.X, x, x+1)
		table := f.buffer.Block(f.cellsOf(nodes))
		if err := f.table(table); err != nil {
			return err
		}
		if err := f.dips.load(nodes); err != nil {
			return err
		}
		for node := range nodes.All() {
			values := f.valuesAt(table, node)
			typical, level := f.typical[node[grid.Z]], values.ratio(levelRecorded, illumination)
			raised := level + typical*(1-signal.Ramp(level, 0, typical/2))
			b.Data[b.Offset(node)] = float32(max(raised, f.atImagedDip(values, node)))
		}
	}
	return nil
}

// atImagedDip returns the mean fraction of the dips that are close to that of the image at a node.
func (f *fractionFinder) atImagedDip(values nodeValues, node grid.Index) float64 {
	const sharpness = 40   // A dip that is one dipStep from the image's then has a weight of 7%.
	const negligible = -14 // A weight below e to this power, relative to the level reflector's, changes nothing.
	if values.get(illumination) <= 0 {
		return 0
	}
	gradients := f.dips.tensorAt(node)
	gradients.normalise()
	level := gradients.energyAlong(r3.Vec{Z: 1})
	weights, sum := 1.0, values.get(levelRecorded)
	for k, normal := range f.normals {
		exponent := sharpness * (gradients.energyAlong(normal) - level)
		if exponent < negligible {
			continue
		}
		weight := math.Exp(exponent)
		weights += weight
		sum += weight * values.get(firstDipping+k)
	}
	return sum / weights / values.get(illumination)
}

// typicalFractions returns, for each depth of the nodes, the mean fraction where level reflections are recorded.
// Each node is weighted by its recorded illumination. The result is 1 where none is recorded, and tends to 1
// where the estimate is unreliable.
func (t Table) typicalFractions(read imaging.Source) ([]float64, error) {
	all := t.nodes()
	depths := make([]struct{ illumination, reliable, recorded, weighted float64 }, all.Max[grid.Z])
	var buffer separable.Buffer
	for x := range all.Max[grid.X] {
		nodes := all.Slab(grid.X, x, x+1)
		table := buffer.Block(t.cellsOf(nodes))
		if err := read(table); err != nil {
			return nil, err
		}
		for node := range nodes.All() {
			d, values := &depths[node[grid.Z]], t.valuesAt(table, node)
			d.illumination += values.get(rayIllumination)
			d.reliable += values.get(rayReliable)
			d.recorded += values.get(rayRecorded)
			d.weighted += values.get(rayRecorded) * values.ratio(rayRecorded, rayIllumination)
		}
	}
	typical := make([]float64, len(depths))
	for z, d := range depths {
		typical[z] = 1
		if d.weighted > 0 {
			typical[z] = math.Pow(d.weighted/d.recorded, d.reliable/d.illumination)
		}
	}
	return typical, nil
}
