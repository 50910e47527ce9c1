package counters

import (
	"time"

	"rtm.example/rtm/rtm/result"
)

// Borders measures a rank's border (halo) exchanges. For each exchange, the propagator calls Post,
// then Await, then Arrive for each neighbour, and last Resume.
type Borders struct {
	Watch *Stopwatch

	// Bytes counts the bytes sent in all exchanges.
	Bytes int
	// Exchanging is the time for which messages were in flight, and Waiting is the part of that
	// time in which the host had nothing else to do.
	Exchanging, Waiting time.Duration

	links []link

	// The remaining fields describe the exchange under way.

	posted time.Time
	// overlap is the time from Post to Await, in which the host queued or computed the interior.
	overlap time.Duration
	// longest is the time that the slowest message took.
	longest time.Duration
	// interrupted is the phase that the wait interrupts.
	interrupted result.Phase
}

// A link holds the totals, over all shots, of the border with one neighbour.
type link struct {
	neighbour, bytes int
	wait             time.Duration
	rates            rateHistogram
}

// Post notes that the messages are about to start.
func (b *Borders) Post() { b.posted = time.Now() }

// Await notes that nothing is left to compute, or to queue, until the messages arrive.
func (b *Borders) Await() {
	b.overlap = time.Since(b.posted)
	b.longest = 0
	b.interrupted = b.Watch.Enter(result.Wait)
}

// Arrive notes the bytes sent to a neighbour, which is named by its rank in the group, and how
// long the slowest message to or from it took. It allocates only for a new neighbour.
func (b *Borders) Arrive(neighbour, bytes int, took time.Duration) {
	b.Bytes += bytes
	b.longest = max(b.longest, took)
	l := b.link(neighbour)
	l.bytes += bytes
	l.wait += max(took-b.overlap, 0)
	l.rates.add(bytes, took)
}

// Resume notes that the exchange is over for the host: the main stream has been told to wait until
// the borders are in place.
func (b *Borders) Resume() {
	b.Exchanging += b.longest
	b.Waiting += max(b.longest-b.overlap, 0)
	b.Watch.Enter(b.interrupted)
}

func (b *Borders) link(neighbour int) *link {
	for i := range b.links {
		if b.links[i].neighbour == neighbour {
			return &b.links[i]
		}
	}
	b.links = append(b.links, link{neighbour: neighbour})
	return &b.links[len(b.links)-1]
}

// Neighbours returns the figures of each border. The group lists its members' world ranks.
func (b *Borders) Neighbours(group []int) (all []result.Neighbour) {
	for i := range b.links {
		l := &b.links[i]
		all = append(all, result.Neighbour{
			Rank:  group[l.neighbour],
			Bytes: l.bytes,
			Wait:  fiveDigits(l.wait.Seconds()),
			Gbps:  fiveDigits(l.rates.upperQuartile()),
		})
	}
	return all
}
