package preview

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/physics"
	"rtm.example/rtm/internal/survey"
)

// arrivals returns when the peak of the direct wave reaches each trace: the wavelet's
// delay, and the time along the straight line from the source.
func (s scene) arrivals(traces []survey.Trace) ([]float64, error) {
	g, low, high := s.Scheme.Grid, s.gather.Source, s.gather.Source
	for _, t := range traces {
		for a, v := range t.Receiver {
			low[a], high[a] = min(low[a], v), max(high[a], v)
		}
	}
	spacing, most := g.Spacing, map[int]grid.Point{2: {1000, 1, 1000}, 3: {64, 64, 200}}[g.Dims] // cells, to bound the memory
	for a := range spacing {
		spacing[a] = max(spacing[a], (high[a]-low[a])/most[a])
	}
	g = g.Respaced(spacing)
	last := nearest(g, high)
	rock := physics.Rock{Box: grid.Box{Min: nearest(g, low), Max: grid.Index{last[0] + 1, last[1] + 1, last[2] + 1}}}
	if err := s.model.Rock(g, &rock); err != nil {
		return nil, err
	}
	times := make([]float64, len(traces))
	for i, t := range traces {
		times[i] = s.Wavelet.Delay + straight(g, &rock, s.gather.Source, t.Receiver)
	}
	return times, nil
}

// straight returns the time from p to q. At the angle θ from the symmetry axis a ray has the slowness
// 1/V² = (cos²θ + sin²θ/(1 + 2ε) + 2(ε − δ) sin²θ cos²θ/(1 + 2ε)) / vp², which is exact
// along the axis, across it and where ε = δ, and right to first order elsewhere.
func straight(g grid.Grid, rock *physics.Rock, p, q grid.Point) (time float64) {
	const pieces = 500
	length := floats.Distance(p[:], q[:], 2)
	for k := 0.5; k < pieces && length > 0; k++ {
		var at grid.Point
		for a := range at {
			at[a] = p[a] + (q[a]-p[a])*k/pieces
		}
		i, stretch := grid.Block{Box: rock.Box}.Offset(nearest(g, at)), 1.0
		if rock.Epsilon != nil {
			var cos float64
			for a, n := range rock.Axis {
				cos += float64(n[i]) * (q[a] - p[a]) / length
			}
			epsilon, delta, c := float64(rock.Epsilon[i]), float64(rock.Delta[i]), cos*cos
			stretch = math.Sqrt(c + (1-c)*(1+2*(epsilon-delta)*c)/(1+2*epsilon))
		}
		time += length / pieces * stretch / float64(rock.VP[i])
	}
	return time
}
