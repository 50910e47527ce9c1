package physics

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/mesh"
)

// Coefficients holds the Coefficient fields of a block on one box after another, and reuses their memory.
type Coefficients struct {
	// Values holds each of those fields at its index. The entries of other fields are empty.
	Values []grid.Block
	// Medium holds the properties that they were computed from.
	Medium Properties
}

// A column is one vertical row of cells whose coefficients are being computed.
type column struct {
	top    grid.Index
	medium *Properties
	// The column's cell z takes its properties from entries[z].
	entries []int
	// slowWaveDamping holds, for each of its cells, that of the layers across z.
	slowWaveDamping []float32
	// rows holds the column's values of each Coefficient field.
	rows [][]float32
}

// between returns the part of one of the column's rows that lies from one depth index up to another.
func (c *column) between(row []float32, first, end int) []float32 {
	entry := func(z int) int { return min(max(z-c.top[grid.Z], 0), len(row)) }
	return row[entry(first):entry(end)]
}

// Compute sets out to the coefficients on a box of a block, whose medium it has earth fill in.
func (s *System) Compute(out *Coefficients, block int, box grid.Box, earth Earth) error {
	b := s.Blocks[block]
	cells := s.modelCellsFor(b, box)
	if err := s.readMedium(b, cells, &out.Medium, earth); err != nil {
		return err
	}

	n := box.Size()[grid.Z]
	c := column{medium: &out.Medium, entries: make([]int, n), rows: make([][]float32, len(s.Fields))}
	out.Values = slices.Grow(out.Values[:0], len(s.Fields))[:len(s.Fields)]
	var computed []int
	for i, f := range s.Fields {
		values := &out.Values[i]
		if f.Role == Coefficient && f.Block == block {
			*values = grid.Block{Box: box, Data: slices.Grow(values.Data[:0], box.Cells())[:box.Cells()]}
			computed = append(computed, i)
		} else {
			*values = grid.Block{}
		}
	}
	// Every column takes its properties from the same depths.
	depths := make([]int, n)
	for z := range depths {
		depths[z] = s.modelCell(b, grid.Index{grid.Z: box.Min[grid.Z] + z})[grid.Z] - cells.Min[grid.Z]
		c.slowWaveDamping = append(c.slowWaveDamping, s.slowWaveDamping(b, grid.Z, box.Min[grid.Z]+z))
	}

	for c.top = range box.Rows() {
		first := s.modelCell(b, c.top)
		first[grid.Z] = cells.Min[grid.Z]
		offset := grid.Block{Box: cells}.Offset(first)
		for z, depth := range depths {
			c.entries[z] = offset + depth
		}
		for _, i := range computed {
			c.rows[i] = out.Values[i].Row(c.top, n)
		}
		s.setAcousticCoefficients(b, &c)
		if s.Anisotropic {
			s.setTTICoefficients(b, &c)
		}
		s.setSeamCoefficients(b, &c)
	}
	return nil
}

// readMedium reads the medium that the finite differences see in some cells of a block.
func (s *System) readMedium(b *Block, cells grid.Box, medium *Properties, earth Earth) error {
	medium.Box = cells.Slab(grid.Z, cells.Min[grid.Z]-b.Shift, cells.Max[grid.Z]-b.Shift)
	medium.BandLimited, medium.Depths = true, nil
	if !b.Depths.IsUniform() {
		medium.Depths = b.Depths
	}
	if err := earth(b.Grid, medium); err != nil {
		return err
	}
	if len(s.mesh.Limits) > 0 {
		medium.keepWithin(s.mesh)
	}
	return nil
}

// keepWithin cuts off what exceeds the limits that the time step on a mesh assumes. Those hold the model itself,
// and the usual ringing beside an interface.
func (p *Properties) keepWithin(m *mesh.Mesh) {
	n := p.Box.Size()[grid.Z]
	for z := range n {
		limits := m.LimitsOf(p.Box.Min[grid.Z] + z)
		vp, least, greatest := float32(limits.VP), float32(limits.LeastDensity), float32(limits.GreatestDensity)
		for i := z; i < len(p.VP); i += n {
			p.VP[i] = min(p.VP[i], vp)
		}
		for i := z; i < len(p.Density); i += n {
			p.Density[i] = min(max(p.Density[i], least), greatest)
		}
	}
}

// modelCell returns the cell whose earth properties cell i takes. Above a free surface that is its
// mirror image, and in the padding around the model it is the nearest cell of the model.
func (s *System) modelCell(b *Block, i grid.Index) grid.Index {
	if s.FreeSurface {
		i[grid.Z] = max(i[grid.Z], -i[grid.Z])
	}
	for a := range i {
		i[a] = min(max(i[a], b.modelCells.Min[a]), b.modelCells.Max[a]-1)
	}
	return i
}

// modelCellsFor returns the smallest box that holds the modelCell of every cell of a box.
func (s *System) modelCellsFor(b *Block, box grid.Box) grid.Box {
	first := s.modelCell(b, box.Min)
	last := s.modelCell(b, grid.Index{box.Max[grid.X] - 1, box.Max[grid.Y] - 1, box.Max[grid.Z] - 1})
	if s.FreeSurface && box.Min[grid.Z] < 0 {
		// The mirror image of the box's top may be its deepest cell, and the surface is its shallowest.
		last[grid.Z] = max(last[grid.Z], first[grid.Z])
		first[grid.Z] = s.modelCell(b, grid.Index{})[grid.Z]
	}
	return grid.Box{Min: first, Max: grid.Index{last[grid.X] + 1, last[grid.Y] + 1, last[grid.Z] + 1}}
}
