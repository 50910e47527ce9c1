package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/rtm/config"
)

// checkBearing refuses a straight line of stations that runs at an angle to a 2D model, unless model.azimuth confirms the
// model's direction. Such a model was most likely picked along the stations, and would be read at the wrong places.
func (p *Plan) checkBearing(c config.Model) error {
	const straight, slightest = 0.99, 5 // the least r² of a straight line, and degrees that are harmless
	g, shots := p.Earth.Volume.Grid, p.Survey.Shots
	if c.Azimuth != nil || g.Dims == 3 || p.Survey.Layout != nil {
		return nil
	}
	var along, across []float64
	for _, i := range spreadOver(len(shots), 16) {
		if shots[i].Aside == 0 {
			continue
		}
		gather, err := p.Survey.Geometry(i)
		if err != nil {
			return err
		}
		source := g.Frame.Local(shots[i].MapSource)
		along, across = append(along, source[grid.X]), append(across, source[grid.Y])
		for _, t := range gather.Traces {
			along, across = append(along, t.Receiver[grid.X]), append(across, source[grid.Y]+t.Aside)
		}
	}
	if len(along) < 3 {
		return nil
	}
	intercept, slope := stat.LinearRegression(along, across, nil, false)
	angle := math.Abs(math.Atan(slope)) * 180 / math.Pi
	if !(stat.RSquared(along, across, nil, intercept, slope) > straight && angle > slightest) {
		return nil
	}
	if flat, err := p.flatLayers(); flat || err != nil {
		return err
	}
	azimuth := func(slope float64) float64 {
		east, north := g.Frame.X[0]+slope*g.Frame.Y[0], g.Frame.X[1]+slope*g.Frame.Y[1]
		return math.Mod(math.Atan2(east, north)*180/math.Pi+360, 360)
	}
	return fmt.Errorf("the stations lie on a straight line at %.0f° to the 2D model. If the model was made along that line, set model.azimuth = %.5g "+
		"and give its start in model.origin; if it is rightly placed, confirm that with model.azimuth = %.5g", angle, azimuth(slope), azimuth(0))
}

// flatLayers reports whether columns from all along a 2D model have the same velocities, so that its direction cannot matter.
func (p *Plan) flatLayers() (flat bool, err error) {
	model, err := p.Earth.Open()
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	g := p.Earth.Volume.Grid
	var first []float32
	for _, x := range spreadOver(g.Shape[grid.X], 16) {
		column := grid.NewBlock(g.Box().Slab(grid.X, x, x+1))
		if err := model.Velocity(g, column); err != nil {
			return false, err
		}
		if first != nil && !slices.Equal(first, column.Data) {
			return false, nil
		}
		first = column.Data
	}
	return true, nil
}

// spreadOver returns at most so many indices below n, evenly spread.
func spreadOver(n, most int) (indices []int) {
	most = min(most, n)
	for k := range most {
		indices = append(indices, (2*k+1)*n/(2*most))
	}
	return indices
}
