package imaging

import (
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
)

// stabiliser is the fraction of the typical energy below which a cell counts as unlit.
const stabiliser = 0.01

// Compensate divides image by illumination, the stacked source energy E:
//
//	image · E / (E² + ε²)
//
// This is image/E to 1% where E > 10ε, and falls to zero where no shot reached.
// ε is a hundredth of the typical energy of the lit cells, so it follows the
// scale of E and ignores the peaks at the sources. Compensate reads
// illumination once to find it, and fails if a value is negative or not finite.
func Compensate(g grid.Grid, image, illumination Source) (Source, error) {
	typical, err := typicalEnergy(g, illumination)
	if err != nil {
		return nil, err
	}
	epsilon := stabiliser * typical
	var mu sync.Mutex
	var buffer separable.Buffer
	return func(b grid.Block) error {
		if err := image(b); err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		for slab := range separable.Slabs(b.Box) {
			energy := buffer.Block(slab)
			if err := illumination(energy); err != nil {
				return err
			}
			out := b.Data[b.Offset(slab.Min):]
			for i, v := range energy.Data {
				e := float64(v)
				out[i] = float32(float64(out[i]) * e / (e*e + epsilon*epsilon))
			}
		}
		return nil
	}, nil
}

// typicalEnergy returns the median of E with each cell weighted by E^¼, to 0.2%. It is positive.
//
// Without the weight, the faint numerical precursors that fill a partly lit
// grid would set the median; with a weight of E, the sources would.
func typicalEnergy(g grid.Grid, illumination Source) (float64, error) {
	const shift = 14 // a bin holds the float32s that share an exponent and nine bits of mantissa
	centre := func(bin int) float64 { return float64(math.Float32frombits(uint32(bin)<<shift | 1<<(shift-1))) }
	bins := make([]float64, math.Float32bits(math.MaxFloat32)>>shift+1)
	var buffer separable.Buffer
	for slab := range separable.Slabs(g.Box()) {
		energy := buffer.Block(slab)
		if err := illumination(energy); err != nil {
			return 0, err
		}
		for _, e := range energy.Data {
			if !(e >= 0 && e <= math.MaxFloat32) {
				return 0, fmt.Errorf("the illumination holds %g within cells %v, but an energy is finite and not negative", e, slab)
			}
			if e > 0 {
				bins[math.Float32bits(e)>>shift]++
			}
		}
	}
	for bin := range bins {
		bins[bin] *= math.Sqrt(math.Sqrt(centre(bin)))
	}
	bin := 0
	for rest := floats.Sum(bins) / 2; rest > bins[bin]; bin++ {
		rest -= bins[bin]
	}
	return centre(bin), nil
}
