package segy

import "math"

// A Recording is what the binary header says about how the traces were recorded and processed.
// [File.Read] applies none of it.
type Recording struct {
	// Reversed is set if bytes 3257-3258 say that an increase of pressure, or an upward movement of a
	// geophone, gives a negative number.
	Reversed bool
	// VibratorLag is the phase by which the seismic signal lags the vibrator's pilot, from bytes
	// 3259-3260. It is in degrees, and a multiple of 45.
	VibratorLag int
	// Uncorrelated is set if bytes 3237-3238 give a sweep, and bytes 3249-3250 say that the traces have
	// not been correlated with it.
	Uncorrelated bool
	// GainRecovered is set if bytes 3251-3252 say that the instruments' gain has been removed.
	GainRecovered bool
	// DivergenceCorrected and AGC say that bytes 3253-3254 name one of these amplitude recoveries.
	DivergenceCorrected, AGC bool
}

func (h *fileHeader) recording() Recording {
	const (
		sweepLength, correlated, gainRecovered = 3237, 3249, 3251
		recovery, vibratory                    = 3253, 3259
	)
	r := Recording{
		Reversed:            h.field(impulsePolarityByte, 2) == 1,
		Uncorrelated:        h.field(sweepLength, 2) > 0 && h.field(correlated, 2) == 1,
		GainRecovered:       h.field(gainRecovered, 2) == 1,
		DivergenceCorrected: h.field(recovery, 2) == 2,
		AGC:                 h.field(recovery, 2) == 3,
	}
	if code := int(h.field(vibratory, 2)); 1 <= code && code <= 8 {
		r.VibratorLag = 45 * (code - 1)
	}
	return r
}

// lastUnitCode is the highest of the standard's codes for a unit, in bytes 203-204 and 211-212.
const lastUnitCode = 9

// TransductionOf returns the constant in bytes 205-210 that converts a trace's samples to a physical
// unit, or 0 if there is none. Revision 0 and SU have no such field.
//
// Contractors keep other numbers in those bytes. So the constant is certain only if bytes 211-212 name
// its unit, or its power of ten is negative.
func (f *File) TransductionOf(h *Header) (constant float64, certain bool) {
	const maxExponent = 30
	mantissa := h.Get(Transduction)
	if !f.hasRevision1Fields || mantissa == 0 {
		return 0, false
	}
	exponent, unit := h.Get(transductionExponent), h.Get(transductionUnit)
	if max(exponent, -exponent) > maxExponent || unit < -1 || unit > lastUnitCode {
		return 0, false
	}
	return float64(mantissa) * math.Pow10(exponent), unit > 0 || unit == 0 && exponent < 0
}

// HasDoubtfulDelay reports whether a trace's recording delay is scaled by bytes 215-216 in a file of
// revision 0, where those bytes may hold something else. Remapping the time scalar settles that.
func (f *File) HasDoubtfulDelay(h *Header) bool {
	return !f.hasRevision1Fields && h.Start() != float64(h.Get(Delay)) && !h.isRemapped(TimeScalar)
}

// ValueUnitOf returns the code in bytes 203-204 of the unit of a trace's samples, such as 1 for
// pascals. It returns 0 if the unit is not known.
func (f *File) ValueUnitOf(h *Header) int {
	if code := h.Get(ValueUnit); f.hasRevision1Fields && 0 < code && code <= lastUnitCode {
		return code
	}
	return 0
}
