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

	posted   time.Time
	overlap  time.Duration // from Post to Await
	longest  time.Duration
	resuming result.Phase
}

// Post notes that the messages are about to start.
func (b *Borders) Post() { b.posted = time.Now() }

// Await notes that nothing is left to compute, or to queue, until they arrive.
func (b *Borders) Await() {
	b.overlap, b.longest, b.resuming = time.Since(b.posted), 0, b.Watch.Enter(result.Wait)
}

// Arrive notes the bytes sent to a neighbour, and how long the slowest message to or from it took.
func (b *Borders) Arrive(neighbour, bytes int, took time.Duration) {
	b.Bytes, b.longest = b.Bytes+bytes, max(b.longest, took)
}

// Resume notes that the main stream has been told to wait for the borders to be in place.
func (b *Borders) Resume() {
	b.Exchanging += b.longest
	b.Waiting += max(b.longest-b.overlap, 0)
	b.Watch.Enter(b.resuming)
}
