package infill

import (
	"gonum.org/v1/gonum/spatial/r2"

	"rtm.example/rtm/grid"
)

// Sampling says how densely a shot's wavefield must be sampled at its receivers.
type Sampling struct {
	// Grid is the grid into which the traces are injected.
	Grid grid.Grid
	// Velocity is the lowest that the receivers may lie in, in m/s.
	Velocity float64
	// Dominant is the dominant frequency, and Top the highest one that must not alias.
	Dominant, Top float64
}

// Interval returns the largest distance between receivers at which no dip aliases, in metres.
func (s Sampling) Interval() float64 { return s.Velocity / (2 * s.Top) }

// These distances are multiples of [Sampling.Interval].
const (
	// Receivers up to tolerated apart alias only waves that run almost along the surface.
	tolerated = 1.1
	// Traces more than widest apart, which is about four dominant wavelengths, no longer resemble each
	// other, and are not interpolated.
	widest = 16
)

// columnStride returns the number of cells between the new stations of a surface along an axis.
func (s Sampling) columnStride(axis int) int {
	const rounding = 1e-9
	return max(int(s.Interval()/s.Grid.Spacing[axis]+rounding), 1)
}

func (s Sampling) columnSpacing() r2.Vec {
	return r2.Vec{
		X: float64(s.columnStride(grid.X)) * s.Grid.Spacing[grid.X],
		Y: float64(s.columnStride(grid.Y)) * s.Grid.Spacing[grid.Y],
	}
}

// mostOnLines returns the most new stations on the lines of a spread of that size. It is enough for any
// line that does not turn back.
func (s Sampling) mostOnLines(size r2.Vec) int { return int(2*(size.X+size.Y)/s.Interval()) + 1 }

// MostStations returns the most new stations among so many receivers in a box of that size, in metres.
// Those of lines may lie anywhere, and those of surfaces lie on columns of the grid.
func (s Sampling) MostStations(receivers int, size r2.Vec) (onLines, onColumns int) {
	onLines = min(s.mostOnLines(size), widest*receivers)
	if s.Grid.Dims == 2 || receivers < 3 {
		return onLines, 0
	}
	spacing := s.columnSpacing()
	return onLines, int(size.X/spacing.X+2) * int(size.Y/spacing.Y+2)
}

// HostBytes returns a bound on the memory of a [Layout] and its [Interpolator], for so many receivers and
// new stations, and so many samples in a series.
func HostBytes(receivers, stations, samples int) int {
	const (
		series     = 4    // A receiver has two, and its moveouts take the room of at most two more.
		perStation = 1000 // bytes of the triangles, the neighbours and the parts
	)
	return 4*series*receivers*samples + perStation*(receivers+stations)
}
