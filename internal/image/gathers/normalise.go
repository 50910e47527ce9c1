package gathers

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/image/specular"
	"rtm.example/rtm/internal/wave/physics"
)

// This file turns angle gathers into reflection coefficients. One shot's estimate of the coefficient is its
// image over its illumination. A bin holds the weighted mean of the estimates that fall into it:
//
//	Σ w·image / Σ w·illumination
//
// So it does not depend on how many shots those are. The weight w leaves out the shots that illuminate a
// reflector but whose receivers miss the reflection, which would otherwise dim the bins that they fall into.

// Weight returns w for one shot at one sample. It is the reflection's Power, and is up to twenty times smaller if
// the traces would not hold the reflection of a level reflector there. That keeps noise from deciding.
func (r Reflection) Weight(level specular.Level) float64 {
	const unlikely = 0.05
	return r.Power * (unlikely + (1-unlikely)*min(level.Recorded/level.Widest, 1))
}

// SpreadGain returns the factor by which the spread has weakened the reflection, because it does not cover the
// whole Fresnel zone. The loss to a spread that is too narrow everywhere counts in full. That to its edges and holes
// is known only roughly and for a level reflector, so only its square root counts, and none of it if the reflector dips.
func (r Reflection) SpreadGain(level specular.Level) float64 {
	const leastCovered, gentle, steep = 0.5, 5, 15 // The dips are in degrees.
	dip := math.Acos(min(math.Abs(r.Normal[grid.Z]), 1)) * 180 / math.Pi
	atEdge := math.Sqrt(min(max(level.Covered/level.Widest, leastCovered), 1))
	return level.Widest * (atEdge + (1-atEdge)*signal.Ramp(dip, gentle, steep))
}

// FilterGain returns the factor by which the backscatter filter has multiplied the reflection, in the medium
// of entry i of some properties. In an isotropic medium that is cos²θ, and they may be empty.
//
// The filter multiplies by v²·k·Mk/(4ω²), for the matrix M = (1+2ε)I − 2ε·aaᵀ with the symmetry axis a, and the
// sum k of the two wavenumbers. These are (n ± t)·|k|/2, with the normal n and the tangent t, and ω follows
// from their phase velocities.
func (r Reflection) FilterGain(medium *physics.Properties, i int) float64 {
	gain := 1 / (1 + r.Tangent.Dot(r.Tangent))
	if medium.Epsilon != nil {
		epsilon, delta := float64(medium.Epsilon[i]), float64(medium.Delta[i])
		axis := grid.Point{float64(medium.Axis[0][i]), float64(medium.Axis[1][i]), float64(medium.Axis[2][i])}
		squaredSine := func(k grid.Point) float64 { return 1 - k.Dot(axis)*k.Dot(axis)/k.Dot(k) }
		speed := (phaseSpeed(epsilon, delta, squaredSine(addScaled(r.Normal, 1, r.Tangent))) +
			phaseSpeed(epsilon, delta, squaredSine(addScaled(r.Normal, -1, r.Tangent)))) / 2
		gain *= (1 + 2*epsilon*squaredSine(r.Normal)) / (speed * speed)
	}
	return max(gain, specular.LeastSquaredCosine)
}

// phaseSpeed returns the P wave's phase velocity over that along the symmetry axis, in the acoustic
// approximation (Alkhalifah 1998, Geophysics 63). s is the squared sine of the angle from the axis.
func phaseSpeed(epsilon, delta, s float64) float64 {
	elliptical := 1 + 2*epsilon*s
	return math.Sqrt((elliptical + math.Sqrt(max(elliptical*elliptical-8*(epsilon-delta)*s*(1-s), 0))) / 2)
}

// Normalise divides the stacked gathers by the stacked illumination D of each of their bins. The division is
// stabilised as D/(D² + e²), where e is a small part of the greatest D in that gather at that depth. So a
// bin that nothing reached stays empty. The result is not safe for concurrent use.
func (s Set) Normalise(gathers, illumination imaging.Source) imaging.Source {
	const stabiliser = 1e-3
	var buffer separable.Buffer
	return func(b grid.Block) error {
		if err := gathers(b); err != nil {
			return err
		}
		traces, n := s.Traces(), b.Box.Size()[grid.Z]
		lines := b.Box.Slab(grid.Y, b.Box.Min[grid.Y]/traces, (b.Box.Max[grid.Y]-1)/traces+1)
		lit := buffer.Block(s.Box(lines))
		if err := illumination(lit); err != nil {
			return err
		}
		greatest := make([]float32, n)
		for line := range lines.Rows() {
			gather := s.Box(grid.Box{Min: line, Max: grid.Index{line[grid.X] + 1, line[grid.Y] + 1, lines.Max[grid.Z]}})
			clear(greatest)
			for top := range gather.Rows() {
				for z, d := range lit.Row(top, n) {
					greatest[z] = max(greatest[z], d)
				}
			}
			for top := range gather.Intersect(b.Box).Rows() {
				trace := b.Row(top, n)
				for z, v := range lit.Row(top, n) {
					d, e := float64(v), stabiliser*float64(greatest[z])
					trace[z] = float32(float64(trace[z]) * d / (d*d + e*e + math.SmallestNonzeroFloat64))
				}
			}
		}
		return nil
	}
}
