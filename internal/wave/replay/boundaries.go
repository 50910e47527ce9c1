package replay

import (
	"context"
	"slices"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/wave"
)

// boundaries runs the source backward. Without its absorbing layers the equation
// is reversible, given its last two levels and, at every level, a shell as
// thick as a step reaches around the core. The shell is saved a little above the
// Nyquist rate and interpolated (Yang, Brossier and Virieux 2016, Geophysics 81).
type boundaries struct {
	*store
	*snapshotter
	backward *wave.Propagator
	back     *wave.Injector
	shell    shell
	ring     device.Span // the records that interpolation needs; record j is in slot j mod Taps
	lowest   int         // record in the ring
	level    int         // of the backward wavefield
	taps     []signal.Taps
	impose   []device.Op
}

// A shell lays out, in one record, each wavefield on a rank's cells of the interior outside the core.
type shell struct {
	sides []side
	words int
}

type side struct {
	device.Layout
	wave, at int
}

func shellOf(p wave.Part) (s shell) {
	for i := range p.System.Waves {
		for _, b := range p.System.Interior.Minus(p.System.Core()) {
			if l := device.Dense(b.Intersect(p.Own)); l.Words > 0 {
				s.sides, s.words = append(s.sides, side{l, i, s.words}), s.words+l.Words
			}
		}
	}
	return s
}

// edges returns the number of saved shells. Record j is level j·EdgeEvery,
// and the last few lie beyond the last frame, for interpolation's sake.
func (f SnapshotSchedule) edges() int { return f.Count*f.Every/f.EdgeEvery + signal.TapRadius + 1 }

// Last returns the latest level to which any replay propagates the source.
func (f SnapshotSchedule) Last() int { return (f.edges() - 1) * f.EdgeEvery }

func newBoundaries(m Method, s Source, c *snapshotter, scratch string) (_ Replay, err error) {
	f := c.film
	b := &boundaries{snapshotter: c, shell: shellOf(s.Part), lowest: f.edges(), level: f.Count * f.Every}
	if b.backward, err = s.Reversible(); err != nil {
		return nil, err
	}
	b.backward.Confine(s.SourceActive)
	if b.back, err = b.backward.Injector(s.Signals); err != nil {
		return nil, err
	}
	b.ring = s.Runtime.Arena.Take(kernel.Taps * b.shell.words)
	for _, side := range b.shell.sides {
		b.impose = append(b.impose, device.Op{
			Kind: kernel.Interpolate, On: side.Box, Stride: b.shell.words, Fields: device.Fields{1: b.ring.Place(side.Layout, side.at)},
		})
	}
	b.taps = signal.PolyphaseTaps(f.EdgeEvery)
	b.store, err = newStore(s.Runtime, m, slices.Repeat([]int{b.shell.words}, f.edges()), scratch)
	return b, err
}

func (b *boundaries) Forward(ctx context.Context) error {
	for n := 0; ; n++ {
		if n%b.film.EdgeEvery == 0 {
			if err := b.save(n / b.film.EdgeEvery); err != nil {
				return err
			}
		}
		if n == b.level+1 {
			b.backward.Assume(b.source)
			b.backward.Turn()
		}
		if n == b.film.Last() {
			return b.stop(n)
		}
		if err := b.advance(ctx, n, n+1); err != nil {
			return err
		}
	}
}

func (b *boundaries) save(j int) error {
	record, err := b.open(j)
	if err != nil {
		return err
	}
	for _, side := range b.shell.sides {
		now, _ := b.source.Levels(side.wave)
		b.source.Run(device.Op{Kind: kernel.Copy, On: side.Box, Fields: device.Fields{record.Place(side.Layout, side.at), now}})
	}
	return b.seal(j)
}

func (b *boundaries) Snapshot(ctx context.Context, k int) (Snapshot, error) {
	for ; b.level > k*b.film.Every; b.level-- {
		n := b.level - 1 // the level that this step makes
		first := n/b.film.EdgeEvery - signal.TapRadius + 1
		if err := b.lower(first); err != nil {
			return Snapshot{}, err
		}
		for i := range b.impose {
			op := &b.impose[i]
			_, op.Fields[0] = b.backward.Levels(b.shell.sides[i].wave)
			for j, w := range b.taps[n%b.film.EdgeEvery] {
				op.Taps[ringSlot(first+j)] = w
			}
		}
		if err := b.backward.Step(ctx, b.level, b.back, b.impose...); err != nil {
			return Snapshot{}, err
		}
	}
	return Snapshot{Field: b.backward.Now()}, nil
}

func ringSlot(record int) int { return (record + kernel.Taps) % kernel.Taps }

// lower brings the ring down to a record. Before record 0 the wavefield is at rest.
func (b *boundaries) lower(first int) error {
	row := device.Dense(device.Row(b.shell.words))
	for b.lowest > first {
		b.lowest--
		op := device.Op{Kind: kernel.Zero, On: row.Box, Fields: device.Fields{b.ring.Place(row, ringSlot(b.lowest)*row.Words)}}
		if b.lowest >= 0 {
			record, err := b.fetch(b.lowest)
			if err != nil {
				return err
			}
			op.Kind, op.Fields[1] = kernel.Copy, record.Place(row, 0)
		}
		b.backward.Run(op)
	}
	return nil
}
