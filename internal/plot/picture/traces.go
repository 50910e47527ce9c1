package picture

import (
	"cmp"
	"math"
	"slices"
)

// MaxTraces is about as many traces as a page can show side by side.
const MaxTraces = 1400

// A Trace is a seismic trace as a plot shows it. It lies at X across the plot, and its sample k at
// Start + k·Interval down it.
type Trace struct {
	X, Start, Interval float64
	Samples            []float32
}

// Balanced returns a copy of t that is scaled to a root mean square of 1, unless it is all zero.
func (t Trace) Balanced() Trace {
	var energy float64
	for _, v := range t.Samples {
		if finite(v) {
			energy += float64(v) * float64(v)
		}
	}
	t.Samples = slices.Clone(t.Samples)
	if energy == 0 {
		return t
	}
	rms := math.Sqrt(energy / float64(len(t.Samples)))
	for i, v := range t.Samples {
		t.Samples[i] = float32(float64(v) / rms)
	}
	return t
}

// Wiggle returns the trace as a line, with time across the plot. It keeps the samples that lie on
// the ruler times, and scales them so that the largest is ±1.
func (t Trace) Wiggle(name string, colour Colour, times Ruler) Marks {
	m := Marks{Name: name, Shape: Line, Colour: colour}
	var peak float64
	for k, v := range t.Samples {
		time := t.Start + float64(k)*t.Interval
		if time >= times.First && time <= times.First+times.Length {
			m.Points = append(m.Points, XY{time, float64(v)})
			peak = max(peak, math.Abs(float64(v)))
		}
	}
	for i := range m.Points {
		m.Points[i].Y /= cmp.Or(peak, 1)
	}
	return m
}

// Gather plots one or more traces in variable density, and leaves wide gaps between them blank. The
// strings across and down label the axes.
func Gather(heading, across, down string, traces []Trace) Plot {
	traces = slices.Clone(traces)
	slices.SortStableFunc(traces, func(a, b Trace) int { return cmp.Compare(a.X, b.X) })
	left, right := traces[0].X, traces[len(traces)-1].X
	meanGap := cmp.Or((right-left)/float64(max(len(traces)-1, 1)), 1)
	axes := Axes{
		Heading: heading,
		Across:  Ruler{across, left, right - left}.Padded(meanGap / 2),
		Down:    Ruler{down, traces[0].Start, traces[0].Interval},
	}
	for _, t := range traces {
		end := t.Start + float64(len(t.Samples)-1)*t.Interval
		axes.Down = axes.Down.Including(t.Start).Including(end)
	}
	maxDistance := max(2*meanGap, (right-left)/100)
	amplitude := func(p XY) float32 {
		t := nearestTrace(traces, p.X)
		if math.Abs(t.X-p.X) <= maxDistance {
			return interpolate(t.Samples, (p.Y-t.Start)/t.Interval)
		}
		return float32(math.NaN())
	}
	return Plot{Axes: axes, Raster: Raster{At: amplitude}}
}

// nearestTrace returns the trace that is nearest to x. The traces must be sorted by X.
func nearestTrace(traces []Trace, x float64) *Trace {
	i, _ := slices.BinarySearchFunc(traces, x, func(t Trace, x float64) int { return cmp.Compare(t.X, x) })
	if i == len(traces) || i > 0 && x-traces[i-1].X < traces[i].X-x {
		i--
	}
	return &traces[i]
}
