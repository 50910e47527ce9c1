package volume

import (
	"fmt"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// An Order says which trace of a file holds each column of a grid. Column (x, y) is trace
// First + x·StepX + y·StepY, or Table[x][y] in a file that follows no such rule.
type Order struct {
	First, StepX, StepY int
	Table               [][]int
}

func (o Order) trace(x, y int) int {
	if o.Table != nil {
		return o.Table[x][y]
	}
	return o.First + x*o.StepX + y*o.StepY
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

// A numbering is the n line numbers first + i·step.
type numbering struct{ first, step, n int }

// numberingOf returns the shortest numbering that holds all the given numbers.
func numberingOf(numbers []int32) numbering {
	first, step := int(slices.Min(numbers)), 0
	for _, number := range numbers {
		for rest := int(number) - first; rest != 0; { // Euclid's algorithm
			step, rest = rest, step%rest
		}
	}
	step = max(step, 1)
	return numbering{first, step, (int(slices.Max(numbers))-first)/step + 1}
}

func (l numbering) index(number int32) int { return (int(number) - l.first) / l.step }

// orderByLines places each trace at x by its inline number and at y by its crossline number.
func orderByLines(inlines, crosslines []int32, xs, ys numbering) (Order, error) {
	if traces := len(inlines); traces%xs.n != 0 || traces/xs.n != ys.n {
		return Order{}, fmt.Errorf("its %d traces do not fill its %d inlines by %d crosslines once each; export a full rectangle, with the line numbers in bytes 189 and 193",
			traces, xs.n, ys.n)
	}
	table := slices.Collect(slices.Chunk(slices.Repeat([]int{-1}, len(inlines)), ys.n))
	for trace := range inlines {
		place := &table[xs.index(inlines[trace])][ys.index(crosslines[trace])]
		if *place >= 0 {
			return Order{}, fmt.Errorf("traces %d and %d are both at inline %d, crossline %d; export one trace for each position",
				*place+1, trace+1, inlines[trace], crosslines[trace])
		}
		*place = trace
	}
	rule := Order{First: table[0][0], StepX: table[1][0] - table[0][0], StepY: table[0][1] - table[0][0]}
	for x, row := range table {
		for y, trace := range row {
			if trace != rule.trace(x, y) {
				return Order{Table: table}, nil
			}
		}
	}
	return rule, nil
}
