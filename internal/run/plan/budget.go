package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/shot"
	"rtm.example/rtm/internal/wave/replay"
	"rtm.example/rtm/internal/wave/traveltime"
	"rtm.example/rtm/rtm/result"
)

// Host memory beyond what can be counted, in bytes.
const (
	runtimeBytes  = 12 << 20  // the Go runtime, garbage not yet collected, pages of a spill file
	compilerBytes = 250 << 20 // a GPU's kernel compiler, and its driver's buffers
	outputBytes   = 110 << 20 // the filters' slabs and the picture, after the shots' memory is freed
)

// plainBytes is the most that a shot's snapshots may take unpacked. Beyond it 16-bit ones are faster, as well as smaller.
const plainBytes = 256 << 20

// A budget fits the largest shot into a rank's memory.
type budget struct {
	*Plan
	machine         Machine
	wanted          string // compute.wavefield
	shot            shot.Spec
	farthestOffset  float64
	traces, samples int
}

// An option is one way to run the largest shot.
type option struct {
	result.Wavefield
	method               replay.Method
	words, pending, heap int
	work                 float64 // as a multiple of one propagation's
}

func (p *Plan) newBudget(m Machine, wanted string) *budget {
	b := &budget{Plan: p, machine: m, wanted: wanted, farthestOffset: p.farthestOffset()}
	b.shot, b.traces, b.samples = p.largestShot()
	return b
}

// shotCost returns what package shot needs for one rank's part of the largest shot.
func (b *budget) shotCost(cuts decomp.Cuts) shot.Cost {
	load := shot.Load{Cuts: cuts, GPU: b.machine.Device != "cpu", Traces: b.traces, FarthestOffset: b.farthestOffset}
	if b.Task == Model {
		return b.shot.ModellingCost(load)
	}
	return b.shot.MigrationCost(load, b.ImagingCondition())
}

// inputBytes returns the host memory of what a rank reads for a shot, and of the views that it writes.
func (b *budget) inputBytes(cost shot.Cost) int {
	const perTrace = 400 // These bytes hold its header, position and weights.
	bytes := b.traces*(4*b.samples+perTrace) + 2*perTrace*len(b.Survey.Shots)
	if b.Task != Model && len(b.Survey.Shots) > 1 {
		bytes += b.traces * (4*b.samples + perTrace/4) // The next shot is read ahead.
	}
	if b.AutoMute {
		bytes += traveltime.Bytes
	}
	return bytes + b.Earth.MemoryBytes(cost.Width) + b.viewBytes(b.shot)
}

// tiles returns the bytes of unsaved tiles that a rank may keep, given a limit, and the most that it then holds.
func (b *budget) tiles(cost shot.Cost, limit int) (pending, peak int) {
	if b.Task == Model {
		return 0, 0
	}
	var ofShot, whole int
	for i, component := range b.Manifest.Layout() {
		ofShot += component.BytesTouched(cost.StackedCells[i])
		whole += component.Bytes()
	}
	pending = min(limit, whole)
	if len(b.Survey.Shots) == 1 || pending < ofShot {
		pending = 0
	}
	return pending, pending + ofShot + min(scheduler.SaveBytes, 2*whole)
}

// options returns each way to replay the source, or the one way to model.
func (b *budget) options(cuts decomp.Cuts) []option {
	cost := b.shotCost(cuts)
	if b.Task == Model {
		return []option{b.option(cost, "", 0, 0)}
	}
	ways := []replay.Method{{Kind: replay.Snapshots, Bits: replay.Packed}, {Kind: replay.Boundaries}, {Kind: replay.Checkpoints}}
	if snapshots := b.shot.Snapshots(); 4*snapshots.Count*snapshots.Box.Cells() <= plainBytes {
		ways = slices.Insert(ways, 0, replay.Method{Kind: replay.Snapshots, Bits: replay.Plain})
	}
	var all []option
	for _, way := range ways {
		o := b.option(cost, way.Kind, way.Bits, b.machine.Memory/8)
		if lean := b.option(cost, way.Kind, way.Bits, 0); !o.Fits || lean.Seconds < 0.95*o.Seconds {
			o = lean // waiting for a save after each shot costs less
		}
		all = append(all, o)
	}
	return all
}

func (b *budget) option(ofShot shot.Cost, kind string, bits, pending int) option {
	m := b.machine
	o := option{Wavefield: result.Wavefield{Name: kind, SnapshotBits: bits}}
	words, heap := ofShot.DeviceWords, ofShot.HostBytes+b.inputBytes(ofShot)
	var tiles int
	o.pending, tiles = b.tiles(ofShot, pending)
	o.heap = heap + tiles + runtimeBytes/2
	host := m.Resident + heap + tiles + runtimeBytes
	if m.Device != "cpu" {
		host += compilerBytes + 4*ofShot.BorderWords
	}
	room := replay.Budget{Device: (m.Memory-host)/4 - words}
	if m.GPUMemory > 0 {
		room = replay.Budget{Device: m.GPUMemory/4 - words, Host: max((m.Memory-host)/4, 1)}
	}
	if bits == replay.Plain {
		room.Device = 1 << 60 // plain snapshots never spill, since packed ones move half the bytes
	}
	propagation := ofShot.Propagation
	var cost replay.Cost
	if kind != "" {
		o.method, cost = ofShot.FitReplay(kind, bits, room)
		cost.Work += ofShot.Imaging
	}
	o.words, o.DiskBytes, o.MemoryBytes = words+cost.Device, 4*cost.Disk, host+4*cost.Host
	if m.GPUMemory > 0 {
		o.DeviceMemoryBytes = 4 * o.words
	} else {
		o.MemoryBytes += 4 * o.words
	}
	if b.Task != Model {
		o.MemoryBytes = max(o.MemoryBytes, m.Resident+b.output())
	}
	o.MemoryBytes = max(o.MemoryBytes, b.indexing())
	o.Fits = o.MemoryBytes <= m.Memory && o.DeviceMemoryBytes <= m.GPUMemory && o.DiskBytes <= m.Disk
	o.work = 1 + cost.Work/propagation
	spilling := 2 * (float64(o.DiskBytes)/diskRate + 4*float64(cost.Host)/busRate)
	computing := m.seconds(o.work*propagation, int(o.work*float64(b.Steps(b.shot))))
	o.Seconds = max(computing, spilling) + min(computing, spilling)/4 // they overlap, but not for free
	return o
}

// indexing returns the memory that a rank has while it indexes the traces, before any shot.
func (b *budget) indexing() int { return b.machine.Resident + runtimeBytes + b.Survey.IndexBytes }

// output returns the memory that writing the image takes.
func (b *budget) output() int {
	const planes = 24 // that the filters keep
	g := b.ImageGrid.Box()
	return b.resampling() + max(min(outputBytes, 3*runtimeBytes+5*4*g.Cells()), 3*runtimeBytes+planes*4*g.Slab(grid.X, 0, 1).Cells())
}

// resampling returns the memory that output.spacing adds. [imaging.Resample] holds as many planes
// of the output's size as its sinc spans along x: 12 samples of the coarser grid.
func (b *budget) resampling() int {
	const span, slabs = 12, 6 // the slabs are those being filtered and written, of a plane each when planes are large
	from, to := b.ImageGrid, b.OutputGrid
	if b.Task == Model || from == to {
		return 0
	}
	held := 1
	if r := to.Spacing[grid.X] / from.Spacing[grid.X]; r != 1 {
		held = min(int(span*max(r, 1))+1, from.Shape[grid.X])
	}
	return 4 * (held + slabs) * to.Box().Slab(grid.X, 0, 1).Cells()
}

// allows reports whether compute.wavefield lets the run take an option. "auto" never takes boundaries,
// whose image can be 1.5% off: the other ways err by a few hundredths of a per cent at most.
func (b *budget) allows(o option) bool {
	switch {
	case b.Task == Model:
		return true
	case b.wanted == "auto":
		return o.Name != replay.Boundaries
	}
	return o.Name == b.wanted
}

// choose returns the fastest allowed option that fits.
func (b *budget) choose(cuts decomp.Cuts) (option, error) {
	all := slices.DeleteFunc(b.options(cuts), func(o option) bool { return !b.allows(o) })
	if fitting := slices.DeleteFunc(slices.Clone(all), func(o option) bool { return !o.Fits }); len(fitting) > 0 {
		return slices.MinFunc(fitting, func(x, y option) int { return cmp.Compare(x.Seconds, y.Seconds) }), nil
	}
	return option{}, b.refuse(slices.MinFunc(all, func(x, y option) int {
		return cmp.Compare(x.MemoryBytes+x.DeviceMemoryBytes, y.MemoryBytes+y.DeviceMemoryBytes)
	}))
}

func (b *budget) refuse(least option) error {
	m, size := b.machine, func(bytes int) string { return humanize.IBytes(uint64(bytes)) }
	shot := fmt.Sprintf("the largest shot, of %v cells,", grid.PerAxis(b.Scheme.Grid.Dims, b.shot.Mesh.Domain().Box.Size()))
	cure := "split it over more ranks, or use a coarser propagation.spacing or a smaller imaging.aperture" + b.gathersCure()
	switch writing := m.Resident + b.output(); {
	case least.DeviceMemoryBytes > m.GPUMemory:
		return fmt.Errorf("%s needs %s of GPU memory on a rank, which has %s; %s", shot, size(least.DeviceMemoryBytes), size(m.GPUMemory), cure)
	case least.MemoryBytes > m.Memory && least.MemoryBytes == b.indexing():
		return fmt.Errorf("indexing data.files needs %s of memory on a rank, which has %s (%s); give it more, or migrate fewer files at a time and add the runs with rtm stack",
			size(b.indexing()), size(m.Memory), m.MemoryOrigin)
	case writing > m.Memory && 2*b.resampling() > min(writing-m.Memory, b.output()): // it is most of the excess, or of the need
		return fmt.Errorf("resampling the image to output.spacing needs %s of memory on a rank, which has %s (%s); give it more, or make output.spacing coarser along the other axes and closer to the grid's %.4g m along x",
			size(writing), size(m.Memory), m.MemoryOrigin, b.Scheme.Grid.Spacing[grid.X])
	case least.MemoryBytes > m.Memory:
		return fmt.Errorf("%s needs %s of memory on a rank, which has %s (%s); give it more, %s", shot, size(least.MemoryBytes), size(m.Memory), m.MemoryOrigin, cure)
	}
	return fmt.Errorf(`%s does not fit in %s of memory, and would spill %s to %s, where a rank may write %s (a tmpfs counts as memory); set compute.scratch, or compute.wavefield = "checkpoints"`,
		shot, size(m.Memory), size(least.DiskBytes), m.ScratchDir, size(m.Disk))
}

// gathersCure says how much of a shot's memory its gathers take, to end a refusal with.
func (b *budget) gathersCure() string {
	set := b.Manifest.Gathers
	if set == nil {
		return ""
	}
	cost := b.shotCost(decomp.Cuts{1, 1, 1})
	tiles := b.Manifest.Layout()[shot.GathersComponent].BytesTouched(cost.StackedCells[shot.GathersComponent])
	cure := fmt.Sprintf(". Its gathers, %d of %d traces each, take %s over all its ranks",
		cost.GatherLines, set.Traces(), humanize.IBytes(uint64(cost.FinishingBytes+tiles)))
	if cost.ReceiverWavefields > 1 {
		return cure + fmt.Sprintf(", with %d receiver wavefields; use fewer gathers.bins or gathers.azimuths, "+
			"or a larger gathers.every", cost.ReceiverWavefields)
	}
	return cure + "; " + fewerGathers
}
