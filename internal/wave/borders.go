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

// borders is the halo exchange between a part and its neighbours.
//
// In each round, a rank sends one message over every active link and receives one. An empty message
// closes a link, and a rank that receives one closes its other links. So the news that a shot has
// failed or was stopped spreads without a collective, and every message that was sent is received.
type borders struct {
	// ctx is never cancelled, because a round always ends.
	ctx     context.Context
	runtime *Runtime
	part    Part
	links   []link
	// active lists the links of the present round.
	active []*link
	// staging is the host memory that a GPU's messages pass through. It is nil if they go straight
	// from and to the device's buffers.
	staging device.Pinned
	err     error
}

// A link is the connection to the neighbour across one face.
type link struct {
	Face
	// out and in hold the message of each stage.
	out, in []message
	// requests holds the send of each piece of the round's message, and then the receive of each.
	requests []comm.Request
	closed   bool
}

// A message holds the same cells of several fields, one field after another.
type message struct {
	span   device.Span
	cells  device.Layout
	fields []int
	// stagingOffset is the message's first word in the staging memory.
	stagingOffset int
	// bytes is the memory that is handed to the communicator.
	bytes []byte
}

func newBorders(ctx context.Context, r *Runtime, p Part) *borders {
	b := &borders{ctx: ctx, runtime: r, part: p}
	for _, f := range p.Faces {
		b.links = append(b.links, link{Face: f, requests: make([]comm.Request, 2*b.pieces(f))})
	}
	return b
}

// pieces returns how many pieces the messages across a face are sent in. Over TCP, MPI sends a
// larger piece only after a handshake, which waits behind the data going the other way and leaves
// the link idle. A GPU's step is too short to pay for so many messages, so it sends them whole.
func (b *borders) pieces(f Face) (n int) {
	const eagerWords = 15 << 10
	if b.runtime.async {
		return 1
	}
	system := b.part.System
	cells := b.part.layer(f, 0, system.Stencil.Radius).Cells()
	for _, stage := range system.Stages {
		words := len(exchangedFields(system, stage, f.Axis)) * cells
		n = max(n, (words+eagerWords-1)/eagerWords)
	}
	return n
}

// allocate takes the messages' buffers. It also reports any earlier failure of the arena.
func (b *borders) allocate() error {
	var messages []*message
	for i := range b.links {
		l := &b.links[i]
		l.out, l.in = b.part.allocateMessages(b.runtime.Arena, l.Face)
		for stage := range l.out {
			messages = append(messages, &l.out[stage], &l.in[stage])
		}
	}
	if err := b.runtime.Arena.Err(); err != nil {
		return err
	}

	staged := 0
	for _, m := range messages {
		words, onHost := m.span.Host()
		switch {
		case m.span.Words == 0:
		case onHost:
			m.bytes = comm.Bytes(words)
		case b.runtime.Direct:
			m.bytes = m.span.Address()
		default:
			staging, err := b.runtime.stagingMemory(b.part.BorderWords())
			if err != nil {
				return err
			}
			b.staging = staging
			m.stagingOffset = staged
			m.bytes = comm.Bytes(staging.Words()[staged:][:m.span.Words])
			staged += m.span.Words
		}
	}
	return nil
}

// copyCells queues the copying of a message's cells from the fields if packing, or else into them.
func (b *borders) copyCells(m *message, fields []device.Field, packing bool) {
	for i, f := range m.fields {
		to, from := fields[f], m.span.Place(m.cells, i*m.cells.Words)
		if packing {
			to, from = from, to
		}
		b.runtime.runOne(b.runtime.borderStream, device.Op{
			Kind:   kernel.Copy,
			On:     m.cells.Box,
			Fields: device.Fields{kernel.To: to, kernel.From: from},
		})
	}
}

// pack begins a round on the active faces, and queues the filling of a stage's outgoing messages.
func (b *borders) pack(stage int, fields []device.Field, activeFaces []bool) {
	b.active = b.active[:0]
	for i := range b.links {
		if activeFaces[i] {
			b.active = append(b.active, &b.links[i])
		}
	}
	stream := b.runtime.borderStream
	for _, l := range b.active {
		out := &l.out[stage]
		b.copyCells(out, fields, true)
		if b.staging != nil {
			stream.Download(b.staging, out.stagingOffset, out.span)
		}
	}
	stream.Mark(b.runtime.bordersPacked)
}

// start posts the sends and receives once the messages are packed. By then the border stream has
// also unpacked the round before, so the buffers for receiving are free.
func (b *borders) start(stage int) {
	b.err = b.runtime.bordersPacked.Wait()
	if b.err != nil {
		return
	}
	b.runtime.Borders.Post()
	for _, l := range b.active {
		b.post(l, l.out[stage].bytes, l.in[stage].bytes)
	}
}

func (b *borders) post(l *link, out, in []byte) {
	n := len(l.requests) / 2
	// The sends go first. If a late rank posted its receives first, it would at once accept the
	// neighbour's data, and the handshake for its own message would then wait behind that data.
	for i := range n {
		l.requests[i] = b.runtime.Group.Send(l.Rank, tags.Border(l.Axis, l.Side), out[len(out)*i/n:len(out)*(i+1)/n])
	}
	for i := range n {
		l.requests[n+i] = b.runtime.Group.Recv(l.Rank, tags.Border(l.Axis, -l.Side), in[len(in)*i/n:len(in)*(i+1)/n])
	}
}

// wait ends a link's round, and returns how long the slowest of its messages took. It closes the
// link if a message failed, or if the neighbour sent an empty one.
func (b *borders) wait(l *link) (took time.Duration, err error) {
	b.runtime.Heartbeat.Waiting(comm.Any)
	defer b.runtime.Heartbeat.Resumed()
	for i, request := range slices.Backward(l.requests) {
		m, failure := request.Wait(b.ctx)
		took = max(took, m.Took)
		err = cmp.Or(err, failure)
		isReceive := i >= len(l.requests)/2
		if failure != nil || isReceive && len(m.Data) == 0 {
			l.closed = true
		}
	}
	return took, err
}

// complete waits for the round's messages, and queues their copying into the halos of the fields.
func (b *borders) complete(stage int, fields []device.Field) error {
	if b.err != nil {
		return b.err
	}
	r := b.runtime
	r.Borders.Await()
	defer r.Borders.Resume()
	for _, l := range b.active {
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
	for _, l := range b.active {
		in := &l.in[stage]
		if b.staging != nil {
			r.borderStream.Upload(in.span, b.staging, in.stagingOffset)
		}
		b.copyCells(in, fields, false)
	}
	r.borderStream.Mark(r.bordersUnpacked)
	r.Stream.After(r.bordersUnpacked)
	return nil
}

// close runs a last round of empty messages on the links that are still open.
func (b *borders) close() (err error) {
	var open []*link
	for i := range b.links {
		if !b.links[i].closed {
			open = append(open, &b.links[i])
		}
	}
	for _, l := range open {
		b.post(l, []byte{}, nil)
	}
	for _, l := range open {
		_, failure := b.wait(l)
		l.closed = true
		err = errors.Join(err, failure)
	}
	return err
}
