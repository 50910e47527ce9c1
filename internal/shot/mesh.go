package shot

import (
	"math"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/physics"
)

// A Mesh is the cells on which a shot's wavefields are propagated. The plan chooses its scheme and its extent, and
// asks its methods for its cost and for how it may be split.
type Mesh struct {
	Scheme physics.Scheme
	// Cells holds the cells of the scheme's grid in which the true model is needed. They must include
	// all that the sources and receivers touch. The absorbing boundary is added around them.
	Cells grid.Box

	// Active estimates where the waves are in the course of the shot. If it is empty, the ranks of a group get
	// equal volumes. Otherwise they get equal shares of its work, in pieces no thicker than Thickest.
	Active   []ActiveArea
	Thickest grid.Index
}

// An ActiveArea is a rectangle in plan view whose cells take some of a shot's work.
type ActiveArea struct {
	// Low and High are its corners, in metres.
	Low, High [2]float64
	// Work is in proportion to the work on each unit of its area.
	Work float64
}

func (m Mesh) system() physics.System { return m.Scheme.System(m.Cells) }

// Layout returns the cells of each block, with the absorbing boundary.
func (m Mesh) Layout() *physics.Layout {
	l := m.Scheme.LayOut(m.Cells)
	return &l
}

// Domain describes the mesh to the domain decomposition.
func (m Mesh) Domain() decomp.Domain { return wave.Domain(m.Layout()) }

// StepWork returns the cost of one time step on the whole mesh, in updates of an acoustic cell.
func (m Mesh) StepWork() float64 { return m.Layout().Work() }

// Pieces returns the boxes of the Domain that the ranks of a group take.
func (m Mesh) Pieces(cuts decomp.Cuts) ([]grid.Box, error) {
	l := m.Layout()
	domain, h := wave.Domain(l), l.Blocks[0].Grid.Spacing
	activity := decomp.Activity{Thickest: m.Thickest}
	for _, a := range m.Scheme.HorizontalAxes() {
		activity.Shares[a] = make([]float64, domain.Box.Size()[a])
	}
	for _, area := range m.Active {
		cells := domain.Box
		for _, a := range m.Scheme.HorizontalAxes() {
			cells = cells.Slab(a, int(math.Floor(area.Low[a]/h[a])), int(math.Ceil(area.High[a]/h[a]))+1)
		}
		cells = cells.Intersect(domain.Box)
		for _, a := range m.Scheme.HorizontalAxes() {
			for i := cells.Min[a]; i < cells.Max[a]; i++ {
				activity.Shares[a][i-domain.Box.Min[a]] += area.Work * float64(cells.Size()[1-a])
			}
		}
	}
	return domain.SplitByActivity(cuts, activity)
}

// onGrid returns the cells of the scheme's grid that belong to a piece of the Domain. The pieces share them all out.
func onGrid(l *physics.Layout, piece grid.Box) (cells grid.Box) {
	const rounding = 1e-6
	finest := &l.Blocks[0]
	for a, h := range l.Grid.Spacing {
		firstFrom := func(index int) int { return int(math.Ceil(finest.Position(a, index)/h - rounding)) }
		cells = cells.Slab(a, firstFrom(piece.Min[a]), firstFrom(piece.Max[a]))
	}
	if len(l.Blocks) > 1 { // Each piece then has whole columns.
		cells = cells.Slab(grid.Z, 0, l.Grid.Shape[grid.Z])
	}
	return cells
}
