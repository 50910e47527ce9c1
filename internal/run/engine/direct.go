package engine

import (
	"context"
	"errors"
	"slices"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/comm/mpi"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/sys/tags"
)

// library returns the MPI behind the world, or the zero Library.
func (s *session) library() mpi.Library {
	if world, ok := s.World.(interface{ Library() mpi.Library }); ok {
		return world.Library()
	}
	return mpi.Library{}
}

// tryDirect lets borders go from and to GPU memory if every rank's MPI says that
// it can, and a message round each group then arrives whole.
func (w *worker) tryDirect(ctx context.Context) error {
	if w.plan.Placement.Cuts.Pieces() == 1 || w.plan.Summary.Device != "cuda" {
		return nil
	}
	all := func(mine bool) (ok bool, err error) {
		err = w.waiting(func() error {
			ok, err = comm.AllReduce(ctx, w.World, tags.World, mine, func(a, b bool) bool { return a && b })
			return err
		})
		return ok, err
	}
	const words = 1 << 18 // large enough for the protocol that borders use
	buffer, failure := w.device.Alloc(2 * words)
	if failure == nil {
		defer buffer.Free()
	}
	if ok, err := all(failure == nil && w.library().CUDA); !ok {
		return err
	}
	both := device.Span{Buffer: buffer, Words: 2 * words}
	var err error
	if w.runtime.Direct, err = all(w.passRound(ctx, both.Slice(0, words), both.Slice(words, words))); err == nil && !w.runtime.Direct {
		w.say("warning: MPI reports CUDA support, but a test message from GPU memory failed; borders go through the host")
	}
	return err
}

// passRound sends a pattern to the next rank of the group, and reports whether the previous rank's arrived.
func (w *worker) passRound(ctx context.Context, out, in device.Span) bool {
	pattern := func(piece int) []float32 {
		v := make([]float32, out.Words)
		for i := range v {
			v[i] = float32(i + piece + 1)
		}
		return v
	}
	n, stream, got := w.plan.Placement.Cuts.Pieces(), w.runtime.Stream, make([]float32, in.Words)
	stream.Write(out, pattern(w.piece))
	stream.Write(in, got)
	ready := stream.Wait()
	previous := (w.piece + n - 1) % n
	receive, send := w.runtime.Group.Recv(previous, tags.Group, in.Address()), w.runtime.Group.Send((w.piece+1)%n, tags.Group, out.Address())
	_, received := receive.Wait(ctx)
	_, sent := send.Wait(ctx)
	stream.Read(got, in)
	return errors.Join(ready, received, sent, stream.Wait()) == nil && slices.Equal(got, pattern(previous))
}
