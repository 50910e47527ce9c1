package volume

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// An Order says which trace of a file holds each column of a grid. Traces count from 0.
type Order struct {
	// Traces is the number of traces in the file.
	Traces int
	// In a sorted file without holes, column (x, y) is the trace First + x·StepX + y·StepY.
	First, StepX, StepY int
	// Table is nil for such a file. In any other, column (x, y) is the trace Table[x][y]. Where the
	// file has a hole, the entry is negative: it is the bitwise complement (^) of the nearest trace.
	Table [][]int32
}

// trace returns the trace that is read for a column.
func (o Order) trace(x, y int) int {
	if o.Table != nil {
		return int(max(o.Table[x][y], ^o.Table[x][y]))
	}
	return o.First + x*o.StepX + y*o.StepY
}

// isHole reports whether a column has no trace of its own.
func (o Order) isHole(x, y int) bool { return o.Table != nil && o.Table[x][y] < 0 }

// holes returns the number of columns that have no trace of their own.
func (o Order) holes() int {
	n := 0
	for x, row := range o.Table {
		for y := range row {
			if o.isHole(x, y) {
				n++
			}
		}
	}
	return n
}

// read fills b. It makes one read for each run of columns whose traces follow one another in the file.
// Unless factorOf is nil, it multiplies each trace by the factor that its header gives.
func (o Order) read(f *segy.File, b grid.Block, factorOf func(*segy.Header) float64) error {
	corner, n := b.Box.Min, b.Box.Size()
	trace := func(column int) int {
		return o.trace(corner[grid.X]+column/n[grid.Y], corner[grid.Y]+column%n[grid.Y])
	}
	columns := n[grid.X] * n[grid.Y]
	for first := 0; first < columns; {
		end := first + 1
		for end < columns && trace(end) == trace(end-1)+1 {
			end++
		}
		samples := b.Data[first*n[grid.Z] : end*n[grid.Z]]
		if err := f.Read(samples, trace(first), corner[grid.Z], b.Box.Max[grid.Z]); err != nil {
			return err
		}
		if factorOf != nil {
			if err := applyFactors(f, samples, trace(first), end-first, factorOf); err != nil {
				return err
			}
		}
		first = end
	}
	return nil
}

// applyFactors multiplies the samples of so many traces, from first on, by their factors.
func applyFactors(f *segy.File, samples []float32, first, traces int, factorOf func(*segy.Header) float64) error {
	n := len(samples) / traces
	return f.Scan(first, traces, func(trace int, h *segy.Header) error {
		column, factor := samples[(trace-first)*n:][:n], factorOf(h)
		for z := range column {
			column[z] = float32(float64(column[z]) * factor)
		}
		return nil
	})
}
