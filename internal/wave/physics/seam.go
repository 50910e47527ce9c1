package physics

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/signal"
)

// A Seam joins a block to the coarser one below it.
//
// The fine block has ghost rows, which hold P·u: the coarse block's top rows, interpolated along x and y. With
// them it computes every term that involves both blocks. That leaves a force f in the ghost rows, which the coarse
// block takes as (fine area / coarse area)·Pᵀf. The coarse block itself computes only the terms that need nothing
// from above. So the two share out the terms of one elastic energy, and the operator stays symmetric.
// Exchanging ghost rows in both directions would not do that for the anisotropic terms, and is unstable.
//
// Its integers are indices into the system's fields.
type Seam struct {
	// Ghosts holds the fine block's ghost rows, and Top the rows of the coarse block that they stand for.
	Ghosts, Top grid.Box
	// Up holds the taps of P along x and y, and Down those of its scaled transpose.
	Up, Down [2]int
	// Waves has the fields of each wavefield.
	Waves []SeamFields

	// ratio is the coarse spacing over the fine one, and is 0 along y in 2D.
	ratio [2]float64
}

// SeamFields are those with which one wavefield crosses a seam.
type SeamFields struct {
	// Forces holds f, on the cells of Ghosts.
	Forces int
	// Between holds the values between the interpolations along the two axes. Its x is that of the coarse block,
	// and its y and z are those of the fine one.
	Between int
	// ForceFactor, on the cells of Top, turns a force into a change of the wavefield.
	ForceFactor int
	// GhostFactor, on the cells of Ghosts, is 0 where m must stay zero and 1 elsewhere. The pressure has none.
	GhostFactor int
}

// P is a sinc with a Kaiser window, and is true to 0.1% down to three cells in a wavelength.
const (
	// SeamRadius is the number of coarse cells that it reaches to each side.
	SeamRadius = 6
	seamWindow = 6
)

// Coarse returns the cells of Top, and beside it, that P reads for some ghost cells.
func (s *Seam) Coarse(ghosts grid.Box) grid.Box {
	cells := s.Top
	for a, ratio := range s.ratio {
		if ratio != 0 {
			cells = cells.Slab(a, firstSeamTap(ghosts.Min[a], ratio), firstSeamTap(ghosts.Max[a]-1, ratio)+2*SeamRadius)
		}
	}
	return emptyUnless(ghosts, cells)
}

// Fine returns the cells of Ghosts, and beside it, that Pᵀ reads for some cells of Top.
func (s *Seam) Fine(top grid.Box) grid.Box {
	cells := s.Ghosts
	for a, ratio := range s.ratio {
		if ratio != 0 {
			first, last := float64(top.Min[a]-SeamRadius)*ratio, float64(top.Max[a]-1+SeamRadius)*ratio
			cells = cells.Slab(a, int(math.Floor(first)), int(math.Ceil(last))+1)
		}
	}
	return emptyUnless(top, cells)
}

// emptyUnless returns a box, or the empty one if the box that it was derived from is empty.
func emptyUnless(from, box grid.Box) grid.Box {
	if from.Empty() {
		return grid.Box{}
	}
	return box
}

// firstSeamTap returns the first coarse index that P reads for a fine one.
func firstSeamTap(fine int, ratio float64) int {
	return int(math.Floor(float64(fine)/ratio)) - SeamRadius + 1
}

func (s *System) addSeam(fine, coarse *Block) {
	top := coarse.Domain.Min[grid.Z]
	seam := Seam{Ghosts: fine.Ghosts(), Top: coarse.Domain.Slab(grid.Z, top, top+s.Reach())}
	for _, a := range s.HorizontalAxes() {
		seam.ratio[a] = coarse.Grid.Spacing[a] / fine.Grid.Spacing[a]
		taps := func(cells grid.Box, most int, down bool) int {
			on := grid.Box{Min: grid.Index{cells.Min[a]}, Max: grid.Index{cells.Max[a], 1, kernel.TapsWeights + most}}
			return s.addField(Field{Role: Table, On: on, Fill: func(table grid.Block) { seam.fillTaps(table, a, down) }})
		}
		seam.Up[a] = taps(seam.Ghosts, 2*SeamRadius, false)
		seam.Down[a] = taps(seam.Top, int(2*SeamRadius*seam.ratio[a])+2, true)
	}
	for u := range fine.Waves {
		fields := SeamFields{
			Forces:      s.addField(Field{Role: Forces, Block: fine.Index, On: seam.Ghosts}),
			ForceFactor: s.addField(Field{Role: Coefficient, Block: coarse.Index, On: seam.Top}),
		}
		if s.Grid.Dims == 3 {
			fields.Between = s.addField(Field{Role: Between, Block: fine.Index, On: seam.Ghosts})
		}
		if u > 0 {
			halo := s.OnEachAxis(s.Reach())
			halo[grid.Z] = 0
			fields.GhostFactor = s.addField(Field{Role: Coefficient, Block: fine.Index, On: seam.Ghosts, Halo: halo})
		}
		seam.Waves = append(seam.Waves, fields)
	}
	s.Seams = append(s.Seams, seam)
}

// fillTaps fills in the table of P along an axis, or that of its scaled transpose. Beyond the ends of both blocks
// the wavefields are zero.
func (s *Seam) fillTaps(table grid.Block, axis int, down bool) {
	first, count := map[int]int{}, map[int]int{}
	add := func(to, from int, weight float64) {
		if count[to] == 0 {
			first[to] = from
		}
		count[to]++
		row := table.Data[table.Offset(grid.Index{to}):]
		row[kernel.TapsFirst], row[kernel.TapsCount] = kernel.Integer(first[to]), kernel.Integer(count[to])
		row[kernel.TapsWeights+from-first[to]] = float32(weight)
	}
	ratio := s.ratio[axis]
	for fine := s.Ghosts.Min[axis]; fine < s.Ghosts.Max[axis]; fine++ {
		firstTap := firstSeamTap(fine, ratio)
		for k, weight := range signal.KaiserSinc(float64(fine)/ratio-float64(firstTap), SeamRadius, seamWindow) {
			switch coarse := firstTap + k; {
			case coarse < s.Top.Min[axis] || coarse >= s.Top.Max[axis]:
			case down:
				add(coarse, fine, weight/ratio)
			default:
				add(fine, coarse, weight)
			}
		}
	}
}

// setSeamCoefficients computes those of one column, from its other coefficients.
func (s *System) setSeamCoefficients(b *Block, c *column) {
	kappas := c.rows[b.AxisZ]
	if b.Index > 0 {
		seam := &s.Seams[b.Index-1]
		rows := func(row []float32) []float32 { return c.between(row, seam.Top.Min[grid.Z], seam.Top.Max[grid.Z]) }
		for u, fields := range seam.Waves {
			factors := rows(c.rows[fields.ForceFactor])
			copy(factors, rows(c.rows[b.SourceCoefficient]))
			for z := 0; u > 0 && z < len(factors); z++ {
				_, kappa := kernel.UnpackHalves(rows(kappas)[z])
				factors[z] *= kappa
			}
		}
	}
	if b.Index < len(s.Seams) && s.Anisotropic {
		seam := &s.Seams[b.Index]
		rows := func(row []float32) []float32 { return c.between(row, seam.Ghosts.Min[grid.Z], seam.Ghosts.Max[grid.Z]) }
		factors := rows(c.rows[seam.Waves[1].GhostFactor])
		for z, word := range rows(kappas) {
			_, factors[z] = kernel.UnpackHalves(word)
		}
	}
}
