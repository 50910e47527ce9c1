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

const (
	roundTrips = 16
)

// A Fix says that when a rank's clock read At, rank 0's read At + Offset ± Error.
type Fix struct{ At, Offset, Error time.Duration }

// align compares this rank's clock, which counts from origin, with rank 0's. Every rank must call it.
// The time passes down a binomial tree, so that thousands of ranks do not queue at one.
func align(ctx context.Context, c comm.Comm, origin time.Time) (fix Fix, err error) {
	rank, size := c.Place()
	below := bits.Len(uint(size - 1))
	if fix.At = time.Since(origin); rank > 0 {
		below = bits.TrailingZeros(uint(rank))
		fix, err = ask(ctx, c, rank&(rank-1), origin)
	}
	for bit := below - 1; bit >= 0 && err == nil; bit-- {
		if child := rank + 1<<bit; child < size {
			err = answer(ctx, c, child, origin, fix)
		}
	}
	return fix, err
}

// ask reads the parent's clock in the quickest of several round trips. The reading
// was made during the trip, so half the trip bounds the error (Cristian's method).
func ask(ctx context.Context, c comm.Comm, parent int, origin time.Time) (Fix, error) {
	best, reply := Fix{Error: math.MaxInt64}, make([]byte, 16)
	for range roundTrips {
		began := time.Since(origin)
		receive, send := c.Recv(parent, tags.TraceClock, reply), c.Send(parent, tags.TraceClock, []byte{0})
		_, received := receive.Wait(ctx)
		half := (time.Since(origin) - began) / 2
		if _, sent := send.Wait(ctx); received != nil || sent != nil {
			return best, errors.Join(received, sent)
		}
		reading, inherited := time.Duration(binary.LittleEndian.Uint64(reply)), time.Duration(binary.LittleEndian.Uint64(reply[8:]))
		if half+inherited < best.Error {
			best = Fix{At: began + half, Offset: reading - began - half, Error: half + inherited}
		}
	}
	return best, nil
}

func answer(ctx context.Context, c comm.Comm, child int, origin time.Time, own Fix) error {
	b := make([]byte, 16)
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

// retime moves a rank's events to rank 0's clock, with the drift between its first fix and its last.
// It returns the bound on the error.
func (r *Rank) retime(fixes []Fix) time.Duration {
	if len(fixes) == 0 {
		return 0
	}
	first, last, drift := fixes[0], fixes[len(fixes)-1], 0.0
	if last.At > first.At {
		drift = float64(last.Offset-first.Offset) / float64(last.At-first.At)
	}
	r.instants(func(t *time.Duration) { *t += first.Offset + time.Duration(drift*float64(*t-first.At)) })
	return max(first.Error, last.Error)
}
