package inspect

import "math"

// sampleStats accumulates statistics of the samples of a file.
type sampleStats struct {
	// finite is the range of the finite samples, and sumAbs is the sum of their magnitudes.
	finite Range
	sumAbs float64
	// count counts all samples. negative counts the finite ones whose sign bit is set.
	count, negative, nonFinite int
}

func (t *sampleStats) add(samples []float32) {
	low, high := float32(math.Inf(1)), float32(math.Inf(-1))
	for _, v := range samples {
		magnitude := math.Abs(float64(v))
		if !(magnitude <= math.MaxFloat32) { // The negation also catches NaN.
			t.nonFinite++
			continue
		}
		t.sumAbs += magnitude
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
		t.negative += int(math.Float32bits(v) >> 31)
	}
	t.count += len(samples)
	if low <= high {
		t.finite.Include(float64(low), float64(high))
	}
}

// couldBeVelocity reports whether the samples could be velocities in any unit. It allows a fifth of
// them to be negative, since a model may mark missing cells with a null value such as −999.
func (t *sampleStats) couldBeVelocity() bool {
	const slowest = 1.2 // This is in km/s. Thomsen's parameters stay below it.
	return t.finite.Max >= slowest && t.negative <= t.count/5
}

// setValues stores the statistics, and warns of samples that no recording or model can hold.
func (s *Summary) setValues(t sampleStats) {
	const maxPlausible = 1e30
	s.Values = Values{
		Min: Number(t.finite.Min), Max: Number(t.finite.Max), SumAbs: Number(t.sumAbs), NonFinite: t.nonFinite,
	}
	if t.nonFinite > 0 {
		s.warn("%d samples are NaN or infinite; a migration leaves out such traces, and refuses such a model",
			t.nonFinite)
	}
	peak := max(-s.Min, s.Max)
	switch {
	case t.finite.isZero() && t.nonFinite == 0:
		s.warn("every sample is 0")
	case peak > maxPlausible:
		s.warn("samples reach %.3g; check the file's sample format and byte order", peak)
	}
}
