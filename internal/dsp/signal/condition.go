package signal

import "math"

// A Conditioning weights the samples of a gather before they are filtered. The zero one changes nothing.
type Conditioning struct {
	Mute      Mute
	Offsets   []float64 // the least and the greatest that is kept, m; nil keeps all
	Reversed  bool      // negate the samples
	ShotTime  float64   // the time from which the gain counts, s
	Power     float64   // the gain is (t − Fired)^Power, and 0 before Fired
	Spreading float64   // if not 0, the speed v in a further gain v·√(2π(t − Fired)), m/s
	MaxTime   float64   // if not 0, later samples are dropped, s
	EndTaper  float64   // s
	EdgeTaper float64   // m
}

// Keeps reports whether a trace at that offset is in the range.
func (c Conditioning) Keeps(offset float64) bool {
	const rounding = 1e-3 // m; a rotated frame moves a trace that is exactly at a limit
	return c.Offsets == nil || c.Offsets[0]-rounding <= offset && offset <= c.Offsets[1]+rounding
}

// Cut returns the part of a trace's axis that is kept.
func (c Conditioning) Cut(a Axis) Axis {
	if c.MaxTime != 0 {
		a.Count = int(max(min(float64(a.Count), (c.MaxTime-a.Start)/a.Interval+1+1e-6), 0))
	}
	return a
}

// Gain returns the factor that undoes a wave's loss of strength by time t.
func (c Conditioning) Gain(t float64) float64 {
	travel := max(t-c.ShotTime, 0)
	gain := math.Pow(travel, c.Power)
	if c.Spreading != 0 {
		gain *= c.Spreading * math.Sqrt(2*math.Pi*travel)
	}
	return gain
}

// weights returns, for each kept sample of an axis, the part of its weight that is the same at every offset.
func (c Conditioning) weights(whole Axis) []float64 {
	a, taper := c.Cut(whole), c.EndTaper
	if a.Count < whole.Count && taper == 0 {
		taper = cutTaper
	}
	w, end := make([]float64, a.Count), a.Time(a.Count-1)
	for i := range w {
		if w[i] = c.Gain(a.Time(i)) * Ramp(end-a.Time(i), 0, taper); c.Reversed {
			w[i] = -w[i]
		}
	}
	return w
}
