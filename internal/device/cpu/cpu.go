// Package cpu is the device that runs vector kernels on the host's cores.
package cpu

/*
#cgo CFLAGS: -O2 -g1 -std=c11 -Wall -Werror
#cgo noescape run_tile
#cgo nocallback run_tile
#include "../kernel/kernel.h"
#include "job.h"

static void run_tile(Runner run, const Job *jobs, int count, const Box *tile) { run(jobs, count, tile); }
*/
import "C"

import (
	"cmp"
	"fmt"
	"unsafe"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/sys/host"
)

// This fails to compile unless Go's and C's argument blocks have one size.
var _ [unsafe.Sizeof(kernel.Args{})]byte = [C.sizeof_Args]byte{}

// A Variant is the kernels built for one instruction set.
type Variant struct {
	Name string
	run  C.Runner
}

// A Device is a team of threads. Its streams share them, so one goroutine must drive them all.
type Device struct {
	device.Host
	name             string
	variant, untuned Variant
	tuning           device.Tuning
	threads          int
	cache            int // bytes that one thread's tile may keep warm
	team             *team
	jobs             []C.Job
	tiles            []C.Box
	rooms            device.Pinned // each thread's memory for kernel.Sweep
	room             int           // words of it
}

// Open starts a device with that many threads, the caller's included.
func Open(v Variant, threads int) *Device {
	d := &Device{name: fmt.Sprintf("%s (%s)", host.Processor(), v.Name), untuned: v, threads: threads}
	d.Tune(device.Tuning{})
	d.team = newTeam(threads, func(member, tile int) {
		if d.room > 0 {
			d.tiles[tile].room = address(d.rooms.Words()[member*d.room:])
		}
		C.run_tile(d.variant.run, &d.jobs[0], C.int(len(d.jobs)), &d.tiles[tile])
	})
	return d
}

// Info implements device.Device.
func (d *Device) Info() device.Info {
	return device.Info{Kind: "cpu", Name: d.name, Sweeps: !d.tuning.Separate}
}

// Stream implements device.Device.
func (d *Device) Stream(bool) (device.Stream, error) { return &stream{device: d}, nil }

// Close stops the threads.
func (d *Device) Close() error {
	d.team.close()
	if d.rooms != nil {
		d.rooms.Free()
	}
	return nil
}

// widen gives each thread room for that many words.
func (d *Device) widen(words int) error {
	if words <= d.room {
		return nil
	}
	rooms, err := d.Pin(d.threads * words)
	if err != nil {
		return fmt.Errorf("allocating %d MiB of memory for the threads' tiles: %w", d.threads*words>>18, err)
	}
	if d.rooms != nil {
		d.rooms.Free()
	}
	d.rooms, d.room = rooms, words
	return nil
}

type stream struct {
	device.Immediate
	device *Device
	err    error
}

func (s *stream) Wait() error { return s.err }

func (s *stream) Run(on []grid.Box, ops []device.Op) {
	d := s.device
	d.jobs, d.tiles = d.jobs[:0], d.tiles[:0]
	var reach grid.Box
	var need appetite
	work := 0
	for i := range ops {
		op, cells := &ops[i], 0
		for _, b := range on {
			cells += b.Intersect(op.On).Cells()
		}
		if cells > 0 {
			d.jobs = append(d.jobs, C.Job{})
			setJob(&d.jobs[len(d.jobs)-1], op)
			reach, work = reach.Union(op.On), work+cells*cellCost(op)
			need.add(op)
		}
	}
	threads, room, cells := min(d.threads, 1+work/workPerThread), 0, 0
	for _, b := range on {
		cells += b.Intersect(reach).Cells()
	}
	if threads > 1 {
		cells = ceilDiv(cells, min(threads*tilesPerThread, 2*work/workPerThread))
	}
	for _, b := range on {
		for tile := range tiles(b.Intersect(reach), need, threads, cells, d.cache) {
			var t C.Box
			for a := range tile.Min {
				t.lo[a], t.hi[a] = C.int(tile.Min[a]), C.int(tile.Max[a])
			}
			d.tiles, room = append(d.tiles, t), max(room, need.room(tile))
		}
	}
	if s.err = cmp.Or(s.err, d.widen(room)); s.err == nil {
		d.team.run(len(d.tiles), threads)
	}
}

func address(words []float32) C.Address {
	return C.Address(uintptr(unsafe.Pointer(unsafe.SliceData(words))))
}

func setJob(j *C.Job, op *device.Op) {
	args := op.Args(op.On)
	j.args = *(*C.Args)(unsafe.Pointer(&args))
	for i := range op.Fields {
		if b := op.Fields[i].Buffer; b != nil {
			j.buffer[i] = address(b.(device.Pinned).Words())
		}
	}
	if op.Stencil != nil {
		j.dims, j.radius = C.int(op.Stencil.Dims), C.int(op.Stencil.Radius)
	}
}
