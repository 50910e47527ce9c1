package crosscheck

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/ranges"
)

// lineAtAnAngle refuses a straight line of stations that runs at an angle to a 2D model, unless
// model.azimuth confirms the model's direction. Such a model was most likely picked along the
// stations, and would be read at the wrong places.
func lineAtAnAngle(_ context.Context, in Inputs) error {
	const (
		minRSquared   = 0.99 // A worse fit is a crooked line.
		harmlessAngle = 5    // degrees
	)
	g := in.Earth.Volume.Grid
	if in.Config.Model.Azimuth != nil || g.Dims == 3 || in.Survey.Layout != nil {
		return nil
	}
	inline, crossline, err := in.stationsBesideLine()
	if err != nil {
		return err
	}
	if len(inline) < 3 {
		return nil
	}
	intercept, slope := stat.LinearRegression(inline, crossline, nil, false)
	straight := stat.RSquared(inline, crossline, nil, intercept, slope) > minRSquared
	angle := math.Abs(math.Atan(slope)) * 180 / math.Pi
	oblique := angle > harmlessAngle
	if !straight || !oblique {
		return nil
	}
	uniform, err := in.laterallyUniform()
	if uniform || err != nil {
		return err
	}
	return fmt.Errorf("the stations lie on a straight line at %.0f° to the 2D model. "+
		"If the model was made along that line, set model.azimuth = %.5g and give its start in model.origin; "+
		"if it is rightly placed, confirm that with model.azimuth = %.5g",
		angle, azimuthOf(g.Frame, slope), azimuthOf(g.Frame, 0))
}

// azimuthOf returns the direction of the line y = slope·x of a frame, in degrees clockwise from north.
func azimuthOf(f grid.Frame, slope float64) float64 {
	east := f.X[0] + slope*f.Y[0]
	north := f.X[1] + slope*f.Y[1]
	return grid.Azimuth([2]float64{east, north})
}

// stationsBesideLine returns the coordinates, along a 2D model and across it, of the stations in a
// sample of the shots. It skips the shots that have no cross-line offset.
func (in Inputs) stationsBesideLine() (inline, crossline []float64, err error) {
	const sampledShots = 16
	shots := in.Survey.Shots
	for _, i := range ranges.Sample(len(shots), sampledShots) {
		if shots[i].Aside == 0 {
			continue
		}
		gather, err := in.Survey.Geometry(i)
		if err != nil {
			return nil, nil, err
		}
		source := in.Earth.Volume.Grid.Frame.Local(shots[i].MapSource)
		inline = append(inline, source[grid.X])
		crossline = append(crossline, source[grid.Y])
		for _, t := range gather.Traces {
			inline = append(inline, t.Receiver[grid.X])
			crossline = append(crossline, source[grid.Y]+t.Aside)
		}
	}
	return inline, crossline, nil
}

// laterallyUniform reports whether columns from all along a 2D model have the same velocities, so
// that its direction cannot matter.
func (in Inputs) laterallyUniform() (uniform bool, err error) {
	const sampledColumns = 16
	model, err := in.Earth.Open()
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	g := in.Earth.Volume.Grid
	var previous []float32
	for _, x := range ranges.Sample(g.Shape[grid.X], sampledColumns) {
		column := grid.NewBlock(g.Box().Slab(grid.X, x, x+1))
		if err := model.Velocity(g, column); err != nil {
			return false, err
		}
		if previous != nil && !slices.Equal(previous, column.Data) {
			return false, nil
		}
		previous = column.Data
	}
	return true, nil
}
