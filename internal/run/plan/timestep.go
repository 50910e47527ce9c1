package plan

import (
	"context"
	"fmt"
	"math"
)

// chooseTimeStep returns the time step in seconds, given propagation.time_step, which is 0 for "auto".
// A given step must be below the stability bound of the medium on the propagation grid.
//
// The automatic step is 85% of the bound of a uniform medium at the model's fastest speed, rounded down
// to three digits. The margin nearly always covers sharp contrasts and the overshoot of resampling.
// Where it does not, the step is 98% of the true bound.
func (p *Plan) chooseTimeStep(ctx context.Context, given float64, threads int) (float64, error) {
	const shareOfUniformBound, shareOfBound, digits = 0.85, 0.98, 3
	usual := shareOfUniformBound * p.Scheme.StableStep()
	wanted := given
	if given == 0 {
		wanted = usual / shareOfBound
	}
	bound, err := p.Earth.StableStep(ctx, p.Scheme, wanted, threads)
	switch {
	case err != nil:
		return 0, err
	case given == 0:
		return roundDown(min(usual, shareOfBound*bound), digits), nil
	case given >= bound:
		return 0, fmt.Errorf("propagation.time_step = %g s is unstable at %.0f m/s on this grid; "+
			`the largest stable step is %g s. Lower it, or use "auto"`,
			given, p.Earth.Fastest, roundDown(bound, digits))
	}
	return given, nil
}

// roundDown keeps that many significant digits of x.
func roundDown(x float64, digits int) float64 {
	scale := math.Pow(10, float64(digits-1)-math.Floor(math.Log10(x)))
	return math.Floor(x*scale) / scale
}
