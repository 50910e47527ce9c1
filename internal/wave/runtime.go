package wave

import (
	"context"
	"errors"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/perf/counters"
	"rtm.example/rtm/internal/sys/watch"
)

// A Runtime is what one rank propagates with, shot after shot.
type Runtime struct {
	Device device.Device
	Arena  *device.Arena
	Stream device.Stream
	// Group holds the ranks that share each shot. It may be nil if there is only this one.
	Group comm.Comm
	// Direct says that the group can send from and to the device's own memory.
	Direct bool
	// Heartbeat, if not nil, is told of every step and of every wait for a neighbour.
	Heartbeat *watch.Heartbeat
	// Tick, if not nil, is called every few dozen steps.
	Tick func()
	// Steps and Cells count the time steps so far, and the cell updates in them.
	Steps, Cells int
	Work         float64 // the same in updates of an acoustic cell
	Loads        counters.Loads
	Stopwatch    *counters.Stopwatch
	Borders      counters.Borders

	async             bool
	single            single
	border            device.Stream
	ready, sent, done device.Event
	staging           device.Pinned
	pace              [2]device.Event
}

// NewRuntime prepares a device for shots that need up to that many words of its memory.
func NewRuntime(d device.Device, words int) (*Runtime, error) {
	main, err := d.Stream(false)
	if err != nil {
		return nil, err
	}
	border, err := d.Stream(true)
	if err != nil {
		return nil, errors.Join(err, main.Close())
	}
	stopwatch := counters.NewStopwatch(streamClock{main})
	return &Runtime{
		Stopwatch: stopwatch, Borders: counters.Borders{Watch: stopwatch},
		Device: d, Arena: device.NewArena(d, words), Stream: main, border: border, async: d.Info().Async,
		ready: main.Event(), sent: border.Event(), done: border.Event(), pace: [2]device.Event{main.Event(), main.Event()},
	}, nil
}

// Close frees what the rig allocated, but not the device.
func (r *Runtime) Close() error {
	err := errors.Join(r.Stream.Close(), r.border.Close())
	r.Arena.Close()
	if r.staging != nil {
		r.staging.Free()
	}
	return err
}

// count ends a step. It keeps the host at most two batches of steps ahead of the
// device, so that a failure or a request to stop is seen soon and the device never idles.
func (r *Runtime) count(ctx context.Context, cells int, work float64) error {
	const batch = 32
	r.Steps, r.Cells, r.Work = r.Steps+1, r.Cells+cells, r.Work+work
	r.Loads.Add(work)
	r.Heartbeat.Advance(1, 0)
	if r.Steps%batch == 0 {
		turn := r.Steps / batch % 2
		r.Stream.Mark(r.pace[turn])
		if err := r.pace[1-turn].Wait(); err != nil {
			return err
		}
		if r.Tick != nil {
			r.Tick()
		}
	}
	return context.Cause(ctx)
}

// stage returns pinned memory of at least that many words.
func (r *Runtime) stage(words int) (device.Pinned, error) {
	if r.staging != nil && len(r.staging.Words()) >= words {
		return r.staging, nil
	}
	if r.staging != nil {
		r.staging.Free()
	}
	var err error
	r.staging, err = r.Device.Pin(words)
	return r.staging, err
}
