package picture

import (
	"math"
	"slices"
)

// A Curve is one amplitude spectrum in a plot that [Spectrum] makes.
type Curve struct {
	Name   string
	Colour Colour
	// Amplitude[k] belongs to the frequency k·Step, in hertz.
	Step      float64
	Amplitude []float64
}

// Spectrum plots amplitude spectra up to a frequency, each in decibels below its own peak.
func Spectrum(maxFrequency float64, curves ...Curve) Plot {
	const floor, ceiling = -60, 3 // dB
	p := Plot{Axes: Axes{
		Heading: "Spectrum",
		Across:  Ruler{"Frequency (Hz)", 0, maxFrequency},
		Down:    Ruler{"dB", floor, ceiling - floor},
		Upward:  true,
	}}
	for _, c := range curves {
		m := Marks{Name: c.Name, Shape: Line, Colour: c.Colour}
		if peak := slices.Max(c.Amplitude); peak > 0 {
			for k, amplitude := range c.Amplitude {
				decibels := max(20*math.Log10(amplitude/peak), 2*floor)
				m.Points = append(m.Points, XY{float64(k) * c.Step, decibels})
			}
		}
		p.Marks = append(p.Marks, m)
	}
	return p
}
