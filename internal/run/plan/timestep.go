package plan

import (
	"context"
	"fmt"
	"math"

	"rtm.example/rtm/rtm/config"
)

// stepDigits is the number of significant digits in an automatic time step.
const stepDigits = 3

// chooseTimeStep sets the time step on the uniform grid, and tells the grading what its meshes may take.
//
// A given propagation.time_step must be below the stability bound of the medium, either on that grid or on the graded
// mesh of every shot. The automatic step on the grid is 85% of the bound of a uniform medium at the model's fastest
// speed. The margin nearly always covers sharp contrasts and the overshoot of resampling. Where it does not, the step is
// 98% of the true bound.
func (p *Plan) chooseTimeStep(ctx context.Context, c config.Propagation, threads int) error {
	const shareOfUniformBound, shareOfBound = 0.85, 0.98
	given, usual := float64(c.TimeStep), shareOfUniformBound*p.Scheme.StableStep()
	wanted := given
	if given == 0 {
		wanted = usual / shareOfBound
	}
	bound, err := p.Earth.StableStep(ctx, p.Scheme, wanted, threads)
	if err != nil {
		return err
	}
	p.Scheme.Step = given
	if given == 0 {
		p.Scheme.Step = roundDown(min(usual, shareOfBound*bound), stepDigits)
	}

	if g := p.Grading; g != nil {
		g.StableOnGrid = p.Scheme.Step < bound
		if g.StepIsGiven || !c.DispersionCorrection { // Without the correction, a longer step would be less accurate.
			g.LongestStep = p.Scheme.Step
		}
		if !g.StableOnGrid {
			bound = max(bound, p.boundOnMeshes())
		}
	}
	if given >= bound {
		return fmt.Errorf("propagation.time_step = %g s is unstable at %.0f m/s on these cells; "+
			`the largest stable step is %g s. Lower it, or use "auto"`,
			given, p.Earth.Fastest, roundDown(bound, stepDigits))
	}
	return nil
}

// roundDown keeps that many significant digits of x.
func roundDown(x float64, digits int) float64 {
	const rounding = 1e-9 // A number that already has so few digits stays as it is.
	scale := math.Pow(10, float64(digits-1)-math.Floor(math.Log10(x)))
	return math.Floor(x*scale+rounding) / scale
}
