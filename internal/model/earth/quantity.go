package earth

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/internal/model/volume"
)

// A quantity says which values a kind of property may have.
type quantity struct {
	floor   float32               // values at or below it are holes
	holes   string                // what those and the non-finite ones are called
	scaleOf func(float32) float64 // the factor to SI units of a volume that holds this value
	lo, hi  float32               // scaled values outside are refused
	unit    string
	scales  []float64                   // all that scaleOf may return, if there are several
	cure    func(lo, hi float64) string // for a volume with this unscaled range

	layout  []layoutCheck
	strong  float32 // if not 0, values beyond this either way draw a warning
	degrees bool    // it is an angle that is taken as degrees, although no key says so
}

const nulls = "Check that it is in one unit throughout and free of null values"

// density is in kg/m³ or g/cm³. Here and below, water is the share of the depth of model.vp that is water.
func density(water float64) quantity {
	const lightest, heaviest = 300, 10000 // kg/m³: from packed snow to beyond any ore
	const freshWater, brine = 990, 1100
	return quantity{
		holes: "zero, negative or non-finite", lo: lightest, hi: heaviest, unit: " kg/m³", scales: []float64{1, 1000},
		scaleOf: func(v float32) float64 { return scaleOf(auto, v) },
		cure: func(lo, hi float64) string {
			if 1000*lo >= lightest && 1000*lo <= heaviest && hi >= lightest && hi <= heaviest {
				return "It seems to mix g/cm³ with kg/m³, or to hold air: use one unit, and set model.surface for air"
			}
			return "Give it in kg/m³ or g/cm³. " + nulls
		},
		layout: []layoutCheck{
			checkFileOrder, checkWaterMatches(water, freshWater, brine), checkLayering, checkUpright("kg/m³", false),
		},
	}
}

// signed returns a quantity without units to convert, that may be zero or negative.
func signed(lo, hi float32, unit string) quantity {
	return quantity{floor: float32(math.Inf(-1)), holes: "non-finite", scaleOf: func(float32) float64 { return 1 }, lo: lo, hi: hi, unit: unit}
}

// thomsen is ε or δ, within the range that the equations allow.
func thomsen(water float64) quantity {
	q := signed(-0.4, 1, "")
	q.strong = 0.5 // few rocks reach this at seismic scale
	q.layout = []layoutCheck{checkFileOrder, checkWaterMatches(water, 0, 0), checkLayering}
	q.cure = func(lo, hi float64) string {
		if lo >= 100*float64(q.lo) && hi <= 100*float64(q.hi) {
			return "If it is in per cent, divide it by 100; otherwise clip it to that range"
		}
		return nulls
	}
	return q
}

// angle is up to widest degrees either way. units is the value of model.angle_units.
func angle(widest float32, units string, water float64) quantity {
	q := signed(-widest, widest, " degrees")
	q.degrees = units == ""
	q.layout = []layoutCheck{checkFileOrder, checkWaterMatches(water, 0, 0)}
	q.cure = func(float64, float64) string { return "Give it in degrees. " + nulls }
	if units == "radians" {
		q.scaleOf = func(float32) float64 { return 1 / degree }
		q.cure = func(float64, float64) string {
			return `model.angle_units = "radians" holds for both angles, so give this one in radians too, and a tilt from −π to π. ` + nulls
		}
	}
	return q
}

// checkDegrees refuses an angle that is taken as degrees, but stays within its range in radians.
// A round constant such as 2 or 1.5 is degrees, and an angle that is under 1° either way does no harm.
func (q quantity) checkDegrees(p Property, s summary) error {
	const rounding = 1.001
	largest := max(-p.Min, p.Max)
	round := !p.varies() && largest >= 1 && math.Mod(largest, 0.5) == 0
	const fullTurn, nearly = 2 * math.Pi, 0.98
	wrapped := p.Min >= 0 && p.Max > nearly*fullTurn && p.Max < rounding*fullTurn // slightly negative angles, counted from 0 to 2π
	if round || largest < degree || largest > rounding*degree*float64(q.hi) && !wrapped {
		return nil
	}
	return fmt.Errorf(`%s holds %s, which is so small for degrees that it looks like radians. `+
		`Set model.angle_units = "radians", or confirm degrees with model.angle_units = "degrees"`, name(p.Volume), span(s))
}

// scan reads a volume of this quantity, refuses what cannot be such values, and warns of what is unlikely.
func (q quantity) scan(ctx context.Context, d volume.Description, threads int) (Property, []string, error) {
	s, err := scan(ctx, d, q.floor, q.scaleOf, threads)
	if err != nil {
		return Property{}, nil, err
	}
	// Reversed, a round number is minute, and zero is the same.
	likely := func(v float32) bool { return !q.excludes(scaled(v, q.scaleOf(v))) && max(-v, v) > 1e-9 }
	telling := slices.DeleteFunc(slices.Clone(s.head), func(v float32) bool { return v == 0 })
	if err := checkByteOrder(d, telling, likely); err != nil && d.Source.Path != "" {
		return Property{}, nil, err
	}
	p := newProperty(d, s)
	if s.bad > 0 || q.excludes(float32(p.Min)) || q.excludes(float32(p.Max)) {
		return Property{}, nil, q.refusal(ctx, d, s, threads)
	}
	if q.degrees {
		if err := q.checkDegrees(p, s); err != nil {
			return Property{}, nil, err
		}
	}
	if err := checkLayout(ctx, p, q.floor, q.layout...); err != nil {
		return Property{}, nil, err
	}
	if q.strong == 0 || max(-p.Min, p.Max) <= float64(q.strong) {
		return p, nil, nil
	}
	found, err := search(ctx, p, Property{}, threads, func(v, _ float32) bool { return max(-v, v) > q.strong })
	if err != nil {
		return Property{}, nil, err
	}
	return p, []string{fmt.Sprintf("%s holds %s, and is beyond ±%g %s. That is stronger than nearly any rock. "+
		"If it is in per cent, divide it by 100", name(d), span(s), q.strong, found.where())}, nil
}

func (q quantity) excludes(v float32) bool { return v < q.lo || v > q.hi }

// refusal explains the holes in a volume, or else its values out of range.
func (q quantity) refusal(ctx context.Context, d volume.Description, s summary, threads int) error {
	if s.bad > 0 {
		return fmt.Errorf("%s has a %s value in %s of its %s cells; the first is %g at %s. Fill them with the values of their neighbours",
			name(d), q.holes, humanize.Comma(int64(s.bad)), humanize.Comma(int64(d.Grid.Box().Cells())), s.badValue, place(d.Grid, s.firstBad))
	}
	// The first cell chose the unit, but may be the odd one: blame the fewest cells that any unit leaves outside.
	found := finding{count: math.MaxInt}
	for _, s.scale = range append(q.scales, s.scale) {
		outside, err := search(ctx, newProperty(d, s), Property{}, threads, func(v, _ float32) bool { return q.excludes(v) })
		if err != nil {
			return err
		}
		if 0 < outside.count && outside.count < found.count {
			found = outside
		}
	}
	return fmt.Errorf("%s holds %s, and is outside %g to %g%s %s. %s",
		name(d), span(s), q.lo, q.hi, q.unit, found.where(), q.cure(float64(s.min), float64(s.max)))
}
