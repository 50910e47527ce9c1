package preview

import (
	"fmt"

	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/internal/tool/inspect"
)

// waveletTrace samples a wavelet over that many of its periods on each side of its peak.
func (s shotPreview) waveletTrace(w signal.Wavelet, periods float64) picture.Trace {
	axis := s.timeAxis(w.Delay-periods/w.Frequency, w.Delay+periods/w.Frequency)
	t := picture.Trace{Start: axis.Start, Interval: axis.Interval, Samples: make([]float32, axis.Count)}
	w.Fill(t.Samples, axis, signal.Dispersion{})
	return t
}

// directWavePlot draws a trace around the predicted time of its direct arrival, and the wavelet with
// its peak at that time. If the two do not line up, source.delay or the velocity is wrong. If one is
// the other upside down, data.polarity is.
func (s shotPreview) directWavePlot(t picture.Trace, arrival float64) picture.Plot {
	const periods = 4
	w := s.waveletTrace(s.Signature.Wavelet, periods)
	w.Start += arrival - s.Wavelet.Delay
	times := picture.Ruler{Label: "Time (s)", First: w.Start, Length: 2 * periods / s.Signature.Frequency}
	amplitudes := picture.Ruler{Label: "Scaled", First: -1.1, Length: 2.2}
	heading := fmt.Sprintf("The trace at "+s.axis.format, t.X)
	recorded := t.Wiggle("Recorded", picture.Black, times)
	if s.Conditioning.Reversed {
		recorded.Name = "Recorded, polarity reversed"
		for i := range recorded.Points {
			recorded.Points[i].Y *= -1
		}
	}
	return picture.Plot{
		Axes: picture.Axes{Heading: heading, Across: times, Down: amplitudes, Upward: true},
		Marks: []picture.Marks{
			recorded,
			w.Wiggle("Wavelet, as predicted", picture.Red, times),
		},
	}
}

// spectrumPlot draws the amplitude spectra of the shot before and after conditioning, and of the
// wavelet.
func (s shotPreview) spectrumPlot(recorded, conditioned []picture.Trace) picture.Plot {
	var curves []picture.Curve
	add := func(name string, colour picture.Colour, traces ...picture.Trace) {
		if f := spectrumOf(traces); f != nil {
			curves = append(curves, picture.Curve{Name: name, Colour: colour, Step: f.Step, Amplitude: f.Amplitude})
		}
	}
	add("Recorded", picture.Black, recorded...)
	add("Migrated", picture.Green, conditioned...)
	add("", picture.Red, s.waveletTrace(s.Wavelet, 30))
	return picture.Spectrum(1.5*s.Signature.MaxFrequency, curves...)
}

// spectrumOf measures those of the traces that have the same sample interval as the first.
func spectrumOf(traces []picture.Trace) *inspect.Spectrum {
	interval := traces[0].Interval
	var samples [][]float32
	for _, t := range traces {
		if t.Interval == interval {
			samples = append(samples, t.Samples)
		}
	}
	return inspect.NewSpectrum(samples, interval)
}
