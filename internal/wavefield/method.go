package wavefield

import (
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/kernel"
	"rtm.example/rtm/internal/wave"
)

// A Method is a way to replay that has been fitted to a budget. Every rank and shot of a run uses the same.
type Method struct {
	Kind   string
	Packed bool   // snapshots are compressed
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

// tiers returns how many records stay on the device, and how many of those that
// leave it stay in host memory. If any leave, two slots hold the last two of them.
func (m Method) tiers(words, records int) (onDevice, onHost int) {
	size := device.Footprint(words)
	if records <= 2 || words == 0 || size*records <= m.Room.Device {
		return records, 0
	}
	onDevice = max(m.Room.Device/size-2, 0)
	return onDevice, min(max(m.Room.Host/words-2, 0), records-onDevice-2)
}

// Fit returns a method of one kind that makes the most of a budget, and its cost.
// The cost exceeds the budget if no such method fits.
func Fit(kind string, packed bool, p wave.Part, f Film, b Budget) (Method, Cost) {
	m := Method{Kind: kind, Packed: packed}
	step, levels := p.Work(), float64(f.Frames*f.Every)
	c := Cost{Work: step * levels}
	var words, records int
	switch kind {
	case Snapshots:
		words, records = snapshotLayout(f.Box, packed).Words, f.Frames
		c.Work += float64(f.Frames * f.Box.Cells())
		if packed {
			c.Device = device.Footprint(f.Box.Cells())
			c.Work += float64(f.Frames*f.Box.Cells()) / 2
		}
	case Boundaries:
		words, records = shellOf(p).words, f.edges()
		c.Device = p.Lossless().StateWords() + device.Footprint(kernel.Taps*words) + p.PointWords(1, f.Last()+kernel.Taps+1)
		c.Work += levels * (p.System.CellCost*float64(p.System.Core().Intersect(p.Own).Cells()) + float64(kernel.Taps/2*words))
	case Checkpoints:
		state := p.StateWords()
		m.States = min(max(b.Device/state-1, 1), max(f.Frames-1, 1))
		c.Device = (1 + m.States) * state
		c.Work = step*float64(recomputation(f.Frames, m.States)*f.Every) + float64(f.Frames*state)
		return m, c
	}
	m.Room = Budget{Device: b.Device - c.Device, Host: b.Host}
	onDevice, onHost := m.tiers(words, records)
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
