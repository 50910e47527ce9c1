package grading_test

import (
	"math"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/grading"
	"rtm.example/rtm/internal/wave/wavetest"
)

// phaseError returns the error that some weights make in a Ricker wavelet, in proportion to the distance it has gone.
func phaseError(w kernel.Weights, points float64) (norm float64) {
	for fraction := 0.01; fraction < 1.15; fraction += 0.01 {
		theta := 2 * math.Pi * fraction / points
		norm = math.Hypot(norm, wavetest.RickerSpectrum(fraction)*fraction*(math.Sqrt(w.SecondResponse(theta))/theta-1))
	}
	return norm
}

func TestFittedWeightsBeatTaylorsOverTheSpectrum(t *testing.T) {
	for order := 4; order <= 16; order += 4 {
		taylor, taylorPoints := kernel.TaylorWeights(order), kernel.PointsPerWavelength(order)
		points := grading.PointsPerWavelength(wavetest.RickerSpectrum, order)
		fitted := grading.FitWeights(wavetest.RickerSpectrum, order, points)
		got := phaseError(fitted, points)
		same, allowed := got/phaseError(taylor, points), got/phaseError(taylor, taylorPoints)
		if !(same < 0.5 && allowed <= 0.35 && (order == 4 || points <= max(taylorPoints, 3))) {
			t.Errorf("order %d: at %.2f points the error is %.2g of Taylor's there, and %.2g of Taylor's at %.2f",
				order, points, same, allowed, taylorPoints)
		}
		const longWave = 1e-2
		if e := fitted.SecondResponse(longWave)/(longWave*longWave) - 1; !(math.Abs(e) < 1e-5) {
			t.Errorf("order %d: the longest waves err by %.2g", order, e)
		}
		for theta := 0.05; theta < math.Pi; theta += 0.05 {
			if first := fitted.FirstResponse(theta); first*first > 1.003*fitted.SecondResponse(theta) {
				t.Errorf("order %d: the first difference outgrows the second at %.2f radians per cell", order, theta)
			}
		}
	}
}

const frequency = 17

// designed returns a 3D model that is 3 km deep, on its mesh.
func designed(speed func(depth float64) float64) wavetest.Model {
	return wavetest.New(grid.Index{300, 300, 301}, grid.Point{10, 10, 10}, 8, frequency, 4500, func(p grid.Point) float64 {
		return speed(p[grid.Z])
	}).Designed()
}

func TestCellsFollowTheSlowestSpeedBelowThem(t *testing.T) {
	gradient := func(depth float64) float64 { return 1500 + depth }
	for name, c := range map[string]struct {
		speed  func(depth float64) float64
		blocks int
		// work is the greatest share of the work on the grid, whose time step suits 4500 m/s.
		work float64
	}{
		"uniform":  {func(float64) float64 { return 1500 }, 1, 0.195},
		"gradient": {gradient, 4, 0.155},
		"slow bed": {func(depth float64) float64 {
			if depth > 2000 && depth < 2030 {
				return 1900
			}
			return gradient(depth)
		}, 2, 0.305},
	} {
		m := designed(c.speed)
		perSpeed := 1 / (2.5 * frequency * grading.PointsPerWavelength(wavetest.RickerSpectrum, m.Order))
		depths := m.Mesh.Depths
		for row := 0; depths.Depth(row) < 3000; row++ {
			slowest := math.Inf(1)
			for depth := depths.Depth(row); depth < 3010; depth += 5 {
				slowest = min(slowest, c.speed(depth))
			}
			width, height := m.Mesh.Blocks[m.Mesh.BlockAt(row)].Spacing[grid.X], depths.Height(row)
			if allowed := 1.001 * perSpeed * slowest; width > allowed || height > allowed || height > 1.0701*depths.Height(row-1) {
				t.Errorf("%s: row %d is %.1f m wide and %.1f m high, where %.1f m is allowed", name, row, width, height, allowed)
			}
			if limit := m.Mesh.LimitsOf(row).VP; limit < c.speed(depths.Depth(row))-1 {
				t.Errorf("%s: row %d is limited to %g m/s", name, row, limit)
			}
		}
		onGrid := wavetest.New(m.Grid.Shape, m.Grid.Spacing, m.Order, frequency, m.Fastest, nil).Scheme
		work := grading.WorkPerSecond(m.Scheme, m.Grid.Box()) / grading.WorkPerSecond(onGrid, m.Grid.Box())
		if len(m.Mesh.Blocks) != c.blocks || !(work < c.work) {
			t.Errorf("%s: the blocks %v take %.2f of the work on the grid", name, m.Mesh.Blocks, work)
		}
	}
}
