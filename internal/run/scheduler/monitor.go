package scheduler

import (
	"context"
	"sync"
)

// A monitor guards a value that goroutines share, and lets them wait for it to change.
type monitor[T any] struct {
	mu      sync.Mutex
	value   T
	changed *sync.Cond
}

func newMonitor[T any]() *monitor[T] {
	m := &monitor[T]{}
	m.changed = sync.NewCond(&m.mu)
	return m
}

func (m *monitor[T]) get() T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.value
}

// change calls f under the lock, and wakes all who wait.
func (m *monitor[T]) change(f func(*T)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f(&m.value)
	m.changed.Broadcast()
}

// await returns the value once it is ready, or when ctx ends.
func (m *monitor[T]) await(ctx context.Context, ready func(T) bool) (T, error) {
	stop := context.AfterFunc(ctx, func() { m.change(func(*T) {}) }) // wakes the loop below
	defer stop()
	m.mu.Lock()
	defer m.mu.Unlock()
	for !ready(m.value) {
		if ctx.Err() != nil {
			return m.value, context.Cause(ctx)
		}
		m.changed.Wait()
	}
	return m.value, nil
}
