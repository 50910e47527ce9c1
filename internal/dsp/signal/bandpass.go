package signal

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"
)

// A bandPassFilter applies the band-pass of a [Band] to whole traces on one time axis, before
// anything mutes, gains or cuts them. It is not safe for concurrent use.
//
// A filter rings where its input breaks off, as strong noise does at both ends of a record. It also
// spreads a strong first arrival beyond the window that is to mute it. So the samples beyond the ends,
// and those of such an arrival, are first replaced by predictions from the other samples.
type bandPassFilter struct {
	// axis holds the samples that are read, and out those that are written. A finely sampled trace is
	// decimated, which makes the rest of its conditioning cheaper.
	axis, out        Axis
	forward, inverse *fourier.FFT
	gains            []float64
	predictor        predictor

	// period holds the trace, and then the gap that leads round to its start again.
	period   []float64
	spectrum []complex128
	known    []span
}

// A span is the samples from first up to but not including end.
type span struct{ first, end int }

// newBandPassFilter returns the filter for traces on the axis a, of which only the first so many
// samples are wanted afterwards.
func newBandPassFilter(b Band, a Axis, wanted int) *bandPassFilter {
	// At this rate, the predictor tells apart all frequencies up to twice the band's limit.
	const tapsPerPeriod = 4
	gap := int(min(b.ringingTime()/a.Interval, 4*float64(a.Count))) + 1
	a.Count = min(a.Count, wanted+gap)
	n, every := fftLength(a.Count+gap), b.decimation(a.Interval)
	f := &bandPassFilter{
		axis:     a,
		out:      Axis{Start: a.Start, Interval: float64(every) * a.Interval, Count: (a.Count-1)/every + 1},
		forward:  fourier.NewFFT(n),
		inverse:  fourier.NewFFT(n / every),
		gains:    make([]float64, n/every/2+1),
		period:   make([]float64, n),
		spectrum: make([]complex128, n/2+1),
	}
	f.predictor.lag = int(max(min(1/(tapsPerPeriod*b.Limit*a.Interval), float64(a.Count)), 1))
	for k := range f.gains {
		f.gains[k] = b.bandPass(f.forward.Freq(k)/a.Interval) / float64(n)
	}
	return f
}

// decimation returns 1, 2 or 4: the factor by which band-passed traces may be sampled more coarsely
// than at that interval. They must still suit [Sinc], and what a mute adds must not alias into the band.
func (b Band) decimation(interval float64) int {
	const samplesPerPeriod, samplesPerTaper, greatest = 4, 8, 4
	coarsest := min(1/(samplesPerPeriod*b.Corners[3]), cutTaper/samplesPerTaper)
	every := 1
	for every < greatest && 2*float64(every)*interval <= coarsest {
		every *= 2
	}
	return every
}

// ringingTime returns the time over which the band-pass spreads a spike, counting both sides. It is
// inversely proportional to the width of the steeper slope.
func (b Band) ringingTime() float64 {
	const cycles, longest = 6, 4 // The latter is in seconds.
	c := b.Corners
	width := c[3] - c[2]
	if c[1] > 0 {
		width = min(width, c[1]-c[0])
	}
	return max(min(cycles/width, longest), 2*ringingPeriods/b.Limit)
}

// apply fills to with the filtered trace, from the start of f.out.
func (f *bandPassFilter) apply(to []float64, trace []float32, muted []Window) {
	for k, v := range trace[:f.axis.Count] {
		f.period[k] = float64(v)
	}
	f.findKnown(muted)
	if len(f.known) == 0 {
		clear(to)
		return
	}
	f.predictor.fit(f.period, f.known)
	if len(muted) > 0 && !f.mutesStrongArrival() {
		f.findKnown(nil) // The recorded noise is better than any prediction of it.
	}
	for i, before := range f.known {
		f.fillGap(before, f.known[(i+1)%len(f.known)])
	}
	f.forward.Coefficients(f.spectrum, f.period)
	for k, gain := range f.gains {
		f.spectrum[k] *= complex(gain, 0)
	}
	copy(to, f.inverse.Sequence(f.period[:f.inverse.Len()], f.spectrum[:len(f.gains)]))
}

// findKnown lists the spans of samples that lie outside the windows, which must be in order.
func (f *bandPassFilter) findKnown(muted []Window) {
	a := f.axis
	index := func(t float64) int {
		return int(min(max(math.Ceil((t-a.Start)/a.Interval), 0), float64(a.Count)))
	}
	f.known = f.known[:0]
	first := 0
	keepUpTo := func(end int) {
		if first < end {
			f.known = append(f.known, span{first, end})
		}
	}
	for _, w := range muted {
		// The faint ends of an arrival reach into the tapers, and would predict the arrival itself.
		margin := w.Fade / 3
		keepUpTo(index(w.From - margin))
		first = max(first, index(w.To+margin))
	}
	keepUpTo(a.Count)
}

// mutesStrongArrival reports whether an arrival outside the known spans is much stronger than any
// within them.
func (f *bandPassFilter) mutesStrongArrival() bool {
	const muchStronger = 2
	trace := f.period[:f.axis.Count]
	last := f.known[len(f.known)-1]
	if last.end < len(trace) || last.end-last.first <= f.predictor.order*f.predictor.lag {
		return true // Too few samples follow the last window to tell.
	}
	var muted, kept float64
	first := 0
	for _, s := range f.known {
		muted = max(muted, f.predictor.largestError(trace, span{first, s.first}))
		kept = max(kept, f.predictor.largestError(trace[:s.end], s))
		first = s.end
	}
	return muted > muchStronger*kept
}

// fillGap replaces the samples between two spans of the period. It fades from the continuation of
// the one to that of the other.
func (f *bandPassFilter) fillGap(before, after span) {
	n := len(f.period)
	length := (after.first - before.end + n) % n
	forward := f.predictor.extend(f.period[before.first:before.end], length, false)
	for k, v := range forward {
		f.period[(before.end+k)%n] = v
	}
	backward := f.predictor.extend(f.period[after.first:after.end], length, true)
	for k := range length {
		sample := &f.period[(before.end+k)%n]
		*sample += smoothStep((float64(k)+0.5)/float64(length)) * (backward[length-1-k] - *sample)
	}
}

// smoothStep rises from 0 to 1 as u does, with no slope or curvature at either end.
func smoothStep(u float64) float64 { return u * u * u * (10 + u*(6*u-15)) }
