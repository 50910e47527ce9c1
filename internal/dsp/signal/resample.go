package signal

// An Axis is a regular time axis: Count samples, Interval apart, from the time Start.
type Axis struct {
	Start, Interval float64
	Count           int
}

// Time returns the time of sample i.
func (a Axis) Time(i int) float64 { return a.Start + float64(i)*a.Interval }

// A Resampler interpolates traces from one time axis to another with [Sinc]. It has no anti-alias
// filter, and is accurate only for traces with at least four samples in their shortest period.
type Resampler struct {
	// Output sample i is taps[i] applied to the input samples from first[i] on.
	first []int
	taps  []Taps
}

// NewResampler returns the interpolation from one axis to the other.
func NewResampler(from, to Axis) Resampler {
	r := Resampler{first: make([]int, to.Count), taps: make([]Taps, to.Count)}
	for i := range to.Count {
		r.first[i], r.taps[i] = Sinc((to.Time(i) - from.Start) / from.Interval)
	}
	return r
}

// Apply fills to by interpolating the trace from, which counts as zero beyond its ends.
func (r Resampler) Apply(to, from []float32) {
	for i, first := range r.first {
		if first >= 0 && first+TapCount <= len(from) {
			// Summing in pairs lets the processor overlap the additions.
			w, v := &r.taps[i], (*Taps)(from[first:])
			early := w[0]*v[0] + w[1]*v[1] + (w[2]*v[2] + w[3]*v[3])
			late := w[4]*v[4] + w[5]*v[5] + (w[6]*v[6] + w[7]*v[7])
			to[i] = early + late
			continue
		}
		var sum float32
		for k := max(0, -first); k < min(TapCount, len(from)-first); k++ {
			sum += r.taps[i][k] * from[first+k]
		}
		to[i] = sum
	}
}
