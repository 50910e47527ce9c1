package engine

import "sync"

// A progressEstimator estimates, on rank 0, the fraction of the run that is done. Rank 0 hears of
// other groups only when they finish a shot, so it assumes that they are as far into their shots as
// its own group is. The zero value reports nothing.
type progressEstimator struct {
	report        func(done, total int, fraction float64)
	shots, groups int

	// mu guards the remaining fields, since time steps and finished shots are reported by different
	// goroutines.
	mu        sync.Mutex
	shotsDone int
	// This rank's current shot began at time step firstStep of the run, and should take shotSteps.
	firstStep, shotSteps int
	// shotFraction is how much of that shot is done.
	shotFraction float64
	// runFraction is the last estimate. It never decreases.
	runFraction float64
}

// beginShot notes that this rank begins a shot at a time step, counted over the whole run, and
// expects it to take shotSteps more.
func (p *progressEstimator) beginShot(step, shotSteps int) {
	p.update(func() {
		p.firstStep = step
		p.shotSteps = shotSteps
		p.shotFraction = 0
	})
}

// setStep notes the number of time steps that this rank has taken in the whole run.
func (p *progressEstimator) setStep(step int) {
	const almostDone = 0.99 // The number of steps is an estimate, which a shot may exceed.
	p.update(func() {
		p.shotFraction = min(float64(step-p.firstStep)/float64(p.shotSteps), almostDone)
	})
}

// setShotsDone notes the number of shots that all groups together have finished or given up.
func (p *progressEstimator) setShotsDone(shots int) {
	p.update(func() {
		if shots > p.shotsDone {
			p.shotsDone = shots
			p.shotFraction = 0
		}
	})
}

// update makes a change under the lock, and reports the new estimate.
func (p *progressEstimator) update(change func()) {
	if p.report == nil || p.shots == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.runFraction = max(p.runFraction, (float64(p.shotsDone)+p.workInRunningShots())/float64(p.shots))
	p.report(p.shotsDone, p.shots, p.runFraction)
}

// workInRunningShots estimates the work done on shots that have not finished, in whole shots.
func (p *progressEstimator) workInRunningShots() float64 {
	remaining := p.shots - p.shotsDone
	if p.groups > 1 && remaining > p.groups {
		// Over many shots the groups drift apart, and on average each is halfway through its shot.
		return float64(p.groups) / 2 * min(2*p.shotFraction, 1)
	}
	return p.shotFraction * float64(min(p.groups, remaining))
}
