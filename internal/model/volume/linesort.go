package volume

import (
	"fmt"
	"math"
	"slices"
)

// A numbering is the n inline or crossline numbers first + i·step.
type numbering struct{ first, step, n int }

// index returns the position of a line number in the numbering.
func (l numbering) index(number int32) int { return (int(number) - l.first) / l.step }

// numbering returns the shortest numbering that holds the numbers of all the live traces. Its step
// is the greatest common divisor of their differences.
func (t *traceHeaders) numbering(numbers []int32) numbering {
	reference := int(numbers[slices.Index(t.padding, false)])
	first, last := math.MaxInt, math.MinInt
	step := 0
	for trace, number := range numbers {
		if t.padding[trace] {
			continue
		}
		first, last = min(first, int(number)), max(last, int(number))
		step = gcd(step, int(number)-reference)
	}
	step = max(step, 1)
	return numbering{first: first, step: step, n: (last-first)/step + 1}
}

// gcd returns the greatest common divisor, which is not negative, by Euclid's algorithm.
func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// orderByLines places each trace along x by its inline number, and along y by its crossline number.
// The result needs a table only if the file has holes or is not sorted.
func (t *traceHeaders) orderByLines(inlines, crosslines numbering) (Order, error) {
	table, err := t.traceTable(inlines, crosslines)
	if err != nil {
		return Order{}, err
	}
	ny := crosslines.n
	regular := Order{
		Traces: len(t.inlines),
		First:  int(table[0]),
		StepX:  int(table[ny] - table[0]),
		StepY:  int(table[1] - table[0]),
	}
	for k, trace := range table {
		if trace < 0 || int(trace) != regular.trace(k/ny, k%ny) {
			fillHoles(table, ny)
			return Order{Traces: regular.Traces, Table: slices.Collect(slices.Chunk(table, ny))}, nil
		}
	}
	return regular, nil
}

// traceTable returns the live trace at each inline and crossline, with crossline fastest, or −1
// where there is none.
func (t *traceHeaders) traceTable(inlines, crosslines numbering) ([]int32, error) {
	const maxPositionsPerTrace = 10 // This also bounds the table's size by that of the file.
	traces := len(t.inlines)
	if float64(inlines.n)*float64(crosslines.n) > min(maxPositionsPerTrace*float64(traces), math.MaxInt32) {
		return nil, fmt.Errorf("its %d traces fill under a tenth of its %d inlines by %d crosslines. "+
			"If the line numbers are not in bytes 189 and 193, give their first bytes in [model.headers], "+
			"as inline and crossline; if it is a crooked 2D line, set model.spacing",
			traces, inlines.n, crosslines.n)
	}
	table := slices.Repeat([]int32{-1}, inlines.n*crosslines.n)
	for trace, inline := range t.inlines {
		if t.padding[trace] {
			continue
		}
		crossline := t.crosslines[trace]
		k := inlines.index(inline)*crosslines.n + crosslines.index(crossline)
		if table[k] >= 0 {
			return nil, fmt.Errorf("traces %d and %d are both at inline %d, crossline %d; "+
				"export one trace for each position, or give the bytes of inline and crossline in [model.headers]",
				table[k]+1, trace+1, inline, crossline)
		}
		table[k] = int32(trace)
	}
	return table, nil
}

// fillHoles gives each empty entry of a table the bitwise complement of the nearest trace, as
// [Order] describes. The table has rows of ny entries. The search is breadth-first from all traces.
func fillHoles(table []int32, ny int) {
	var queue []int32
	reached := make([]bool, len(table))
	for k, trace := range table {
		if trace >= 0 {
			reached[k] = true
			queue = append(queue, int32(k))
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		k := int(queue[0])
		y := k % ny
		complement := min(table[k], ^table[k])
		for _, neighbour := range [...]int{k - ny, k + ny, k - min(y, 1), k + min(ny-1-y, 1)} {
			if 0 <= neighbour && neighbour < len(table) && !reached[neighbour] {
				table[neighbour] = complement
				reached[neighbour] = true
				queue = append(queue, int32(neighbour))
			}
		}
	}
}
