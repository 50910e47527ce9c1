package signal

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// This file fits a migration's source wavelet and band to each other. If the traces hold the wavelet
// W and pass the filter F, and the source wavelet is S, then the image of a reflector has the
// spectrum |S|·|W|·F.

// spectrumSamples is the number of frequencies at which a band is sampled for a sum over it.
const spectrumSamples = 512

// CutShort returns the source wavelet and the band for a migration whose limit, b.Limit, leaves out
// much of the wavelet w. The grid cannot carry what lies above the limit, so the source is filtered.
//
// If the band-pass ends at the limit, the source and the traces share its high cut, and the image has
// just the slope that its corners ask for. Otherwise both get a low-pass that is gentle enough not to
// ring. The source keeps the scale of w.
func (w Wavelet) CutShort(b Band) (Wavelet, Band) {
	// With a high cut, the low-pass only removes what the mutes add. It then leaves the slope alone.
	const narrowRollOff = 0.05
	const faintRinging = 1e-3 // of the peak
	var gain func(f float64) float64
	if c := b.Corners; c != nil && c[3] <= b.Limit {
		b.SharedHighCut = true
		b.RollOff = narrowRollOff
		// A steeper slope would make the source ring for too long.
		start := min(c[2], (1-defaultRollOff)*b.Limit)
		gain = func(f float64) float64 { return math.Sqrt(1 - Ramp(f, start, b.Limit)) }
	} else {
		b.RollOff = w.gentleRollOff(b)
		gain = b.lowPass
	}
	source := w.filtered(b.Limit, gain, ringingPeriods/b.Limit/2)
	source.trim(faintRinging)
	for i := range source.Samples {
		source.Samples[i] *= float32(source.Amplitude / w.Amplitude)
	}
	source.Amplitude = w.Amplitude
	return source, b
}

// gentleRollOff returns the Band.RollOff that keeps the side lobes of a reflector's image small.
//
// An image rings if its spectrum ends abruptly, or is narrow for its centre frequency. So where the
// spectrum is still strong at the limit, the roll-off takes at least the upper half of the band. If
// the spectrum rises there, as that of a Ricker does at half its band, the roll-off widens until the
// image's spectrum is centred a little below the middle.
func (w Wavelet) gentleRollOff(b Band) float64 {
	const (
		strong      = 0.15 // of the peak
		least, step = 0.5, 0.05
		centre      = 0.46 // of the limit
	)
	uncut := NewImageSpectrum(w, w, Band{Limit: 2 * w.MaxFrequency, Corners: b.Corners})
	if uncut.Top(strong) <= b.Limit {
		return defaultRollOff
	}
	power := func(f float64) float64 { return math.Pow(uncut.source(f)*b.lowPass(f), 2) }
	moment := func(f float64) float64 { return f * power(f) }
	b.RollOff = least
	for b.RollOff < 1 && b.sum(moment) > centre*b.Limit*b.sum(power) {
		b.RollOff = min(b.RollOff+step, 1)
	}
	return b.RollOff
}

// sum adds up a function at evenly spaced frequencies below the band's limit.
func (b Band) sum(of func(f float64) float64) (total float64) {
	for k := range spectrumSamples {
		total += of((float64(k) + 0.5) * b.Limit / spectrumSamples)
	}
	return total
}

// An ImageSpectrum is the amplitude spectrum that a reflector has in the image, as a function of the
// frequency of the waves.
type ImageSpectrum struct {
	band             Band
	source, recorded func(f float64) float64
}

// NewImageSpectrum returns the spectrum for a source wavelet, and for traces that hold the recorded
// wavelet and are filtered by a band.
func NewImageSpectrum(source, recorded Wavelet, b Band) ImageSpectrum {
	return ImageSpectrum{band: b, source: source.AmplitudeSpectrum(), recorded: recorded.AmplitudeSpectrum()}
}

func (s ImageSpectrum) at(f float64) float64 {
	return s.source(f) * s.recorded(f) * s.band.bandPass(f) * s.band.lowPass(f)
}

// Top returns the frequency above which the spectrum stays under a share of its peak.
func (s ImageSpectrum) Top(share float64) float64 {
	step := s.band.Limit / spectrumSamples
	values := make([]float64, spectrumSamples)
	for k := range values {
		values[k] = s.at(float64(k) * step)
	}
	threshold := share * floats.Max(values)
	end := len(values)
	for end > 1 && values[end-1] < threshold {
		end--
	}
	return float64(end) * step
}

// RestoringGain returns the Band.Gain that makes a reflector's height its coefficient, in an image of
// 2 or 3 dimensions that is divided by the source's energy:
//
//	∫ |S|²·g df / ∫ |S|·|W|·F·g df
//
// It is 1 if the source and the traces pass the same filter. The weight g is the power spectrum of
// the Green's function: 1 for a point source, and 1/f for a line source.
func (s ImageSpectrum) RestoringGain(dims int) float64 {
	const greatest, negligible = 1e3, 1e-3
	green := func(f float64) float64 { return math.Pow(f, float64(dims-3)) }
	image := s.band.sum(func(f float64) float64 { return s.at(f) * green(f) })
	energy := s.band.sum(func(f float64) float64 { return s.source(f) * s.source(f) * green(f) })
	if math.Abs(energy-image) <= negligible*energy {
		return 1
	}
	return min(energy/image, greatest)
}
