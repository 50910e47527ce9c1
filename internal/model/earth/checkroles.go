package earth

import (
	"context"
	"fmt"
	"math"
	"os"
)

// The checks in this file find a file that is given under the key of another parameter.

// checkOwnFile refuses a parameter whose file is that of an earlier one. Only ε and δ may be equal, in an
// elliptical medium. A file of one value, such as 0, may serve any parameters.
func (m *Model) checkOwnFile(key, path string) error {
	for _, earlier := range m.properties() {
		source := earlier.Volume.Source
		elliptical := source.Key == "model.epsilon" && key == "model.delta"
		if earlier.varies() && !elliptical && sameFile(source.Path, path) {
			return fmt.Errorf("%s and %s name the same file, %s; give each parameter its own file",
				source.Key, key, path)
		}
	}
	return nil
}

func sameFile(path, otherPath string) bool {
	info, err := os.Stat(path)
	other, otherErr := os.Stat(otherPath)
	return err == nil && otherErr == nil && os.SameFile(info, other)
}

// checkDensityIsNoVelocity refuses a density that holds velocities. The two ranges overlap, so it goes by
// the value in the sea, and by a steady rise to a value that no rock of the crust has.
func (m *Model) checkDensityIsNoVelocity(ctx context.Context) error {
	const densestCrust = 3600 // kg/m³
	if !m.Density.varies() {
		return nil
	}
	density, err := readLayout(ctx, m.Density, 0)
	if err != nil {
		return err
	}
	vp, err := readLayout(ctx, m.Property, 0)
	if err != nil {
		return err
	}
	t := density.coarse.trend(down())
	vpHasDensityOfWater := vp.coarse.leadingPlanes(down(), freshWater, brine) > 0
	var evidence string
	switch {
	case density.startsWithSea(1) && (vpHasDensityOfWater || vp.startsWithSea(1) && t.risesSteadily()):
		evidence = fmt.Sprintf("it starts with a layer of %.0f, which is the velocity of sea water", t.first)
	case t.risesSteadily() && t.last > densestCrust:
		evidence = fmt.Sprintf("it rises steadily to %.0f at its bottom, which is denser than any crust", t.last)
	default:
		m.warnOfInverseGardner()
		return nil
	}
	cure := "Give the density in kg/m³ or g/cm³, or remove model.density"
	if m.Max < min(densestCrust, m.Density.Max) {
		cure = fmt.Sprintf("%s holds %.0f to %.0f, as a density would, so the two keys seem to be exchanged; swap them",
			nameOf(m.Volume), m.Min, m.Max)
	}
	return fmt.Errorf("%s seems to hold velocities: %s. %s. If it is meant as a density, multiply it by 0.5, "+
		"since only the ratios of densities shape the waves", nameOf(m.Density.Volume), evidence, cure)
}

// warnOfInverseGardner warns if the range of the velocities is the range of densities that Gardner's
// relation ρ = 310·v^¼ gives for the values of model.density.
func (m *Model) warnOfInverseGardner() {
	const tolerance = 0.02
	follows := func(rho, v float64) bool { return math.Abs(rho/(310*math.Pow(v, 0.25))-1) < tolerance }
	if !m.varies() || m.Digest == m.Density.Digest || !follows(m.Min, m.Density.Min) || !follows(m.Max, m.Density.Max) {
		return
	}
	m.Warnings = append(m.Warnings, fmt.Sprintf("%s holds %.0f to %.0f, which are the densities that Gardner's "+
		"relation gives for the %.0f to %.0f in %s; check that the two keys are not exchanged",
		nameOf(m.Volume), m.Min, m.Max, m.Density.Min, m.Density.Max, nameOf(m.Density.Volume)))
}
