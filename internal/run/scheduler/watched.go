package scheduler

import (
	"context"
	"sync"
)

// watched is a value that goroutines share, and whose changes they can wait for.
type watched[T any] struct {
	mu      sync.Mutex
	value   T
	changed *sync.Cond
}

func newWatched[T any]() *watched[T] {
	w := &watched[T]{}
	w.changed = sync.NewCond(&w.mu)
	return w
}

func (w *watched[T]) get() T {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.value
}

func (w *watched[T]) change(f func(*T)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f(&w.value)
	w.changed.Broadcast()
}

// await returns the value once it is ready, or when ctx ends.
func (w *watched[T]) await(ctx context.Context, ready func(T) bool) (T, error) {
	defer context.AfterFunc(ctx, func() { w.change(func(*T) {}) })()
	w.mu.Lock()
	defer w.mu.Unlock()
	for !ready(w.value) {
		if ctx.Err() != nil {
			return w.value, context.Cause(ctx)
		}
		w.changed.Wait()
	}
	return w.value, nil
}
