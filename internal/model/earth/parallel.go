package earth

import (
	"context"
	"iter"
	"math"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/watch"
)

// chunkCells is the number of cells that a thread reads at a time. Changing it changes every digest.
const chunkCells = 1 << 19

// firstCell returns the box that stands for the whole of a constant volume.
func firstCell() grid.Box { return grid.Box{Max: grid.Index{1, 1, 1}} }

// chunks cuts the box of a whole model into runs of consecutive columns. The cuts depend only on its
// shape, so a digest does not depend on the number of threads.
func chunks(b grid.Box) []grid.Box {
	columns := max(1, chunkCells/b.Max[grid.Z])
	return cutColumns(b, max(1, columns/b.Max[grid.Y]), columns)
}

// tiles cuts the box of a whole model into groups of columns that are square in plan view, so that a
// halo around each adds little to read.
func tiles(b grid.Box) []grid.Box {
	columns := max(1, chunkCells/b.Max[grid.Z])
	ny := min(b.Max[grid.Y], int(math.Sqrt(float64(columns))))
	return cutColumns(b, columns/ny, ny)
}

// cutColumns cuts the box of a whole model into boxes of nx by ny columns, with y fastest.
func cutColumns(b grid.Box, nx, ny int) []grid.Box {
	var boxes []grid.Box
	for x := 0; x < b.Max[grid.X]; x += nx {
		for y := 0; y < b.Max[grid.Y]; y += ny {
			boxes = append(boxes, b.Slab(grid.X, x, x+nx).Slab(grid.Y, y, y+ny).Intersect(b))
		}
	}
	return boxes
}

// inParallel computes one result for each box, and returns them in the order of the boxes.
//
// It calls work once on each thread, so that work can set up its own files and buffers. The sequence
// that work gets yields the next box that no thread has taken, and where to store its result.
func inParallel[T any](
	ctx context.Context, boxes []grid.Box, threads int, work func(iter.Seq2[grid.Box, *T]) error,
) ([]T, error) {
	group, ctx := errgroup.WithContext(ctx)
	results := make([]T, len(boxes))
	var taken atomic.Int64
	untaken := func(yield func(grid.Box, *T) bool) {
		for ctx.Err() == nil {
			i := int(taken.Add(1) - 1)
			if i >= len(boxes) || !yield(boxes[i], &results[i]) {
				return
			}
			watch.From(ctx).Advance(0, 4*boxes[i].Cells())
		}
	}
	for range max(1, min(threads, len(boxes))) {
		group.Go(func() error {
			if err := work(untaken); err != nil {
				return err
			}
			return ctx.Err()
		})
	}
	return results, group.Wait()
}
