package specular

import (
	"sync"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/dsp/signal"
)

// DivideByShare divides a stacked image by the share of the illumination that was recorded, which is the
// volume recorded over the volume illumination. It reads all of both once before it returns.
//
// Beyond the survey's midpoints that share falls to zero, although steep reflectors are still imaged
// there. So where it is under half of its typical value at that depth, it rises back to that value.
func DivideByShare(g grid.Grid, image, recorded, illumination imaging.Source) (imaging.Source, error) {
	var mu sync.Mutex
	volumes := volumePair{recorded: recorded, illumination: illumination}
	typical, err := volumes.typicalShares(g)
	if err != nil {
		return nil, err
	}
	return func(b grid.Block) error {
		if err := image(b); err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		return volumes.eachRow(b.Box, func(top grid.Index, recorded, illumination []float32) {
			row := b.Row(top, len(recorded))
			for z, usual := range typical[top[grid.Z]:][:len(row)] {
				share := shareOf(recorded[z], illumination[z])
				share += usual * (1 - signal.Ramp(share, 0, usual/2))
				row[z] = float32(float64(row[z]) / share)
			}
		})
	}, nil
}

func shareOf(recorded, illumination float32) float64 {
	if recorded <= 0 || illumination <= 0 {
		return 0
	}
	return float64(recorded) / float64(illumination)
}

// A volumePair reads the two volumes together.
type volumePair struct {
	recorded, illumination imaging.Source
	buffers                [2]separable.Buffer
}

func (v *volumePair) eachRow(box grid.Box, use func(top grid.Index, recorded, illumination []float32)) error {
	for slab := range separable.Slabs(box) {
		recorded, illumination := v.buffers[0].Block(slab), v.buffers[1].Block(slab)
		if err := v.recorded(recorded); err != nil {
			return err
		}
		if err := v.illumination(illumination); err != nil {
			return err
		}
		n := slab.Size()[grid.Z]
		for top := range slab.Rows() {
			use(top, recorded.Row(top, n), illumination.Row(top, n))
		}
	}
	return nil
}

// typicalShares returns, for each depth, the mean share where reflections were recorded. Each cell is
// weighted by its recorded illumination. A depth that the midpoints hardly touch gets 1.
func (v *volumePair) typicalShares(g grid.Grid) ([]float64, error) {
	// hardlyTouched is the part of a depth's illumination that must lie in cells with a share.
	const hardlyTouched = 0.02
	type sums struct{ lit, touched, recorded, weightedShare float64 }
	depths := make([]sums, g.Shape[grid.Z])
	err := v.eachRow(g.Box(), func(_ grid.Index, recorded, illumination []float32) {
		for z := range depths {
			s := &depths[z]
			s.lit += float64(illumination[z])
			if share := shareOf(recorded[z], illumination[z]); share > 0 {
				s.touched += float64(illumination[z])
				s.recorded += float64(recorded[z])
				s.weightedShare += float64(recorded[z]) * share
			}
		}
	})
	typical := make([]float64, len(depths))
	for z, s := range depths {
		typical[z] = 1
		if s.recorded > 0 {
			trust := signal.Ramp(s.touched, 0, hardlyTouched*s.lit)
			typical[z] += trust * (s.weightedShare/s.recorded - 1)
		}
	}
	return typical, err
}
