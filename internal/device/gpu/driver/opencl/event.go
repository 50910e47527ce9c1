package opencl

// #include "call.h"
import "C"

import (
	"sync"
	"time"

	"rtm.example/rtm/internal/device/gpu/driver"
)

// An event holds the marker of its last Record, since an OpenCL event fires only once.
type event struct {
	api     *C.OpenCL
	release func() error

	mu     sync.Mutex
	marker C.cl_event // nil before the first Record
}

// Event ignores the choice: in OpenCL it is the queue that is timed.
func (q *queue) Event(bool) (driver.Event, error) {
	e := &event{api: q.c.api}
	e.release = q.c.Own(e.drop)
	return e, nil
}

func (e *event) Free() { _ = e.release() }

func (e *event) drop() error {
	marker := e.marker
	if marker == nil {
		return nil
	}
	e.marker = nil
	return check("clReleaseEvent", C.call_clReleaseEvent(e.api, marker))
}

func (q *queue) Record(de driver.Event) error {
	e := de.(*event)
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.drop(); err != nil {
		return err
	}
	return q.start("clEnqueueMarkerWithWaitList", C.call_clEnqueueMarkerWithWaitList(e.api, q.handle, 0, nil, &e.marker))
}

func (q *queue) After(de driver.Event) error {
	e := de.(*event)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.marker == nil {
		return nil
	}
	return q.start("clEnqueueBarrierWithWaitList", C.call_clEnqueueBarrierWithWaitList(e.api, q.handle, 1, &e.marker, nil))
}

// Wait takes its own reference, so that a Record meanwhile neither blocks nor frees the marker.
func (e *event) Wait() error {
	e.mu.Lock()
	marker := e.marker
	if marker == nil {
		e.mu.Unlock()
		return nil
	}
	C.call_clRetainEvent(e.api, marker)
	e.mu.Unlock()
	return check("clWaitForEvents", C.await(e.api, marker))
}

func (e *event) Since(earlier driver.Event) (time.Duration, error) {
	t := C.elapsed(e.api, earlier.(*event).marker, e.marker)
	return time.Duration(t.nanoseconds), check("clGetEventProfilingInfo", t.status)
}
