package native

import (
	"cmp"
	"container/list"
	"sync"
)

// An Owner releases each of a context's handles exactly once. The zero value is ready.
type Owner struct {
	mu sync.Mutex
	// These hold the func() error that releases each handle, oldest first.
	queues, rest list.List
}

// Own registers a function that releases a handle, for Close to call. It returns a function that
// releases the handle early. Whichever is called first, release runs only once.
func (o *Owner) Own(release func() error) func() error {
	return o.own(&o.rest, release)
}

// OwnQueue is like Own, for a queue. Close releases queues first, because their work may still use
// the other handles.
func (o *Owner) OwnQueue(release func() error) func() error {
	return o.own(&o.queues, release)
}

func (o *Owner) own(held *list.List, release func() error) func() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	e := held.PushBack(nil)
	once := sync.OnceValue(func() error {
		o.mu.Lock()
		held.Remove(e)
		o.mu.Unlock()
		return release()
	})
	e.Value = once
	return once
}

// Close releases what is left, newest first, and returns the first error.
func (o *Owner) Close() error {
	var err error
	for {
		o.mu.Lock()
		e := cmp.Or(o.queues.Back(), o.rest.Back())
		o.mu.Unlock()
		if e == nil {
			return err
		}
		err = cmp.Or(err, e.Value.(func() error)())
	}
}
