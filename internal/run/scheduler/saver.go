package scheduler

import (
	"context"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/sys/tags"
)

// roundBytes is how much of the largest partial stack a save moves in one round.
const roundBytes = 2 << 20

// SaveBytes is an allowance for the memory that a save uses on a rank beyond its unsaved tiles.
// A round's tiles are held up to three times over, and fall unevenly on the ranks.
const SaveBytes = 8 * roundBytes

// A saveOrder is rank 0's message that starts a save on every rank.
type saveOrder struct {
	Final bool
	// Skip says that no tile may be written. An earlier save failed, so the writers are out of
	// step with the manifest.
	Skip bool
	// Batch names the new packs.
	Batch string
	// Vacate lists older batches whose remaining tiles are to be moved to the new packs.
	Vacate []string
}

// A saveSize is what all ranks must know of a save before any tile moves.
type saveSize struct {
	Shots int
	// LargestBytes is the size of the largest partial stack on any rank.
	LargestBytes int
	// Incomplete says that some rank's partial stack lacks part of a shot.
	Incomplete bool
}

func (a saveSize) merge(b saveSize) saveSize {
	return saveSize{
		Shots:        a.Shots + b.Shots,
		LargestBytes: max(a.LargestBytes, b.LargestBytes),
		Incomplete:   a.Incomplete || b.Incomplete,
	}
}

// A saveResult tells rank 0 what some ranks did in a save.
type saveResult struct {
	Shots shotList
	Packs []stack.Pack
	// Broken says that the save must not be committed.
	Broken bool
}

func (a saveResult) merge(b saveResult) saveResult {
	a.Shots.Finished = append(a.Shots.Finished, b.Shots.Finished...)
	a.Shots.Failed = append(a.Shots.Failed, b.Shots.Failed...)
	a.Packs = append(a.Packs, b.Packs...)
	a.Broken = a.Broken || b.Broken
	return a
}

// runSaves takes part in each save that rank 0 orders, up to the final one.
func (r *runner) runSaves(ctx context.Context) error {
	for number := 0; ; number++ {
		order, err := r.awaitOrder(ctx, number)
		if err != nil {
			return err
		}
		if order.Final {
			r.halt()
		}
		mine, err := r.save(ctx, order, number)
		if err != nil {
			return err
		}
		all, err := comm.Reduce(ctx, r.job.World, tags.Save, mine, saveResult.merge)
		if err != nil {
			return err
		}
		if r.coordinator != nil {
			r.coordinator.finishSave(all)
		}
		if order.Final {
			r.requests.change(func(all *requests) { all.savesDone = true })
			return nil
		}
	}
}

// awaitOrder returns, on every rank, the order for the save with that number.
func (r *runner) awaitOrder(ctx context.Context, number int) (order saveOrder, err error) {
	if r.coordinator != nil {
		order, err = r.coordinator.awaitNextSave(ctx, number)
		if err != nil {
			return order, err
		}
	}
	return comm.Broadcast(ctx, r.job.World, tags.Save, order)
}

// save does this rank's part of a save. An error is one of communication. A failure to write is
// recorded as the rank's fault, and marks the result as broken.
func (r *runner) save(ctx context.Context, order saveOrder, number int) (saveResult, error) {
	result := saveResult{Broken: order.Skip}
	var accepted int
	if r.isLeader {
		r.unsaved.change(func(u *unsaved) {
			result.Shots = u.closeSave(order.Final)
			accepted = u.accepted
		})
	}
	if order.Skip || !r.stacks() {
		return result, nil
	}

	partial, err := r.takePartialStack(ctx, number, accepted)
	if err != nil {
		return result, err
	}
	mine := saveSize{len(result.Shots.Finished), partial.tiles.Bytes(), partial.incomplete}
	size, err := comm.AllReduce(ctx, r.job.World, tags.Save, mine, saveSize.merge)
	if err != nil {
		return result, err
	}
	if size.Incomplete || size.Shots == 0 {
		result.Broken = size.Incomplete
		return result, nil
	}

	r.writer.Begin(order.Batch)
	err = r.reduceTiles(ctx, partial.tiles, size.LargestBytes/roundBytes+1)
	done := r.activity.useDisk()
	packs, writeErr := r.writer.End(order.Vacate) // even after an error, since it closes the files
	done()
	result.Packs = packs
	if writeErr != nil {
		result.Broken = true
		r.fail(restart.SaveError(r.pass.Dir, writeErr))
		return result, err
	}
	r.unsaved.change(func(u *unsaved) { u.bytes -= mine.LargestBytes })
	return result, err
}

// takePartialStack removes and returns the partial stack of a save, once this rank's worker has
// stacked as many shots as the leader has accepted. Only the leader knows that count.
func (r *runner) takePartialStack(ctx context.Context, number, accepted int) (*partialStack, error) {
	accepted, err := comm.Broadcast(ctx, r.group, tags.SaveShotCount, accepted)
	if err != nil {
		return nil, err
	}
	if _, err := r.unsaved.await(ctx, func(u unsaved) bool { return u.stacked >= accepted }); err != nil {
		return nil, err
	}
	var partial *partialStack
	r.unsaved.change(func(u *unsaved) {
		partial = u.partialStack(number, r.layout)
		delete(u.partials, number)
	})
	return partial, nil
}

// reduceTiles sums all ranks' tiles on the ranks that own them, which write them. It works in
// rounds, so that no rank has to take in much more than it has already sent on.
func (r *runner) reduceTiles(ctx context.Context, mine *stack.Tiles, rounds int) error {
	byRound := mine.Split(rounds, func(tile int) int { return roundOf(tile, rounds) })
	for round, tiles := range byRound {
		byRound[round] = nil // lets the memory go as soon as the tiles are sent
		for _, h := range r.route {
			sum, err := h.exchange(ctx, r.job.World, tiles, r.activity.advanceSave)
			if err != nil {
				return err
			}
			tiles = sum
		}
		done := r.activity.useDisk()
		r.writer.Add(tiles)
		done()
	}
	return nil
}
