package wave

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
)

// This file measures whether a wavefield grows around one cell; guard.go says why.

// checkerboardGrows reports whether the checkerboard near a cell is above a negligible amplitude, and
// is a single mode with λ·dt² of 4 or more. It measures that at the peak of the envelope, where a beat
// between stable modes can only lower it.
func (p blockGuard) checkerboardGrows(cell grid.Index, negligible float64) (bool, error) {
	const mostResidual = 0.02
	box, amplitude, err := p.peakOfCheckerboard(cell)
	// A box that a free surface has stopped may lie below the peak.
	if err != nil || amplitude <= negligible || p.system.FreeSurface && box.Min[grid.Z] == 0 {
		return false, err
	}
	trials, err := p.trialStep(box)
	if err != nil {
		return false, err
	}
	var eigenvalue float64 // This is λ·dt².
	for _, u := range trials {
		eigenvalue -= checkerboardOf(u.now, box) * checkerboardOf(u.secondDifference, box) / (amplitude * amplitude)
	}

	// A single mode has the same eigenvalue in each of the smaller boxes within the box.
	var residual, norm float64
	size := box.Grow(p.inward()).Size()
	for corner := range box.All() {
		part := grid.Box{Min: corner}
		for a, n := range size {
			part.Max[a] = corner[a] + n
		}
		if part.Intersect(box) != part {
			continue
		}
		for _, u := range trials {
			expected := -eigenvalue * checkerboardOf(u.now, part)
			residual = math.Hypot(residual, checkerboardOf(u.secondDifference, part)-expected)
			norm = math.Hypot(norm, expected)
		}
	}
	return eigenvalue >= 4 && residual < mostResidual*norm, nil
}

// inward returns what to grow a box by, to take one cell off each of its sides.
func (p blockGuard) inward() grid.Index { return grid.Index{-1, 2 - p.system.Grid.Dims, -1} }

// peakOfCheckerboard moves a box from a cell to where the checkerboard of all the wavefields is
// strongest, and returns it with that amplitude.
func (p blockGuard) peakOfCheckerboard(cell grid.Index) (box grid.Box, amplitude float64, err error) {
	const radius, farthestMove = 3, 8
	box = p.trialBox(cell, radius)
	if box.Empty() {
		return box, 0, nil
	}
	within := p.trialCells().Intersect(box.Grow(grid.Index{farthestMove, farthestMove, farthestMove}))
	fields := make([]grid.Block, len(p.block.Waves))
	for i := range fields {
		now, _ := p.Levels(p.block.Index, i)
		fields[i], err = device.Fetch(p.Runtime.Stream, now, within)
		if err != nil {
			return box, 0, err
		}
	}
	amplitudeIn := func(b grid.Box) (norm float64) {
		for _, u := range fields {
			norm = math.Hypot(norm, checkerboardOf(u, b))
		}
		return norm
	}

	amplitude = amplitudeIn(box)
	for from := (grid.Box{}); from != box; {
		from = box
		for _, a := range grid.Axes(p.system.Grid.Dims) {
			for _, move := range [...]int{-1, +1} {
				moved := from.Slab(a, from.Min[a]+move, from.Max[a]+move)
				if !moved.In(within) {
					continue
				}
				if there := amplitudeIn(moved); there > amplitude {
					box, amplitude = moved, there
				}
			}
		}
	}
	return box, amplitude, nil
}

// checkerboardOf returns the amplitude of the checkerboard in a box of u. It takes the highest
// difference that fits along each axis, to which a smooth wave adds next to nothing.
func checkerboardOf(u grid.Block, box grid.Box) (amplitude float64) {
	for cell := range box.All() {
		term := float64(u.At(cell))
		for a, n := range box.Size() {
			k := cell[a] - box.Min[a]
			term *= math.Ldexp(float64(combin.Binomial(n-1, k)*(1-2*(k%2))), 1-n)
		}
		amplitude += term
	}
	return amplitude
}

// roughnessGrows reports whether the rough part of the wavefields around its peak is a mode with λ < 0.
// Its second difference in time is then a positive multiple of it. Around the peak of a wave the two
// have opposite signs.
func (p blockGuard) roughnessGrows(cell grid.Index) (bool, error) {
	const radius, leastCorrelation = 4, 0.7
	axes := grid.Axes(p.system.Grid.Dims)
	box := p.trialBox(cell, radius)
	inner := box.Grow(p.inward())
	// A peak at the edge of this rank's cells may be the leading edge of a wave, which does grow.
	awayFromEdges := inner.Grow(p.inward())
	if p.system.FreeSurface && box.Min[grid.Z] == 0 {
		awayFromEdges.Min[grid.Z] = 0
	}
	if !awayFromEdges.Contains(cell) {
		return false, nil
	}
	trials, err := p.trialStep(box)
	if err != nil {
		return false, err
	}
	laplacian := func(u grid.Block, centre grid.Index) (sum float64) {
		for _, a := range axes {
			before, after := centre, centre
			before[a]--
			after[a]++
			sum += float64(u.At(before)) - 2*float64(u.At(centre)) + float64(u.At(after))
		}
		return sum
	}
	var uu, ud, dd float64
	for _, trial := range trials {
		for i := range inner.All() {
			u, d := laplacian(trial.now, i), laplacian(trial.secondDifference, i)
			uu, ud, dd = uu+u*u, ud+u*d, dd+d*d
		}
	}
	return ud > leastCorrelation*math.Sqrt(uu*dd), nil
}

// trialCells returns this rank's cells that take their whole step in the block itself.
func (p blockGuard) trialCells() grid.Box {
	cells := p.Own[p.block.Index].Intersect(p.block.Stepped)
	if p.block.Index > 0 {
		cells.Min[grid.Z] += p.system.Reach()
	}
	return cells
}

// trialBox returns the box of trialCells with that radius whose centre is nearest to a cell. It is
// empty if none fits.
func (p blockGuard) trialBox(cell grid.Index, radius int) grid.Box {
	box, width := p.trialCells(), 2*radius+1
	for _, a := range grid.Axes(p.system.Grid.Dims) {
		if box.Size()[a] < width {
			return grid.Box{}
		}
		first := min(max(cell[a]-radius, box.Min[a]), box.Max[a]-width)
		box = box.Slab(a, first, first+width)
	}
	return box
}

// A trial holds one wavefield on a box: u(n), and u(n+1) − 2u(n) + u(n−1).
type trial struct{ now, secondDifference grid.Block }

// trialStep takes a step on a box of trialCells, without sources or absorption, and then undoes it.
// It returns a trial for each wavefield.
func (p blockGuard) trialStep(box grid.Box) ([]trial, error) {
	stream := p.Runtime.Stream
	trials := make([]trial, len(p.block.Waves))
	saved := make([]grid.Block, len(trials))
	for i := range trials {
		now, before := p.Levels(p.block.Index, i)
		var err error
		if trials[i].now, err = device.Fetch(stream, now, box); err != nil {
			return nil, err
		}
		if saved[i], err = device.Fetch(stream, before, box); err != nil {
			return nil, err
		}
	}

	p.stepWithoutCPML(box)

	n := box.Size()[grid.Z]
	for i := range trials {
		_, next := p.Levels(p.block.Index, i)
		difference, err := device.Fetch(stream, next, box)
		if err != nil {
			return nil, err
		}
		for k, now := range trials[i].now.Data {
			difference.Data[k] += saved[i].Data[k] - 2*now
		}
		trials[i].secondDifference = difference
		for top := range box.Rows() {
			stream.Write(device.Span{Buffer: next.Buffer, Offset: next.Offset(top), Words: n}, saved[i].Row(top, n))
		}
	}
	return trials, stream.Wait()
}

// stepWithoutCPML takes the leapfrog step on a box, and leaves the CPML's memory variables as they are.
func (p blockGuard) stepWithoutCPML(box grid.Box) {
	pass := p.system.StepIn(p.system.WholeZone(p.block.Index))
	pass.On, pass.Layers = box, [3][2][2]int{}
	p.ops = p.ops[:0]
	p.bind(pass)
	p.Run(p.ops[0])
}
