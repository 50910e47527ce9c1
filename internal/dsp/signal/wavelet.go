package signal

import "slices"

// A Wavelet is a source signature. It is either a Ricker, which is computed from its formula, or a
// series of samples whose largest magnitude is at most about 1.
type Wavelet struct {
	// Name identifies a wavelet that was read from a file, by its time axis and a digest.
	Name string
	// Frequency is the dominant frequency, and MaxFrequency the upper end of the band.
	Frequency, MaxFrequency float64
	// Delay is the time of the peak.
	Delay float64
	// Amplitude is the factor by which the samples were divided to normalise them.
	Amplitude float64
	// Lead and Tail are the durations of the wavelet before and after its peak, as it was recorded.
	// [Wavelet.WithDuration] sets them, and a later low-pass does not lengthen them.
	Lead, Tail float64

	// Samples lie on Axis. They are nil for a Ricker.
	Axis    Axis
	Samples []float32
}

// Sampled returns the wavelet with those samples, normalised and without its negligible ends. The
// samples must not all be zero.
func Sampled(a Axis, samples []float32) Wavelet {
	w := Wavelet{Amplitude: float64(maxMagnitude(samples)), Axis: a, Samples: make([]float32, a.Count)}
	for i, v := range samples {
		w.Samples[i] = float32(float64(v) / w.Amplitude)
	}
	w.trim(1e-4)
	w.Delay = w.peakTime()
	w.Frequency, w.MaxFrequency = w.frequencies()
	return w
}

func maxMagnitude(samples []float32) float32 {
	return max(slices.Max(samples), -slices.Min(samples))
}

// spanAbove returns the indices of the first and the last sample whose magnitude exceeds a
// threshold. If none does, both are 0.
func spanAbove(samples []float32, threshold float32) (first, last int) {
	above := func(v float32) bool { return max(v, -v) > threshold }
	first = max(slices.IndexFunc(samples, above), 0)
	last = len(samples) - 1
	for last > first && !above(samples[last]) {
		last--
	}
	return first, last
}

// trim drops the ends that stay under a threshold, since every shot would be propagated for longer to
// hold them.
func (w *Wavelet) trim(threshold float32) {
	first, last := spanAbove(w.Samples, threshold)
	w.Samples = w.Samples[first : last+1]
	w.Axis = Axis{Start: w.Axis.Time(first), Interval: w.Axis.Interval, Count: len(w.Samples)}
}

// peakTime returns the time of the largest magnitude, which may lie between two samples.
func (w Wavelet) peakTime() float64 {
	const upsampling = 64
	peakIndex := func(samples []float32) int {
		peak := maxMagnitude(samples)
		return slices.IndexFunc(samples, func(v float32) bool { return max(v, -v) == peak })
	}
	nearPeak := Axis{
		Start:    w.Axis.Time(peakIndex(w.Samples) - 1),
		Interval: w.Axis.Interval / upsampling,
		Count:    2*upsampling + 1,
	}
	fine := make([]float32, nearPeak.Count)
	NewResampler(w.Axis, nearPeak).Apply(fine, w.Samples)
	return nearPeak.Time(peakIndex(fine))
}

// ricker returns the formula of a wavelet that has no samples.
func (w Wavelet) ricker() Ricker { return Ricker{Frequency: w.Frequency, Delay: w.Delay} }

// withSamples samples the wavelet if it is a Ricker, and otherwise returns it as it is.
func (w Wavelet) withSamples() Wavelet {
	if w.Samples != nil {
		return w
	}
	interval := 1 / (8 * w.MaxFrequency)
	a := Axis{Start: w.Start(), Interval: interval, Count: int(2*(w.Delay-w.Start())/interval) + 2}
	samples := make([]float32, a.Count)
	w.Fill(samples, a, Dispersion{})
	w.Axis, w.Samples = a, samples
	return w
}

// WithDuration returns the wavelet with Lead and Tail set. They span the times at which its
// magnitude exceeds 2% of the peak.
func (w Wavelet) WithDuration() Wavelet {
	s := w.withSamples()
	first, last := spanAbove(s.Samples, 0.02)
	w.Lead = w.Delay - s.Axis.Time(first-1)
	w.Tail = s.Axis.Time(last+1) - w.Delay
	return w
}

// Shifted returns the wavelet delayed by a time.
func (w Wavelet) Shifted(by float64) Wavelet {
	w.Delay += by
	w.Axis.Start += by
	return w
}

// LowPassed returns the wavelet after the same low-pass that a [Band] with that limit applies to
// traces. Its Delay, Lead and Tail stay as they are.
func (w Wavelet) LowPassed(limit float64) Wavelet {
	return w.filtered(limit, Band{Limit: limit}.lowPass, 0)
}

// filtered returns the wavelet after a zero-phase filter that passes nothing above limit. The filter's
// ringing is kept for ringingPeriods on each side, and tapered off over the last fade seconds of that.
func (w Wavelet) filtered(limit float64, gain func(f float64) float64, fade float64) Wavelet {
	w = w.withSamples()
	pad := int(ringingPeriods / limit / w.Axis.Interval)
	a := Axis{Start: w.Axis.Time(-pad), Interval: w.Axis.Interval, Count: w.Axis.Count + 2*pad}
	samples := make([]float32, a.Count)
	copy(samples[pad:], w.Samples)
	mapping := func(f float64) (float64, complex128) { return f, complex(gain(f), 0) }
	newFilter(limit, Dispersion{}, a, a, mapping).Apply(samples, samples, unweighted)
	for i := range samples {
		samples[i] *= float32(Ramp(float64(min(i, a.Count-1-i))*a.Interval, 0, fade))
	}

	low := Sampled(a, samples)
	low.Name = w.Name
	low.Amplitude *= w.Amplitude
	low.MaxFrequency = limit
	low.Delay, low.Lead, low.Tail = w.Delay, w.Lead, w.Tail
	return low
}

// Start returns the time before which the wavelet is negligible.
func (w Wavelet) Start() float64 {
	if w.Samples == nil {
		return w.ricker().Start()
	}
	return w.Axis.Time(-1)
}

// Duration returns the time in seconds from [Wavelet.Start] until the wavelet has ended.
func (w Wavelet) Duration() float64 {
	if w.Samples == nil {
		return 2 * (w.Delay - w.Start())
	}
	return w.Axis.Time(w.Axis.Count) - w.Start()
}

// Fill sets to, which lies on the axis a, to the wavelet with time dispersion added. As a source,
// that makes a time-stepped wavefield do what the wavelet itself makes the true one do. The origin
// of d must be w.Delay.
func (w Wavelet) Fill(to []float32, a Axis, d Dispersion) {
	if w.Samples == nil {
		for i := range to {
			to[i] = float32(w.ricker().Dispersed(d, a.Time(i)))
		}
		return
	}
	b := Band{Limit: 2 * w.MaxFrequency} // This is high enough to leave the wavelet's band as it is.
	filter := newFilter(b.Limit, d, w.Axis, a, func(stepped float64) (float64, complex128) {
		f, _ := d.TrueFrequency(stepped)
		return f, b.Response(f)
	})
	filter.Apply(to, w.Samples, unweighted)
}
