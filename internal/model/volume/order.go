package volume

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// An Order says which trace of a file holds each column of a grid. Column (x, y) is trace
// First + x·StepX + y·StepY, or Table[x][y] in a file that follows no such rule.
// Where the file has no trace, the table holds the complement (^) of the nearest.
type Order struct {
	Traces              int // in the file
	First, StepX, StepY int
	Table               [][]int32
}

func (o Order) trace(x, y int) int {
	if o.Table != nil {
		return int(max(o.Table[x][y], ^o.Table[x][y]))
	}
	return o.First + x*o.StepX + y*o.StepY
}

func (o Order) borrowed(x, y int) bool { return o.Table != nil && o.Table[x][y] < 0 }

// missing returns the number of columns that borrow their trace.
func (o Order) missing() (n int) {
	for x, row := range o.Table {
		for y := range row {
			if o.borrowed(x, y) {
				n++
			}
		}
	}
	return n
}

// read fills b with one read for each run of columns whose traces follow one another.
func (o Order) read(f *segy.File, b grid.Block) error {
	top, n := b.Box.Min, b.Box.Size()
	trace := func(column int) int { return o.trace(top[grid.X]+column/n[grid.Y], top[grid.Y]+column%n[grid.Y]) }
	for first, columns := 0, n[grid.X]*n[grid.Y]; first < columns; {
		end := first + 1
		for end < columns && trace(end) == trace(end-1)+1 {
			end++
		}
		if err := f.Read(b.Data[first*n[grid.Z]:end*n[grid.Z]], trace(first), top[grid.Z], b.Box.Max[grid.Z]); err != nil {
			return err
		}
		first = end
	}
	return nil
}
