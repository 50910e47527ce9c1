package earth

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/physics"
)

// A dipTally compares the symmetry axes of some cells with the normals of the layers, for which it takes the direction
// of ∇vp. Each cell is weighted by the strength of its anisotropy and of its gradient.
type dipTally struct {
	weight        float64
	with, against float64 // Σ |sin 2θ · sin 2φ|, for a tilt θ and a dip φ that lean the same way, and opposite ways
	tilted        float64 // Σ sin² 2θ, which one of those equals if the dip is as steep as the tilt
}

func (t *dipTally) append(next dipTally) {
	t.weight += next.weight
	t.with += next.with
	t.against += next.against
	t.tilted += next.tilted
}

// add tallies cell i, whose axis is n and whose normal is g. The signs of n and g cancel.
func (t *dipTally) add(rock *physics.Rock, i int, stride grid.Index, h grid.Point) {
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
	t.weight += weight
	t.tilted += weight * 4 * n[grid.Z] * n[grid.Z] * (1 - n[grid.Z]*n[grid.Z])
	if lean := 4 * horizontal * vertical / square; lean > slightest {
		t.with += weight * lean
	} else if lean < -slightest {
		t.against -= weight * lean
	}
}

// checkDip refuses axes that mirror the layers' normals, as they do if the tilt has the wrong sign. Where the tilt is
// slight, or far steeper than the dip, it only warns, since a velocity gradient need not follow the bedding.
func (m *Model) checkDip(t dipTally) error {
	const (
		clearly  = 1.25 // noise, and a dome under a constant tilt, lean both ways about equally
		mirrored = 0.4  // the dip is at least about this share of the tilt
		slight   = 0.02 // sin² 2θ for a tilt of 4°
	)
	if m.TiltAgainstDip || !(t.against > clearly*t.with) {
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
		name(m.Tilt.Volume), name(m.Volume), 100*t.against/(t.against+t.with))
	advice := fmt.Sprintf("If the angles follow another convention, %s; if they are right, set model.tilt_against_dip = true", cure)
	if t.against-t.with > mirrored*t.tilted && t.tilted > slight*t.weight {
		return fmt.Errorf("%s, as they do if the tilt has the wrong sign. %s", fault, advice)
	}
	m.Warnings = append(m.Warnings, fmt.Sprintf("%s. Axes are usually normal to the layers. %s", fault, advice))
	return nil
}
