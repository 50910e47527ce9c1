package earth

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/sys/watch"
)

// inParallel returns one result for each box, in order. It calls work once on each thread,
// which ranges over its share of the boxes and sets their results.
func inParallel[T any](ctx context.Context, boxes []grid.Box, threads int, work func(iter.Seq2[grid.Box, *T]) error) ([]T, error) {
	results := make([]T, len(boxes))
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	share := func(yield func(grid.Box, *T) bool) {
		for i := int(taken.Add(1) - 1); i < len(boxes) && ctx.Err() == nil; i = int(taken.Add(1) - 1) {
			if !yield(boxes[i], &results[i]) {
				return
			}
			watch.From(ctx).Advance(0, 4*boxes[i].Cells())
		}
	}
	for range max(1, min(threads, len(boxes))) {
		group.Go(func() error {
			if err := work(share); err != nil {
				return err
			}
			return ctx.Err()
		})
	}
	return results, group.Wait()
}

// A finding is the cells at which two properties meet some condition.
type finding struct {
	grid  grid.Grid
	whole bool // neither property varies
	count int
	first grid.Index
	a, b  float32 // at the first
}

// where says which cells were found, to follow what was found there.
func (f finding) where() string {
	if f.whole {
		return "everywhere"
	}
	return fmt.Sprintf("in %s of %s cells, first at %s",
		humanize.Comma(int64(f.count)), humanize.Comma(int64(f.grid.Box().Cells())), place(f.grid, f.first))
}

// finerOf returns the grid of the property that varies, or of the one with more cells if both do.
func finerOf(a, b Property) grid.Grid {
	if b.varies() && (!a.varies() || b.Volume.Grid.Box().Cells() > a.Volume.Grid.Box().Cells()) {
		return b.Volume.Grid
	}
	return a.Volume.Grid
}

// search finds the cells, of the finer grid, at which the values of a and b meet a condition. b may be absent.
func search(ctx context.Context, a, b Property, threads int, meets func(a, b float32) bool) (finding, error) {
	all := finding{grid: finerOf(a, b), whole: !a.varies() && !b.varies()}
	boxes := []grid.Box{{Max: grid.Index{1, 1, 1}}}
	if !all.whole {
		boxes = chunks(all.grid.Box())
	}
	parts, err := inParallel(ctx, boxes, threads, func(next iter.Seq2[grid.Box, *finding]) (err error) {
		fa, fb := field{Property: a}, field{Property: b}
		defer func() { err = errors.Join(err, fa.close(), fb.close()) }()
		if err := errors.Join(fa.open(), fb.open()); err != nil {
			return err
		}
		var buffers [2]separable.Buffer
		for box, part := range next {
			as, bs := buffers[0].Block(box), buffers[1].Block(box)
			if err := errors.Join(fa.resample(all.grid, as), fb.resample(all.grid, bs)); err != nil {
				return err
			}
			k := 0
			for i := range box.All() {
				if meets(as.Data[k], bs.Data[k]) {
					part.append(finding{count: 1, first: i, a: as.Data[k], b: bs.Data[k]})
				}
				k++
			}
		}
		return nil
	})
	for _, part := range parts {
		all.append(part)
	}
	return all, err
}

// append extends f by the cells that follow it.
func (f *finding) append(next finding) {
	if f.count == 0 {
		f.first, f.a, f.b = next.first, next.a, next.b
	}
	f.count += next.count
}
