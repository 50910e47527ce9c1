package physics

import "rtm.example/rtm/grid"

// Coefficients computes the Coefficient fields on a box, and passes each to use
// with its index. It has read fill in the rock of the box that it sets.
func (s *System) Coefficients(b grid.Box, rock *Properties, read func(*Properties) error, use func(field int, values grid.Block) error) error {
	source := func(i grid.Index) grid.Index {
		if s.FreeSurface {
			i[grid.Z] = max(i[grid.Z], -i[grid.Z])
		}
		for a := range i {
			i[a] = min(max(i[a], s.rocky.Min[a]), s.rocky.Max[a]-1)
		}
		return i
	}
	rock.Box = grid.Box{Min: source(b.Min), Max: source(grid.Index{b.Max[grid.X] - 1, b.Max[grid.Y] - 1, b.Max[grid.Z] - 1})}
	if s.FreeSurface && b.Min[grid.Z] < 0 {
		rock.Box.Min[grid.Z], rock.Box.Max[grid.Z] = source(grid.Index{})[grid.Z], max(rock.Box.Max[grid.Z], rock.Box.Min[grid.Z])
	}
	for a := range rock.Box.Max {
		rock.Box.Max[a]++
	}
	if err := read(rock); err != nil {
		return err
	}
	n, layout := b.Size()[grid.Z], grid.Block{Box: rock.Box}
	blocks, rows, cells := make([]grid.Block, len(s.Fields)), make([][]float32, len(s.Fields)), make([]int, n)
	for i, f := range s.Fields {
		if f.Role == Coefficient {
			blocks[i] = grid.NewBlock(b)
		} else {
			rows[i] = make([]float32, n) // for what 2D leaves out
		}
	}
	depths := make([]int, n)
	for z := range depths {
		depths[z] = source(grid.Index{grid.Z: b.Min[grid.Z] + z})[grid.Z] - rock.Box.Min[grid.Z]
	}
	for top := range b.Rows() {
		first := source(top)
		first[grid.Z] = rock.Box.Min[grid.Z]
		offset := layout.Offset(first)
		for z, depth := range depths {
			cells[z] = offset + depth
		}
		for i, block := range blocks {
			if block.Data != nil {
				rows[i] = block.Row(top, n)
			}
		}
		s.derive(top, rock, cells, rows)
	}
	for i, block := range blocks {
		if block.Data != nil {
			if err := use(i, block); err != nil {
				return err
			}
		}
	}
	return nil
}
