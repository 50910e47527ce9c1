package plan

import (
	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/spread"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
)

// edgeWeights returns the weight that data.edge_taper gives each trace of a gather. Receivers down a
// well are tapered toward its two ends, and the others toward the edges of their spread in plan view.
func (p *Plan) edgeWeights(g *survey.Gather) []float64 {
	weights := make([]float64, len(g.Traces))
	taper := func(traces []int, positions [][2]float64) {
		for k, weight := range signal.EdgeWeights(positions, p.Conditioning.EdgeTaper) {
			weights[traces[k]] = weight
		}
	}
	inWell := make([]bool, len(g.Traces))
	for _, well := range p.taperedWells(g) {
		measuredDepths := make([][2]float64, len(well))
		for k, i := range well {
			inWell[i] = true
			if k > 0 {
				step := floats.Distance(g.Traces[i].Receiver[:], g.Traces[well[k-1]].Receiver[:], 2)
				measuredDepths[k][0] = measuredDepths[k-1][0] + step
			}
		}
		taper(well, measuredDepths)
	}
	var others []int
	var positions [][2]float64
	for i, t := range g.Traces {
		if !inWell[i] {
			others = append(others, i)
			positions = append(positions, [2]float64{t.Receiver[grid.X], t.Receiver[grid.Y]})
		}
	}
	taper(others, positions)
	return weights
}

// taperedWells returns the [Plan.Wells] of a gather, or none without data.edge_taper.
func (p *Plan) taperedWells(g *survey.Gather) [][]int {
	if p.Conditioning.EdgeTaper == 0 {
		return nil
	}
	return p.Wells(g)
}

// Wells returns the traces of each well that a gather's receivers are in, from the top down.
func (p *Plan) Wells(g *survey.Gather) [][]int {
	return spread.New(g.Receivers(), p.Earth.Volume.Grid.Dims, p.dominantWavelength()).Wells
}

// tapersWell reports whether data.edge_taper may apply to a well in a shot of the survey.
func (p *Plan) tapersWell(shot int) bool {
	if p.Conditioning.EdgeTaper == 0 {
		return false
	}
	if p.Wavelet.Frequency == 0 { // Without the wavelength, a well cannot be ruled out.
		return true
	}
	g, err := p.Survey.Geometry(shot)
	return err != nil || len(p.Wells(g)) > 0
}
