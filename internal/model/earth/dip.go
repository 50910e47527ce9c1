package earth

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
)

// A dipTally compares the symmetry axes of some cells with the normals of the layers, for which it takes the direction
// of ∇vp. Each cell is weighted by the strength of its anisotropy and of its gradient.
type dipTally struct {
	// Σ |sin 2θ · sin 2φ|, for a tilt θ and a dip φ that lean the same way, and opposite ways.
	// The index is the side to which the axis leans: 0 toward +x or +y, and 1 toward −x or −y.
	with, against [2]float64
	tilted        float64 // Σ sin² 2θ, which those add up to if the dip is as steep as the tilt
	tiltedAgainst float64 // the terms of against, each times sin² 2θ
}

func (t *dipTally) append(next dipTally) {
	for side := range t.with {
		t.with[side] += next.with[side]
		t.against[side] += next.against[side]
	}
	t.tilted += next.tilted
	t.tiltedAgainst += next.tiltedAgainst
}

// add tallies cell i, whose axis is n and whose normal is g. The signs of n and g cancel.
func (t *dipTally) add(rock *physics.Properties, i int, stride grid.Index, h grid.Point) {
	const (
		slightest = 0.008 // both lean by about 2.5°
		steepest  = 1e-3  // per metre: a sharper change, as at salt, counts no more than compaction does
	)
	var g, n [3]float64
	for a, s := range stride {
		g[a], n[a] = float64(rock.VP[i+s]-rock.VP[i-s])/(2*h[a]), float64(rock.Axis[a][i])
	}
	square := g[grid.X]*g[grid.X] + g[grid.Y]*g[grid.Y] + g[grid.Z]*g[grid.Z]
	if square == 0 {
		return
	}
	strength := math.Abs(float64(rock.Epsilon[i])) + math.Abs(float64(rock.Delta[i]))
	weight := strength * min(steepest, math.Sqrt(square)/float64(rock.VP[i]))
	horizontal, vertical := g[grid.X]*n[grid.X]+g[grid.Y]*n[grid.Y], g[grid.Z]*n[grid.Z]
	tilted := 4 * n[grid.Z] * n[grid.Z] * (1 - n[grid.Z]*n[grid.Z])
	t.tilted += weight * tilted
	toward, side := n[grid.X], 0
	if math.Abs(n[grid.Y]) > math.Abs(toward) {
		toward = n[grid.Y]
	}
	if toward*n[grid.Z] < 0 {
		side = 1
	}
	if lean := 4 * horizontal * vertical / square; lean > slightest {
		t.with[side] += weight * lean
	} else if lean < -slightest {
		t.against[side] -= weight * lean
		t.tiltedAgainst -= weight * lean * tilted
	}
}

// totals returns with and against, summed over both sides.
func (t dipTally) totals() (with, against float64) {
	return t.with[0] + t.with[1], t.against[0] + t.against[1]
}

// mirrorsDip reports whether the axes mirror the layers' normals, as they do if the tilt has the wrong sign: the tilt
// is not slight, and either the dip is about as steep, or the tilt opposes it on both flanks of a structure.
func (t dipTally) mirrorsDip() bool {
	const (
		slight     = 0.02 // sin² 2θ for a tilt of 4°
		asSteep    = 0.4  // the least ratio of the dip to the tilt
		mostly     = 2.5
		leastShare = 0.1 // of the evidence, on each flank
	)
	with, against := t.totals()
	opposes := func(side int) bool {
		return t.against[side] > mostly*t.with[side] && t.against[side] > leastShare*against
	}
	return t.tiltedAgainst > slight*against && (against-with > asSteep*t.tilted || opposes(0) && opposes(1))
}

// checkDip refuses axes that mirror the layers' normals. Of others that lean against the dip it only warns,
// since a velocity gradient need not follow the bedding.
func (m *Model) checkDip(t dipTally) error {
	const clearly = 1.25 // noise, and a dome under a constant tilt, lean both ways about equally
	with, against := t.totals()
	if m.TiltAgainstDip || !(against > clearly*with) {
		return nil
	}
	cure := "set model.tilt_sign = -1"
	if m.TiltNegated {
		cure = "remove model.tilt_sign = -1"
	}
	if m.Volume.Grid.Dims == 3 {
		cure += ", or check model.azimuth_from"
	}
	fault := fmt.Sprintf("the symmetry axes of %s lean against the dip of %s in %.0f%% of the anisotropic rock where both lean",
		name(m.Tilt.Volume), name(m.Volume), 100*against/(against+with))
	advice := fmt.Sprintf("If the angles follow another convention, %s; if they are right, set model.tilt_against_dip = true", cure)
	if t.mirrorsDip() {
		return fmt.Errorf("%s, as they do if the tilt has the wrong sign. %s", fault, advice)
	}
	m.Warnings = append(m.Warnings, fmt.Sprintf("%s. Axes are usually normal to the layers. %s", fault, advice))
	return nil
}
