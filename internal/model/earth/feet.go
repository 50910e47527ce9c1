package earth

import (
	"context"
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
)

// unitsOfFileInFeet returns the unit of velocity of a file whose lengths are feet, where the values prove it, and else
// "auto". They prove ft/s if they are faster than any rock in m/s, and either unit if they start with its water.
func unitsOfFileInFeet(ctx context.Context, d volume.Description) (string, error) {
	l, err := readLayout(ctx, Property{Volume: d, Scale: 1}, 0)
	if err != nil {
		return "", err
	}
	const fewestPlanes = 2 // one could be the top of a gradient
	deepest := mean(l.lattice.plane(up(), 0))
	switch {
	case fastestRock < deepest && deepest < fastestRock/foot:
		return "ft/s", nil
	case l.lattice.leading(down(), slowestSea/foot, fastestSea/foot) >= fewestPlanes:
		return "ft/s", nil
	case l.lattice.leading(down(), slowestSea, fastestSea) >= fewestPlanes:
		return "m/s", nil
	}
	return auto, nil
}

// signOfFeet says why velocities that could be metric may be in feet, or returns "".
func signOfFeet(d volume.Description, s summary) string {
	const (
		waterInFeet  = 4500 // water reads about 4900 in ft/s
		fastestCrust = 7600 // m/s
		thinnest     = 5000 // m of crust above the mantle
	)
	slowest, fastest := float64(s.min)*s.scale, float64(s.max)*s.scale
	whole := func(v float64) bool { return math.Abs(v-math.Round(v)) < 0.01 }
	switch {
	case d.Feet && (s.scale == 1 || slowest > waterInFeet):
		return "the file's lengths are feet"
	case slowest == fastest && !whole(slowest) && whole(slowest*foot):
		return "that is a round number of m/s in feet"
	case slowest < fastest && slowest > waterInFeet:
		return "only hard rock is that fast throughout"
	case slowest < fastest && fastest > fastestCrust && d.Grid.Extent()[grid.Z] < thinnest:
		return "only the mantle is that fast"
	}
	return ""
}

// checkMetric refuses velocities that model.units = "auto" would take as metric, although they may be in feet.
func checkMetric(d volume.Description, s summary) error {
	sign := signOfFeet(d, s)
	if sign == "" {
		return nil
	}
	if s.scale != 1 {
		return fmt.Errorf(`%s holds %s, which may be km/s or thousands of ft/s: %s. Confirm km/s with model.units = "km/s", `+
			"or convert the file to m/s", name(d), span(s), sign)
	}
	return fmt.Errorf(`%s holds %s, which may be m/s or ft/s: %s. Set model.units = "ft/s", or confirm m/s with model.units = "m/s"`,
		name(d), span(s), sign)
}
