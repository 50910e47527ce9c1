package earth

import (
	"context"
	"iter"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/model/volume"
)

// trace streams a volume, and returns the surface at the index that pick finds in each column.
func trace(ctx context.Context, d volume.Description, threads int, pick func(column []float32) int) (grid.Surface, error) {
	v, err := volume.Open(d)
	if err != nil {
		return grid.Surface{}, err
	}
	defer v.Close()
	g := d.Grid
	s := grid.Surface{Grid: g, Depths: make([]float32, g.Shape[grid.X]*g.Shape[grid.Y])}
	_, err = inParallel(ctx, chunks(g.Box()), threads, func(next iter.Seq2[grid.Box, *struct{}]) error {
		var buffer separable.Buffer
		for box := range next {
			b := buffer.Block(box)
			if err := v.Read(b); err != nil {
				return err
			}
			for i := range box.Rows() {
				s.Depths[i[grid.X]*g.Shape[grid.Y]+i[grid.Y]] = float32(float64(pick(b.Row(i, g.Shape[grid.Z]))) * g.Spacing[grid.Z])
			}
		}
		return nil
	})
	return s, err
}

// below returns d with what lies above a surface replaced by the first sample at or under it.
func below(d volume.Description, s grid.Surface) volume.Description {
	if s.Depths == nil || d.Source.Path == "" {
		return d
	}
	d.Ground = make([]int32, 0, d.Grid.Shape[grid.X]*d.Grid.Shape[grid.Y])
	for i := range d.Grid.Box().Rows() {
		d.Ground = append(d.Ground, int32(min(s.Above(d.Grid, i), d.Grid.Shape[grid.Z]+d.SamplesBelow-1)))
	}
	return d
}
