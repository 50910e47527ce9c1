package replay

import (
	"slices"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave"
)

// A Method is a way to replay the source wavefield that has been fitted to a memory budget.
// Every rank and every shot of a run uses the same one.
type Method struct {
	// Kind is Snapshots, Boundaries or Checkpoints.
	Kind string
	// Bits is the size of a value in a stored snapshot: Packed or Plain.
	Bits int
	// States is the number of checkpoints.
	States int
	// Room is the memory for the records, which are stored snapshots or saved boundaries.
	Room Budget
}

// A Budget counts 4-byte words of memory. Host is the host's memory beside a GPU's, so on a CPU it is 0.
type Budget struct{ Device, Host, Disk int }

// A Cost is what a method takes for one rank's part of one shot, beyond the medium, one propagator
// and [ForwardWords].
type Cost struct {
	Budget
	// Work counts cell updates, and memory traffic by the updates that take as long.
	Work float64
}

// Fit returns the method of one kind that makes the most of a budget, and its cost. The cost exceeds
// the budget if no method of that kind fits. It counts every cell as active.
func Fit(kind string, bits int, part wave.Part, schedule SnapshotSchedule, budget Budget) (Method, Cost) {
	m := Method{Kind: kind, Bits: bits}
	levels := float64(schedule.Count * schedule.Every)
	cost := Cost{Work: part.Work() * levels}
	switch kind {
	case Snapshots:
		cost.Work += float64(schedule.Count * schedule.Cells())
		cost.Device = device.CountWords(func(arena *device.Arena) { allocateRestored(arena, schedule) })
		words := 0
		for _, b := range schedule.Boxes {
			words += recordLayout(b, bits).Words
		}
		m.fitRecords(&cost, schedule.Count, words, budget)
	case Boundaries:
		shell := shellOf(part)
		var coreWork float64
		for i, b := range part.System.Blocks {
			coreWork += b.Work(part.System.Core(i).Intersect(part.Own[i]), part.System.FullPhysics())
		}
		cost.Work += levels * (coreWork + float64(kernel.Taps/2*shell.words))
		cost.Device = part.Lossless().StateWords() +
			part.StationWords(1, schedule.LastLevel()+kernel.Taps+1) +
			device.CountWords(func(arena *device.Arena) { shell.allocateRing(arena) })
		m.fitRecords(&cost, schedule.savedShells(), shell.words, budget)
	case Checkpoints:
		state := part.StateWords()
		m.States = min(max(budget.Device/state-1, 1), max(schedule.Count-1, 1))
		cost.Device = (1 + m.States) * state
		steps := snapshotsComputed(schedule.Count, m.States) * schedule.Every
		cost.Work = part.Work()*float64(steps) + float64(schedule.Count*state)
	}
	return m, cost
}

// fitRecords sets m.Room for so many records of so many words, within what the cost so far leaves
// of the budget, and adds them to the cost.
func (m *Method) fitRecords(cost *Cost, records, words int, budget Budget) {
	m.Room = Budget{Device: budget.Device - cost.Device, Host: budget.Host}
	onDevice, onHost := m.placeRecords(slices.Repeat([]int{words}, records))
	if onDevice < records {
		onDevice += transferSlots
		cost.Disk = (records - onDevice - onHost) * words
		if budget.Host != 0 {
			cost.Host = (transferSlots + onHost) * words
		}
		m.Room.Host = cost.Host
	}
	m.Room.Device = onDevice * device.Footprint(words)
	cost.Device += m.Room.Device
}

// placeRecords returns how many of the latest records stay on the device, and how many of those
// before them stay in host memory. The earliest go to disk. If any record leaves the device, the
// transfer slots need room too, and they keep the last two that leave.
func (m Method) placeRecords(sizes []int) (onDevice, onHost int) {
	largest := slices.Max(sizes)
	if len(sizes) <= transferSlots || largest == 0 || latestThatFit(sizes, m.Room.Device, device.Footprint) == len(sizes) {
		return len(sizes), 0
	}
	onDevice = latestThatFit(sizes, m.Room.Device-transferSlots*device.Footprint(largest), device.Footprint)
	spilled := sizes[:len(sizes)-onDevice-transferSlots]
	onHost = latestThatFit(spilled, m.Room.Host-transferSlots*largest, func(words int) int { return words })
	return onDevice, onHost
}

// latestThatFit returns how many of the last records fit in so many words, given what each one uses up.
func latestThatFit(sizes []int, room int, footprint func(words int) int) (n int) {
	for _, words := range slices.Backward(sizes) {
		room -= footprint(words)
		if room < 0 {
			break
		}
		n++
	}
	return n
}
