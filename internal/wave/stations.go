package wave

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

// Stations is the transfer between a wavefield and a set of sources or receivers, which need not lie
// on grid points. The transfer P interpolates the wavefield at each station, with the windowed sinc
// of Hicks (2002, Geophysics 67). Recording applies P, and injection applies its transpose. Both
// take their weights from the same place, so for unit monopoles they are exact transposes.
//
// It holds only the stations that touch this rank's cells. Where a station lies on a border, the
// values of the ranks add up to its whole value.
type Stations struct {
	// Numbers holds the index of each of these stations among the points that were given.
	Numbers []int

	runtime    *Runtime
	cells      grid.Box
	cellVolume float64
	footprints []footprint

	// These operations hold the tables of each direction, which are made when they are first used.
	sampling, injection *device.Op
}

// Stations returns the transfer between this wavefield's cells and some points. The radiation of
// each point applies only to injection. If it is nil, all are monopoles of strength 1.
func (p *Propagator) Stations(points []grid.Point, radiation []Radiation) *Stations {
	h := p.system.Grid.Spacing
	s := &Stations{
		runtime:    p.Runtime,
		cells:      p.Own.Intersect(p.system.Domain),
		cellVolume: h[grid.X] * h[grid.Y] * h[grid.Z],
	}
	for i, point := range points {
		pattern := Radiation{Monopole: 1}
		if radiation != nil {
			pattern = radiation[i]
		}
		f := footprintOf(p.system.Scheme, point, pattern)
		if !f.box.Intersect(s.cells).Empty() {
			s.footprints = append(s.footprints, f)
			s.Numbers = append(s.Numbers, i)
		}
	}
	return s
}

// Empty reports whether no station touches this rank's cells.
func (s *Stations) Empty() bool { return len(s.Numbers) == 0 }

// Apply returns the operation values = P·field. The values are a row with one entry for each
// station. The first call allocates, so check the arena's error before running the operation.
func (s *Stations) Apply(values, field device.Field) device.Op {
	if s.sampling == nil {
		s.sampling = &device.Op{
			Kind:   kernel.Sample,
			On:     grid.Box{Max: grid.Index{len(s.footprints), 1, 1}},
			Fields: device.Fields{kernel.SampleProbes: s.upload(probeTable(s.footprints, s.cells))},
		}
	}
	op := *s.sampling
	op.Fields[kernel.SampleValues] = values
	op.Fields[kernel.SampleNow] = field
	return op
}

// AddTranspose returns the operation field += coefficient · Pᵀ·values / V, where V is the volume of a
// cell. Dividing by V makes each station a unit impulse in space, whatever the grid spacing.
// The first call allocates, so check the arena's error before running the operation.
func (s *Stations) AddTranspose(field, coefficient, values device.Field) device.Op {
	s.prepareInjection()
	op := *s.injection
	op.Fields[kernel.InjectNext] = field
	op.Fields[kernel.InjectCoefficient] = coefficient
	op.Fields[kernel.InjectAmplitudes] = values
	return op
}

func (s *Stations) prepareInjection() {
	if s.injection != nil {
		return
	}
	var touched grid.Box
	for _, f := range s.footprints {
		touched = touched.Union(f.box)
	}
	touched = touched.Intersect(s.cells)
	tables := newInjectionTables(s.footprints, touched)
	columns := device.Dense(touched.Slab(grid.Z, 0, 1))
	s.injection = &device.Op{Kind: kernel.Inject, On: touched, Fields: device.Fields{
		kernel.InjectRows:    s.upload(tables.rows).Span().Place(columns, 0),
		kernel.InjectStrips:  s.upload(tables.strips),
		kernel.InjectEntries: s.upload(tables.entries),
		kernel.InjectDepths:  s.upload(depthTable(s.footprints, 1/s.cellVolume)),
	}}
}

// upload puts a table on the device. If there is no memory for it, the arena's error says so.
func (s *Stations) upload(table []float32) device.Field {
	f := s.runtime.Arena.Field(device.Dense(device.Row(len(table))))
	if f.Buffer != nil {
		s.runtime.Stream.Write(f.Span(), table)
	}
	return f
}
