package signal

import (
	"math"
	"slices"
	"testing"
)

// imageWavelet correlates the source with the recorded wavelet after the band's filter, as the imaging
// of a reflector does, and divides by the source's energy. It returns the lags from 0 on.
func imageWavelet(source, recorded Wavelet, b Band) []float64 {
	a := Axis{-1.5, 0.002, 1500}
	fired, trace := make([]float32, a.Count), make([]float32, a.Count)
	source.Fill(fired, a, Dispersion{})
	recorded.Fill(trace, a, Dispersion{})
	trace = conditioned(Conditioning{}, b, nil, a, func(t float64) float64 {
		return float64(trace[int(math.Round((t-a.Start)/a.Interval))])
	})
	correlate := func(with []float32) (sum float64) {
		for i, v := range with {
			sum += float64(fired[i] * v)
		}
		return sum
	}
	image, energy := make([]float64, 300), correlate(fired)
	for lag := range image {
		image[lag] = correlate(trace[lag:]) / energy
	}
	return image
}

// ringing returns the largest magnitude after the third zero crossing, as a share of the peak. The
// image of a Ricker at its full band has ended there.
func ringing(image []float64) float64 {
	lag := 1
	for crossings := 0; crossings < 3; lag++ {
		if image[lag]*image[lag-1] < 0 {
			crossings++
		}
	}
	return max(slices.Max(image[lag:]), -slices.Min(image[lag:])) / image[0]
}

func broadWavelets() map[string]Wavelet {
	ghosted := func(t float64) float64 { return Ricker{25, 0.1}.At(t) - 0.9*Ricker{25, 0.108}.At(t) }
	return map[string]Wavelet{
		"Ricker":        Ricker{Frequency: 20}.Wavelet(),
		"minimum phase": Ricker{Frequency: 20}.Wavelet().MinimumPhase(),
		"Ormsby":        Ormsby([4]float64{3, 8, 50, 60}),
		"ghosted":       sampled(Axis{0, 0.001, 300}, ghosted),
	}
}

// At half their band, a taper over the top 15% leaves 0.18 to 0.32.
func TestAWaveletThatIsCutShortDoesNotRing(t *testing.T) {
	most := map[string]float64{"Ricker": 0.015, "minimum phase": 0.015, "Ormsby": 0.09, "ghosted": 0.1}
	for name, w := range broadWavelets() {
		for _, share := range []float64{0.35, 0.5, 0.7} {
			limit := share * w.MaxFrequency
			source, b := w.CutShort(Band{Limit: limit})
			if got := ringing(imageWavelet(source, w, b)); !(got < most[name]) {
				t.Errorf("%s at %g of its band rings at %.3f of its peak", name, share, got)
			}
		}
	}
}

func TestAReflectorKeepsItsHeightInAnyBand(t *testing.T) {
	for name, w := range broadWavelets() {
		for _, b := range []Band{
			{Limit: 25},
			{Limit: 25, Corners: []float64{3, 6, 15, 25}},
			{Limit: 20, Corners: []float64{3, 6, 19.5, 20}},
			{Limit: 25, Corners: []float64{8, 12, 22, 40}},
		} {
			source, b := w.CutShort(b)
			b.Gain = NewImageSpectrum(source, w, b).RestoringGain(3)
			if height := imageWavelet(source, w, b)[0]; math.Abs(height-1) > 0.003 {
				t.Errorf("%s in the band %+v: the height is %.4f", name, b, height)
			}
		}
	}
}
