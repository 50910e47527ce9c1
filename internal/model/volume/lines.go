package volume

import (
	"fmt"
	"math"
	"slices"
)

// A numbering is the n line numbers first + i·step.
type numbering struct{ first, step, n int }

// numbering returns the shortest numbering that holds the numbers of all traces but the padding.
func (c *columns) numbering(numbers []int32) numbering {
	some, first, last, step := int(numbers[slices.Index(c.padding, false)]), math.MaxInt, math.MinInt, 0
	for trace, number := range numbers {
		if c.padding[trace] {
			continue
		}
		first, last = min(first, int(number)), max(last, int(number))
		for rest := int(number) - some; rest != 0; { // Euclid's algorithm
			step, rest = rest, step%rest
		}
	}
	step = max(step, -step, 1)
	return numbering{first, step, (last-first)/step + 1}
}

func (l numbering) index(number int32) int { return (int(number) - l.first) / l.step }

// orderByLines places each trace at x by its inline number and at y by its crossline number.
func (c *columns) orderByLines(xs, ys numbering) (Order, error) {
	const sparsest = 10 // positions for each trace; this also ties the table's size to the file's
	o := Order{Traces: len(c.inlines)}
	if float64(xs.n)*float64(ys.n) > min(sparsest*float64(o.Traces), math.MaxInt32) {
		return o, fmt.Errorf("its %d traces fill under a tenth of its %d inlines by %d crosslines. If the line numbers are not in bytes 189 and 193, "+
			"give their first bytes in [model.headers], as inline and crossline; if it is a crooked 2D line, set model.spacing", o.Traces, xs.n, ys.n)
	}
	table := slices.Repeat([]int32{-1}, xs.n*ys.n)
	for trace, inline := range c.inlines {
		if c.padding[trace] {
			continue
		}
		place := &table[xs.index(inline)*ys.n+ys.index(c.crosslines[trace])]
		if *place >= 0 {
			return o, fmt.Errorf("traces %d and %d are both at inline %d, crossline %d; export one trace for each position, or give the bytes of inline and crossline in [model.headers]",
				*place+1, trace+1, inline, c.crosslines[trace])
		}
		*place = int32(trace)
	}
	o.First, o.StepX, o.StepY = int(table[0]), int(table[ys.n]-table[0]), int(table[1]-table[0])
	for k, trace := range table {
		if trace < 0 || int(trace) != o.trace(k/ys.n, k%ys.n) {
			lend(table, ys.n)
			return Order{Traces: o.Traces, Table: slices.Collect(slices.Chunk(table, ys.n))}, nil
		}
	}
	return o, nil
}

// lend gives each empty place of a table, with rows of ny, the complement of the trace that is fewest steps away.
func lend(table []int32, ny int) {
	var queue []int32
	reached := make([]bool, len(table))
	for k, trace := range table {
		if reached[k] = trace >= 0; reached[k] {
			queue = append(queue, int32(k))
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		k := int(queue[0])
		for _, next := range [...]int{k - ny, k + ny, k - min(k%ny, 1), k + min(ny-1-k%ny, 1)} {
			if 0 <= next && next < len(table) && !reached[next] {
				table[next], reached[next], queue = min(table[k], ^table[k]), true, append(queue, int32(next))
			}
		}
	}
}
