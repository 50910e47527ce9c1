// Package signal holds wavelets, interpolators and the filters applied to traces.
package signal

import "slices"

// A Wavelet is a source's signature: a Ricker, or samples whose largest magnitude is at most about 1.
type Wavelet struct {
	Name         string  // of one from a file: what tells it from any other
	Frequency    float64 // the dominant one, Hz
	MaxFrequency float64 // of the band, Hz
	Delay        float64 // time of the peak, s
	Amplitude    float64 // by which the samples were divided
	Lead         float64 // how long it is strong before its peak, s, as recorded: no low-pass of ours lengthens this
	Tail         float64 // and after its peak
	Axis         Axis
	Samples      []float32 // nil for a Ricker
}

// rickerTop is the top of a Ricker's band, as a multiple of its peak frequency.
const rickerTop = 2.5

// Wavelet returns the Ricker as a Wavelet.
func (r Ricker) Wavelet() Wavelet {
	return Wavelet{Frequency: r.Frequency, MaxFrequency: rickerTop * r.Frequency, Delay: r.Delay, Amplitude: 1}
}

// Sampled returns the wavelet that the samples describe, without its silent ends. They must not all be zero.
func Sampled(a Axis, samples []float32) Wavelet {
	w := Wavelet{Amplitude: float64(max(slices.Max(samples), -slices.Min(samples))), Axis: a, Samples: make([]float32, a.Count)}
	for i, v := range samples {
		w.Samples[i] = float32(float64(v) / w.Amplitude)
	}
	w.trim()
	w.Delay = w.peak()
	w.Frequency, w.MaxFrequency = w.band()
	return w
}

// trim drops the ends that stay under 10⁻⁴: the shots would be propagated for longer to hold them.
func (w *Wavelet) trim() {
	heard := func(v float32) bool { return max(v, -v) > 1e-4 }
	first, last := max(slices.IndexFunc(w.Samples, heard), 0), len(w.Samples)-1
	for last > first && !heard(w.Samples[last]) {
		last--
	}
	w.Samples, w.Axis = w.Samples[first:last+1], Axis{w.Axis.Time(first), w.Axis.Interval, last + 1 - first}
}

// peak returns the time of the largest magnitude, which may lie between samples.
func (w Wavelet) peak() float64 {
	const parts = 64
	largest := func(v []float32) int {
		top := max(slices.Max(v), -slices.Min(v))
		return slices.IndexFunc(v, func(x float32) bool { return max(x, -x) == top })
	}
	near := Axis{w.Axis.Time(largest(w.Samples) - 1), w.Axis.Interval / parts, 2*parts + 1}
	fine := make([]float32, near.Count)
	NewResampler(w.Axis, near).Apply(fine, w.Samples)
	return near.Time(largest(fine))
}

// sampled returns the wavelet with samples, if it is a Ricker.
func (w Wavelet) sampled() Wavelet {
	if w.Samples != nil {
		return w
	}
	step := 1 / (8 * w.MaxFrequency)
	a := Axis{w.Start(), step, int(2*(w.Delay-w.Start())/step) + 2}
	samples := make([]float32, a.Count)
	w.Fill(samples, a, Dispersion{})
	w.Axis, w.Samples = a, samples
	return w
}

// WithDuration returns the wavelet with its Lead and Tail: the times from its peak over which it reaches 2% of that.
func (w Wavelet) WithDuration() Wavelet {
	s := w.sampled()
	strong := func(v float32) bool { return max(v, -v) > 0.02 }
	first, last := slices.IndexFunc(s.Samples, strong), len(s.Samples)-1
	for !strong(s.Samples[last]) {
		last--
	}
	w.Lead, w.Tail = w.Delay-s.Axis.Time(first-1), s.Axis.Time(last+1)-w.Delay
	return w
}

// Shifted returns the wavelet later by a time.
func (w Wavelet) Shifted(by float64) Wavelet {
	w.Delay, w.Axis.Start = w.Delay+by, w.Axis.Start+by
	return w
}

// LowPassed returns the wavelet low-passed as the traces are. Its Delay, Lead and Tail stay.
func (w Wavelet) LowPassed(limit float64) Wavelet {
	w = w.sampled()
	pad := int(ringing / limit / w.Axis.Interval)
	a := Axis{w.Axis.Time(-pad), w.Axis.Interval, w.Axis.Count + 2*pad}
	low := make([]float32, a.Count)
	copy(low[pad:], w.Samples)
	NewInjection(Band{Limit: limit}, Dispersion{}, a, a).Apply(low, low, func(float64) float64 { return 1 })
	below := Sampled(a, low)
	below.Name, below.Delay, below.Amplitude, below.MaxFrequency = w.Name, w.Delay, w.Amplitude*below.Amplitude, limit
	below.Lead, below.Tail = w.Lead, w.Tail
	return below
}

// Start returns the time before which the wavelet is silent.
func (w Wavelet) Start() float64 {
	if w.Samples == nil {
		return Ricker{w.Frequency, w.Delay}.Start()
	}
	return w.Axis.Time(-1)
}

// Fill sets to, on an axis, to the source that makes a stepped wavefield do what the wavelet
// makes the true one do. The dispersion's origin must be the wavelet's peak.
func (w Wavelet) Fill(to []float32, a Axis, d Dispersion) {
	if w.Samples == nil {
		for i := range to {
			to[i] = float32(Ricker{w.Frequency, w.Delay}.Stepped(d, a.Time(i)))
		}
		return
	}
	b := Band{Limit: 2 * w.MaxFrequency} // leaves the band as it is
	newFilter(b.Limit, d, w.Axis, a, func(stepped float64) (float64, complex128) {
		f, _ := d.TrueFrequency(stepped)
		return f, b.Response(f)
	}).Apply(to, w.Samples, func(float64) float64 { return 1 })
}
