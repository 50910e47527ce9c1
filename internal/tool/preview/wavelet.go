package preview

import (
	"fmt"

	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/internal/tool/inspect"
)

// wavelet returns the source over that many of its periods either side of its peak.
func (s scene) wavelet(periods float64) picture.Trace {
	w := s.Wavelet
	axis := s.axis(w.Delay-periods/w.Frequency, w.Delay+periods/w.Frequency)
	t := picture.Trace{Start: axis.Start, Interval: axis.Interval, Samples: make([]float32, axis.Count)}
	w.Fill(t.Samples, axis, signal.Dispersion{})
	return t
}

// closeUp draws a trace around its predicted direct arrival, with the wavelet where that should be.
func (s scene) closeUp(t picture.Trace, arrival float64) picture.Plot {
	const periods = 4
	w := s.wavelet(periods)
	w.Start += arrival - s.Wavelet.Delay
	times := picture.Ruler{Label: "Time (s)", First: w.Start, Length: 2 * periods / s.Wavelet.Frequency}
	return picture.Plot{
		Axes:  picture.Axes{Heading: fmt.Sprintf("The trace at offset %.0f m", t.X), Across: times, Down: picture.Ruler{Label: "Scaled", First: -1.1, Length: 2.2}, Upward: true},
		Marks: []picture.Marks{t.Wiggle("Recorded", picture.Black, times), w.Wiggle("Wavelet, as predicted", picture.Red, times)},
	}
}

func (s scene) spectra(recorded, migrated []picture.Trace) picture.Plot {
	var curves []picture.Curve
	add := func(name string, colour picture.Colour, traces ...picture.Trace) {
		var alike [][]float32
		for _, t := range traces {
			if t.Interval == traces[0].Interval {
				alike = append(alike, t.Samples)
			}
		}
		if f := inspect.NewSpectrum(alike, traces[0].Interval); f != nil {
			curves = append(curves, picture.Curve{Name: name, Colour: colour, Step: f.Step, Amplitude: f.Amplitude})
		}
	}
	add("Recorded", picture.Black, recorded...)
	add("Migrated", picture.Green, migrated...)
	add("", picture.Red, s.wavelet(30))
	return picture.Spectrum(1.5*s.Band.Limit, curves...)
}
