package earth

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
)

// matches describes the cells at which two properties meet a condition.
type matches struct {
	grid grid.Grid
	// constant says that neither property varies, so that one cell stands for all.
	constant bool
	count    int
	// first is the first such cell, and a and b are the values of the two properties there.
	first grid.Index
	a, b  float32
}

// where describes the cells for a message, as in "in 3 of 1,000 cells, first at …".
func (m matches) where() string {
	if m.constant {
		return "everywhere"
	}
	return fmt.Sprintf("in %s of %s cells, first at %s",
		humanize.Comma(int64(m.count)), humanize.Comma(int64(m.grid.Box().Cells())), formatCell(m.grid, m.first))
}

// areIsolated reports whether the cells are too few for a mistake in the unit of the whole volume.
func (m matches) areIsolated() bool {
	return !m.constant && m.count <= max(1, m.grid.Box().Cells()/1000)
}

// merge extends m by the matches among the cells that follow its own.
func (m *matches) merge(next matches) {
	if m.count == 0 {
		m.first = next.first
		m.a, m.b = next.a, next.b
	}
	m.count += next.count
}

// finerGrid returns the grid of the property that varies, or of the one with more cells if both do.
func finerGrid(a, b Property) grid.Grid {
	if b.varies() && (!a.varies() || b.Volume.Grid.Box().Cells() > a.Volume.Grid.Box().Cells()) {
		return b.Volume.Grid
	}
	return a.Volume.Grid
}

// search finds the cells at which the values of a and b meet a condition, on the finer of their
// grids. The property b may be absent, and then counts as zero.
func search(ctx context.Context, a, b Property, threads int, condition func(a, b float32) bool) (matches, error) {
	total := matches{grid: finerGrid(a, b), constant: !a.varies() && !b.varies()}
	all := []grid.Box{firstCell()}
	if !total.constant {
		all = chunks(total.grid.Box())
	}
	parts, err := inParallel(ctx, all, threads, func(boxes iter.Seq2[grid.Box, *matches]) error {
		readerA, readerB := &propertyReader{Property: a}, &propertyReader{Property: b}
		err := searchBoxes(boxes, total.grid, readerA, readerB, condition)
		return errors.Join(err, readerA.close(), readerB.close())
	})
	if err != nil {
		return matches{}, err
	}
	for _, part := range parts {
		total.merge(part)
	}
	return total, nil
}

// searchBoxes opens two readers, and does one thread's part of a search on g.
func searchBoxes(
	boxes iter.Seq2[grid.Box, *matches], g grid.Grid, a, b *propertyReader, condition func(a, b float32) bool,
) error {
	if err := errors.Join(a.open(), b.open()); err != nil {
		return err
	}
	var bufferA, bufferB separable.Buffer
	for box, part := range boxes {
		valuesA, valuesB := bufferA.Block(box), bufferB.Block(box)
		if err := errors.Join(a.resample(g, valuesA), b.resample(g, valuesB)); err != nil {
			return err
		}
		k := 0
		for i := range box.All() {
			if condition(valuesA.Data[k], valuesB.Data[k]) {
				part.merge(matches{count: 1, first: i, a: valuesA.Data[k], b: valuesB.Data[k]})
			}
			k++
		}
	}
	return nil
}
