package shot

import (
	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/internal/image/specular"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/active"
	"rtm.example/rtm/internal/wave/replay"
)

// CostInputs are what a shot's cost depends on beside its Spec.
type CostInputs struct {
	// Cuts says how the mesh is split among the ranks of a group.
	Cuts decomp.Cuts
	GPU  bool
	// Traces is the number of traces, and FarthestOffset a distance in metres that no offset exceeds.
	Traces         int
	FarthestOffset float64
	// SpreadSize is a size in metres that the box around no shot's stations exceeds.
	SpreadSize grid.Point
}

// A Cost is an upper bound on what one rank needs for its part of a shot. It leaves out the traces
// that the caller holds, and the replay of the source wavefield, which [Cost.FitReplay] adds.
//
// Device memory is counted by running the functions that allocate it on an arena that only counts.
type Cost struct {
	// DeviceWords counts 4-byte words of the device's memory. BorderWords is the share of that which a
	// GPU also needs in the host's memory, for exchanging borders.
	DeviceWords, BorderWords int
	// HostBytes is the host's working memory.
	HostBytes int
	// FinishingBytes is the share of both kinds of memory that the gathers and the imaging condition
	// add to a plain cross-correlation.
	FinishingBytes int

	// Propagation is the work of one propagation, and Imaging that of the imaging condition and of any
	// further receiver wavefields. Both count updates of an acoustic cell.
	Propagation, Imaging float64
	// ReceiverWavefields is the number of receiver wavefields, the first included.
	ReceiverWavefields int

	// Width is the extent of the part along y, in metres.
	Width float64
	// GatherLines is the number of gathers that it contributes to.
	GatherLines int
	// StackedCells holds the size of the box that it adds to each component of the stack.
	StackedCells []grid.Index

	part     wave.Part
	schedule replay.SnapshotSchedule
}

// FitReplay returns the replay method of one kind that makes the most of a budget, and what it adds to the cost.
func (c Cost) FitReplay(kind string, bits int, budget replay.Budget) (replay.Method, replay.Cost) {
	return replay.Fit(kind, bits, c.part, c.schedule, budget)
}

// ModellingCost returns the cost of [Operator.Model].
func (s *Spec) ModellingCost(in CostInputs) Cost {
	sampling := s.modellingSampling()
	c := s.propagationCost(in, sampling)
	// A series is held as it comes from the device, in the recording, and in a message.
	const copies = 3
	c.HostBytes += copies * 4 * in.Traces * sampling.clock.Axis(sampling.every).Count
	return c
}

// MigrationCost returns the cost of [Operator.Migrate] and [Image.Finish].
func (s *Spec) MigrationCost(in CostInputs, condition ImagingCondition) Cost {
	sampling := s.migrationSampling()
	c := s.propagationCost(in, sampling)
	imaged := c.schedule.Box
	sumWords := device.CountWords(func(arena *device.Arena) { s.Imaging.allocateFields(arena, condition, imaged) })
	c.DeviceWords += replay.ForwardWords(c.schedule) + sumWords

	added := s.infillCost(in, c.part)
	c.DeviceWords += added.deviceWords
	c.HostBytes += added.hostBytes

	for _, component := range s.Imaging.Components(condition) {
		cells := imaged
		if stack.IsOfGathers(component) {
			cells = s.Imaging.Gathers.Box(s.mostLines(imaged))
		}
		if component == stack.RecordedIllumination {
			cells = grid.Box{Max: specular.NewTable(s.Imaging.Grid).Size(s.grid(), s.Imaging.Aperture)}
		}
		c.StackedCells = append(c.StackedCells, s.toStack(component).Reach(cells).Size())
	}

	c.ReceiverWavefields = s.mostReceiverWavefields(in, in.Traces+added.stations)
	further := c.ReceiverWavefields - 1
	c.Imaging = float64(2*c.schedule.Count*imaged.Cells()*c.ReceiverWavefields) + float64(further)*c.Propagation

	var words, bytes int
	if further > 0 {
		// Each has its own state, sums and tables, and their padding may double the traces' memory.
		words = further*(c.part.StateWords()+sumWords+c.part.StationWords(1, 0)) + c.traceWords(in, sampling)
		words += added.deviceWords
	}
	if set := s.Imaging.Gathers; set != nil {
		lines := s.mostLines(imaged)
		c.GatherLines = lines.Slab(grid.Z, 0, 1).Cells()
		if set.Kind == gathers.Angle {
			g := s.grid()
			words += device.CountWords(func(arena *device.Arena) { allocateGradientSums(arena, g.Dims, lines, set.Table(g).Box) })
			bytes += 4 * ((g.Dims+1)*lines.Cells() + set.Traces()*lines.Size()[grid.Z])
		}
	}
	if !s.finishesInSlabs(condition) {
		// One of the two further arrays is the total image. The other allows for the halos that are being
		// exchanged, or for the sum of the wavefield before, which may not have been collected yet.
		bytes += s.wholeArrayBytes(imaged, condition, 2+s.Imaging.conditionSums(condition)+condition.WorkArrays(s.Mesh.Scheme))
	}
	if s.Imaging.Reflectivity {
		c.HostBytes += s.wholeArrayBytes(imaged, condition, 1+InverseScattering{}.WorkArrays(s.Mesh.Scheme))
	}
	c.DeviceWords += words
	c.HostBytes += bytes
	c.FinishingBytes = 4*words + bytes
	return c
}

// propagationCost returns what both operators need: the medium, one wavefield, the wavelet, and
// the traces on the device.
func (s *Spec) propagationCost(in CostInputs, sampling traceSampling) Cost {
	part, imaged := s.largestPart(in.Cuts)
	c := Cost{
		part:        part,
		schedule:    s.snapshotSchedule(sampling.clock, imaged),
		BorderWords: part.BorderWords(),
		Propagation: part.Work() * float64(sampling.clock.Last),
		Width:       float64(part.Own.Size()[grid.Y]) * s.grid().Spacing[grid.Y],
	}
	waveletSamples := s.waveletAt(grid.Point{}, sampling).Clock.Axis(1).Count
	c.DeviceWords = part.MediumWords() + part.StateWords() + c.traceWords(in, sampling) + part.StationWords(1, waveletSamples)

	// The host builds the stations' tables, and passes fields to and from the device in a few slabs.
	const slabs = 4
	plane := part.Own.Slab(grid.X, 0, 1).Cells()
	slab := min(max(device.SlabWords, plane), part.Own.Cells())
	c.HostBytes = 4 * (part.StationWords(in.Traces, 0) + slabs*slab)
	if s.ActiveRegions {
		c.HostBytes += active.GranularityFor(s.grid().Dims, in.GPU).Bytes(part.System.Domain)
	}
	if s.Mesh.Scheme.Anisotropic {
		const planes = 60 // These hold all the properties and coefficients while they are resampled.
		c.HostBytes += 4*planes*plane + part.System.AnellipticityBytes(part.Own.Size(), s.Slowest)
	}
	return c
}

func (c Cost) traceWords(in CostInputs, sampling traceSampling) int {
	return c.part.StationWords(in.Traces, sampling.clock.Axis(sampling.every).Count)
}

// largestPart returns a part that is at least as large as any that the cuts make, and has as many
// neighbours. It also returns a box as large as any that a rank images.
func (s *Spec) largestPart(cuts decomp.Cuts) (part wave.Part, imaged grid.Box) {
	part, imaged = wave.Whole(s.Mesh.system()), s.Imaging.Window
	for a, n := range wave.Domain(part.System).Largest(cuts).Size() {
		part.Own.Max[a] = part.Own.Min[a] + n
		imaged.Max[a] = min(imaged.Max[a], imaged.Min[a]+n)
		for range min(cuts[a]-1, 2) {
			part.Faces = append(part.Faces, wave.Face{Axis: a})
		}
	}
	return part, imaged
}

// mostReceiverWavefields returns 1, or with offset gathers one for each bin that the offsets reach
// and one for the offsets in no bin.
func (s *Spec) mostReceiverWavefields(in CostInputs, stations int) int {
	set := s.Imaging.Gathers
	if set == nil || set.Kind != gathers.Offset {
		return 1
	}
	bins := min(max((in.FarthestOffset-set.First)/set.Step+1.5, 0), float64(set.Bins))
	return min(int(bins)*set.Azimuths+1, stations)
}

// mostLines returns a box of as many lines of the gathers as any box of that size can hold.
func (s *Spec) mostLines(imaged grid.Box) grid.Box {
	n := imaged.Size()
	for a, l := range s.Imaging.Gathers.Lines {
		n[a] = min(int(float64(n[a])*s.grid().Spacing[a]/(float64(l.Every)*l.Spacing))+1, l.Count)
	}
	return grid.Box{Max: n}
}

// wholeArrayBytes returns the host memory that so many arrays take in Image.finishWhole.
func (s *Spec) wholeArrayBytes(imaged grid.Box, condition ImagingCondition, arrays int) int {
	const planes = 40 // These hold the earth's properties, and the filters' intermediate values.
	withHalo := imaged.Grow(s.Halo(condition))
	return 4 * (arrays*withHalo.Cells() + planes*withHalo.Slab(grid.X, 0, 1).Cells())
}
