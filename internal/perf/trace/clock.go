package trace

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/tags"
)

// roundTrips is how often a rank asks its parent for the time in one synchronisation.
const roundTrips = 16

// replyBytes is the size of the parent's reply: its estimate of rank 0's time, and the bound on
// that estimate's error, each in nanoseconds as a little-endian uint64.
const replyBytes = 16

// A ClockOffset says that when a rank's clock read At, rank 0's read At + Offset ± Error.
type ClockOffset struct{ At, Offset, Error time.Duration }

// measureOffset compares this rank's clock, which counts from origin, with rank 0's. Every rank must
// call it. The time passes down a binomial tree, so that thousands of ranks do not queue at one.
func measureOffset(ctx context.Context, c comm.Comm, origin time.Time) (offset ClockOffset, err error) {
	rank, size := c.Place()
	offset.At = time.Since(origin)
	levels := bits.Len(uint(size - 1)) // of the tree below this rank
	if rank > 0 {
		levels = bits.TrailingZeros(uint(rank))
		offset, err = askTime(ctx, c, rank&(rank-1), origin)
		if err != nil {
			return offset, err
		}
	}
	for level := levels - 1; level >= 0; level-- {
		child := rank + 1<<level
		if child >= size {
			continue
		}
		if err := serveTime(ctx, c, child, origin, offset); err != nil {
			return offset, err
		}
	}
	return offset, nil
}

// askTime reads the parent's clock several times, and keeps the quickest round trip. The reading
// was made during the trip, so half of the trip bounds its error (Cristian 1989).
func askTime(ctx context.Context, c comm.Comm, parent int, origin time.Time) (ClockOffset, error) {
	best := ClockOffset{Error: math.MaxInt64}
	reply := make([]byte, replyBytes)
	for range roundTrips {
		began := time.Since(origin)
		receive := c.Recv(parent, tags.TraceClock, reply)
		send := c.Send(parent, tags.TraceClock, []byte{0})
		_, receiveErr := receive.Wait(ctx)
		half := (time.Since(origin) - began) / 2
		_, sendErr := send.Wait(ctx)
		if err := errors.Join(receiveErr, sendErr); err != nil {
			return best, err
		}
		reading := time.Duration(binary.LittleEndian.Uint64(reply))
		parentError := time.Duration(binary.LittleEndian.Uint64(reply[8:]))
		if half+parentError < best.Error {
			best = ClockOffset{At: began + half, Offset: reading - began - half, Error: half + parentError}
		}
	}
	return best, nil
}

// serveTime answers a child's askTime, with this rank's estimate of rank 0's time.
func serveTime(ctx context.Context, c comm.Comm, child int, origin time.Time, own ClockOffset) error {
	b := make([]byte, replyBytes)
	for range roundTrips {
		if _, err := c.Recv(child, tags.TraceClock, b).Wait(ctx); err != nil {
			return err
		}
		binary.LittleEndian.PutUint64(b, uint64(time.Since(origin)+own.Offset))
		binary.LittleEndian.PutUint64(b[8:], uint64(own.Error))
		if _, err := c.Send(child, tags.TraceClock, b).Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// correctTimes moves a rank's events to rank 0's clock. It takes the offset to drift linearly from
// its first measurement to its last. It returns the bound on the error.
func (r *Rank) correctTimes(offsets []ClockOffset) time.Duration {
	if len(offsets) == 0 {
		return 0
	}
	first, last := offsets[0], offsets[len(offsets)-1]
	drift := 0.0
	if last.At > first.At {
		drift = float64(last.Offset-first.Offset) / float64(last.At-first.At)
	}
	r.visitTimes(func(t *time.Duration) { *t += first.Offset + time.Duration(drift*float64(*t-first.At)) })
	return max(first.Error, last.Error)
}
