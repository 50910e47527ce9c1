package comm

import (
	"context"
	"slices"
	"time"
)

// Broadcast returns rank 0's v on every rank.
//
// Like every collective here, it must be called by all ranks of c with the same
// tag, and encodes values as [SendValue] does. A tag may be used again by the
// next collective. Messages follow a binomial tree, in which a rank's parent is
// its number with the lowest set bit cleared, so no rank has over log₂ size + 1 peers.
func Broadcast[T any](ctx context.Context, c Comm, tag int, v T) (T, error) {
	defer observe(c, "broadcast", tag, time.Now())
	rank, _ := c.Place()
	if rank == 0 {
		b, err := encode(v)
		if err != nil {
			return v, err
		}
		return v, sendToChildren(ctx, c, tag, b)
	}
	m, err := c.Recv(parent(rank), tag, nil).Wait(ctx)
	if err != nil {
		return v, err
	}
	if err := sendToChildren(ctx, c, tag, m.Data); err != nil {
		return v, err
	}
	return decode[T](m)
}

// sendToChildren sends to the child with the largest subtree first, since that takes the longest.
func sendToChildren(ctx context.Context, c Comm, tag int, b []byte) error {
	for _, child := range slices.Backward(children(c.Place())) {
		if _, err := c.Send(child, tag, b).Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Reduce merges the values of all ranks, in rank order, and returns the result
// on rank 0 and the zero value elsewhere. The merge must be associative, and
// may reuse its arguments' memory.
func Reduce[T any](ctx context.Context, c Comm, tag int, v T, merge func(a, b T) T) (T, error) {
	defer observe(c, "reduce", tag, time.Now())
	var zero T
	rank, size := c.Place()
	for _, child := range children(rank, size) {
		w, _, err := RecvValue[T](ctx, c, child, tag)
		if err != nil {
			return zero, err
		}
		v = merge(v, w)
	}
	if rank == 0 {
		return v, nil
	}
	return zero, SendValue(ctx, c, parent(rank), tag, v)
}

// AllReduce is [Reduce] with the result on every rank.
func AllReduce[T any](ctx context.Context, c Comm, tag int, v T, merge func(a, b T) T) (T, error) {
	v, err := Reduce(ctx, c, tag, v, merge)
	if err != nil {
		return v, err
	}
	return Broadcast(ctx, c, tag, v)
}

// Gather returns every rank's v, in rank order, on rank 0, and nil elsewhere.
func Gather[T any](ctx context.Context, c Comm, tag int, v T) ([]T, error) {
	concatenate := func(a, b []boxed[T]) []boxed[T] { return append(a, b...) }
	all, err := Reduce(ctx, c, tag, []boxed[T]{{v}}, concatenate)
	var values []T
	for _, box := range all {
		values = append(values, box.Value)
	}
	return values, err
}

// Barrier returns once every rank has called it.
func Barrier(ctx context.Context, c Comm, tag int) error {
	_, err := AllReduce(ctx, c, tag, true, func(a, _ bool) bool { return a })
	return err
}

// parent returns the rank above another in the binomial tree.
func parent(rank int) int { return rank & (rank - 1) }

// children lists the ranks whose parent is rank, in ascending order.
func children(rank, size int) []int {
	var below []int
	for bit := 1; rank&bit == 0 && rank+bit < size; bit <<= 1 {
		below = append(below, rank+bit)
	}
	return below
}
