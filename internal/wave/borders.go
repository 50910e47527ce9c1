package wave

import (
	"context"
	"errors"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/kernel"
)

// ErrAbandoned says that another rank of the group gave up the shot.
var ErrAbandoned = errors.New("another rank gave up the shot")

// firstTag starts the six tags of border messages, one for each direction.
const firstTag = 10

// borders exchanges a part's faces with its neighbours.
//
// In each round a rank sends one message to every neighbour and receives one. An
// empty message closes a link, and a rank that gets one closes its others. So the
// news that a shot has failed or been stopped spreads with no collective, and
// every message that was sent is received.
type borders struct {
	ctx     context.Context // never cancelled, since a round always ends
	rig     *Rig
	part    Part
	links   []link
	staging device.Pinned // nil if messages go straight from and to the device's buffers
	err     error
}

type link struct {
	Face
	out, in       parcel
	send, receive comm.Request
	closed        bool
}

// A parcel is the packed cells of one message.
type parcel struct {
	field device.Field
	at    int // in the staging memory
	bytes []byte
}

func newBorders(ctx context.Context, r *Rig, p Part) *borders {
	b := &borders{ctx: ctx, rig: r, part: p}
	for _, f := range p.Faces {
		b.links = append(b.links, link{Face: f})
	}
	return b
}

// allocate takes the buffers, and reports any failure of the arena so far.
func (b *borders) allocate() (err error) {
	reach := b.part.System.Stencil.Radius
	var parcels []*parcel
	for i := range b.links {
		l := &b.links[i]
		l.out.field = b.rig.Arena.Field(device.Dense(b.part.layer(l.Face, 0, reach)))
		l.in.field = b.rig.Arena.Field(device.Dense(b.part.layer(l.Face, -reach, 0)))
		parcels = append(parcels, &l.out, &l.in)
	}
	if err := b.rig.Arena.Err(); err != nil {
		return err
	}
	at := 0
	for _, p := range parcels {
		span := p.field.Span()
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

// pack queues the copying of f's outer cells into the messages.
func (b *borders) pack(f device.Field) {
	r := b.rig
	for i := range b.links {
		out := &b.links[i].out
		r.single.run(r.border, device.Op{Kind: kernel.Copy, On: out.field.Box, Fields: [6]device.Field{out.field, f}})
		if b.staging != nil {
			r.border.Download(b.staging, out.at, out.field.Span())
		}
	}
	r.border.Mark(r.sent)
}

// start posts the messages once they are packed. By then the border stream has
// also unpacked the last round, so its buffers are free.
func (b *borders) start() {
	if b.err = b.rig.sent.Wait(); b.err != nil {
		return
	}
	for i := range b.links {
		l := &b.links[i]
		b.post(l, l.out.bytes, l.in.bytes)
		b.rig.BorderBytes += len(l.out.bytes)
	}
}

func (b *borders) post(l *link, out, in []byte) {
	tag := func(side int) int { return firstTag + 2*l.Axis + max(side, 0) }
	l.receive = b.rig.Group.Recv(l.Rank, tag(-l.Side), in)
	l.send = b.rig.Group.Send(l.Rank, tag(l.Side), out)
}

// wait ends a link's round, and returns how long the slower of its messages took.
func (b *borders) wait(l *link) (time.Duration, error) {
	b.rig.Pulse.Waiting(comm.Any)
	defer b.rig.Pulse.Resumed()
	in, failure := l.receive.Wait(b.ctx)
	out, err := l.send.Wait(b.ctx)
	if failure != nil {
		err = failure
	}
	l.closed = err != nil || len(in.Data) == 0
	return max(in.Took, out.Took), err
}

// complete waits for the messages, and queues their copying into f's halo.
func (b *borders) complete(f device.Field) error {
	if b.err != nil {
		return b.err
	}
	r, idle, longest := b.rig, time.Now(), time.Duration(0)
	for i := range b.links {
		took, err := b.wait(&b.links[i])
		if err != nil {
			b.err = err
		} else if b.links[i].closed && b.err == nil {
			b.err = ErrAbandoned
		}
		longest = max(longest, took)
	}
	if b.err != nil {
		return b.err
	}
	r.Exchanging += longest
	r.Waiting += time.Since(idle)
	for i := range b.links {
		in := &b.links[i].in
		if b.staging != nil {
			r.border.Upload(in.field.Span(), b.staging, in.at)
		}
		r.single.run(r.border, device.Op{Kind: kernel.Copy, On: in.field.Box, Fields: [6]device.Field{f, in.field}})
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
