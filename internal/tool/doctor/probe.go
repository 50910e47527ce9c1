package doctor

import (
	"context"
	"math"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/tags"
)

const (
	pings         = 20
	firstTransfer = 256 << 10 // bytes
	lastTransfer  = 16 << 20
	longEnough    = 300 * time.Millisecond // for transfers to show a link's rate rather than its buffers
)

// probe plays this rank's side in measuring the route to a peer.
func probe(ctx context.Context, c comm.Comm, o order, timeout time.Duration) result {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	r := route{c, o.Peer, tags.DoctorProbe(o.Round), make([]byte, lastTransfer), make([]byte, 1)}
	if !o.Lead {
		r.answer(ctx)
	} else if bandwidth, latency, err := r.lead(ctx); err == nil {
		return result{o.Round, bandwidth, latency}
	}
	return result{Round: o.Round}
}

// On a route the leader sends messages, and the peer acknowledges each with a byte. An empty one is the last.
type route struct {
	c         comm.Comm
	peer, tag int
	data, ack []byte
}

func (r route) answer(ctx context.Context) {
	for {
		m, err := r.c.Recv(r.peer, r.tag, r.data).Wait(ctx)
		if err == nil {
			_, err = r.c.Send(r.peer, r.tag, r.ack).Wait(ctx)
		}
		if err != nil || len(m.Data) == 0 {
			return
		}
	}
}

// lead returns bytes per second and the one-way latency in seconds.
func (r route) lead(ctx context.Context) (bandwidth, latency float64, err error) {
	ping, err := r.quickest(ctx, 1, pings)
	if err != nil {
		return 0, 0, err
	}
	// The first transfer is not timed: it fills the buffers and spends any allowance for bursts.
	_, err = r.quickest(ctx, firstTransfer, 1)
	bytes, start := 0, time.Now()
	for size := firstTransfer; err == nil && time.Since(start) < longEnough; size = min(2*size, lastTransfer) {
		_, err = r.quickest(ctx, size, 1)
		bytes += size
	}
	bandwidth = float64(bytes) / time.Since(start).Seconds()
	if err == nil {
		_, err = r.quickest(ctx, 0, 1)
	}
	return bandwidth, ping.Seconds() / 2, err
}

// quickest returns the least time, in that many tries, to send some bytes and have them acknowledged.
func (r route) quickest(ctx context.Context, bytes, tries int) (time.Duration, error) {
	least := time.Duration(math.MaxInt64)
	for range tries {
		start := time.Now()
		if _, err := r.c.Send(r.peer, r.tag, r.data[:bytes]).Wait(ctx); err != nil {
			return 0, err
		}
		if _, err := r.c.Recv(r.peer, r.tag, r.ack).Wait(ctx); err != nil {
			return 0, err
		}
		least = min(least, max(1, time.Since(start)))
	}
	return least, nil
}
