package specular

import (
	"sync"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/dsp/signal"
)

// DivideByShare divides a stacked image by the share of the illumination that was recorded, which is the
// volume recorded over the volume illumination.
//
// Beyond the survey's midpoints that share falls to zero, although steep reflectors are still imaged
// there. So where it is under half of its typical value at that depth, it rises back to that value.
func DivideByShare(image, recorded, illumination imaging.Source, typical []float64) imaging.Source {
	var mu sync.Mutex
	var partBuffer, wholeBuffer separable.Buffer
	return func(b grid.Block) error {
		if err := image(b); err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		for slab := range separable.Slabs(b.Box) {
			part, whole := partBuffer.Block(slab), wholeBuffer.Block(slab)
			if err := recorded(part); err != nil {
				return err
			}
			if err := illumination(whole); err != nil {
				return err
			}
			n := slab.Size()[grid.Z]
			for top := range slab.Rows() {
				divideRow(b.Row(top, n), part.Row(top, n), whole.Row(top, n), typical[top[grid.Z]:])
			}
		}
		return nil
	}
}

func divideRow(image, recorded, illumination []float32, typical []float64) {
	for z, v := range image {
		share := shareOf(recorded[z], illumination[z])
		share += typical[z] * (1 - signal.Ramp(share, 0, typical[z]/2))
		image[z] = float32(float64(v) / share)
	}
}

func shareOf(recorded, illumination float32) float64 {
	if recorded <= 0 || illumination <= 0 {
		return 0
	}
	return float64(recorded) / float64(illumination)
}
