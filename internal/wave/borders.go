package wave

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/sys/tags"
)

// ErrAbandoned says that another rank of the group gave up the shot.
var ErrAbandoned = errors.New("another rank gave up the shot")

// borders exchanges a part's faces with its neighbours.
//
// In each round a rank sends one message over every busy link and receives one. An
// empty message closes a link, and a rank that gets one closes its others. So the
// news that a shot has failed or been stopped spreads with no collective, and
// every message that was sent is received.
type borders struct {
	ctx     context.Context // never cancelled, since a round always ends
	rig     *Runtime
	part    Part
	links   []link
	busy    []*link       // in this round
	staging device.Pinned // nil if messages go straight from and to the device's buffers
	err     error
}

type link struct {
	Face
	out, in  []parcel       // by stage
	requests []comm.Request // of a round: the send of each piece of a message, then the receive of each
	closed   bool
}

// A parcel is one message: the same cells of several fields, packed one after another.
type parcel struct {
	span   device.Span
	cells  device.Layout
	fields []int
	at     int // in the staging memory
	bytes  []byte
}

func newBorders(ctx context.Context, r *Runtime, p Part) *borders {
	b := &borders{ctx: ctx, rig: r, part: p}
	for _, f := range p.Faces {
		b.links = append(b.links, link{Face: f, requests: make([]comm.Request, 2*b.pieces(f))})
	}
	return b
}

// pieces returns how many parts the messages across a face are sent in. Over TCP, MPI sends a larger
// part only after a handshake, which waits behind the data going the other way and leaves the link idle.
// A GPU's step is too short to pay for so many messages.
func (b *borders) pieces(f Face) (n int) {
	const eagerWords = 15 << 10
	if b.rig.async {
		return 1
	}
	for _, stage := range b.part.System.Stages {
		words := len(shared(b.part.System, stage, f.Axis)) * b.part.layer(f, 0, b.part.System.Stencil.Radius).Cells()
		n = max(n, (words+eagerWords-1)/eagerWords)
	}
	return n
}

// allocate takes the buffers, and reports any failure of the arena so far.
func (b *borders) allocate() (err error) {
	reach := b.part.System.Stencil.Radius
	var parcels []*parcel
	for i := range b.links {
		l := &b.links[i]
		l.out, l.in = b.parcels(l.Face, 0, reach), b.parcels(l.Face, -reach, 0)
		for stage := range l.out {
			parcels = append(parcels, &l.out[stage], &l.in[stage])
		}
	}
	if err := b.rig.Arena.Err(); err != nil {
		return err
	}
	at := 0
	for _, p := range parcels {
		span := p.span
		if span.Words == 0 {
			continue
		}
		if words, ok := span.Host(); ok {
			p.bytes = comm.Bytes(words)
		} else if b.rig.Direct {
			p.bytes = span.Address()
		} else if b.staging, err = b.rig.stage(b.part.BorderWords()); err != nil {
			return err
		} else {
			p.at, p.bytes = at, comm.Bytes(b.staging.Words()[at:][:span.Words])
			at += span.Words
		}
	}
	return nil
}

// parcels returns each stage's message for the cells from depth lo to hi inside a face.
func (b *borders) parcels(f Face, lo, hi int) (all []parcel) {
	for _, stage := range b.part.System.Stages {
		p := parcel{cells: device.Dense(b.part.layer(f, lo, hi)), fields: shared(b.part.System, stage, f.Axis)}
		p.span = b.rig.Arena.Take(len(p.fields) * p.cells.Words)
		all = append(all, p)
	}
	return all
}

// copy queues the copying of a parcel's cells from the fields, or into them.
func (b *borders) copy(p *parcel, fields []device.Field, packing bool) {
	for i, f := range p.fields {
		to, from := fields[f], p.span.Place(p.cells, i*p.cells.Words)
		if packing {
			to, from = from, to
		}
		b.rig.single.run(b.rig.border, device.Op{Kind: kernel.Copy, On: p.cells.Box, Fields: device.Fields{to, from}})
	}
}

// pack begins a round on the faces that are busy, and queues the filling of a stage's messages.
func (b *borders) pack(stage int, fields []device.Field, busy []bool) {
	b.busy = b.busy[:0]
	for i := range b.links {
		if busy[i] {
			b.busy = append(b.busy, &b.links[i])
		}
	}
	for _, l := range b.busy {
		out := &l.out[stage]
		if b.copy(out, fields, true); b.staging != nil {
			b.rig.border.Download(b.staging, out.at, out.span)
		}
	}
	b.rig.border.Mark(b.rig.sent)
}

// start posts the messages once they are packed. By then the border stream has
// also unpacked the last round, so its buffers are free.
func (b *borders) start(stage int) {
	if b.err = b.rig.sent.Wait(); b.err != nil {
		return
	}
	b.rig.Borders.Post()
	for _, l := range b.busy {
		b.post(l, l.out[stage].bytes, l.in[stage].bytes)
	}
}

func (b *borders) post(l *link, out, in []byte) {
	n := len(l.requests) / 2
	for i := range n { // sends first, or a late rank's handshakes would cross in the wrong order
		l.requests[i] = b.rig.Group.Send(l.Rank, tags.Border(l.Axis, l.Side), out[len(out)*i/n:len(out)*(i+1)/n])
	}
	for i := range n {
		l.requests[n+i] = b.rig.Group.Recv(l.Rank, tags.Border(l.Axis, -l.Side), in[len(in)*i/n:len(in)*(i+1)/n])
	}
}

// wait ends a link's round, and returns how long the slowest of its messages took.
func (b *borders) wait(l *link) (took time.Duration, err error) {
	b.rig.Heartbeat.Waiting(comm.Any)
	defer b.rig.Heartbeat.Resumed()
	for i, r := range slices.Backward(l.requests) {
		m, failure := r.Wait(b.ctx)
		took, err = max(took, m.Took), cmp.Or(err, failure)
		l.closed = l.closed || err != nil || i >= len(l.requests)/2 && len(m.Data) == 0
	}
	return took, err
}

// complete waits for the messages, and queues their copying into the fields' halos.
func (b *borders) complete(stage int, fields []device.Field) error {
	if b.err != nil {
		return b.err
	}
	r := b.rig
	r.Borders.Await()
	defer r.Borders.Resume()
	for _, l := range b.busy {
		took, err := b.wait(l)
		if err != nil {
			b.err = err
		} else if l.closed && b.err == nil {
			b.err = ErrAbandoned
		}
		r.Borders.Arrive(l.Rank, len(l.out[stage].bytes), took)
	}
	if b.err != nil {
		return b.err
	}
	for _, l := range b.busy {
		in := &l.in[stage]
		if b.staging != nil {
			r.border.Upload(in.span, b.staging, in.at)
		}
		b.copy(in, fields, false)
	}
	r.border.Mark(r.done)
	r.Stream.After(r.done)
	return nil
}

// close runs a last round of empty messages on the links that are open.
func (b *borders) close() (err error) {
	for i := range b.links {
		if l := &b.links[i]; !l.closed {
			b.post(l, []byte{}, nil)
		}
	}
	for i := range b.links {
		if l := &b.links[i]; !l.closed {
			_, failure := b.wait(l)
			l.closed, err = true, errors.Join(err, failure)
		}
	}
	return err
}
