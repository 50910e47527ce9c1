package wave

import (
	"errors"
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/wave/physics"
)

// This file keeps a diverging wavefield out of the results. Each rank checks its own cells, once, at
// the end of a pass.
//
// A mode of the scheme with the eigenvalue λ obeys u(n+1) − 2u(n) + u(n−1) = −λ·dt²·u(n), and grows if
// λ·dt² lies outside the range from 0 to 4. Both kinds of mode vary from cell to cell:
//
//   - Above 4, the time step is past the stability bound. The mode is a checkerboard, which changes
//     sign from cell to cell along every axis, and from step to step.
//   - Below 0, no time step helps. That needs a very strong contrast in density between
//     neighbouring cells, and the mode keeps its sign in time.
//
// So the check finds the likeliest place for each kind, and measures λ·dt² there with the scheme's own
// kernels. That tells growth from noise and from the short waves of a coarse grid, long before the
// amplitude could, and whatever the scale of the sources.

// ErrDiverged says that a wavefield is not finite, is larger than its sources can explain, or holds a
// mode that grows.
var ErrDiverged = errors.New("the wavefield diverged")

// shareOfWaves is the share of the strongest real wave below which a mode is ignored. The edges of a
// shrinking active region leave weaker checkerboards.
const shareOfWaves = 0.01

// CheckBounded returns [ErrDiverged] if the wavefield has grown beyond anything that a stable
// scheme could make of the sources, or has begun to grow. It leaves the wavefield as it is.
func (p *Propagator) CheckBounded(sources *Injector) error {
	var scans []pressureScan
	var waves float32
	for _, b := range p.system.Blocks {
		s, err := blockGuard{p, b}.scan(sources.bound)
		if err != nil {
			return err
		}
		scans, waves = append(scans, s), max(waves, s.waves)
	}
	for i, b := range p.system.Blocks {
		if err := (blockGuard{p, b}).checkGrowth(scans[i], shareOfWaves*float64(waves)); err != nil {
			return err
		}
	}
	return nil
}

// A blockGuard checks a wavefield in one block.
type blockGuard struct {
	*Propagator
	block *physics.Block
}

// checkGrowth returns ErrDiverged if a mode that the scan found is above a negligible amplitude, and grows.
func (p blockGuard) checkGrowth(s pressureScan, negligible float64) error {
	if float64(s.checkerboard.amplitude) > negligible {
		grows, err := p.checkerboardGrows(s.checkerboard.cell, negligible)
		if err != nil {
			return err
		}
		if grows {
			return p.growthError(s.checkerboard.cell, "lower propagation.time_step")
		}
	}
	if p.system.Density && float64(s.roughness.amplitude) > negligible {
		grows, err := p.roughnessGrows(s.roughness.cell)
		if err != nil {
			return err
		}
		if grows {
			return p.growthError(s.roughness.cell, "smooth the model with model.smooth, or lower propagation.order")
		}
	}
	return nil
}

func (p blockGuard) growthError(cell grid.Index, advice string) error {
	var position grid.Point
	for a, i := range cell {
		position[a] = p.block.Position(a, i)
	}
	return fmt.Errorf("%w: it grows at the scale of the grid, %.0f m from the model's first sample; %s",
		ErrDiverged, grid.PerAxis(p.system.Grid.Dims, position), advice)
}

// A pressureScan holds amplitudes from the last two time levels of the pressure.
type pressureScan struct {
	// waves is the greatest mean of the two levels, to which a growing checkerboard adds little.
	waves float32
	// checkerboard is the strongest checkerboard, and roughness the greatest difference between a cell
	// and the mean of its neighbours.
	checkerboard, roughness peak
}

// A peak is the greatest value of some amplitude, and the cell that has it.
type peak struct {
	amplitude float32
	cell      grid.Index
}

// raise moves the peak to entry i of a box, if that has a greater amplitude.
func (p *peak) raise(amplitude float32, box *grid.Box, i int) {
	if amplitude > p.amplitude {
		*p = peakAt(amplitude, *box, i)
	}
}

func peakAt(amplitude float32, box grid.Box, i int) peak {
	n, first := box.Size(), box.Min
	row, z := i/n[grid.Z], i%n[grid.Z]
	return peak{amplitude, grid.Index{first[grid.X] + row/n[grid.Y], first[grid.Y] + row%n[grid.Y], first[grid.Z] + z}}
}

// scan streams this rank's pressure. It returns [ErrDiverged] for any value beyond the bound.
func (p blockGuard) scan(bound float32) (s pressureScan, err error) {
	now, before := p.Levels(p.block.Index, 0)
	err = device.Drain(p.Runtime.Stream, now, p.Own[p.block.Index].Intersect(p.block.Stepped), func(now grid.Block) error {
		for _, v := range now.Data {
			if !(abs(v) <= bound) { // This form also catches NaN.
				const advice = "lower propagation.time_step, or smooth the model"
				return fmt.Errorf("%w: it reached %.3g; %s", ErrDiverged, v, advice)
			}
		}
		for _, section := range p.sectionsOf(now) {
			if p.system.Density {
				s.findRoughness(section)
			}
			err := device.Drain(p.Runtime.Stream, before, section.Box, func(before grid.Block) error {
				s.findCheckerboard(section, before)
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return s, err
}

// sectionsOf returns the vertical sections of a slab that are searched for modes. In 3D a few planes
// are enough, since a mode is several cells wide.
func (p blockGuard) sectionsOf(slab grid.Block) (sections []grid.Block) {
	const every = 4
	if p.system.Grid.Dims == 2 {
		return []grid.Block{slab}
	}
	for x := slab.Box.Min[grid.X]; x < slab.Box.Max[grid.X]; x++ {
		if plane := slab.Box.Slab(grid.X, x, x+1); x%every == 0 {
			values := slab.Data[slab.Offset(plane.Min):][:plane.Cells()]
			sections = append(sections, grid.Block{Box: plane, Data: values})
		}
	}
	return sections
}

// findRoughness scans one section.
func (s *pressureScan) findRoughness(now grid.Block) {
	u, row := now.Data, now.Box.Size()[grid.Z]
	for top := row; top < len(u)-row; top += row {
		for i := top + 1; i < top+row-1; i++ {
			s.roughness.raise(abs(u[i]-(u[i-1]+u[i+1]+u[i-row]+u[i+row])/4), &now.Box, i)
		}
	}
}

// findCheckerboard scans one section, and overwrites before. A cell is in a checkerboard if its change over
// the step has the opposite sign to that of each neighbour.
func (s *pressureScan) findCheckerboard(now, before grid.Block) {
	change := before.Data
	for i, v := range now.Data {
		if mean := abs(v+before.Data[i]) / 2; mean > s.waves {
			s.waves = mean
		}
		change[i] = (v - before.Data[i]) / 2
	}
	row := now.Box.Size()[grid.Z]
	for i := row; i < len(change)-row; i++ {
		c := change[i]
		if abs(c) <= s.checkerboard.amplitude || (c < 0) == (change[i+1] < 0) {
			continue
		}
		sign := c / abs(c)
		least := min(sign*c, -sign*change[i-1], -sign*change[i+1], -sign*change[i-row], -sign*change[i+row])
		s.checkerboard.raise(least, &now.Box, i)
	}
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
