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
	running          *program      // the one whose tiles the team is working on
	rooms            device.Pinned // each thread's memory for kernel.Sweep
	room             int           // words of it
}

// Open starts a device with that many threads, the caller's included.
func Open(v Variant, threads int) *Device {
	d := &Device{name: fmt.Sprintf("%s (%s)", host.Processor(), v.Name), untuned: v, threads: threads}
	d.Tune(device.Tuning{})
	d.team = newTeam(threads, func(member, tile int) {
		p := d.running
		if d.room > 0 {
			p.tiles[tile].room = address(d.rooms.Words()[member*d.room:])
		}
		C.run_tile(d.variant.run, &p.jobs[0], C.int(len(p.jobs)), &p.tiles[tile])
	})
	return d
}

// Info implements device.Device.
func (d *Device) Info() device.Info {
	return device.Info{Kind: "cpu", Name: d.name, FusesStages: !d.tuning.Separate}
}

// Stream implements device.Device.
func (d *Device) Stream(bool) (device.Stream, error) { return &stream{once: program{device: d}}, nil }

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
	// once is the program through which Run executes its operations.
	once program
	err  error
}

func (s *stream) Wait() error { return s.err }

func (s *stream) Run(on []grid.Box, ops []device.Op) {
	s.once.Compile(on, ops)
	s.Execute(&s.once, nil)
}

func (s *stream) Execute(p device.Program, extra []device.Op) {
	if s.err == nil {
		s.err = p.(*program).execute(extra)
	}
}
