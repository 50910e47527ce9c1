package picture

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/text"

	"rtm.example/rtm/grid"
)

// A Ruler is the scale along one side of a plot. It covers the values from First to First + Length,
// and its Length is positive.
type Ruler struct {
	Label         string
	First, Length float64
}

// GridRuler returns the ruler of an axis of a grid. It shows map coordinates if the grid lies along
// the axes of the map, and otherwise the distance from the first sample.
func GridRuler(g grid.Grid, axis int) Ruler {
	first, mapped := g.First(axis)
	name := [...]string{"x", "y", "Depth"}[axis]
	r := Ruler{First: first, Length: max(g.Extent()[axis], g.Spacing[axis])}
	switch {
	case mapped:
		r.Label = name + " (m)"
	case g.Dims == 2:
		r.Label = "Distance along the line (m)"
	default:
		r.Label = "Distance along " + name + " (m)"
	}
	return r
}

// RulerAround returns a ruler that covers the values with a margin. There must be at least one.
func RulerAround(label string, values ...float64) Ruler {
	low, high := slices.Min(values), slices.Max(values)
	return Ruler{label, low, high - low}.Padded(max((high-low)/25, 1))
}

// Including returns the shortest ruler that covers both r and the value v.
func (r Ruler) Including(v float64) Ruler {
	first := min(r.First, v)
	return Ruler{r.Label, first, max(r.First+r.Length, v) - first}
}

// Padded returns r with a margin added at each end.
func (r Ruler) Padded(margin float64) Ruler {
	return Ruler{r.Label, r.First - margin, r.Length + 2*margin}
}

// ticks returns the multiples of a round step that lie on the ruler. They are at least gap pixels
// apart when the ruler is drawn that many pixels long.
func (r Ruler) ticks(pixels int, gap float64) []float64 {
	step := roundStep(r.Length * gap / float64(pixels))
	// A ruler gets no ticks if it is not finite, or so short that their labels would all be alike.
	if !(math.Abs(r.First)+r.Length < 1e12*step) {
		return nil
	}
	const rounding = 1e-3 // of a step
	first := int(math.Ceil(r.First/step - rounding))
	last := (r.First+r.Length)/step + rounding
	var ticks []float64
	for k := first; float64(k) <= last; k++ {
		ticks = append(ticks, float64(k)*step)
	}
	return ticks
}

// roundStep rounds up to 1, 2 or 5 times a power of ten.
func roundStep(atLeast float64) float64 {
	decade := math.Pow(10, math.Floor(math.Log10(atLeast)))
	for _, m := range []float64{1, 2, 5} {
		if m*decade >= atLeast {
			return m * decade
		}
	}
	return 10 * decade
}

// horizontalTicks returns the ticks of a ruler whose labels stand side by side. One tick alone gives
// no scale, so on a narrow plot they move closer together, as far as their labels allow.
func (r Ruler) horizontalTicks(pixels int, style text.Style) []float64 {
	const usualGap, labelGap = 80, 8 // pixels
	ticks := r.ticks(pixels, usualGap)
	for gap := float64(usualGap); len(ticks) < 2 && gap > labelGap; gap-- {
		tooWide := func(v float64) bool { return style.Width(tickLabel(v)).Points()+labelGap > gap }
		closer := r.ticks(pixels, gap)
		if len(closer) > 1 && slices.ContainsFunc(closer, tooWide) {
			break
		}
		ticks = closer
	}
	return ticks
}

func tickLabel(v float64) string { return fmt.Sprintf("%.10g", v) }
