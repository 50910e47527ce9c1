// Package cpu is the device that runs vector kernels on the host's cores.
package cpu

/*
#cgo CFLAGS: -O2 -std=c11 -Wall -Werror
#cgo noescape run_tile
#cgo nocallback run_tile
#include "../../kernel/kernel.h"
#include "job.h"

static void run_tile(Runner run, const Job *jobs, int count, const Box *tile) { run(jobs, count, tile); }
*/
import "C"

import (
	"fmt"
	"unsafe"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/host"
	"rtm.example/rtm/internal/kernel"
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
	variant Variant
	threads int
	cache   int // bytes that one thread's tile may keep warm
	team    *team
	jobs    []C.Job
	tiles   []C.Box
}

// Open starts a device with that many threads, the caller's included.
func Open(v Variant, threads int) *Device {
	l2, l3 := host.Cache()
	d := &Device{variant: v, threads: threads, cache: max(l2, min(l3/4, 8*l2))}
	d.team = newTeam(threads, func(tile int) {
		C.run_tile(d.variant.run, &d.jobs[0], C.int(len(d.jobs)), &d.tiles[tile])
	})
	return d
}

// Info implements device.Device.
func (d *Device) Info() device.Info {
	return device.Info{Kind: "cpu", Name: fmt.Sprintf("%s (%s)", host.Processor(), d.variant.Name)}
}

// Stream implements device.Device.
func (d *Device) Stream(bool) (device.Stream, error) { return stream{device: d}, nil }

// Close stops the threads.
func (d *Device) Close() error {
	d.team.close()
	return nil
}

type stream struct {
	device.Immediate
	device *Device
}

func (s stream) Run(on []grid.Box, ops []device.Op) {
	d := s.device
	d.jobs, d.tiles = d.jobs[:0], d.tiles[:0]
	var reach grid.Box
	work, radius := 0, 0
	for i := range ops {
		op := &ops[i]
		d.jobs = append(d.jobs, job(op))
		reach, radius = reach.Union(op.On), max(radius, int(d.jobs[i].radius))
		for _, b := range on {
			work += b.Intersect(op.On).Cells() * cellCost(op.Kind)
		}
	}
	threads := min(d.threads, 1+work/workPerThread)
	for _, b := range on {
		for tile := range tiles(b.Intersect(reach), radius, threads, d.cache) {
			var t C.Box
			for a := range tile.Min {
				t.lo[a], t.hi[a] = C.int(tile.Min[a]), C.int(tile.Max[a])
			}
			d.tiles = append(d.tiles, t)
		}
	}
	d.team.run(len(d.tiles), threads)
}

func job(op *device.Op) C.Job {
	args := op.Args(op.On)
	j := C.Job{args: *(*C.Args)(unsafe.Pointer(&args))}
	for i := range op.Fields {
		if b := op.Fields[i].Buffer; b != nil {
			j.buffer[i] = (*C.float)(unsafe.SliceData(b.(device.Pinned).Words()))
		}
	}
	if op.Stencil != nil {
		j.dims, j.radius = C.int(op.Stencil.Dims), C.int(op.Stencil.Radius)
	}
	return j
}
