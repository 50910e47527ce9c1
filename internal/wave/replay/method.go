package replay

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave"
)

// A Method is a way to replay that has been fitted to a budget. Every rank and shot of a run uses the same.
type Method struct {
	Kind   string
	Bits   int    // of a value in a snapshot: Packed or Plain
	States int    // checkpoints
	Room   Budget // for records
}

// A Budget counts words of memory. Host is memory beside the device's: on a CPU it is 0.
type Budget struct{ Device, Host, Disk int }

// A Cost is what a method takes for one rank's part of one shot, beyond a medium and one propagator.
type Cost struct {
	Budget
	Work float64 // cell updates, or their equal in memory traffic
}

// tiers returns how many of the latest records stay on the device, and how many of those that
// leave it stay in host memory. If any leave, two slots hold the last two of them.
func (m Method) tiers(sizes []int) (onDevice, onHost int) {
	latest := func(sizes []int, room int, size func(int) int) (n int) {
		for _, words := range slices.Backward(sizes) {
			if room -= size(words); room < 0 {
				break
			}
			n++
		}
		return n
	}
	largest := slices.Max(sizes)
	if len(sizes) <= 2 || largest == 0 || latest(sizes, m.Room.Device, device.Footprint) == len(sizes) {
		return len(sizes), 0
	}
	onDevice = latest(sizes, m.Room.Device-2*device.Footprint(largest), device.Footprint)
	return onDevice, latest(sizes[:len(sizes)-onDevice-2], m.Room.Host-2*largest, func(words int) int { return words })
}

// Fit returns a method of one kind that makes the most of a budget, and its cost.
// The cost exceeds the budget if no such method fits. It counts every cell as active.
func Fit(kind string, bits int, p wave.Part, f SnapshotSchedule, b Budget) (Method, Cost) {
	m := Method{Kind: kind, Bits: bits}
	step, levels := p.Work(), float64(f.Count*f.Every)
	c := Cost{Work: step * levels}
	var words, records int
	switch kind {
	case Snapshots:
		words, records = snapshotLayout(f.Box, bits).Words, f.Count
		c.Work += float64(f.Count * f.Box.Cells())
		c.Device = device.Footprint(device.Padded(f.Box, grid.Index{}).Words)
	case Boundaries:
		words, records = shellOf(p).words, f.edges()
		c.Device = p.Lossless().StateWords() + device.Footprint(kernel.Taps*words) + p.PointWords(1, f.Last()+kernel.Taps+1)
		c.Work += levels * (p.System.CellCost*float64(p.System.Core().Intersect(p.Own).Cells()) + float64(kernel.Taps/2*words))
	case Checkpoints:
		state := p.StateWords()
		m.States = min(max(b.Device/state-1, 1), max(f.Count-1, 1))
		c.Device = (1 + m.States) * state
		c.Work = step*float64(recomputation(f.Count, m.States)*f.Every) + float64(f.Count*state)
		return m, c
	}
	m.Room = Budget{Device: b.Device - c.Device, Host: b.Host}
	onDevice, onHost := m.tiers(slices.Repeat([]int{words}, records))
	if onDevice < records {
		onDevice += 2
		c.Disk = (records - onDevice - onHost) * words
		if b.Host != 0 {
			c.Host = (2 + onHost) * words
		}
		m.Room.Host = c.Host
	}
	m.Room.Device = onDevice * device.Footprint(words)
	c.Device += m.Room.Device
	return m, c
}
