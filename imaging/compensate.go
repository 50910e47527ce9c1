package imaging

import (
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
)

// stabiliser is ε as a fraction of the typical energy. A cell with less is hardly illuminated.
const stabiliser = 0.01

// Compensate applies illumination compensation. It divides image by illumination, which is the
// energy E of the source wavefield, stacked over the shots. The division is stabilised as
//
//	image · E / (E² + ε²)
//
// This equals image/E to within 1% where E > 10ε, and falls to zero where no shot reached. The
// constant ε is a hundredth of the typical energy of the illuminated cells, so it follows the scale
// of E and ignores the peaks at the sources.
//
// Compensate reads all of illumination once to find ε, and fails if a value is negative or not
// finite.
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

// typicalEnergy returns the weighted median of E, in which each cell has the weight E^¼. The result
// is positive, and accurate to 0.2%. It comes from a histogram, since E may not fit in memory.
//
// Without a weight, the faint numerical precursors that fill a partly illuminated grid would set
// the median. With a weight of E, the cells at the sources would.
func typicalEnergy(g grid.Grid, illumination Source) (float64, error) {
	bins, err := energyHistogram(g, illumination)
	if err != nil {
		return 0, err
	}
	for bin := range bins {
		bins[bin] *= math.Sqrt(math.Sqrt(binCentre(bin)))
	}
	bin := 0
	for rest := floats.Sum(bins) / 2; rest > bins[bin]; bin++ {
		rest -= bins[bin]
	}
	return binCentre(bin), nil
}

// binShift turns the bits of a positive float32 into a bin of the histogram. A bin holds the values
// that share their exponent and the first nine bits of their mantissa.
const binShift = 14

func binCentre(bin int) float64 {
	return float64(math.Float32frombits(uint32(bin)<<binShift | 1<<(binShift-1)))
}

// energyHistogram counts the cells of positive energy in each bin.
func energyHistogram(g grid.Grid, illumination Source) ([]float64, error) {
	bins := make([]float64, math.Float32bits(math.MaxFloat32)>>binShift+1)
	var buffer separable.Buffer
	for slab := range separable.Slabs(g.Box()) {
		energy := buffer.Block(slab)
		if err := illumination(energy); err != nil {
			return nil, err
		}
		for _, e := range energy.Data {
			if !(e >= 0 && e <= math.MaxFloat32) {
				return nil, fmt.Errorf("the illumination holds %g within cells %v, "+
					"but an energy is finite and not negative", e, slab)
			}
			if e > 0 {
				bins[math.Float32bits(e)>>binShift]++
			}
		}
	}
	return bins, nil
}
