package counters

import (
	"time"

	"rtm.example/rtm/rtm/result"
)

// Borders measures a rank's exchanges. Each is Post, then Await, an Arrive for each neighbour in it, and Resume.
type Borders struct {
	Watch *Stopwatch

	Bytes      int           // sent
	Exchanging time.Duration // with messages in flight
	Waiting    time.Duration // for them, on the host

	links    []link
	posted   time.Time
	overlap  time.Duration // from Post to Await
	longest  time.Duration
	resuming result.Phase
}

// A link is the border with one neighbour, over all shots.
type link struct {
	neighbour, bytes int
	wait             time.Duration
	rates            rates
}

// Post notes that the messages are about to start.
func (b *Borders) Post() { b.posted = time.Now() }

// Await notes that nothing is left to compute, or to queue, until they arrive.
func (b *Borders) Await() {
	b.overlap, b.longest, b.resuming = time.Since(b.posted), 0, b.Watch.Enter(result.Wait)
}

// Arrive notes the bytes sent to a neighbour, by its number in the group, and how
// long the slowest message to or from it took. Only a new neighbour allocates.
func (b *Borders) Arrive(neighbour, bytes int, took time.Duration) {
	b.Bytes, b.longest = b.Bytes+bytes, max(b.longest, took)
	l := b.link(neighbour)
	l.bytes, l.wait = l.bytes+bytes, l.wait+max(took-b.overlap, 0)
	l.rates.add(bytes, took)
}

// Resume notes that the main stream has been told to wait for the borders to be in place.
func (b *Borders) Resume() {
	b.Exchanging += b.longest
	b.Waiting += max(b.longest-b.overlap, 0)
	b.Watch.Enter(b.resuming)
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

// Neighbours returns the figures of each border. The group lists its ranks' numbers in the world.
func (b *Borders) Neighbours(group []int) (all []result.Neighbour) {
	for i := range b.links {
		l := &b.links[i]
		all = append(all, result.Neighbour{Rank: group[l.neighbour], Bytes: l.bytes, Wait: short(l.wait.Seconds()), Gbps: short(l.rates.upperQuartile())})
	}
	return all
}
