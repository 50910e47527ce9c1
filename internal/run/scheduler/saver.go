package scheduler

import (
	"context"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/restart"
)

// roundBytes is how much of the largest heap a save moves at a time.
const roundBytes = 2 << 20

// SaveBytes is an allowance for the memory that a save uses on a rank beyond its unsaved tiles.
// A round's tiles are held up to three times over, and fall unevenly on the ranks.
const SaveBytes = 8 * roundBytes

// An order starts a save on every rank.
type order struct {
	Final  bool
	Barred bool     // an earlier save failed, so the writers are out of step with the manifest
	Batch  string   // names the new packs
	Vacate []string // batches whose tiles are to be moved to the new packs
}

// A census sizes up a save before any tile moves.
type census struct {
	Shots, Largest int
	Spoiled        bool
}

// A receipt tells rank 0 what some ranks did in a save.
type receipt struct {
	Entry  entry
	Packs  []stack.Pack
	Broken bool // the save must not be committed
}

func (a receipt) merge(b receipt) receipt {
	return receipt{
		entry{append(a.Entry.Shots, b.Entry.Shots...), append(a.Entry.Failed, b.Entry.Failed...)},
		append(a.Packs, b.Packs...),
		a.Broken || b.Broken,
	}
}

// save takes part in each save that rank 0 orders, up to the final one.
func (m *member) save(ctx context.Context) (err error) {
	var o order
	for number := 0; !o.Final; number++ {
		if m.chief != nil {
			if o, err = m.chief.order(ctx, number); err != nil {
				return err
			}
		}
		if o, err = comm.Broadcast(ctx, m.World, tagSave, o); err != nil {
			return err
		}
		if o.Final {
			m.halt()
		}
		r, err := m.contribute(ctx, o, number)
		if err != nil {
			return err
		}
		if r, err = comm.Reduce(ctx, m.World, tagSave, r, receipt.merge); err != nil {
			return err
		}
		if m.chief != nil {
			m.chief.commit(r)
		}
	}
	m.calls.change(func(all *calls) { all.saved = true })
	return nil
}

// contribute does this rank's part of a save.
func (m *member) contribute(ctx context.Context, o order, number int) (r receipt, err error) {
	var accepted int
	if m.leads {
		m.ledger.change(func(l *ledger) { r.Entry, accepted = l.cut(o.Final), l.accepted })
	}
	if r.Broken = o.Barred; r.Broken || m.Dir == "" {
		return r, nil
	}
	h, err := m.collect(ctx, number, accepted)
	if err != nil {
		return r, err
	}
	bytes := h.tiles.Bytes()
	c, err := comm.AllReduce(ctx, m.World, tagSave, census{len(r.Entry.Shots), bytes, h.spoiled}, func(a, b census) census {
		return census{a.Shots + b.Shots, max(a.Largest, b.Largest), a.Spoiled || b.Spoiled}
	})
	if r.Broken = c.Spoiled; err != nil || r.Broken || c.Shots == 0 {
		return r, err
	}
	m.writer.Begin(o.Batch)
	err = m.reduce(ctx, h.tiles, c.Largest/roundBytes+1)
	done := m.pulse.useDisk()
	packs, failure := m.writer.End(o.Vacate)
	done()
	if r.Packs, r.Broken = packs, failure != nil; r.Broken {
		m.fail(restart.SaveError(m.Dir, failure))
		return r, err
	}
	m.ledger.change(func(l *ledger) { l.pending -= bytes })
	return r, err
}

// collect takes the heap of a save, once it holds every shot that the leader has accepted.
func (m *member) collect(ctx context.Context, number, accepted int) (h *heap, err error) {
	if accepted, err = comm.Broadcast(ctx, m.group, tagCut, accepted); err != nil {
		return nil, err
	}
	if _, err := m.ledger.await(ctx, func(l ledger) bool { return l.added >= accepted }); err != nil {
		return nil, err
	}
	m.ledger.change(func(l *ledger) {
		h = l.heap(number, m.Manifest.Layout())
		delete(l.heaps, number)
	})
	return h, nil
}

// reduce sums all ranks' tiles on their owners, which write them. It goes
// in rounds, so that no rank has to take in more than it has let go.
func (m *member) reduce(ctx context.Context, mine *stack.Tiles, rounds int) (err error) {
	shares := mine.Split(rounds, func(tile int) int { return roundOf(tile, rounds) })
	for i, t := range shares {
		shares[i] = nil
		for _, h := range m.Route {
			if t, err = h.cross(ctx, m.World, t, m.pulse.advanceSave); err != nil {
				return err
			}
		}
		done := m.pulse.useDisk()
		m.writer.Add(t)
		done()
	}
	return nil
}
