package cpu

// #include "job.h"
import "C"

import (
	"unsafe"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

// A program holds the arguments of some operations as the C kernels take them, and the tiles that
// the threads share out. A thread runs all the operations on one tile while it is in the cache.
type program struct {
	device *Device
	on     []grid.Box

	// jobs starts with the compiled operations, of which there are compiledJobs. The extra
	// operations of the latest execution follow them.
	jobs         []C.Job
	compiledJobs int
	compiledLoad workload
	// ttiCells holds the box of each TTIStep among the compiled operations.
	ttiCells []grid.Box

	// The tiles were cut for tiledLoad, and are kept for as long as the workload stays the same.
	tiledLoad    workload
	tiles        []C.Box
	threads      int
	scratchWords int
}

// A workload is all that decides how a list of operations is cut into tiles.
type workload struct {
	// cells is the smallest box that holds those of all the operations.
	cells grid.Box
	// updates is the amount of work, in cell updates.
	updates int
	// radius is that of the widest stencil, in cells.
	radius int
}

// NewProgram implements device.Device.
func (d *Device) NewProgram() device.Program { return &program{device: d} }

// Compile implements device.Program.
func (p *program) Compile(on []grid.Box, ops []device.Op) {
	p.on = append(p.on[:0], on...)
	p.jobs = p.jobs[:0]
	p.compiledLoad = p.addJobs(workload{}, ops)
	p.compiledJobs = len(p.jobs)
	p.tiledLoad = workload{}
	p.ttiCells = p.ttiCells[:0]
	for i := range ops {
		if ops[i].Kind == kernel.TTIStep {
			p.ttiCells = append(p.ttiCells, ops[i].On)
		}
	}
}

// execute runs the compiled operations and then the extra ones, tile by tile.
func (p *program) execute(extra []device.Op) error {
	p.jobs = p.jobs[:p.compiledJobs]
	load := p.addJobs(p.compiledLoad, extra)
	if len(p.jobs) == 0 {
		return nil
	}
	if load != p.tiledLoad {
		p.cutTiles(load)
	}
	d := p.device
	if err := d.growScratch(p.scratchWords); err != nil {
		return err
	}
	d.running = p
	d.pool.run(len(p.tiles), p.threads)
	return nil
}

// addJobs appends the operations that have any cells to update, and returns load with their work added.
func (p *program) addJobs(load workload, ops []device.Op) workload {
	for i := range ops {
		op := &ops[i]
		cells := p.cellsIn(op.On)
		if cells == 0 {
			continue
		}
		p.jobs = append(p.jobs, C.Job{})
		setJob(&p.jobs[len(p.jobs)-1], op)
		load.cells = load.cells.Union(op.On)
		load.updates += cells * cellCost(op)
		if op.Stencil != nil {
			load.radius = max(load.radius, op.Stencil.Radius)
		}
	}
	return load
}

// cellsIn returns how many of the program's cells lie in a box.
func (p *program) cellsIn(box grid.Box) (cells int) {
	for _, b := range p.on {
		cells += b.Intersect(box).Cells()
	}
	return cells
}

// cutTiles chooses how many threads a workload repays, and cuts its cells into tiles for them.
func (p *program) cutTiles(load workload) {
	p.tiledLoad = load
	p.threads = min(p.device.threads, 1+load.updates/workPerThread)
	tileCells := p.cellsIn(load.cells)
	if p.threads > 1 {
		tileCells = ceilDiv(tileCells, min(p.threads*tilesPerThread, 2*load.updates/workPerThread))
	}
	p.tiles = p.tiles[:0]
	p.scratchWords = 0
	for _, b := range p.on {
		cached := workingSet{radius: load.radius}
		for _, cells := range p.ttiCells {
			cached.tti = cached.tti || !cells.Intersect(b).Empty()
		}
		for tile := range tiles(b.Intersect(load.cells), cached, p.threads, tileCells, p.device.cacheBytes) {
			var t C.Box
			for a := range tile.Min {
				t.lo[a], t.hi[a] = C.int(tile.Min[a]), C.int(tile.Max[a])
			}
			p.tiles = append(p.tiles, t)
			p.scratchWords = max(p.scratchWords, cached.scratchWords(tile))
		}
	}
}

func address(words []float32) C.Address {
	return C.Address(uintptr(unsafe.Pointer(unsafe.SliceData(words))))
}

// setJob lays out an operation for the C kernels.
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
