package wave

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/physics"
)

// This file allocates a part's device memory. The sizes that the plan asks for come from running
// the same functions on an arena that only counts.

// allocateMedium takes the fields that do not evolve in time, and returns them at their indices.
func (p Part) allocateMedium(arena *device.Arena) []device.Field {
	fields := make([]device.Field, len(p.System.Fields))
	for i, f := range p.System.Fields {
		if !f.Evolves() {
			fields[i] = arena.Field(p.layout(f))
		}
	}
	return fields
}

// allocateState takes the fields that evolve in time, and puts them at their indices.
func (p Part) allocateState(arena *device.Arena, fields []device.Field) {
	for i, f := range p.System.Fields {
		if f.Evolves() {
			fields[i] = arena.Field(p.layout(f))
		}
	}
}

// allocateMessages takes the buffers of each stage's outgoing and incoming message across a face.
func (p Part) allocateMessages(arena *device.Arena, f Face) (out, in []message) {
	take := func(cells grid.Box) (messages []message) {
		for _, stage := range p.System.Stages {
			m := message{cells: device.Dense(cells), fields: exchangedFields(p.System, stage, f.Axis)}
			m.span = arena.Take(len(m.fields) * m.cells.Words)
			messages = append(messages, m)
		}
		return messages
	}
	radius := p.System.Stencil.Radius
	return take(p.layer(f, 0, radius)), take(p.layer(f, -radius, 0))
}

func (p Part) layout(f physics.Field) device.Layout {
	if f.Role == physics.Table {
		return device.Dense(f.On)
	}
	return device.Padded(f.On.Intersect(p.Own), f.Halo)
}

// MediumWords returns the device memory that the wavefields of a shot share, border buffers included.
func (p Part) MediumWords() int {
	return p.BorderWords() + device.CountWords(func(arena *device.Arena) { p.allocateMedium(arena) })
}

// StateWords returns the device memory of one propagator, or of one checkpoint.
func (p Part) StateWords() int {
	return device.CountWords(func(arena *device.Arena) {
		p.allocateState(arena, make([]device.Field, len(p.System.Fields)))
	})
}

// BorderWords returns the device memory of the buffers for outgoing and incoming borders.
func (p Part) BorderWords() int {
	return device.CountWords(func(arena *device.Arena) {
		for _, f := range p.Faces {
			p.allocateMessages(arena, f)
		}
	})
}

// StationWords returns an upper bound on the device memory for injecting or recording that many
// samples at each of that many stations. It cannot be counted exactly, since the tables of
// [Stations] depend on positions that are not read until the shot begins.
func (p Part) StationWords(stations, samples int) int {
	rows := stations * kernel.Taps
	if p.System.Grid.Dims == 3 {
		rows *= kernel.Taps
	}
	return p.stationWords(stations, samples, rows, kernel.InjectTerms*rows)
}

// ColumnStationWords is like [Part.StationWords], for stations that lie on columns of a 3D grid. Such a
// station has weights in its own column, and as a tilted dipole in those along x and y from it. On a
// slope each of them may lie in two strips.
func (p Part) ColumnStationWords(stations, samples int) int {
	return p.stationWords(stations, samples, stations*kernel.Taps*kernel.Taps, stations*3*kernel.Taps)
}

// stationWords takes the columns of cells that the stations touch, counted once for each station, as rows.
// It takes the number of their horizontal weights that are not zero as weights.
func (p Part) stationWords(stations, samples, rows, weights int) int {
	columns := p.Own.Slab(grid.Z, 0, 1).Cells()
	strips := min(2*rows, 2*columns+rows/kernel.Taps)
	if stations == 1 {
		columns = rows
	}
	// Each station has its vertical weights or its probe, its samples, and its present amplitude.
	perStation := max(kernel.DepthWords, kernel.ProbeWords) + samples + 1
	stationWords := (stations + min(stations, stationsPerRow)) * perStation // The last row is padded.
	entryWords := 3 * weights                                               // An entry has two words, and some rows have two strips.
	const arrays = 8                                                        // Each is rounded up to whole cache lines.
	return stationWords + entryWords + columns + strips*kernel.StripWords + arrays*device.Footprint(1)
}
