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

	mu sync.Mutex
	// marker is nil before the first Record.
	marker C.cl_event
}

// Event makes every event a timed one, because in OpenCL timing is a property of the queue.
func (q *queue) Event(bool) (driver.Event, error) {
	e := &event{api: q.c.api}
	e.release = q.c.Own(e.releaseMarker)
	return e, nil
}

func (e *event) Free() { _ = e.release() }

func (e *event) releaseMarker() error {
	marker := e.marker
	if marker == nil {
		return nil
	}
	e.marker = nil
	return check("clReleaseEvent", C.call_clReleaseEvent(e.api, marker))
}

func (q *queue) Record(handle driver.Event) error {
	e := handle.(*event)
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.releaseMarker(); err != nil {
		return err
	}
	status := C.call_clEnqueueMarkerWithWaitList(e.api, q.handle, 0, nil, &e.marker)
	return q.flush("clEnqueueMarkerWithWaitList", status)
}

func (q *queue) After(handle driver.Event) error {
	e := handle.(*event)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.marker == nil {
		return nil
	}
	status := C.call_clEnqueueBarrierWithWaitList(e.api, q.handle, 1, &e.marker, nil)
	return q.flush("clEnqueueBarrierWithWaitList", status)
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
