package wave

import "rtm.example/rtm/internal/device"

// SourceCoefficient returns (v·dt)²/b, which is dt² over the mass of a cell.
func (p *Propagator) SourceCoefficient() device.Field { return p.fields[p.system.SourceCoefficient] }
