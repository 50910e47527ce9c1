package signal

import "math"

// A Conditioning says how the traces of a gather are selected and weighted, between their
// band-pass and their low-pass. The zero value changes nothing.
type Conditioning struct {
	Mute Mute
	// Offsets holds the least and the greatest offset that are kept. If it is nil, all are.
	Offsets []float64
	// Reversed reverses the polarity.
	Reversed bool
	// ShotTime is the time t₀ from which the gain counts.
	ShotTime float64
	// Power is the exponent of the gain (t − t₀)^Power.
	Power float64
	// Spreading is 0, or the velocity v, in m/s, of a further gain v·√(2π(t − t₀)). That turns the
	// geometrical spreading of a point source into that of a line source.
	Spreading float64
	// MaxTime is 0, or the time after which samples are dropped.
	MaxTime float64
	// EndTaper is the duration of the taper at the end of each trace.
	EndTaper float64
	// EdgeTaper is the width, in metres, of the taper at the edges of the spread. See [EdgeWeights].
	EdgeTaper float64
}

// Keeps reports whether a trace at that offset is within c.Offsets.
func (c Conditioning) Keeps(offset float64) bool {
	// Rotating the coordinates can move a trace that lies exactly at a limit just beyond it.
	const rounding = 1e-3 // m
	if c.Offsets == nil {
		return true
	}
	return c.Offsets[0]-rounding <= offset && offset <= c.Offsets[1]+rounding
}

// Cut returns a trace's time axis without the samples after c.MaxTime.
func (c Conditioning) Cut(a Axis) Axis {
	if c.MaxTime != 0 {
		kept := (c.MaxTime-a.Start)/a.Interval + 1 + 1e-6
		a.Count = int(max(min(float64(a.Count), kept), 0))
	}
	return a
}

// Gain returns the factor at time t that Power and Spreading give together.
func (c Conditioning) Gain(t float64) float64 {
	travelTime := max(t-c.ShotTime, 0)
	gain := math.Pow(travelTime, c.Power)
	if c.Spreading != 0 {
		gain *= c.Spreading * math.Sqrt(2*math.Pi*travelTime)
	}
	return gain
}

// weights returns the product of gain, end taper and polarity for each sample of a trace that is
// kept. These are the factors that do not depend on offset.
func (c Conditioning) weights(whole Axis) []float64 {
	a := c.Cut(whole)
	taper := c.EndTaper
	if a.Count < whole.Count && taper == 0 {
		taper = cutTaper
	}
	end := a.Time(a.Count - 1)
	weights := make([]float64, a.Count)
	for i := range weights {
		weights[i] = c.Gain(a.Time(i)) * Ramp(end-a.Time(i), 0, taper)
		if c.Reversed {
			weights[i] = -weights[i]
		}
	}
	return weights
}
