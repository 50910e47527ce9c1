package physics

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// This file gives each block of a layout its fields.

func (l Layout) system() System {
	s := System{Layout: l, Fields: []Field{{Role: Absent}}}
	for i, layout := range l.Blocks {
		b := &Block{BlockLayout: layout, Index: i, updated: layout.Domain}
		b.Stencil = b.stencilWithHeight(&l, b.Grid.Spacing[grid.Z])
		s.Blocks = append(s.Blocks, b)
		s.addAcousticFields(b)
		if l.Anisotropic {
			s.addTTIFields(b)
		}
		s.addCPML(b)
	}
	for i := range len(l.Blocks) - 1 {
		s.addSeam(s.Blocks[i], s.Blocks[i+1])
	}
	return s
}

// stencilWithHeight returns the block's stencil for rows of that height in metres.
func (b *Block) stencilWithHeight(l *Layout, height float64) *kernel.Stencil {
	spacing := b.Grid.Spacing
	spacing[grid.Z] = height
	return kernel.NewStencilWith(l.mesh.Weights, l.Grid.Dims, l.Order, spacing)
}

// addField adds a field, and returns its index.
func (s *System) addField(f Field) int {
	f.Components = max(f.Components, 1)
	s.Fields = append(s.Fields, f)
	return len(s.Fields) - 1
}

// addCoefficient adds a coefficient on the whole of a block, with a halo of that many cells.
func (s *System) addCoefficient(b *Block, halo int) int {
	return s.addField(Field{Role: Coefficient, Block: b.Index, On: b.Domain, Halo: s.OnEachAxis(halo)})
}

// addWavefield adds the two time levels of a wavefield.
func (s *System) addWavefield(b *Block) {
	level := Field{Role: Wave, Block: b.Index, On: b.Domain, Halo: s.OnEachAxis(s.Reach())}
	b.Waves = append(b.Waves, Levels{Now: s.addField(level), Next: s.addField(level)})
}
