package earth

import (
	"fmt"
	"math"
	"math/bits"
	"strings"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
)

const (
	auto = "auto"
	foot = 0.3048

	nameSurface = `set model.surface to a file of elevations or to "stations"`
)

// Limits on velocity, in m/s. Outside the range of any medium a model is always refused.
// Outside that of rock it is refused unless model.units vouches for it.
const (
	slowestMedium, fastestMedium = 30, 20000
	sound                        = 360        // in air it is no faster than this
	air                          = 400        // little ground is slower than this
	soil                         = 750        // some part of any real model is faster than this
	fastestRock                  = 9000       // the upper mantle reaches 8500
	slowestWater, fastestWater   = 1400, 1560 // with the softest mud
	slowestSea, fastestSea       = 1450, 1545 // near the surface
)

// scaleOf returns the factor to m/s of a model that holds the value v, or 0 for unknown units.
func scaleOf(units string, v float32) float64 {
	if units == auto {
		if v < 20 {
			return 1000
		}
		return 1
	}
	return map[string]float64{"m/s": 1, "km/s": 1000, "ft/s": foot}[units]
}

// checkValues refuses what cannot be velocities, and what is unlikely unless model.units vouches for it.
func checkValues(d volume.Description, units string, s summary) (warnings []string, err error) {
	slowest, fastest := float64(s.min)*s.scale, float64(s.max)*s.scale
	impossible := slowest < slowestMedium || fastest > fastestMedium
	if s.bad > 0 || impossible {
		if err := checkByteOrder(d, s.head, func(v float32) bool { return v > 0.1 && v < fastestMedium }); err != nil {
			return nil, err
		}
	}
	if s.bad > 0 {
		return nil, badCells(d, s)
	}
	holds := fmt.Sprintf("%s holds %s", name(d), span(s))
	// No model.units vouches for air, which would set a grid hundreds of times too large.
	if d.Ground == nil && s.slowest[grid.Z] == 0 && isAir(s) {
		return nil, fmt.Errorf("%s has air at its top: the value %g at %s. To continue the rock up through it, %s", name(d), s.min, place(d.Grid, s.slowest), nameSurface)
	}
	if warnings, err = checkFeet(d, units); err != nil {
		return nil, err
	}
	if impossible {
		return nil, fmt.Errorf("%s, which cannot be velocities with model.units = %q. %s", holds, units, likelyCause(s))
	}
	if units != auto {
		return warnings, nil
	}
	var doubt string
	switch {
	case fastest > fastestRock:
		doubt = fmt.Sprintf("%s, and %.5g m/s is faster than any rock. %s", holds, fastest, likelyCause(s))
	case fastest < soil:
		doubt = fmt.Sprintf("%s, and nowhere exceeds %.5g m/s. %s", holds, fastest, likelyCause(s))
	case slowest < air:
		doubt = fmt.Sprintf("%s falls to %.5g m/s at %s. That is as slow as air, and would set a very fine grid. "+
			"If it is air above the ground, %s", name(d), slowest, place(d.Grid, s.slowest), nameSurface)
	default:
		return nil, checkMetric(d, s)
	}
	taken := map[float64]string{1: "m/s", 1000: "km/s"}[s.scale]
	return nil, fmt.Errorf("%s. If the values are right, confirm them with model.units = %q", doubt, taken)
}

// isAir reports whether the least of some values is the speed of sound, or a token as low, and the greatest that of rock in the same unit.
func isAir(s summary) bool {
	const token, coldest = 20, 290 // m/s
	for _, scale := range [...]float64{1, 1000, foot} {
		lo, hi := float64(s.min)*scale, float64(s.max)*scale
		if (lo < token || coldest < lo && lo <= sound) && soil < hi && hi < fastestRock && (scale != foot || s.scale == foot) {
			return true
		}
	}
	return false
}

func badCells(d volume.Description, s summary) error {
	if d.Source.Path == "" {
		return fmt.Errorf("%s is %g; give a positive velocity", name(d), s.badValue)
	}
	cure := "Fill them with the velocity of their neighbours"
	if s.firstBad[grid.Z] == 0 && d.Ground == nil {
		cure = "If they are air, " + nameSurface + "; if they are padding, fill them with the velocity of the nearest rock"
	}
	return fmt.Errorf("%s has a zero, negative or non-finite velocity in %s of its %s cells; the first is %g at %s. %s",
		name(d), humanize.Comma(int64(s.bad)), humanize.Comma(int64(d.Grid.Box().Cells())), s.badValue, place(d.Grid, s.firstBad), cure)
}

// likelyCause names the first common unit in which the values would be those of rock, and the cure.
func likelyCause(s summary) string {
	lo, hi := float64(s.min), float64(s.max)
	rock := func(slowest, fastest float64) bool {
		return slowest > slowestMedium && fastest >= soil && fastest <= fastestRock
	}
	for _, units := range []string{"m/s", "km/s", "ft/s"} {
		if scale := scaleOf(units, 0); rock(lo*scale, hi*scale) {
			lengths := map[string]string{"ft/s": ", and model.length_units for its lengths"}[units]
			return fmt.Sprintf("They look like %s: set model.units = %q%s", units, units, lengths)
		}
	}
	const convert = ": convert model.vp to m/s"
	switch {
	case rock(lo/100, hi/100):
		return "They look like cm/s" + convert
	case rock(lo*1000*foot, hi*1000*foot):
		return "They look like thousands of ft/s" + convert
	case rock(1/hi, 1/lo), rock(1e3/hi, 1e3/lo), rock(1e6/hi, 1e6/lo), rock(1e6*foot/hi, 1e6*foot/lo):
		return "They look like slowness" + convert
	case rock(1/math.Sqrt(hi), 1/math.Sqrt(lo)):
		return "They look like squared slowness" + convert
	}
	return "Check that model.vp is a velocity model, in one unit throughout and free of null values"
}

// checkByteOrder refuses values of which nine in ten are likely once their bytes are reversed, and fewer before.
func checkByteOrder(d volume.Description, values []float32, likely func(float32) bool) error {
	before, after := 0, 0
	for _, v := range values {
		if likely(v) {
			before++
		}
		if likely(swap(v)) {
			after++
		}
	}
	if after <= before || 10*after < 9*len(values) {
		return nil
	}
	return fmt.Errorf("%s is byte-swapped: a value reads %g, but %g in the other byte order. "+
		"Rewrite it as little-endian float32", name(d), values[0], swap(values[0]))
}

func swap(v float32) float32 { return math.Float32frombits(bits.ReverseBytes32(math.Float32bits(v))) }

// name returns the key and, if there is one, the file.
func name(d volume.Description) string {
	if d.Source.Path == "" {
		return d.Source.Key
	}
	return fmt.Sprintf("%s (%s)", d.Source.Key, d.Source.Path)
}

func span(s summary) string {
	if s.min == s.max {
		return fmt.Sprintf("the value %g", s.min)
	}
	return fmt.Sprintf("values from %.6g to %.6g", s.min, s.max)
}

// place names a cell by its index and its position on the map.
func place(g grid.Grid, i grid.Index) string {
	var index, metres []string
	p := g.Frame.Map(g.Position(i))
	for a, axis := range []string{"x", "y", "z"} {
		if a != grid.Y || g.Dims == 3 {
			index = append(index, fmt.Sprint(i[a]))
		}
		if a != grid.Y || g.Dims == 3 || p[a] != 0 {
			metres = append(metres, axis+" = "+humanize.FtoaWithDigits(p[a], 2)+" m")
		}
	}
	return fmt.Sprintf("cell [%s] (%s)", strings.Join(index, ", "), strings.Join(metres, ", "))
}
