package picture

import (
	"cmp"
	"math"
	"slices"
)

// MaxTraces is about as many as a page can show.
const MaxTraces = 1400

// A Trace lies at X across a plot. Sample k is at Start + k·Interval down it.
type Trace struct {
	X, Start, Interval float64
	Samples            []float32
}

// Balanced returns a copy of t with a root mean square of 1.
func (t Trace) Balanced() Trace {
	var energy float64
	for _, v := range t.Samples {
		if finite(v) {
			energy += float64(v) * float64(v)
		}
	}
	t.Samples = slices.Clone(t.Samples)
	for i := 0; i < len(t.Samples) && energy > 0; i++ {
		t.Samples[i] = float32(float64(t.Samples[i]) / math.Sqrt(energy/float64(len(t.Samples))))
	}
	return t
}

// Wiggle returns the line of the samples that lie on a ruler, scaled so that the largest is ±1.
func (t Trace) Wiggle(name string, colour Colour, on Ruler) Marks {
	m, peak := Marks{Name: name, Shape: Line, Colour: colour}, 0.0
	for k, v := range t.Samples {
		if at := t.Start + float64(k)*t.Interval; at >= on.First && at <= on.First+on.Length {
			m.Points, peak = append(m.Points, XY{at, float64(v)}), max(peak, math.Abs(float64(v)))
		}
	}
	for i := range m.Points {
		m.Points[i].Y /= cmp.Or(peak, 1)
	}
	return m
}

// Gather plots one or more traces in greys, and leaves wide gaps between them blank.
func Gather(heading, across, down string, traces []Trace) Plot {
	traces = slices.SortedStableFunc(slices.Values(traces), func(a, b Trace) int { return cmp.Compare(a.X, b.X) })
	left, right := traces[0].X, traces[len(traces)-1].X
	gap := cmp.Or((right-left)/float64(max(len(traces)-1, 1)), 1)
	p := Plot{Axes: Axes{Heading: heading, Across: Ruler{across, left, right - left}.Padded(gap / 2), Down: Ruler{down, traces[0].Start, traces[0].Interval}}}
	for _, t := range traces {
		p.Down = p.Down.Including(t.Start).Including(t.Start + float64(len(t.Samples)-1)*t.Interval)
	}
	reach := max(2*gap, (right-left)/100)
	p.Raster.At = func(q XY) float32 {
		i, _ := slices.BinarySearchFunc(traces, q.X, func(t Trace, x float64) int { return cmp.Compare(t.X, x) })
		if i == len(traces) || i > 0 && q.X-traces[i-1].X < traces[i].X-q.X {
			i--
		}
		if t := &traces[i]; math.Abs(t.X-q.X) <= reach {
			return between(t.Samples, (q.Y-t.Start)/t.Interval)
		}
		return float32(math.NaN())
	}
	return p
}

// RulerAround returns a ruler with a margin around the values, of which there must be one.
func RulerAround(label string, values ...float64) Ruler {
	low, high := slices.Min(values), slices.Max(values)
	return Ruler{label, low, high - low}.Padded(max((high-low)/25, 1))
}

// Spectrum plots amplitudes at multiples of a frequency step, in decibels below the peak of each curve.
func Spectrum(highest float64, curves ...Curve) Plot {
	const floor = -60
	p := Plot{Axes: Axes{"Spectrum", Ruler{"Frequency (Hz)", 0, highest}, Ruler{"dB", floor, 3 - floor}, true}}
	for _, c := range curves {
		m, peak := Marks{Name: c.Name, Shape: Line, Colour: c.Colour}, slices.Max(c.Amplitude)
		for k := 0; k < len(c.Amplitude) && peak > 0; k++ {
			m.Points = append(m.Points, XY{float64(k) * c.Step, max(20*math.Log10(c.Amplitude[k]/peak), 2*floor)})
		}
		p.Marks = append(p.Marks, m)
	}
	return p
}

// A Curve is one line of a [Spectrum].
type Curve struct {
	Name      string
	Colour    Colour
	Step      float64
	Amplitude []float64
}
