// Package rtmtest makes tiny surveys whose traces are exact, and runs package rtm on them.
package rtmtest

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// The earth is 600 m wide and 400 m deep, of one velocity, with a flat reflector.
const (
	Width     = 600.0  // m
	Depth     = 400.0  // m
	Velocity  = 2000.0 // m/s
	Reflector = 253.0  // m
)

// Every survey has the same wavelet and sampling.
const (
	// Frequency is the peak frequency of the wavelet, in Hz.
	Frequency = 20.0
	// Stations is the depth of the sources and receivers, in metres.
	Stations = 10.0
	// Interval is the time between the samples of a trace, in seconds.
	Interval = 0.004
)

// A Shot is a gather in map coordinates.
type Shot struct {
	Number    int
	Source    grid.Point
	Receivers []grid.Point
	// Start is the time of the first sample, in seconds.
	Start  float64
	Traces [][]float32
}

// Ricker returns the wavelet, which peaks at time 0.
func Ricker(t float64) float64 {
	a := math.Pi * Frequency * t
	return (1 - 2*a*a) * math.Exp(-a*a)
}

// Pressure returns the wave at a distance r from a source of that wavelet.
// In 3D it is w(t − r/v) / 4πr, and in 2D ∫ w(t − (r/v) cosh θ) dθ / 2π over θ > 0.
func Pressure(dims int, r, t float64) (p float64) {
	const step, halfWidth = 0.02, 1.5 / Frequency
	if dims == 3 {
		return Ricker(t-r/Velocity) / (4 * math.Pi * r)
	}
	angle := func(delay float64) float64 { return math.Acosh(max(delay*Velocity/r, 1)) }
	end := angle(t + halfWidth)
	for theta := angle(t-halfWidth) + step/2; theta < end; theta += step {
		p += Ricker(t-r/Velocity*math.Cosh(theta)) * step / (2 * math.Pi)
	}
	return p
}

// Exact returns a trace of the Pressure from time 0.
func Exact(dims int, r float64, samples int) []float32 {
	trace := make([]float32, samples)
	for k := range trace {
		trace[k] = float32(Pressure(dims, r, float64(k)*Interval))
	}
	return trace
}

// Reflection returns a shot at x, midway in y, with receivers every 20 m over the whole surface.
// It holds only the reflection, with a coefficient of 1: the wave from the source's mirror image.
func Reflection(dims, number int, x float64) Shot { return Spread(dims, number, x, Width) }

// Spread is a Reflection over a surface of another width.
func Spread(dims, number int, x, width float64) Shot {
	const samples = 126
	breadth := width * float64(dims-2)
	s := Shot{Number: number, Source: grid.Point{x, breadth / 2, Stations}}
	for gx := 0.0; gx <= width; gx += 20 {
		for gy := 0.0; gy <= breadth; gy += 20 {
			r := math.Hypot(math.Hypot(gx-x, gy-breadth/2), 2*(Reflector-Stations))
			s.Receivers = append(s.Receivers, grid.Point{gx, gy, Stations})
			s.Traces = append(s.Traces, Exact(dims, r, samples))
		}
	}
	return s
}

// Line returns n 2D shots, numbered from 1. They take turns at four places, and differ in strength.
func Line(n int) []Shot {
	var places, shots []Shot
	for i := range n {
		if i < 4 {
			places = append(places, Reflection(2, 0, 150+100*float64(i)))
		}
		shots = append(shots, places[i%4].Scaled(1+float64(i%7)/4))
		shots[i].Number = i + 1
	}
	return shots
}

// Mapped returns a copy of s in which each sample v, at the time t, is f(t, v).
func (s Shot) Mapped(f func(t, v float64) float64) Shot {
	s.Receivers, s.Traces = slices.Clone(s.Receivers), slices.Clone(s.Traces)
	for i, trace := range s.Traces {
		s.Traces[i] = make([]float32, len(trace))
		for k, v := range trace {
			s.Traces[i][k] = float32(f(s.Start+float64(k)*Interval, float64(v)))
		}
	}
	return s
}

// Scaled returns a copy of s with its samples multiplied. A factor of NaN makes a shot that fails.
func (s Shot) Scaled(factor float64) Shot {
	return s.Mapped(func(_, v float64) float64 { return v * factor })
}

// Lasting returns the geometry of s with traces of zeros that last so many seconds, to model into.
func (s Shot) Lasting(seconds float64) Shot {
	s.Traces = slices.Repeat([][]float32{make([]float32, int(seconds/Interval)+1)}, len(s.Traces))
	return s
}

// Moved returns a copy of s with each station at f of its position.
func (s Shot) Moved(f func(grid.Point) grid.Point) Shot {
	s = s.Scaled(1)
	s.Source = f(s.Source)
	for i, p := range s.Receivers {
		s.Receivers[i] = f(p)
	}
	return s
}

// encode returns the shot as a SEG-Y file, with its positions in centimetres.
func (s Shot) encode(t testing.TB) []byte {
	var file bytes.Buffer
	e := segy.Encoder{Samples: len(s.Traces[0]), Interval: 1e6 * Interval}
	Must(t, e.WriteHeaders(&file, nil))
	cm := func(metres float64) int { return int(math.Round(100 * metres)) }
	for i, g := range s.Receivers {
		var h segy.Header
		Must(t, h.SetStart(math.Round(1e3*s.Start)))
		Must(t, h.SetAll(map[segy.Field]int{
			segy.FieldRecord:       s.Number,
			segy.Identification:    1,
			segy.CoordinateScalar:  -100,
			segy.ElevationScalar:   -100,
			segy.SourceX:           cm(s.Source[grid.X]),
			segy.SourceY:           cm(s.Source[grid.Y]),
			segy.SourceDepth:       cm(s.Source[grid.Z]),
			segy.ReceiverX:         cm(g[grid.X]),
			segy.ReceiverY:         cm(g[grid.Y]),
			segy.ReceiverElevation: -cm(g[grid.Z]),
		}))
		Must(t, e.WriteTrace(&file, h, s.Traces[i]))
	}
	return file.Bytes()
}
