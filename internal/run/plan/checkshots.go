package plan

import (
	"cmp"
	"fmt"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
)

// minStationDepth is the least depth, in metres, at which a station counts as below a free surface.
const minStationDepth = 0.05

// checkShots compares each shot's time axis and depths with the wavelet, the band and the scheme.
func (p *Plan) checkShots() error {
	coarsest := 0.0
	for _, s := range p.Survey.Shots {
		if err := p.checkShot(s); err != nil {
			return err
		}
		coarsest = max(coarsest, s.Interval)
	}
	if nyquist := 0.5 / coarsest; nyquist < p.Band.Limit {
		p.warnf("traces sampled every %g s hold nothing above %.4g Hz, but the run goes to %g Hz; "+
			"check source.peak_frequency", coarsest, nyquist, p.Band.Limit)
	}
	return nil
}

// checkShot refuses a shot that would give nothing, or would never finish.
func (p *Plan) checkShot(s survey.Shot) error {
	const maxSteps = 1e8
	if s.End <= p.Wavelet.Delay {
		return fmt.Errorf("source.delay = %g s is after the end of shot %d, at %g s; "+
			"it is the time of the wavelet's peak, in seconds", p.Wavelet.Delay, s.Number, s.End)
	}
	if p.Scheme.FreeSurface && touchesSurface(s) {
		return fmt.Errorf("shot %d has a source or receiver at z = %g m, on the free surface, "+
			"where the pressure is zero; give their depths in data.source_depth and data.receiver_depth, "+
			"or turn off propagation.free_surface", s.Number, p.Scheme.Grid.Frame.Origin[grid.Z])
	}
	if steps := (s.End - p.Wavelet.Start()) / p.Scheme.Step; steps > maxSteps {
		return fmt.Errorf("shot %d would take %.2g time steps of %g s; "+
			"check propagation.time_step, propagation.spacing and source.delay", s.Number, steps, p.Scheme.Step)
	}
	return p.checkMute(s)
}

// touchesSurface reports whether a shot has a station at the top of the model.
func touchesSurface(s survey.Shot) bool { return s.Low[grid.Z] < minStationDepth }

// checkMute refuses a mute that leaves nothing of a shot, or whose times can only be milliseconds.
func (p *Plan) checkMute(s survey.Shot) error {
	mute := p.Conditioning.Mute
	if len(mute) == 0 {
		return nil
	}
	byTime := func(a, b [2]float64) int { return cmp.Compare(a[1], b[1]) }
	if earliest := slices.MinFunc(mute, byTime)[1]; earliest >= s.End {
		return fmt.Errorf("data.mute = %v removes all of shot %d, which ends at %g s; its times are seconds",
			mute, s.Number, s.End)
	}
	if latest := slices.MaxFunc(mute, byTime)[1]; latest > 20*s.End {
		return fmt.Errorf("data.mute = %v reaches %g s, and shot %d ends at %g s; "+
			"its points are [offset in metres, time in seconds]", mute, latest, s.Number, s.End)
	}
	return nil
}
