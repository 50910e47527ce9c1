package signal

import (
	"sync"
	"sync/atomic"
)

// A Record is one recorded trace, with what a [Conditioner] needs to know about it.
type Record struct {
	Axis    Axis
	Samples []float32
	// Offset is the distance from source to receiver, which sets the time of the top mute.
	Offset float64
	// Weight multiplies every sample.
	Weight float64
	// Gain is nil, or returns a further factor for the sample at time t.
	Gain func(t float64) float64

	// Muted lists the time windows that the automatic mute removes.
	Muted []Window
	// Moveout is nil, or is a moveout correction: it returns the time at which the sample that
	// belongs at time t was recorded.
	Moveout func(t float64) float64
}

// A Conditioner prepares traces for migration, on several threads. It band-passes, gains, mutes and
// low-passes each of them, in that order, and resamples them all to one time axis.
type Conditioner struct {
	conditioning Conditioning
	band         Band
	dispersion   Dispersion
	to           Axis
	// workspaces holds, for each thread, a workspace for each time axis that it met lately.
	workspaces []map[Axis]*workspace
}

// A workspace is what one thread needs for the traces that share one time axis.
type workspace struct {
	// bandPass is nil if the band has no corners. filter applies the rest of the band.
	bandPass *bandPassFilter
	filter   *Filter
	// weights holds the gain and end taper of each sample.
	weights []float64
	// scratch is room for a copy of a trace.
	scratch []float64
}

// NewConditioner returns a Conditioner that applies the band-pass of b, then c, and then the rest of
// b with the filter of [NewInjection].
func NewConditioner(c Conditioning, b Band, d Dispersion, to Axis, threads int) *Conditioner {
	workspaces := make([]map[Axis]*workspace, threads)
	for i := range workspaces {
		workspaces[i] = map[Axis]*workspace{}
	}
	return &Conditioner{conditioning: c, band: b, dispersion: d, to: to, workspaces: workspaces}
}

// Apply fills each to[i] with the conditioned record(i). The result does not depend on the number
// of threads.
func (c *Conditioner) Apply(to [][]float32, record func(i int) Record) {
	ForEachTrace(len(c.workspaces), len(to), func(thread, i int) {
		r := record(i)
		if c.conditioning.Cut(r.Axis).Count == 0 {
			clear(to[i])
			return
		}
		c.condition(to[i], r, c.workspace(thread, r.Axis))
	})
}

// condition applies the band-pass, the gain, the mutes, the moveout and the low-pass.
//
// The band-pass comes first, because a mute or a taper would spread the noise outside its corners
// into the band. The low-pass comes last, because they also add frequencies that the grid cannot carry.
func (c *Conditioner) condition(to []float32, r Record, w *workspace) {
	samples, axis := w.filter.input, w.filter.From
	if w.bandPass != nil {
		w.bandPass.apply(samples, r.Samples, r.Muted)
	} else {
		for k := range samples {
			samples[k] = float64(r.Samples[k])
		}
	}
	if len(r.Muted) > 0 && c.band.bandPass(0) > 0 {
		removeBias(samples, axis, r.Muted)
	}
	for k, weight := range w.weights {
		samples[k] = samples[k] * weight * r.Weight
	}
	if r.Gain != nil {
		for k := range samples {
			samples[k] *= r.Gain(axis.Time(k))
		}
	}
	c.conditioning.Mute.apply(samples, axis, r.Offset)
	for _, window := range r.Muted {
		window.apply(samples, axis)
	}
	if r.Moveout != nil {
		w.scratch = append(w.scratch[:0], samples...)
		applyMoveout(samples, w.scratch, axis, r.Moveout)
	}
	w.filter.run(to)
}

// workspace returns a thread's workspace for traces on the axis a, and makes it if need be.
func (c *Conditioner) workspace(thread int, a Axis) *workspace {
	const maxKept = 4 // This bounds the memory where every trace has its own recording delay.
	kept := c.workspaces[thread]
	if w := kept[a]; w != nil {
		return w
	}
	if len(kept) == maxKept {
		clear(kept)
	}
	w := &workspace{}
	kept[a] = w
	rest := c.band
	if rest.Corners != nil {
		w.bandPass = newBandPassFilter(c.band, a, c.conditioning.Cut(a).Count)
		a, rest.Corners = w.bandPass.out, nil
	}
	w.filter = NewInjection(rest, c.dispersion, c.conditioning.Cut(a), c.to)
	w.weights = c.conditioning.weights(a)
	return w
}

// applyMoveout sets the sample of to at each time t to the value of trace at moveout(t), by sinc
// interpolation. Both lie on the axis a.
func applyMoveout(to, trace []float64, a Axis, moveout func(t float64) float64) {
	for i := range to {
		first, taps := Sinc((moveout(a.Time(i)) - a.Start) / a.Interval)
		to[i] = 0
		for k := max(0, -first); k < min(len(taps), len(trace)-first); k++ {
			to[i] += float64(taps[k]) * trace[first+k]
		}
	}
}

// ForEachTrace calls do for each of n traces, on at most that many threads, and waits for them all.
// A thread takes the next trace as soon as it is idle.
func ForEachTrace(threads, n int, do func(thread, i int)) {
	var taken atomic.Int64
	next := func() int { return int(taken.Add(1)) - 1 }
	var all sync.WaitGroup
	for thread := range min(threads, n) {
		all.Go(func() {
			for i := next(); i < n; i = next() {
				do(thread, i)
			}
		})
	}
	all.Wait()
}
