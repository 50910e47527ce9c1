package earth

import (
	"context"
	"errors"
	"iter"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
)

// A tally is what the properties of some cells show together.
type tally struct {
	slowest, fastest float64 // squared, as [Model.Slowest] and [Model.Fastest] define them
	dip              dipTally
}

// checkRock sets the model's speeds, and checks the symmetry axes against the dip.
func (m *Model) checkRock(ctx context.Context, threads int) error {
	if !m.HasDensity && !m.Anisotropic {
		return nil
	}
	t, err := m.tally(ctx, m.finest(), threads)
	if err != nil {
		return err
	}
	m.Slowest, m.Fastest = min(m.Min, math.Sqrt(t.slowest)), max(m.Max, math.Sqrt(t.fastest))
	return m.checkDip(t.dip)
}

// finest returns the grid over the velocity model that has the least spacing of any property that sets a speed.
func (m Model) finest() grid.Grid {
	g := m.Volume.Grid
	h := g.Spacing
	for _, p := range []Property{m.Density, m.Epsilon, m.Delta} {
		for a, own := range p.Volume.Grid.Spacing {
			if p.varies() && own < 0.99*h[a] {
				h[a] = own
			}
		}
	}
	return g.Respaced(h)
}

// tally streams the rock on g.
func (m Model) tally(ctx context.Context, g grid.Grid, threads int) (tally, error) {
	if !m.varies() { // there is no dip to compare the axes with
		m.Tilt, m.Azimuth = Property{}, Property{}
	}
	boxes := []grid.Box{{Max: grid.Index{1, 1, 1}}}
	if m.varies() || m.Density.varies() || m.Epsilon.varies() || m.Delta.varies() {
		boxes = tiles(g.Box())
	}
	parts, err := inParallel(ctx, boxes, threads, func(next iter.Seq2[grid.Box, *tally]) error {
		r, err := m.Open()
		if err != nil {
			return err
		}
		var rock physics.Properties
		for box, part := range next {
			rock.Box = box.Grow(grid.Index{1, g.Dims - 2, 1})
			if err = r.Properties(g, &rock); err != nil {
				break
			}
			*part = tallyRock(&rock, box, g)
		}
		return errors.Join(err, r.Close())
	})
	all := tally{slowest: math.Inf(1)}
	for _, p := range parts {
		all.slowest, all.fastest = min(all.slowest, p.slowest), max(all.fastest, p.fastest)
		all.dip.append(p.dip)
	}
	return all, err
}

// tiles cuts a whole model into boxes of whole rows, square in plan so that their borders add little to read.
func tiles(b grid.Box) []grid.Box {
	rows := max(1, chunkCells/b.Max[grid.Z])
	ny := min(b.Max[grid.Y], int(math.Sqrt(float64(rows))))
	return cut(b, rows/ny, ny)
}

// tallyRock tallies a box of g, given the rock there and one cell beyond.
func tallyRock(rock *physics.Properties, box grid.Box, g grid.Grid) tally {
	n, layout := rock.Box.Size(), grid.Block{Box: rock.Box}
	stride := grid.Index{n[grid.Y] * n[grid.Z], (g.Dims - 2) * n[grid.Z], 1}
	t := tally{slowest: math.Inf(1)}
	for top := range box.Rows() {
		first := layout.Offset(top)
		for i := first; i < first+box.Size()[grid.Z]; i++ {
			square := float64(rock.VP[i]) * float64(rock.VP[i])
			t.fastest = max(t.fastest, square*stiffest(rock, i, stride))
			if rock.Epsilon != nil {
				square *= slowestSquare(float64(rock.Epsilon[i]), float64(rock.Delta[i]))
				t.dip.add(rock, i, stride, g.Spacing)
			}
			t.slowest = min(t.slowest, square)
		}
	}
	return t
}

// stiffest returns the greatest ρ_i·(B_i + B_j)/2 over cell i and its face neighbours j, with B = max(1, 1 + 2ε)/ρ.
func stiffest(rock *physics.Properties, i int, stride grid.Index) float64 {
	relative := func(j int) float64 { // ρ_i·B_j
		b := 1.0
		if rock.Epsilon != nil && rock.Epsilon[j] > 0 {
			b += 2 * float64(rock.Epsilon[j])
		}
		if rock.Density != nil {
			b *= float64(rock.Density[i]) / float64(rock.Density[j])
		}
		return b
	}
	own := relative(i)
	greatest := own
	for _, s := range stride {
		greatest = max(greatest, relative(i-s), relative(i+s))
	}
	return (own + greatest) / 2
}

// slowestSquare returns the least (v/vp)² of the qP wave over all directions.
//
// With f = 1 − vs²/vp², e = ε/f, d = (ε − δ)/f and s = sin²θ, the phase speed is (v/vp)² = 1 − f + f·w, where w is
// the greater root of w² − (1 + 2es)w + 2ds(1 − s) = 0 (Tsvankin 1996). It is stationary at s = (1 − ew/d)/2.
func slowestSquare(epsilon, delta float64) float64 {
	const f = physics.Shear
	if delta >= 0 {
		return 1
	}
	least := min(1, 1+2*epsilon)
	if e, d := epsilon/f, (epsilon-delta)/f; d > 0 {
		a, b := 1+e*e/(2*d), 1+e
		if w := (b + math.Sqrt(b*b-2*a*d)) / (2 * a); math.Abs(e*w) < d {
			least = min(least, 1-f+f*w)
		}
	}
	return least
}
