package physics

import "rtm.example/rtm/grid"

// Coefficients computes the system's Coefficient fields on a box, and passes each to use with its
// index. It sets properties.Box to the cells that it needs, and has read fill them in.
func (s *System) Coefficients(box grid.Box, properties *Properties, read func(*Properties) error,
	use func(field int, values grid.Block) error,
) error {
	properties.Box, properties.BandLimited = s.modelCellsFor(box), true
	if err := read(properties); err != nil {
		return err
	}

	n := box.Size()[grid.Z]
	blocks := make([]grid.Block, len(s.Fields))
	rows := make([][]float32, len(s.Fields))
	for i, f := range s.Fields {
		if f.Role == Coefficient {
			blocks[i] = grid.NewBlock(box)
		} else {
			rows[i] = make([]float32, n) // This takes the y components that 2D leaves out.
		}
	}

	// Every row takes its properties from the same depths.
	firstDepth := properties.Box.Min[grid.Z]
	depths := make([]int, n)
	for z := range depths {
		depths[z] = s.modelCell(grid.Index{grid.Z: box.Min[grid.Z] + z})[grid.Z] - firstDepth
	}
	layout := grid.Block{Box: properties.Box}
	entries := make([]int, n)
	for top := range box.Rows() {
		column := s.modelCell(top)
		column[grid.Z] = firstDepth
		offset := layout.Offset(column)
		for z, depth := range depths {
			entries[z] = offset + depth
		}
		for i, block := range blocks {
			if block.Data != nil {
				rows[i] = block.Row(top, n)
			}
		}
		s.coefficientRows(top, properties, entries, rows)
	}

	for i, block := range blocks {
		if block.Data == nil {
			continue
		}
		if err := use(i, block); err != nil {
			return err
		}
	}
	return nil
}

// modelCell returns the cell whose earth properties cell i takes. Above a free surface that is its
// mirror image, and in the padding around the model it is the nearest cell of the model.
func (s *System) modelCell(i grid.Index) grid.Index {
	if s.FreeSurface {
		i[grid.Z] = max(i[grid.Z], -i[grid.Z])
	}
	for a := range i {
		i[a] = min(max(i[a], s.modelCells.Min[a]), s.modelCells.Max[a]-1)
	}
	return i
}

// modelCellsFor returns the smallest box that holds the modelCell of every cell of a box.
func (s *System) modelCellsFor(box grid.Box) grid.Box {
	first := s.modelCell(box.Min)
	last := s.modelCell(grid.Index{box.Max[grid.X] - 1, box.Max[grid.Y] - 1, box.Max[grid.Z] - 1})
	if s.FreeSurface && box.Min[grid.Z] < 0 {
		// The mirror image of the box's top may be its deepest cell, and the surface is its shallowest.
		last[grid.Z] = max(last[grid.Z], first[grid.Z])
		first[grid.Z] = s.modelCell(grid.Index{})[grid.Z]
	}
	return grid.Box{Min: first, Max: grid.Index{last[grid.X] + 1, last[grid.Y] + 1, last[grid.Z] + 1}}
}
