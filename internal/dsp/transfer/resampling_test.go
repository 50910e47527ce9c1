package transfer_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/transfer"
)

func resampling() transfer.Resampling {
	from := grid.Grid{Dims: 3, Shape: grid.Index{24, 20, 22}, Spacing: grid.Point{10, 12, 9}}
	return transfer.Resampling{From: from, To: from.Respaced(grid.Point{7, 12, 4})}
}

func noise(random *rand.Rand, b grid.Box) grid.Block {
	block := grid.NewBlock(b)
	for i := range block.Data {
		block.Data[i] = float32(random.NormFloat64())
	}
	return block
}

func dot(a, b grid.Block) (sum float64) {
	for cell := range a.Box.Intersect(b.Box).All() {
		sum += float64(a.At(cell)) * float64(b.At(cell))
	}
	return sum
}

func TestResamplingInterpolatesAPlaneWaveFromTwoHalves(t *testing.T) {
	r := resampling()
	planeWave := func(p grid.Point) float64 { return math.Sin(p[0]/9 + p[1]/13 - p[2]/8) }
	sum := grid.NewBlock(r.To.Box())
	for _, half := range []grid.Box{r.From.Box().Slab(grid.Z, 0, 10), r.From.Box().Slab(grid.Z, 10, 22)} {
		block := grid.NewBlock(half)
		for cell := range half.All() {
			block.Data[block.Offset(cell)] = float32(planeWave(r.From.Position(cell)))
		}
		resampled := r.Apply(block)
		for cell := range resampled.Box.All() {
			sum.Data[sum.Offset(cell)] += resampled.At(cell)
		}
	}
	worst := 0.0
	for cell := range sum.Box.Grow(grid.Index{-6, 0, -9}).All() { // Nearer to the edge, the zeros outside are felt.
		worst = max(worst, math.Abs(float64(sum.At(cell))-planeWave(r.To.Position(cell))))
	}
	if !(worst < 6e-4) {
		t.Errorf("the largest error is %.2g", worst)
	}
}

func TestAddTransposeIsTheTransposeOfApply(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	same := resampling()
	same.To = same.From
	for _, r := range []transfer.Resampling{resampling(), same} {
		x := noise(random, grid.Box{Min: grid.Index{0, 3, 5}, Max: grid.Index{13, 20, 17}})
		y := noise(random, r.To.Box())
		transposed := grid.NewBlock(x.Box)
		r.AddTranspose(transposed, y)
		left, right := dot(r.Apply(x), y), dot(x, transposed)
		if mismatch := math.Abs(left/right - 1); !(mismatch < 5e-7) {
			t.Errorf("to %v: ⟨Tx, y⟩ = %g and ⟨x, Tᵀy⟩ = %g differ by %.2g", r.To.Spacing, left, right, mismatch)
		}
	}
}
