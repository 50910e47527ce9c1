package wave

import "rtm.example/rtm/internal/device"

// SourceCoefficient returns a block's (v·dt)²/b, which is dt² over the mass of a unit volume.
func (p *Propagator) SourceCoefficient(block int) device.Field {
	return p.fields[p.system.Blocks[block].SourceCoefficient]
}
