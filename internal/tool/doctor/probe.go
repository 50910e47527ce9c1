package doctor

import (
	"context"
	"math"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/tags"
)

const (
	// pings is the number of one-byte round trips, of which the shortest gives the latency.
	pings = 20
	// The transfers that measure bandwidth double in size from the first to the largest, in bytes.
	firstTransfer   = 256 << 10
	largestTransfer = 16 << 20
	// transferTime is long enough for the transfers to show the link's rate, not its buffers'.
	transferTime = 300 * time.Millisecond
)

// probe carries out this rank's part in measuring the route to a peer.
func probe(ctx context.Context, c comm.Comm, req request, timeout time.Duration) reply {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	p := prober{
		comm: c, peer: req.Peer, tag: tags.DoctorProbe(req.Round),
		data: make([]byte, largestTransfer), ack: make([]byte, 1),
	}
	if !req.Lead {
		p.acknowledge(ctx)
		return reply{Round: req.Round}
	}
	bandwidth, latency, err := p.lead(ctx)
	if err != nil {
		return reply{Round: req.Round}
	}
	return reply{Round: req.Round, Bandwidth: bandwidth, Latency: latency}
}

// A prober is one end of a route. The leading end sends messages, and the other end acknowledges
// each with one byte. An empty message ends the probe.
type prober struct {
	comm      comm.Comm
	peer, tag int
	data, ack []byte
}

// acknowledge answers the leading end's messages until the last one, or until an error.
func (p prober) acknowledge(ctx context.Context) {
	for {
		m, err := p.comm.Recv(p.peer, p.tag, p.data).Wait(ctx)
		if err != nil {
			return
		}
		_, err = p.comm.Send(p.peer, p.tag, p.ack).Wait(ctx)
		if err != nil || len(m.Data) == 0 {
			return
		}
	}
}

// lead measures the route's bandwidth in bytes per second, and its one-way latency in seconds.
func (p prober) lead(ctx context.Context) (bandwidth, latency float64, err error) {
	latency, err = p.latency(ctx)
	if err != nil {
		return 0, 0, err
	}
	bandwidth, err = p.bandwidth(ctx)
	if err != nil {
		return 0, 0, err
	}
	return bandwidth, latency, p.roundTrip(ctx, 0)
}

func (p prober) latency(ctx context.Context) (float64, error) {
	shortest := time.Duration(math.MaxInt64)
	for range pings {
		start := time.Now()
		if err := p.roundTrip(ctx, 1); err != nil {
			return 0, err
		}
		shortest = min(shortest, max(time.Nanosecond, time.Since(start)))
	}
	return shortest.Seconds() / 2, nil
}

func (p prober) bandwidth(ctx context.Context) (float64, error) {
	// The first transfer is not timed: it fills the buffers, and uses up any allowance for bursts.
	if err := p.roundTrip(ctx, firstTransfer); err != nil {
		return 0, err
	}
	bytes := 0
	start := time.Now()
	for size := firstTransfer; time.Since(start) < transferTime; size = min(2*size, largestTransfer) {
		if err := p.roundTrip(ctx, size); err != nil {
			return 0, err
		}
		bytes += size
	}
	return float64(bytes) / time.Since(start).Seconds(), nil
}

// roundTrip sends that many bytes, and waits for the acknowledgement.
func (p prober) roundTrip(ctx context.Context, bytes int) error {
	if _, err := p.comm.Send(p.peer, p.tag, p.data[:bytes]).Wait(ctx); err != nil {
		return err
	}
	_, err := p.comm.Recv(p.peer, p.tag, p.ack).Wait(ctx)
	return err
}
