package plan

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/shot"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/result"
)

// summariseMeshes describes the mesh of the largest shot in the summary, and the time steps of all the shots.
func (p *Plan) summariseMeshes(largest shot.Spec) {
	s := &p.Summary
	s.TimeStep, s.Steps = math.Inf(1), 0
	for i := range p.Survey.Shots {
		spec := p.Shot(i)
		s.TimeStep, s.Steps = min(s.TimeStep, spec.Clock.Step), max(s.Steps, p.Steps(spec))
	}

	layout, uniform := largest.Mesh.Layout(), p.Scheme.LayOut(largest.Mesh.Cells)
	s.Mesh = &result.Mesh{Cells: layout.Cells(), Padding: layout.Cells(), TimeStep: layout.Step, UpdatesSaved: 1}
	if layout.Mesh != nil {
		s.Mesh.UpdatesSaved = float64(uniform.Cells()) / uniform.Step / (float64(layout.Cells()) / layout.Step)
	}
	for i := range layout.Blocks {
		b := &layout.Blocks[i]
		inModel := b.Around(layout.Grid, layout.ModelCells).Intersect(b.Stepped)
		s.Mesh.Padding -= inModel.Cells()
		s.Mesh.Blocks = append(s.Mesh.Blocks, describeBlock(b, inModel, layout.Grid.Extent()[grid.Z]))
	}
}

// describeBlock describes a block, of which those cells lie within the shot's window of a model that is
// that many metres thick. The rows that enclose the window may lie just outside the model.
func describeBlock(b *physics.BlockLayout, inModel grid.Box, thickness float64) result.Block {
	dims, origin := b.Grid.Dims, b.Grid.Frame.Origin[grid.Z]
	top, bottom := inModel.Min[grid.Z], inModel.Max[grid.Z]-1
	return result.Block{
		Shape:   grid.PerAxis(dims, b.Domain.Size()),
		Spacing: grid.PerAxis(dims, b.Grid.Spacing)[:dims-1],
		Heights: [2]float64{b.Depths.Height(top - b.Shift), b.Depths.Height(bottom - b.Shift)},
		Depths:  [2]float64{origin + max(b.Position(grid.Z, top), 0), origin + min(b.Position(grid.Z, bottom), thickness)},
	}
}
